"""Recognises a column that holds the target's average by group, with test rows among those."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence.lineage.columns import affine_between
from grader.evidence.lineage.reference import TOLERANCE, DataTable

# Any two values are an affine function of any other two.
MIN_LEVELS = 3
# Rows that were dropped later, as for their gaps, spoil the means of a few groups.
MIN_SHARE_OF_LEVELS = 0.8
# Bounds the time.
MAX_GROUPINGS = 3


class GroupMeans:
    """The target's averages over all rows, by each of the data's columns."""

    def __init__(self, data: DataTable, par: Par) -> None:
        self._data, self._target, self._has_classes = data, par.target, par.task.has_classes
        self._averages: dict[int, dict[str, Floats]] = {}

    def kind_of(self, column: Floats, ids: Ints, groups: Ints) -> str | None:
        """`mean` or `median`, if that is what a column holds by one of the columns `groups`."""
        if not len(ids) or (self._has_classes and np.isin(column, self._target[ids]).all()):
            return None  # A 0/1 column may match the classes of a few rows.
        if is_group_mean(column, np.where(ids >= 0, self._target[ids], np.nan)):
            return "mean"
        is_whole = (column == column.round()).all()
        if is_whole and self._has_classes:
            return None
        low, high = np.nanmin(self._target), np.nanmax(self._target)
        slack = TOLERANCE * max(abs(low), abs(high))
        # An average lies among its values. This spares most columns the search.
        is_plain = low - slack <= column.min() and column.max() <= high + slack
        has_shape = not is_whole and len(np.unique(column)) >= MIN_LEVELS
        for group in groups[:MAX_GROUPINGS].tolist():
            may_be_bent = has_shape and group in self._data.text
            distinct = len(self._data.columns[group].distinct)
            if not (is_plain or may_be_bent) or distinct > len(self._data) / 2:
                continue
            for how, averages in self._by(group).items():
                if np.allclose(column, averages[ids], rtol=TOLERANCE, atol=0) or (
                    may_be_bent and _is_made_from(column, averages[ids])
                ):
                    return how
        return None

    def are_fair(self, by_row: Floats, trained: Ints) -> bool:
        """Whether the training rows alone give the medians that a column holds for each row."""
        fair = pd.Series(self._target[trained]).groupby(by_row[trained]).median()
        return _is_made_from(fair.index.to_numpy(float), fair.to_numpy(float)) or bool(
            np.allclose(fair.index, fair, rtol=TOLERANCE, atol=0)
        )

    def _by(self, group: int) -> dict[str, Floats]:
        if group not in self._averages:
            groups = pd.Series(self._target).groupby(self._data.values[:, group])
            made = {how: groups.transform(how).to_numpy(float) for how in ("mean", "median")}
            self._averages[group] = made
        return self._averages[group]


def _is_made_from(column: Floats, averages: Floats) -> bool:
    """Whether a column is these averages scaled, logged, or as log odds: a weight of evidence."""
    curves = (averages, np.log(averages), np.log1p(averages), np.log(averages / (1 - averages)))
    return any(
        len(np.unique(curve[np.isfinite(curve)])) >= MIN_LEVELS and affine_between(curve, column)
        for curve in curves
    )


def is_group_mean(column: Floats, truth: Floats) -> bool:
    """Whether each value of a column is the target's mean over the rows that have that value."""
    levels, which = np.unique(column, return_inverse=True)
    if not 2 <= len(levels) <= len(column) / 2:
        return False
    return any(each.all() for each in _matches(levels, which, truth))


def is_mean_with_test_rows(column: Floats, truth: Floats, is_test: Mask) -> bool:
    """The same for most of the values that training and test rows share."""
    levels, which = np.unique(column, return_inverse=True)
    sizes, tested = np.bincount(which), np.bincount(which, is_test)
    shared = (tested > 0) & (tested < sizes)
    enough = max(MIN_LEVELS, MIN_SHARE_OF_LEVELS * shared.sum())
    return any(each[shared].sum() >= enough for each in _matches(levels, which, truth))


def _matches(levels: Floats, which: Ints, truth: Floats) -> Iterator[Mask]:
    """Which levels are their rows' mean: of the target, and then of its logarithms."""
    sizes = np.bincount(which)
    for values in (truth, np.log(truth), np.log1p(truth)):
        yield np.isclose(np.bincount(which, values) / sizes, levels, rtol=TOLERANCE)
