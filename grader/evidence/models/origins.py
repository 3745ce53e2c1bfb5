"""Finds the evaluation whose predictions a notebook gave to a metric, however it reshaped them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.definitions import Predictions
from grader.evidence import events as ev
from grader.evidence.lineage.columns import affine_between, residual
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.evaluations import MIN_TEST_ROWS, TracedEvaluation
from grader.evidence.models.target_rows import MIN_EQUAL_SHARE, target_rows
from grader.evidence.traced_run import TracedRun

# Looking a long loop's predictions up by value is slow, and a slice is of recent ones.
MAX_SLICED = 6
# What is left of a blend of recorded predictions, as a share of its spread.
BLEND_GAP = 1e-5
# A vote needs this many models.
MIN_VOTERS = 3


@dataclass(frozen=True)
class Origin:
    """The evaluations that some predictions come from."""

    evaluations: Sequence[TracedEvaluation]
    """Several are the folds of a loop, put together."""
    positions: Ints | None = None
    """Where each prediction stands among theirs, unless they are all there and in order."""
    mispaired: bool = False
    """They were reordered or cut, and the true values were not in the same way."""
    blended: bool = False
    """Other models' predictions went into them too."""

    @property
    def whole(self) -> TracedEvaluation:
        """The evaluations as one."""
        first, *others = parts = self.evaluations
        if not others:
            return first
        traced = [each.rows for each in parts if each.rows]
        scores = [each.predicted.scores for each in parts if each.predicted.scores is not None]
        rows = None
        if len(traced) == len(parts):
            ids, sure = np.hstack([r.ids for r in traced]), np.hstack([r.sure for r in traced])
            rows = Rows(ids, sure, traced[0].root, np.hstack([r.positions for r in traced]))
        predicted = Predictions(
            np.hstack([each.predicted.labels for each in parts]),
            np.vstack(scores) if len(scores) == len(parts) else None,
        )
        seen = np.hstack([each.seen for each in parts])
        return replace(first, rows=rows, predicted=predicted, seen=seen)


def given_values(run: TracedRun, matrix: ev.Matrix) -> Floats:
    """Predictions as one column. Of a score for each of two classes, that is the second."""
    values = run.trace.values(matrix.values)
    return values[:, 1] if values.shape[1] == 2 else run.trace.column(matrix.values)


def origin_of(
    run: TracedRun, true: ev.Matrix, predicted: ev.Matrix, recent: Sequence[TracedEvaluation]
) -> Origin | None:
    """Which of these evaluations, the latest first, gave the predictions."""
    values = given_values(run, predicted)
    if len(np.unique(values)) < 2 or not recent:
        return None
    for each in recent:
        if each.size == len(values) and is_made_from(values, each.predicted):
            return Origin([each])
    for each in recent[:MAX_SLICED] if run.lineage.series else ():
        # The changes may have been added up from the series' start, and only the last scored.
        last = np.arange(each.size)[-len(values) :]
        is_derived = each.rows is None and len(last) == len(values)
        changes = each.predicted.labels[last]
        if is_derived and _adds_up(values, changes, run.trace.column(true.values)):
            return Origin([each], None if len(last) == each.size else last)
    found = target_rows(run, true)
    mispaired = None
    for origin in _candidates(recent, len(values)):
        whole = origin.whole
        if origin.evaluations[1:] and is_made_from(values, whole.predicted):
            return origin
        for positions in _positions(whole, found.rows if found else None):
            if len(positions) == len(values) and is_made_from(values, whole.predicted[positions]):
                return replace(origin, positions=positions)
        for column in _columns(run, whole):
            if _holds(run, column, values):
                paired = _paired(run, whole, column, values, run.trace.column(true.values))
                if paired is not None:
                    return replace(origin, positions=paired)
                if whole.rows is None:
                    return origin if whole.size == len(values) else None
                mispaired = mispaired or replace(origin, mispaired=True)
    same = [each for each in recent if each.size == len(values)]
    columns = [column for each in same[:MAX_SLICED] for column in _columns(run, each)]
    if mispaired is None and len(same) > 1 and is_blend(run, values, columns):
        return Origin(same[:1], blended=True)
    return mispaired


def _adds_up(values: Floats, changes: Floats, true: Floats) -> bool:
    """Whether predicted changes were added up, or each added to the true value before it."""
    return any(
        affine_between(changes[1:], curve(values[1:]) - curve(before[:-1]))
        for curve in (np.asarray, np.log, np.log1p)
        for before in (values, true)
        if len(before) == len(values)
    )


