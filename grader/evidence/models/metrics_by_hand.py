"""Recognises a metric computed by hand: the notebook shows the number that we compute too."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from grader.assignment.scores import Floats
from grader.definitions import METRICS, Metric, Predictions
from grader.definitions.formulas import confusion, scores_by_class
from grader.evidence import events as ev
from grader.evidence.facts import Remark
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.scoring import converted
from grader.evidence.text import Text
from grader.evidence.traced_run import TracedRun

MAX_EVALUATIONS_OF_A_FAMILY = 40
MAX_FOLDS = 50
MAX_LINES = 50
# How many digits rule out chance. The further off the metric's name is, the more are needed.
DIGITS_NAMED_ON_LINE = 2
DIGITS_NAMED_IN_CELL = 3
DIGITS_NAMED_ELSEWHERE = 4
DIGITS_UNNAMED = 7
# Ratios of a few hundred rows are often equal by chance, and then need this many digits.
DIGITS_OF_A_RATIO = 5
# Two ratios that are this close look alike at three digits.
SAME_RATIO = 1e-3
# The one metric that is a table of counts, and not a number.
TABLE = "confusion_matrix"

MetricValues = Mapping[str, Floats]
"""For each metric, all the values that a student may rightly have got."""


def credit_shown_numbers(
    run: TracedRun, evaluations: Evaluations
) -> tuple[Evaluations, list[Remark]]:
    """The evaluations with the metrics that cells show, and a remark for each MSE called RMSE."""
    text = run.text

    @functools.cache
    def is_named(name: str, cell: int | None) -> bool:
        parts = text.code.values() if cell is None else [text.code[cell] + text.output[cell]]
        return bool(_name_pattern(name).search("\n".join(parts)))

    credited, remarks = [], []
    cells = [cell for cell in text.code if len(text.shown(cell).values)]
    for evaluation, values in _values_by_evaluation(run, evaluations).items():
        metrics = dict(evaluation.metrics)
        for cell in (cell for cell in cells if cell >= evaluation.event.cell):
            for name in [name for name in values if name not in metrics]:
                if _is_shown(run, cell, name, values, is_named):
                    metrics[name] = cell
            if "mse" in values and "rmse" not in metrics:
                lines = lines_showing(text, cell, values["mse"], DIGITS_NAMED_ELSEWHERE, "mse")
                if any(re.search(r"rmse|root", line, re.IGNORECASE) for line in lines):
                    remarks.append(Remark(topic="mse_as_rmse", cell=cell))
        if metrics != evaluation.metrics:
            credited.append(replace(evaluation, metrics=metrics, scored=True))
    return evaluations.updated(credited), remarks


def _is_shown(
    run: TracedRun,
    cell: int,
    name: str,
    values: MetricValues,
    is_named: Callable[[str, int | None], bool],
) -> bool:
    """Whether a cell shows a metric. `is_named` looks in one cell, or for None in all the code."""
    wanted, main = values[name], run.task.main_metric
    if name == TABLE:
        return is_named(name, cell) and _shows_table(run.text, cell, wanted)
    if not lines_showing(run.text, cell, wanted, DIGITS_NAMED_ON_LINE, name):
        return False
    digits = digits_needed(
        METRICS[name],
        in_cell=is_named(name, cell),
        elsewhere=is_named(name, None),
        is_main=name == main,
        like_main=main in values and np.abs(wanted - values[main][0]).min() < SAME_RATIO,
    )
    return bool(lines_showing(run.text, cell, wanted, digits, name))


def digits_needed(
    metric: Metric, *, in_cell: bool, elsewhere: bool, is_main: bool, like_main: bool
) -> float:
    """How many digits show a metric on a line that does not name it, by where else it is named.

    A ratio with no name near is taken for the task's main metric, as is one of the same value.
    """
    if metric.counts_rows and not in_cell:
        return DIGITS_OF_A_RATIO if is_main else np.inf
    if metric.counts_rows and like_main and not is_main:
        return DIGITS_OF_A_RATIO
    if in_cell:
        return DIGITS_NAMED_IN_CELL
    return DIGITS_NAMED_ELSEWHERE if elsewhere else DIGITS_UNNAMED


def lines_showing(
    text: Text, cell: int, values: Floats, digits: float, name: str | None = None
) -> list[str]:
    """The lines of a cell's output that show one of these values to `digits` digits.

    Given a metric's name, fewer digits will do on a line that names it, and so may a percentage.
    """
    shown = text.shown(cell)
    wanted = np.concatenate([values, values * 100]) if name and METRICS[name].percentage else values
    hits = np.flatnonzero(shown.showing(wanted) & (shown.digits >= DIGITS_NAMED_ON_LINE))
    return [
        shown.lines[i]
        for i in hits[:MAX_LINES]
        if (shown.digits[i] >= digits and shown.values[i] not in (1, 100))
        or (name and _name_pattern(name).search(shown.lines[i]))
    ]


@functools.cache
def _name_pattern(name: str) -> re.Pattern[str]:
    metric = METRICS[name]
    plain = "|".join(re.escape(word) for word in (metric.name, metric.label))
    return re.compile(metric.output_pattern or plain, re.IGNORECASE)


def _shows_table(text: Text, cell: int, counts: Floats) -> bool:
    """Whether a cell shows all these counts. Only the largest must not be typed in the code."""
    shown = text.shown(cell).values
    printed = {*map(float, re.findall(r"\d{1,9}", text.output[cell])), *shown}
    return counts.max() in shown and set(counts[counts > 0]) <= printed


def _values_by_evaluation(
    run: TracedRun, evaluations: Evaluations
) -> dict[TracedEvaluation, MetricValues]:
    taken: Counter[str] = Counter()
    values: dict[TracedEvaluation, MetricValues] = {}
    loops: dict[tuple[int, str], list[TracedEvaluation]] = defaultdict(list)
    # The last evaluations of a long loop, and those after it, are the ones that get reported.
    for each in reversed(evaluations.all):
        taken[each.model.family] += 1
        if each.rows and taken[each.model.family] <= MAX_EVALUATIONS_OF_A_FAMILY:
            values[each] = possible_values(run, each)
            if isinstance(each.event, ev.Predict) and each.kind != "training":
                loops[each.event.cell, each.model.name].append(each)
    for last, *others in loops.values():  # The last turn also stands for the mean of all.
        with_means = dict(values[last])
        for name, own in values[last].items() if others else ():
            turns = [own, *(values[each].get(name, np.array([])) for each in others)]
            if name != TABLE and all(len(turn) == len(own) for turn in turns):
                with_means[name] = np.concatenate([own, np.mean(turns, axis=0)])
        values[last] = with_means
    return values


def possible_values(run: TracedRun, evaluation: TracedEvaluation) -> MetricValues:
    """What a student may rightly have got for each metric: in either unit, by fold or overall."""
    target = evaluation.model.target
    if evaluation.rows is None or target is None:
        return {}
    truth = run.truth(evaluation.rows.ids)
    scales = [(truth, converted(evaluation.predicted, target.back))] if target.back else []
    if run.task.has_numeric_target:
        scales.append((target.forward(truth), evaluation.predicted))
    found: dict[str, list[float]] = defaultdict(list)
    for true, predicted in scales:
        by_fold = [_scores(run, true[f], predicted[f]) for f in evaluation.folds[:MAX_FOLDS]]
        overall = _scores(run, true, predicted) if len(by_fold) > 1 else by_fold[0]
        for name, value in overall.items():
            found[name] += value
            folds = [fold[name] for fold in by_fold if name in fold]
            if len(folds) > 1 and name != TABLE:
                mean = np.mean(folds, axis=0)
                found[name] += [*mean, *np.ravel(folds)]
                if name == "mse":
                    found["rmse"] += [*np.sqrt(mean)]
        if evaluation.is_mixed:
            unseen = ~evaluation.seen
            for name, value in _scores(run, true[unseen], predicted[unseen]).items():
                found[name] += value if name != TABLE else []
    return {name: np.array(values) for name, values in found.items()}


def _scores(run: TracedRun, true: Floats, predicted: Predictions) -> dict[str, list[float]]:
    known = np.isfinite(true)
    if not known.any():
        return {}
    true, predicted = true[known], predicted[known]
    scores = {name: [value] for name, value in run.scores(true, predicted).items()}
    if run.task.has_classes:
        counts = confusion(true, predicted.labels, len(run.class_sizes))
        # Either class may have been taken as the positive one.
        scores |= {name: [*each, each.mean()] for name, each in scores_by_class(counts).items()}
        scores[TABLE] = [float(count) for count in counts.flat]
    return scores
