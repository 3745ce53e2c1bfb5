"""Finds lags and windows: columns that are stretches of the target in time order."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from grader.assignment.scores import Floats, Ints
from grader.evidence.lineage.columns import MIN_ROWS, affine_between, residual
from grader.evidence.lineage.reference import spaced

# The first values of a column, by which its place in the series is searched for.
HEAD = 24
# How far from 1 their correlation with the series may be: enough for float32.
CORRELATION_GAP = 1e-8
# What float32 leaves of a value, as a share of the series' spread.
SAME_VALUE = 1e-4
# Fewer lags recur by chance, and so show only a forecast that starts where the training ends.
TELLING_LAGS = 3
# These bound the time: columns tried for a lag, and places tried for a column.
MAX_COLUMNS, MAX_PLACES = 6, 5
# A difference or a moving average rests on this many periods at most: a year of months, and more.
WINDOW = 16
# A fit to such a window needs these rows, and leaves less than this of a derived column's changes.
MIN_DERIVED_ROWS, MAX_DERIVED_ROWS, DERIVED_RESIDUAL = 3 * WINDOW, 600, 0.05


class Series:
    """The data's target in time order."""

    def __init__(self, target: Floats, order: Ints, dates: Any = None) -> None:
        self._target, self._dates = target, dates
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
        found = self._located(column)
        return found[0] if found else None

    def _located(self, column: Floats) -> tuple[int, Floats] | None:
        """A stretch's start, and the whole series in its units."""
        head = column[:HEAD]
        if not MIN_ROWS <= len(column) <= len(self.values) or not head.std() > 0:
            return None
        head = (head - head.mean()) / head.std()
        head -= head.mean()  # What rounding left of a high level would be multiplied by that level.
        for curve in self.curves:
            windows = sliding_window_view(curve, len(head))[: len(curve) - len(column) + 1]
            with np.errstate(all="ignore"):
                fit = (windows @ head) / len(head) / windows.std(axis=1)
            places = np.flatnonzero(fit > 1 - CORRELATION_GAP)
            # A straight line fits everywhere, and so tells nothing.
            for start in places.tolist() if len(places) <= MAX_PLACES else []:
                if scaling := affine_between(curve[start : start + len(column)], column):
                    return int(start), scaling.apply(curve)
        return None

    def is_source_of(self, column: Floats) -> bool:
        """Whether a column is the series from its start, differenced, smoothed or resampled."""
        ours = np.diff(column[:MAX_DERIVED_ROWS])
        for curve in [*self.curves, *self._resampled]:
            padded = np.pad(np.diff(curve), WINDOW - 1, constant_values=np.nan)
            windows = sliding_window_view(padded, WINDOW)
            # Its first rows were kept as gaps, or were dropped.
            for theirs in (windows, windows[WINDOW - 1 :]):
                both = np.column_stack([ours[: len(theirs)], theirs[: len(ours)]])
                both = both[np.isfinite(both).all(axis=1)]
                if len(both) >= MIN_DERIVED_ROWS:
                    left = residual(both[:, 0], both[:, 1:])
                    if left.var() < DERIVED_RESIDUAL * both[:, 0].var():
                        return True
        return False

    @cached_property
    def _resampled(self) -> list[Floats]:
        """The means and sums by day, week, month and quarter."""
        if not pd.api.types.is_datetime64_any_dtype(self._dates):
            return []
        dates = pd.DatetimeIndex(self._dates).tz_localize(None)
        groups = (pd.Series(self._target).groupby(dates.to_period(unit)) for unit in "DWMQ")
        return [np.asarray(each.agg(how)) for each in groups for how in ("mean", "sum")]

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
        return self._rows_forecast(values, trained, first_row)

    def _rows_forecast(self, values: Floats, trained: Floats, first_row: int) -> Ints | None:
        """The rows of a forecast that is fed its own predictions: only its first input is true."""
        # For each lag, the periods after the training rows that its first two values could be of.
        firsts, seconds = [], set()
        for column in spaced(values.shape[1], MAX_COLUMNS):
            if found := self._located(trained[:, column]):
                start, series = found
                gaps = np.abs(series[start + len(trained) :] - values[:2, [column]])
                is_same = gaps < SAME_VALUE * np.nanstd(series)
                firsts.append(set(np.flatnonzero(is_same[0]).tolist()))
                seconds |= set(np.flatnonzero(is_same[-1]).tolist())
        skipped = min(set.intersection(*firsts), default=None) if firsts else None
        if skipped is None or (len(firsts) < TELLING_LAGS and skipped > 1):
            return None
        if len(firsts) > 1 and skipped + 1 not in seconds:
            return None  # Its rows are not in time order.
        return self.rows_from(int(self.places[first_row]) + len(trained) + skipped, len(values))
