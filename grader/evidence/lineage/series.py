"""Finds lags and windows: columns that are stretches of the target in time order."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from grader.assignment.scores import Floats, Ints
from grader.evidence.lineage.columns import MIN_ROWS, affine_between
from grader.evidence.lineage.reference import spaced

# The first values of a column, by which its place in the series is searched for.
HEAD = 24
# How far from 1 their correlation with the series may be: enough for float32.
CORRELATION_GAP = 1e-8
# These bound the time: columns tried for a lag, and places tried for a column.
MAX_COLUMNS, MAX_PLACES = 6, 5


class Series:
    """The data's target in time order."""

    def __init__(self, target: Floats, order: Ints) -> None:
        self.order = order
        """The data's rows, earliest first."""
        self.values = target[order]
        self.places = np.argsort(order)
        """Each row's place in time."""

    @cached_property
    def curves(self) -> list[Floats]:
        """The series as it is, and through a logarithm."""
        with np.errstate(all="ignore"):
            return [self.values, np.log(self.values), np.log1p(self.values)]

    def start_of(self, column: Floats) -> int | None:
        """Where a column begins, if it is a stretch of the series, perhaps scaled or logged."""
        head = column[:HEAD]
        if not MIN_ROWS <= len(column) <= len(self.values) or not head.std() > 0:
            return None
        head = (head - head.mean()) / head.std()
        for curve in self.curves:
            windows = sliding_window_view(curve, len(head))[: len(curve) - len(column) + 1]
            with np.errstate(all="ignore"):
                fit = (windows @ head) / len(head) / windows.std(axis=1)
            places = np.flatnonzero(fit > 1 - CORRELATION_GAP)
            # A straight line fits everywhere, and so tells nothing.
            for start in places.tolist() if len(places) <= MAX_PLACES else []:
                if affine_between(curve[start : start + len(column)], column):
                    return int(start)
        return None

    def rows_from(self, start: int, count: int) -> Ints:
        """The data's rows for consecutive periods, with -1 for those outside the series."""
        places = np.arange(start, start + count)
        inside = (places >= 0) & (places < len(self.order))
        return np.where(inside, self.order[places * inside], -1)

    def rows_like(self, values: Floats, trained: Floats, first_row: int) -> Ints | None:
        """The rows that a matrix predicts, if its columns have the lags of a training matrix."""
        if values.shape[1] != trained.shape[1]:
            return None
        for column in spaced(values.shape[1], MAX_COLUMNS):
            theirs = self.start_of(trained[:, column])
            ours = None if theirs is None else self.start_of(values[:, column])
            if theirs is not None and ours is not None:
                return self.rows_from(ours + int(self.places[first_row]) - theirs, len(values))
        return None