def is_blend(run: TracedRun, values: Floats, parts: Sequence[Floats]) -> bool:
    """Whether these predictions are a weighted mean of those, or their vote."""
    parts = [part for part in parts if np.isfinite(part).all()][: len(values) // 2]
    if not parts or not np.isfinite(values).all():
        return False
    if len(np.unique(values)) <= len(run.class_sizes):
        votes = np.array([part for part in parts if len(np.unique(part)) <= len(run.class_sizes)])
        return len(votes) >= MIN_VOTERS and bool((votes == values).any(axis=0).all())
    blends = (values, np.log1p(np.abs(values)), np.log(np.abs(values) + np.finfo(float).tiny))
    known = np.column_stack(parts)
    return any(np.std(residual(blend, known)) < BLEND_GAP * np.std(blend) for blend in blends)


def is_made_from(values: Floats, predicted: Predictions) -> bool:
    """Whether these are the predictions row for row: as they were, unscaled, rounded or cut off."""
    sources = [predicted.labels, *(() if predicted.scores is None else predicted.scores.T[::-1])]
    extremes = (values.min(), values.max())
    # A quick look first: a long loop goes on scoring predictions that are no longer recorded.
    return any(values[s.argmax()] in extremes and keeps_order(values, s) for s in sources) or (
        len(np.unique(values)) == len(np.unique(predicted.labels)) < len(values) / 2
        and len(set(zip(values, predicted.labels, strict=True))) == len(np.unique(values))
    )


def keeps_order(values: Floats, source: Floats) -> bool:
    steps = np.diff(values[np.argsort(source, kind="stable")])
    tied = np.diff(np.sort(source)) == 0
    return bool(not steps[tied].any() and ((steps >= 0).all() or (steps <= 0).all()))


def _candidates(recent: Sequence[TracedEvaluation], size: int) -> Iterator[Origin]:
    for statement in list(dict.fromkeys(each.statement for each in recent))[:MAX_SLICED]:
        turns = [each for each in recent if each.statement == statement]
        sizes = list(accumulate(each.size for each in turns))
        if size in sizes[1:]:
            yield Origin(turns[sizes.index(size) :: -1])
    yield from [Origin([each]) for each in recent if each.size >= size >= MIN_TEST_ROWS][
        :MAX_SLICED
    ]


def _positions(evaluation: TracedEvaluation, wanted: Rows | None) -> Iterator[Ints]:
    """The likely slices: the rows that the true values are of, and the rows that were held out."""
    if evaluation.rows and wanted and np.isin(wanted.ids, evaluation.rows.ids).all():
        order = np.argsort(evaluation.rows.ids, kind="stable")
        yield order[np.searchsorted(evaluation.rows.ids[order], wanted.ids)]
    yield np.flatnonzero(~evaluation.seen)


def _columns(run: TracedRun, evaluation: TracedEvaluation) -> Iterator[Floats]:
    predicted, target = evaluation.predicted, evaluation.model.target
    yield predicted.labels
    if run.task.has_numeric_target and target and target.back:
        yield target.back(predicted.labels)
    if predicted.scores is not None:
        yield from predicted.scores.T


def _holds(run: TracedRun, column: Floats, values: Floats) -> bool:
    """Whether the values were picked from a column. Any column of classes holds a few of each."""
    if len(np.unique(values)) <= len(run.class_sizes):
        return np.array_equal(np.sort(column), np.sort(values))
    return DistinctValues.of(column).share(values) == 1


def _paired(
    run: TracedRun, evaluation: TracedEvaluation, column: Floats, values: Floats, true: Floats
) -> Ints | None:
    """For each pair of a prediction and a true value, a row of the evaluation that has both."""
    target = evaluation.model.target
    if evaluation.rows is None or target is None:
        return None
    truth, predictions = run.truth(evaluation.rows.ids), DistinctValues.of(column)
    readings = [true, *([target.back(true)] if target.back else [])]
    truths = DistinctValues.of(truth)
    for reading in readings:
        rows: dict[tuple[int, int], list[int]] = {}
        for row, pair in enumerate(
            zip(predictions.codes(column), truths.codes(truth), strict=True)
        ):
            rows.setdefault(pair, []).append(row)
        pairs = list(zip(predictions.codes(values), truths.codes(reading), strict=True))
        left = Counter(pairs) - Counter({pair: len(found) for pair, found in rows.items()})
        # With a few classes, most pairs are there in any order.
        allowed = 0 if run.task.has_classes else (1 - MIN_EQUAL_SHARE) * len(pairs)
        if left.total() <= allowed:
            return np.array([rows[pair].pop() if rows.get(pair) else -1 for pair in pairs])
    return None
