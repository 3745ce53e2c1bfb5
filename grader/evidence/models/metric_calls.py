"""Credits each call of a library's metric to the predictions that it was given."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from grader.assignment.scores import Floats
from grader.definitions import METRICS
from grader.evidence import events as ev
from grader.evidence.facts import Remark
from grader.evidence.lineage.columns import follows
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.traced_run import TracedRun

# A metric is given recent predictions. Looking further back would make long loops quadratic.
MAX_RECENT = 40
_ROOT = re.compile(r"sqrt\s*\(|\*\*\s*\(?\s*(0?\.5|1\s*/\s*2)")


def credit_metric_calls(
    run: TracedRun, evaluations: Evaluations
) -> tuple[Evaluations, list[Remark]]:
    """The evaluations with their metrics, and a remark for each call with swapped arguments."""
    latest = {each.event.order: each for each in evaluations}
    orders = sorted(latest)
    by_output: dict[ev.ArrayId, list[int]] = defaultdict(list)
    for order in orders:
        if out := latest[order].event.out:
            by_output[out.values].append(order)

    def before(call: ev.MetricCall, among: list[int]) -> list[TracedEvaluation]:
        end = bisect_left(among, call.order)
        return [latest[order] for order in reversed(among[max(0, end - MAX_RECENT) : end])]

    remarks = []
    for call in run.trace.events(ev.MetricCall):
        ways = ((call.first, call.second), (call.second, call.first))
        exact = [before(call, by_output[predicted.values]) for _, predicted in ways]
        for swapped, (true, predicted) in enumerate(ways):
            found = exact[swapped]
            if not any(exact):
                found = _made_from(run, run.trace.column(predicted.values), before(call, orders))
            # Predictions compared with themselves, or with another model's, are no evaluation.
            if true == predicted or by_output[true.values]:
                found = [each for each in found if _is_truth(run, true, each)]
            if found:
                latest |= {each.event.order: _credited(run, each, call, true) for each in found}
                if swapped and not all(METRICS[name].symmetric for name in call.names):
                    remarks.append(Remark(topic="swapped", cell=call.cell))
                break
    return evaluations.updated(latest.values()), remarks


def _credited(
    run: TracedRun, evaluation: TracedEvaluation, call: ev.MetricCall, true: ev.Matrix
) -> TracedEvaluation:
    names = list(call.names)
    if "mse" in names and _ROOT.search(run.text.line(call.cell, call.line)):
        names.append("rmse")
    metrics = {**dict.fromkeys(names, call.cell), **evaluation.metrics}
    return replace(
        evaluation, metrics=metrics, scored=True, compared_with=(true.values, call.order)
    )


def _is_truth(run: TracedRun, true: ev.Matrix, evaluation: TracedEvaluation) -> bool:
    values = run.trace.column(true.values)
    if evaluation.rows is None or len(values) != evaluation.size:
        return False
    return bool(follows(values[:, np.newaxis], run.truth(evaluation.rows.ids))[0])


def _made_from(
    run: TracedRun, values: Floats, recent: Sequence[TracedEvaluation]
) -> list[TracedEvaluation]:
    """The evaluations that these predictions come from: unscaled, rounded, joined or cut."""
    if len(np.unique(values)) < 2:
        return []
    extremes = (values.min(), values.max())
    for each in (each for each in recent if each.size == len(values)):
        chances = each.event.chances if isinstance(each.event, ev.Predict) else None
        source = each.predicted.labels
        if chances and run.trace.length(chances.values) == each.size:
            source = run.trace.column(chances.values)
        # A quick look first: a long loop goes on scoring predictions that are no longer recorded.
        if values[source.argmax()] in extremes and _keeps_order(values, source):
            return [each]
    same = [each for each in recent if each.model.name == recent[0].model.name]
    lengths = list(accumulate(each.size for each in same))
    if len(values) in lengths:  # The folds of a loop put together, or one set in another order.
        folds = same[: lengths.index(len(values)) + 1]
        joined = np.concatenate([each.predicted.labels for each in folds])
        if np.array_equal(np.sort(joined), np.sort(values)):
            return folds
    for each in (each for each in recent if each.size > len(values) and each.is_mixed):
        unseen = ~each.seen  # The held-out part of predictions for all rows.
        if np.array_equal(np.sort(each.predicted.labels[unseen]), np.sort(values)):
            rows = each.rows[unseen] if each.rows else None
            part = each.predicted[unseen]
            return [replace(each, rows=rows, predicted=part, seen=each.seen[unseen])]
    return []


def _keeps_order(values: Floats, source: Floats) -> bool:
    steps = np.diff(values[np.argsort(source, kind="stable")])
    tied = np.diff(np.sort(source)) == 0
    return bool(not steps[tied].any() and ((steps >= 0).all() or (steps <= 0).all()))
