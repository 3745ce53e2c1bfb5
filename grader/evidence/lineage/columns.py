"""Which column of a table each column of a matrix was made from, once their rows are lined up."""

from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence.lineage.table import Table, distinct_counts, spaced

MAX_ROWS = 600
MIN_ROWS = 8
# A column that is one value in all but a few rows follows any other by chance.
MIN_VARIED_ROWS = 4


@dataclass(frozen=True)
class Line:
    """`column = (source - centre) / scale`"""

    centre: float
    scale: float

    @property
    def is_identity(self) -> bool:
        return abs(self.scale - 1) < 1e-5 and abs(self.centre) < 1e-5

    def apply(self, source: Floats) -> Floats:
        return (source - self.centre) / self.scale

    def invert(self, column: Floats) -> Floats:
        return column * self.scale + self.centre


def line_between(source: Floats, column: Floats) -> Line | None:
    known = np.isfinite(source) & np.isfinite(column)
    source, column = source[known], column[known]
    if len(source) < 2:
        return None
    low, high = source.argmin(), source.argmax()
    if source[low] == source[high] or column[low] == column[high]:
        return None
    scale = (source[high] - source[low]) / (column[high] - column[low])
    line = Line(float(source[low] - column[low] * scale), float(scale))
    error = np.abs(line.apply(source) - column).max()
    return line if error <= 1e-6 * np.abs(column).max() else None


def residual(column: Floats, known: Floats) -> Floats:
    """What is left of a column after a linear fit to the known ones."""
    known = np.column_stack([np.ones(len(known)), np.nan_to_num(known)])
    known = known / np.maximum(np.abs(known).max(axis=0), 1e-300)
    return np.asarray(column - known @ np.linalg.lstsq(known, column, rcond=None)[0])


def follows(values: Floats, source: Floats) -> Mask:
    """For each column, whether it is a function of `source` that chance does not explain.

    It is, if it only rises or only falls with the source (scaled, logged, capped, binned), or if
    the source repeats itself and the column repeats with it (encoded).
    """
    known = np.flatnonzero(np.isfinite(source))
    if len(known) < MIN_ROWS:
        return np.zeros(values.shape[1], dtype=bool)
    order = known[np.argsort(source[known], kind="stable")]
    ordered = values.T.take(order, axis=1)  # numpy is far quicker along rows than down columns.
    steps = ordered[:, 1:] - ordered[:, :-1]
    moves = np.abs(steps) > 1e-12 * np.abs(ordered[:, 1:])
    in_order = source[order]
    tied = in_order[1:] == in_order[:-1]
    is_function = ~(moves & tied).any(axis=1)
    if not is_function.any() or tied.sum() >= max(MIN_ROWS * 2, len(known) * 0.6):
        return np.asarray(is_function, dtype=bool)
    rises, falls = (moves & (steps > 0)).any(axis=1), (moves & (steps < 0)).any(axis=1)
    return np.asarray(is_function & ~(rises & falls), dtype=bool)


def is_varied(values: Floats) -> Mask:
    middle = np.sort(values, axis=0)[len(values) // 2]
    others = ((values != middle) & np.isfinite(values)).sum(axis=0)
    return np.asarray((others >= MIN_VARIED_ROWS) & (np.isfinite(middle)), dtype=bool)


def sources(values: Floats, ids: Ints, table: Table) -> Mask:
    """A grid of the matrix's columns by the table's: true where one follows the other."""
    rows = np.flatnonzero(ids >= 0)
    if len(rows) < MIN_ROWS:
        return np.zeros((values.shape[1], table.values.shape[1]), dtype=bool)
    rows = rows[spaced(len(rows), MAX_ROWS)]
    sample, known = np.asfortranarray(values[rows]), np.asfortranarray(table.values[ids[rows]])
    grid = np.column_stack([follows(sample, source) for source in known.T])
    return np.asarray(grid & is_varied(sample)[:, np.newaxis], dtype=bool)


def agreement(values: Floats, ids: Ints, table: Table) -> int:
    """How well a guess at a matrix's rows is borne out: 0 not at all, 1 weakly, 2 beyond doubt."""
    followed = sources(values, ids, table).any(axis=1)
    if not followed.any():
        return 0
    distinct = distinct_counts(values[spaced(len(values), MAX_ROWS)])
    if distinct[followed].max() < min(MIN_ROWS, distinct.max()):
        return 1
    # Only a sample was compared, and a frame may have lost a row near its end.
    last = slice(-2 * MAX_ROWS // 3, None)
    tail_agrees = len(values) <= MAX_ROWS or sources(values[last], ids[last], table).any()
    return 2 if tail_agrees else 0
