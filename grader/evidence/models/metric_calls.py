"""Credits each call of a library metric to the predictions that it was given."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate

import numpy as np

from grader.assignment.scores import Floats
from grader.evidence import events as ev
from grader.evidence.facts import Remark
from grader.evidence.lineage.columns import follows
from grader.evidence.models.trials import Models, Trial
from grader.evidence.text import Text

MAX_RECENT = 40
# For these, the order of the true and the predicted values changes the answer.
ASYMMETRIC = {"r2", "precision", "recall", "confusion_matrix", "balanced_accuracy"}
_ROOT = re.compile(r"sqrt\s*\(|\*\*\s*\(?\s*(0?\.5|1\s*/\s*2)")


def credit_metric_calls(models: Models, text: Text) -> list[Remark]:
    trace = models.trace
    trials = sorted(models.trials, key=lambda trial: trial.event.order)
    by_output: dict[int, list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.event.out:
            by_output[trial.event.out.values].append(trial)
    remarks = []
    for call in trace.events(ev.MetricCall):
        recent = _before(call, trials)
        ways = ((call.first, call.second), (call.second, call.first))
        exact = [_before(call, by_output[predicted.values]) for _, predicted in ways]
        for swapped, (true, predicted) in enumerate(ways):
            found = exact[swapped]
            if not any(exact):
                found = _made_from(trace.column(predicted.values), recent, models)
            found = [t for t in found if _is_truth(true, predicted, t, models, by_output)]
            if found:
                _credit(found, call, true, text)
                if swapped and ASYMMETRIC & set(call.names):
                    remarks.append(Remark(topic="swapped", cell=call.cell))
                break
    return remarks


def _before(call: ev.MetricCall, trials: list[Trial]) -> list[Trial]:
    """The latest of these trials, which are in order, that came before the call."""
    end = bisect_left(trials, call.order, key=lambda trial: trial.event.order)
    return trials[max(0, end - MAX_RECENT) : end][::-1]


def _credit(trials: list[Trial], call: ev.MetricCall, true: ev.Matrix, text: Text) -> None:
    rooted = "mse" in call.names and _ROOT.search(text.line(call.cell, call.line))
    for trial in trials:
        trial.scored, trial.compared_with = True, (true.values, call.order)
        for name in [*call.names, *(["rmse"] if rooted else [])]:
            trial.metrics.setdefault(name, call.cell)


def _is_truth(
    true: ev.Matrix,
    predicted: ev.Matrix,
    trial: Trial,
    models: Models,
    by_output: dict[int, list[Trial]],
) -> bool:
    """Predictions compared with themselves, or with another model's, are no evaluation."""
    if true != predicted and not by_output.get(true.values):
        return True
    values = models.trace.column(true.values)
    if trial.rows is None or len(values) != len(trial.rows):
        return False
    return bool(follows(values[:, np.newaxis], models.truth(trial.rows.ids))[0])


def _made_from(values: Floats, recent: list[Trial], models: Models) -> list[Trial]:
    """The predictions that these values come from: unscaled, rounded, cut or joined."""
    if len(np.unique(values)) < 2:
        return []
    extremes = (values.min(), values.max())
    alike = [trial for trial in recent if len(trial.predicted) == len(values)]
    for trial in alike:
        chances = trial.event.chances if isinstance(trial.event, ev.Predict) else None
        source = models.trace.column(chances.values) if chances else trial.predicted
        # A quick look first: a long loop goes on scoring predictions that are no longer recorded.
        if values[source.argmax()] in extremes and _keeps_order(values, source):
            return [trial]
    same = [trial for trial in recent if trial.model.name == recent[0].model.name]
    lengths = list(accumulate(len(trial.predicted) for trial in same))
    if len(values) in lengths:  # The folds of a loop put together, or one set in another order.
        folds = same[: lengths.index(len(values)) + 1]
        joined = np.concatenate([trial.predicted for trial in folds])
        if np.array_equal(np.sort(joined), np.sort(values)):
            return folds
    longer = [trial for trial in recent if len(trial.predicted) > len(values)]
    for trial in longer:  # The held-out part of predictions for all rows.
        part = trial.predicted[~trial.seen]
        if len(part) == len(values) and trial.is_mixed and (np.sort(part) == np.sort(values)).all():
            trial.rows = trial.rows[~trial.seen] if trial.rows else None
            trial.predicted, trial.seen = part, np.zeros(len(part), dtype=bool)
            return [trial]
    return []


def _keeps_order(values: Floats, source: Floats) -> bool:
    steps = np.diff(values[np.argsort(source, kind="stable")])
    tied = np.diff(np.sort(source)) == 0
    return bool(not steps[tied].any() and ((steps >= 0).all() or (steps <= 0).all()))
