"""Which column of a table each column of a matrix was made from, once their rows are lined up."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence.lineage.reference import (
    ROUNDING,
    TOLERANCE,
    ReferenceTable,
    distinct_counts,
    spaced,
)

# Rows compared at once. It bounds the time; far fewer already rule out chance.
MAX_ROWS = 600
# Two columns of fewer rows rise together by chance too often.
MIN_ROWS = 8
# A column that is one value in all but a few rows follows any other by chance.
MIN_VARIED_ROWS = 4
# An encoding need not keep the order, so it shows only in a source that mostly repeats itself.
MIN_REPEATS, MIN_REPEATED_SHARE = 16, 0.6
# A shifted guess fails at each change of value, so this many changes, all along, rule it out.
MIN_CHANGES, MIN_CHANGING_SHARE = 30, 0.1
# A centre and scale this near to 0 and 1 are what float32 leaves of no scaling at all.
IDENTITY_GAP = 1e-5


class Agreement(IntEnum):
    """How well a matrix's values bear out a guess at its rows."""

    NONE = 0
    WEAK = 1
    """Only columns with few values, such as a class, or a rising id follow the data."""
    CERTAIN = 2


@dataclass(frozen=True)
class AffineMap:
    """A shift and a scaling: `column = (source - centre) / scale`."""

    centre: float
    scale: float

    @property
    def is_identity(self) -> bool:
        return abs(self.scale - 1) < IDENTITY_GAP and abs(self.centre) < IDENTITY_GAP

    def apply(self, source: Floats) -> Floats:
        return (source - self.centre) / self.scale

    def invert(self, column: Floats) -> Floats:
        return column * self.scale + self.centre


def affine_between(source: Floats, column: Floats) -> AffineMap | None:
    """The map that turns `source` into `column`, row for row, if there is one."""
    known = np.isfinite(source) & np.isfinite(column)
    source, column = source[known], column[known]
    if len(source) < 2:
        return None
    low, high = source.argmin(), source.argmax()
    if source[low] == source[high] or column[low] == column[high]:
        return None
    scale = (source[high] - source[low]) / (column[high] - column[low])
    affine = AffineMap(float(source[low] - column[low] * scale), float(scale))
    error = np.abs(affine.apply(source) - column).max()
    return affine if error <= TOLERANCE * np.abs(column).max() else None


def residual(column: Floats, known: Floats) -> Floats:
    """What is left of a column after a linear fit to the known ones."""
    known = np.column_stack([np.ones(len(known)), np.nan_to_num(known)])
    known = known / np.maximum(np.abs(known).max(axis=0), np.finfo(float).tiny)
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
    moves = np.abs(steps) > ROUNDING * np.abs(ordered[:, 1:])
    in_order = source[order]
    tied = in_order[1:] == in_order[:-1]
    is_function = ~(moves & tied).any(axis=1)
    if not is_function.any() or tied.sum() >= max(MIN_REPEATS, len(known) * MIN_REPEATED_SHARE):
        return np.asarray(is_function, dtype=bool)
    rises, falls = (moves & (steps > 0)).any(axis=1), (moves & (steps < 0)).any(axis=1)
    return np.asarray(is_function & ~(rises & falls), dtype=bool)


def is_varied(values: Floats) -> Mask:
    """For each column, whether more than a few rows differ from its median."""
    middle = np.sort(values, axis=0)[len(values) // 2]
    others = ((values != middle) & np.isfinite(values)).sum(axis=0)
    return np.asarray((others >= MIN_VARIED_ROWS) & (np.isfinite(middle)), dtype=bool)


def sources(values: Floats, ids: Ints, table: ReferenceTable) -> Mask:
    """A grid of the matrix's columns by the table's: true where one follows the other."""
    rows = np.flatnonzero(ids >= 0)
    if len(rows) < MIN_ROWS:
        return np.zeros((values.shape[1], table.values.shape[1]), dtype=bool)
    rows = rows[spaced(len(rows), MAX_ROWS)]
    sample, known = np.asfortranarray(values[rows]), np.asfortranarray(table.values[ids[rows]])
    grid = np.column_stack([follows(sample, source) for source in known.T])
    grid &= is_varied(sample)[:, np.newaxis]
    # A rare flag is one value wherever a source of mostly gaps is known, and so seems to follow it.
    for k in np.flatnonzero(grid.any(axis=0) & np.isnan(known).any(axis=0)):
        found, gaps = sample[:, grid[:, k]], np.isnan(known[:, k])
        grid[grid[:, k], k] = is_varied(found[~gaps]) | (found[gaps] == found[gaps][0]).all(axis=0)
    return np.asarray(grid, dtype=bool)


def _telling(values: Floats, ids: Ints, table: ReferenceTable) -> Mask:
    """The columns that follow the table's. An id still rises with a guess that skips other rows."""
    return np.asarray(np.delete(sources(values, ids, table), table.counters, axis=1).any(axis=1))


def agreement(values: Floats, ids: Ints, table: ReferenceTable) -> Agreement:
    """How well a matrix bears out a guess at its rows. Those guessed as -1 are left out."""
    if ids.min() < 0:
        values, ids = values[ids >= 0], ids[ids >= 0]
    followed = _telling(values, ids, table)
    if not followed.any():
        is_in_order = table.counters and sources(values, ids, table).any()
        return Agreement.WEAK if is_in_order else Agreement.NONE
    distinct = distinct_counts(values[spaced(len(values), MAX_ROWS)])
    if distinct[followed].max() < min(MIN_ROWS, distinct.max()):
        return Agreement.WEAK
    # Only a sample was compared, and a frame may have lost a row near its end.
    last = slice(-2 * MAX_ROWS // 3, None)
    tail_agrees = len(values) <= MAX_ROWS or _telling(values[last], ids[last], table).any()
    return Agreement.CERTAIN if tail_agrees else Agreement.NONE


def alternates_with(values: Floats, ids: Ints, table: ReferenceTable) -> bool:
    """Whether a column follows one of the table's through many changes from row to row.

    Even a column of two values then proves a guess, which it cannot in a table sorted by it.
    """
    rows = np.flatnonzero(ids >= 0)
    rows = rows[np.argsort(ids[rows], kind="stable")]
    followed = values[:, _telling(values, ids, table)][rows]
    changes = (np.abs(np.diff(followed, axis=0)) > 0).sum(axis=0)
    return bool((changes >= max(MIN_CHANGES, MIN_CHANGING_SHARE * len(rows))).any())
