"""The tables of numbers in which the rows of other matrices are looked up."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grader.assignment.dataset import Dataset
from grader.assignment.scores import Floats, Ints
from grader.definitions import column_kind

# The relative gap within which two numbers are one: enough for a round trip through float32.
TOLERANCE = 1e-6
# Near zero, where a relative gap means nothing, this is what float64 arithmetic loses.
ROUNDING = 1e-12


@dataclass(frozen=True)
class DistinctValues:
    """The distinct values of a column, sorted."""

    distinct: Floats

    @staticmethod
    def of(column: Floats) -> "DistinctValues":
        return DistinctValues(np.unique(column[np.isfinite(column)]))

    def codes(self, numbers: Floats, slack: float = 0.0) -> Ints:
        """The position of each number among the values, or -1 where it is none of them."""
        distinct = self.distinct
        if not len(distinct):
            return np.full(numbers.shape, -1)
        above = np.minimum(np.searchsorted(distinct, numbers), len(distinct) - 1)
        below = np.maximum(above - 1, 0)
        nearest = np.where(numbers - distinct[below] < distinct[above] - numbers, below, above)
        limit = TOLERANCE * np.abs(distinct[nearest]) + slack + ROUNDING
        return np.where(np.abs(numbers - distinct[nearest]) <= limit, nearest, -1)

    def share(self, numbers: Floats, slack: float = 0.0) -> float:
        """The share of the numbers that are among the values."""
        return float(np.mean(self.codes(numbers, slack) >= 0)) if numbers.size else 0.0


class ReferenceTable:
    """A matrix whose rows are known, with the distinct values of each column."""

    def __init__(self, values: Floats, text: frozenset[int] = frozenset()) -> None:
        self.values = values
        self.text = text
        """The columns whose numbers only stand for words."""
        self.counters: list[int] = []
        """The columns, other than times, that rise from each row to the next, as an id does."""

    def __len__(self) -> int:
        return len(self.values)

    @functools.cached_property
    def columns(self) -> list[DistinctValues]:
        return [DistinctValues.of(column) for column in self.values.T]

    @functools.cached_property
    def numeric(self) -> list[int]:
        """The columns of real numbers that are not constant."""
        columns = enumerate(self.columns)
        return [k for k, column in columns if k not in self.text and len(column.distinct) > 1]

    @functools.cached_property
    def pooled(self) -> DistinctValues:
        return DistinctValues.of(self.values[:, self.numeric].ravel())


class DataTable(ReferenceTable):
    """The assignment's data as numbers."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.names = [str(name) for name in dataset.table.columns]
        kinds = [dataset.kinds[name] for name in self.names]
        text = frozenset(k for k, kind in enumerate(kinds) if kind.is_label)
        super().__init__(_row_keys(dataset.table), text)
        self.kinds = [kind.name for kind in kinds]
        self.dates = frozenset(k for k, kind in enumerate(self.kinds) if kind == "time")
        rising = np.flatnonzero((np.diff(self.values, axis=0) > 0).all(axis=0)).tolist()
        self.counters = [k for k in rising if k not in self.dates and self.names[k] != dataset.time]
        self.target = self.names.index(dataset.target) if dataset.target else None
        self.features = [self.names.index(name) for name in dataset.features]

    @functools.cached_property
    def others(self) -> list[ReferenceTable]:
        """The other files with this data's features, such as a test set without its target."""
        names = set(self.dataset.features)
        tables = [t for t in self.dataset.other_tables.values() if len(t) and names <= set(t)]
        return [ReferenceTable(_row_keys(t.reindex(columns=self.names)), self.text) for t in tables]

    @functools.cached_property
    def time_order(self) -> Ints | None:
        """The rows from earliest to latest, if the rubric or a column gives each its own time."""
        named = self.dataset.time
        for column in [self.names.index(named)] if named else sorted(self.dates):
            if len(self.columns[column].distinct) == len(self):
                return np.argsort(self.values[:, column])
        return None

    @functools.cached_property
    def tidied(self) -> list[Ints]:
        """The rows that are left once duplicates, or rows with gaps, are dropped."""
        frame = pd.DataFrame(self.values)
        prose = [k for k, kind in enumerate(self.kinds) if kind == "text"]
        repeated, gaps = frame.duplicated(), frame.isna().any(axis=1)
        dropped = [repeated, gaps, repeated | gaps, *(frame[k].duplicated() for k in prose)]
        return [np.flatnonzero(~rows) for rows in dropped if rows.any()]


def _row_keys(frame: pd.DataFrame) -> Floats:
    values = np.column_stack([column_kind(column).row_key(column) for _, column in frame.items()])
    return np.where(np.isfinite(values), values, np.nan)


def spaced(count: int, most: int) -> Ints:
    """At most `most` positions, spread evenly over `count`."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


def row_set(*ids: Ints) -> Ints:
    """The distinct row numbers among these, sorted. Counting is ten times quicker than `unique`."""
    return np.flatnonzero(np.bincount(np.concatenate([np.array([], dtype=np.int64), *ids])))


def distinct_counts(values: Floats) -> Ints:
    steps = np.diff(np.sort(values, axis=0), axis=0) > 0
    return np.asarray(steps.sum(axis=0) + 1, dtype=np.int64)
