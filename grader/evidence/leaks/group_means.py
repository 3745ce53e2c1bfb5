"""Recognises a column that holds the target's average by group, with test rows among those."""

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
# So does the cut at each end of a stretch of time, which among this many levels is no matter.
CUT_GROUPS, MANY_LEVELS = 2, 12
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
        if (column == column.round()).all() and self._has_classes:
            return None
        low, high = np.nanmin(self._target), np.nanmax(self._target)
        slack = TOLERANCE * max(abs(low), abs(high))
        if column.min() < low - slack or column.max() > high + slack:
            return None  # An average lies among its values. This spares most columns the search.
        for group in groups[:MAX_GROUPINGS].tolist():
            if len(self._data.columns[group].distinct) > len(self._data) / 2:
                continue
            for how, averages in self._by(group).items():
                if np.allclose(column, averages[ids], rtol=TOLERANCE, atol=0):
                    return how
        return None

    def are_fair(self, by_row: Floats, trained: Ints) -> bool:
        """Whether the training rows alone give the medians that a column holds for each row."""
        fair = pd.Series(self._target[trained]).groupby(by_row[trained]).median()
        return bool(np.allclose(fair.index, fair, rtol=TOLERANCE, atol=0))

    def _by(self, group: int) -> dict[str, Floats]:
        if group not in self._averages:
            groups = pd.Series(self._target).groupby(self._data.values[:, group])
            made = {how: groups.transform(how).to_numpy(float) for how in ("mean", "median")}
            self._averages[group] = made
        return self._averages[group]


def is_group_mean(column: Floats, truth: Floats) -> bool:
    """Whether each value of a column is the target's mean over the rows that have that value."""
    levels, which = np.unique(column, return_inverse=True)
    if not 2 <= len(levels) <= len(column) / 2:
        return False
    spare = CUT_GROUPS if len(levels) >= MANY_LEVELS else 0
    return any((~each).sum() <= spare for each in _matches(levels, which, truth))


def is_mean_with_test_rows(column: Floats, truth: Floats, is_test: Mask) -> bool:
    """The same for most of the values that training and test rows share."""
    levels, which = np.unique(column, return_inverse=True)
    sizes, tested = np.bincount(which), np.bincount(which, is_test)
    shared = (tested > 0) & (tested < sizes)
    enough = max(MIN_LEVELS, MIN_SHARE_OF_LEVELS * shared.sum())
    found = _matches(levels, which, truth) if shared.sum() >= enough else ()
    return any(each[shared].sum() >= enough for each in found)


def _matches(levels: Floats, which: Ints, truth: Floats) -> list[Mask]:
    """Which levels are made from their rows' mean, for each way in which they could be."""
    sizes, centred = np.bincount(which), levels - levels.mean()
    # Codes, years and dates go in even steps, and so may the shares of a few small groups.
    may_be_made = np.ptp(np.diff(levels)) > TOLERANCE * np.ptp(levels)
    found = []
    for values in (truth, np.log(truth), np.log1p(truth)):
        means = np.bincount(which, values) / sizes
        found.append(np.isclose(means, levels, rtol=TOLERANCE))
        # Scaled, logged, as a weight of evidence, or drawn towards the mean of all rows.
        curves = [means, np.log(means), np.log(means / (1 - means))]
        if means.min() <= levels[0] and levels[-1] <= means.max():
            curves.append((means - levels) * sizes)
        for curve in curves if may_be_made else ():
            is_telling = len(np.unique(curve[np.isfinite(curve)])) >= MIN_LEVELS
            if is_telling and affine_between(curve, centred):
                found.append(np.isfinite(curve))
    return found
