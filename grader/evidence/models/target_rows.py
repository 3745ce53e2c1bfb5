"""Finds the rows of the data that a vector of true values is for, with no features to go by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.lineage.columns import follows
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.target_transform import TargetTransform, class_target, regression_target
from grader.evidence.traced_run import TracedRun

# Rows that were taken for their twins may disagree, so not all must have the data's value.
MIN_EQUAL_SHARE = 0.9
# Enough for a round trip through float32 and a scaler.
TOLERANCE = 1e-4
# These bound the time.
MAX_ORDERS, MAX_SEEDS, MAX_STARTS = 6, 2, 20
_SEED = re.compile(r"(?:random_state|seed|default_rng|RandomState)\s*[(=]\s*(\d{1,9})\b", re.I)
_CURVES = (np.asarray, np.log, np.log1p)


@dataclass(frozen=True)
class TargetRows:
    """The rows that some true values are of, and how the values were made from the data's."""

    rows: Rows
    target: TargetTransform


def are_equal(ours: Floats, theirs: Floats) -> bool:
    close = np.isclose(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE * np.nanstd(ours))
    return bool(close.mean() > MIN_EQUAL_SHARE)


def transform_between(run: TracedRun, truth: Floats, given: Floats) -> TargetTransform | None:
    """How `given` was made from the data's target row for row, or None if it was not."""
    known = np.isfinite(truth) & np.isfinite(given)
    truth, given = truth[known], given[known]
    if not len(truth):
        return None
    if run.task.has_classes:
        return class_target(truth, given)
    if are_equal(truth, given):
        return TargetTransform()
    if len(np.unique(given)) > 1 and follows(given[:, np.newaxis], truth)[0]:
        return regression_target(truth, given, DistinctValues.of(truth))
    return None


def time_order(run: TracedRun) -> Ints:
    """The data's rows from first to last: in time if they are a series, otherwise as filed."""
    periods = run.par.dataset.periods
    return np.arange(len(run.par.target)) if periods is None else np.argsort(periods, kind="stable")


def rows_of(ids: Ints, array: ev.ArrayId, sure: bool = True) -> Rows:
    return Rows(ids, np.full(len(ids), sure), array, np.arange(len(ids)))


def target_rows(run: TracedRun, true: ev.Matrix) -> TargetRows | None:
    """The rows of these true values, by their index, a split, their order or the values alone."""
    given = run.trace.column(true.values)
    for rows in _guesses(run, true, given):
        if target := transform_between(run, run.truth(rows.ids), given):
            return TargetRows(rows, target)
    return None


def _guesses(run: TracedRun, true: ev.Matrix, given: Floats) -> Iterator[Rows]:
    trace, total, size = run.trace, len(run.par.target), len(given)
    if size > total:
        return
    for split in trace.events(ev.Split):
        for side in ("test", "train"):
            if any(getattr(piece, side) == true.values for piece in split.pieces):
                parts = (run.lineage.rows(getattr(piece, side)) for piece in split.pieces)
                yield from filter(None, parts)
    orders = [] if true.index is None else [trace.positions(true.index)]
    orders += [time_order(run), *shuffled_orders(run)]
    for order in orders:
        if len(order) >= size and order.min() >= 0 and order.max() < total:
            yield rows_of(order[-size:], true.values)
            yield rows_of(order[:size], true.values)
    if run.task.has_numeric_target:
        yield from _by_value(run, given, true.values)


def shuffled_orders(run: TracedRun) -> list[Ints]:
    """The orders of a split by hand: variables of row numbers, and what each typed seed gives."""
    found: dict[ev.ArrayId, Ints] = {}
    for vector in reversed(run.trace.events(ev.Vector)):
        values = run.trace.column(vector.values.values)
        if len(found) < MAX_ORDERS and (values % 1 == 0).all():
            in_range = 0 <= values.min() <= values.max() < len(run.par.target)
            if in_range and len(np.unique(values)) == len(values):
                found[vector.values.values] = values.astype(np.int64)
    seeds = dict.fromkeys(_SEED.findall("\n".join(run.text.code.values())))
    return [
        *found.values(),
        *(
            generator(int(seed)).permutation(len(run.par.target))
            for seed in list(seeds)[:MAX_SEEDS]
            for generator in (np.random.RandomState, np.random.default_rng)
        ),
    ]


def _by_value(run: TracedRun, given: Floats, array: ev.ArrayId) -> Iterator[Rows]:
    order = time_order(run)
    for curve in _CURVES:
        column = curve(run.par.target[order])
        values = DistinctValues.of(column)
        theirs, ours = values.codes(given), values.codes(column)
        if (theirs < 0).any():
            continue
        last_start = len(order) - len(given)
        for start in np.flatnonzero(ours[: last_start + 1] == theirs[0])[-MAX_STARTS:]:
            if np.array_equal(ours[start : start + len(given)], theirs):
                yield rows_of(order[start : start + len(given)], array)
        by_code = np.argsort(ours, kind="stable")
        first, end = (np.searchsorted(ours[by_code], theirs, side) for side in ("left", "right"))
        yield Rows(order[by_code[first]], end - first == 1, array, np.arange(len(given)))
