"""Finds metrics that were computed wrongly by hand, or in units that cannot be compared."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from grader.assignment.scores import Floats
from grader.definitions import METRICS, Predictions
from grader.evidence.facts import Mismatch, MismatchCause
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.metrics_by_hand import (
    DIGITS_NAMED_IN_CELL,
    MAX_EVALUATIONS_OF_A_FAMILY,
    NEARLY,
    is_labelled,
    is_nearly_shown,
    line_naming,
    name_pattern,
    possible_values,
)
from grader.evidence.models.pairing import correlation, is_rescaled
from grader.evidence.traced_run import TracedRun

_SAYS_UNITS = re.compile(
    r"\blog|_log|scaled|standardi[sz]|normali[sz]|transformed|sqrt\W+scale", re.I
)


def find_slips(run: TracedRun, evaluations: Evaluations) -> Evaluations:
    """The evaluations, with a mismatch for each such metric, which is then not credited."""
    tests = [each for each in evaluations if each.held_out and each.rows]
    wrong = (_with_wrong_numbers(run, each) for each in tests[-MAX_EVALUATIONS_OF_A_FAMILY:])
    evaluations = evaluations.updated(wrong)
    return evaluations.updated(_in_other_units(run, evaluations))


def _with_wrong_numbers(run: TracedRun, evaluation: TracedEvaluation) -> TracedEvaluation:
    text, known = run.text, {*evaluation.metrics, *(m.metric for m in evaluation.mismatches)}
    wanted = [
        (name, cell)
        for name, metric in METRICS.items()
        if run.task.name in metric.tasks and metric.compute and name not in known
        for cell in text.code
        if cell >= evaluation.event.cell and name_pattern(name).search(text.output[cell])
    ]
    found: dict[str, Mismatch] = {}
    right = possible_values(run, evaluation) if wanted else {}
    for cause, scores in _wrong_scores(run, evaluation) if wanted else ():
        for name, cell in wanted:
            if (
                name in scores
                and name in right
                and _shows(run, cell, name, np.array([scores[name]]))
            ):
                place = {"cell": cell, "line": line_naming(text, cell, name)}
                figures = {"theirs": scores[name], "ours": float(right[name][0])}
                found.setdefault(name, Mismatch(metric=name, cause=cause, **place, **figures))
    mismatches = (*evaluation.mismatches, *found.values())
    return replace(evaluation, mismatches=mismatches, scored=True) if found else evaluation


def _shows(run: TracedRun, cell: int, name: str, values: Floats) -> bool:
    shown = run.text.shown(cell)
    values = np.concatenate([values, values * 100]) if METRICS[name].percentage else values
    # Ratios of few rows are equal too often to accuse anyone on three digits, and so are the
    # counts that libraries print, such as "288 candidates".
    digits = DIGITS_NAMED_IN_CELL + METRICS[name].counts_rows
    hits = np.flatnonzero(shown.showing(values) & (shown.digits >= digits)).tolist()
    return any(shown.steps[i] < 1 or is_labelled(shown, i, name) for i in hits)


def _wrong_scores(
    run: TracedRun, evaluation: TracedEvaluation
) -> Iterator[tuple[MismatchCause, Mapping[str, float]]]:
    """The scores that each common slip would give."""
    rows, target = evaluation.rows, evaluation.model.target
    if rows is None or target is None or target.back is None:
        return
    truth, labels = run.truth(rows.ids), evaluation.predicted.labels
    if not np.isfinite(truth).all():
        return
    ours = Predictions(target.back(labels))
    yield "broadcast", _of_every_pair(truth, ours.labels)
    if run.task.has_numeric_target:
        errors = truth - ours.labels
        yield "formula", {"mae": abs(errors.mean()), "rmse": np.sqrt(np.abs(errors).mean())}
        r = correlation(truth, ours.labels)
        yield "formula", {"rmse": np.linalg.norm(errors).item() / len(errors), "r2": r}
        yield "formula", {"rmse": np.linalg.norm(errors).item(), "mae": np.abs(errors).sum()}
    yield "mispaired", run.scores(truth[np.argsort(rows.ids)], ours)
    # pandas lines a new Series up with the true values by their index, and drops the rest.
    if (shared := rows.ids < len(truth)).any():
        yield "mispaired", run.scores(truth[shared], ours[rows.ids[shared]])
    if run.task.has_numeric_target and is_rescaled(truth, target.forward(truth)):
        yield "mixed_units", run.scores(truth, Predictions(labels))
        yield "mixed_units", run.scores(target.forward(truth), ours)


def _of_every_pair(truth: Floats, labels: Floats) -> dict[str, float]:
    """The scores of every prediction against every true value, without forming the pairs."""
    mse = truth.var() + labels.var() + (truth.mean() - labels.mean()) ** 2
    ordered = np.sort(labels)
    below, up_to = (ordered.searchsorted(truth, side) for side in ("left", "right"))
    sums = np.concatenate([[0], np.cumsum(ordered)])
    distances = truth * (2 * below - len(labels)) + sums[-1] - 2 * sums[below]
    return {
        "mse": mse,
        "rmse": np.sqrt(mse),
        "mae": distances.mean() / len(labels),
        "r2": 1 - mse / truth.var(),
        "accuracy": np.mean(up_to - below) / len(labels),
    }


def _in_other_units(run: TracedRun, evaluations: Evaluations) -> Iterator[TracedEvaluation]:
    """Errors on a transformed target that stand, with no word of it, beside errors that are not."""
    tests = [each for each in evaluations if each.held_out and each.rows]
    names = [name for name, metric in METRICS.items() if metric.has_units]
    rescaled = {
        each: [name for name in names if name in each.metrics and _is_rescaled(run, each, name)]
        for each in tests[-MAX_EVALUATIONS_OF_A_FAMILY:]
    }
    plain = {name for each, own in rescaled.items() for name in each.metrics if name not in own}
    for each, own in rescaled.items():
        mismatches = []
        for name in own:
            cell = each.metrics[name]
            is_said = _SAYS_UNITS.search(run.text.output.get(cell, ""))
            if name in plain and not is_said:
                right = possible_values(run, each, in_data_units=True).get(name)
                ours = None if right is None else float(right[0])
                place = {"cell": cell, "line": each.lines.get(name, 0)}
                mismatches.append(Mismatch(metric=name, cause="scaled_units", ours=ours, **place))
        if mismatches:
            lost = {mismatch.metric for mismatch in mismatches}
            metrics = {name: cell for name, cell in each.metrics.items() if name not in lost}
            yield replace(each, metrics=metrics, mismatches=(*each.mismatches, *mismatches))


def _is_rescaled(run: TracedRun, evaluation: TracedEvaluation, name: str) -> bool:
    """Whether the notebook has this error only in the units of a transformed target."""
    target, truth = evaluation.model.target, run.par.target
    if name in evaluation.in_data_units or not (
        target and is_rescaled(truth, target.forward(truth))
    ):
        return False
    if name == "rmse" and "mse" in evaluation.in_data_units:
        return False
    right = possible_values(run, evaluation, in_data_units=True).get(name, np.array([]))
    later = (cell for cell in run.text.code if cell >= evaluation.event.cell)
    return not any(
        _shows(run, cell, name, right) or is_nearly_shown(run, cell, name, right, NEARLY)
        for cell in later
    )
