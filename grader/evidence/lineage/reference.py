"""The tables of numbers in which the rows of other matrices are looked up."""

import functools
from dataclasses import dataclass

import numpy as np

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
        frame = dataset.table
        self.names = [str(name) for name in frame.columns]
        columns = [(column, column_kind(column)) for _, column in frame.items()]
        values = np.column_stack([kind.row_key(column) for column, kind in columns])
        text = frozenset(k for k, (_, kind) in enumerate(columns) if kind.is_label)
        super().__init__(np.where(np.isfinite(values), values, np.nan), text)
        self.target = self.names.index(dataset.target) if dataset.target else None
        self.features = [self.names.index(name) for name in dataset.features]


def spaced(count: int, most: int) -> Ints:
    """At most `most` positions, spread evenly over `count`."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.int64)


def row_set(*ids: Ints) -> Ints:
    """The distinct row numbers among these, sorted. Counting is ten times quicker than `unique`."""
    return np.flatnonzero(np.bincount(np.concatenate([np.array([], dtype=np.int64), *ids])))


def distinct_counts(values: Floats) -> Ints:
    steps = np.diff(np.sort(values, axis=0), axis=0) > 0
    return np.asarray(steps.sum(axis=0) + 1, dtype=np.int64)
