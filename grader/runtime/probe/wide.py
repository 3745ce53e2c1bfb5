"""Narrows the matrices that are too large to keep whole, so that their rows can still be told."""

from __future__ import annotations

from typing import Any

# A wider matrix keeps its first and last columns, which is where encoders leave the plain ones.
MAX_COLUMNS = 128
VERY_WIDE, VERY_WIDE_COLUMNS = 512, 64
# A matrix of more cells is narrowed if it is mostly zeros, however few its columns.
MAX_CELLS = 2_000_000
# A matrix is mostly zeros below the first share, and a column well filled above the second.
MAX_FILLED, MIN_FILLED = 0.1, 0.05
SAMPLE_ROWS, CHUNK_CELLS = 200, 2_000_000
# Sums are rounded, since sparse and dense matrices add up in different orders.
SUMS, SUM_DECIMALS = 2, 4


def kept(width: int) -> list[int]:
    half = (VERY_WIDE_COLUMNS if width > VERY_WIDE else MAX_COLUMNS) // 2
    return list(range(width)) if width <= MAX_COLUMNS else [*range(half), *range(-half, 0)]


def is_large(shape: tuple[int, ...]) -> bool:
    return shape[1] > MAX_COLUMNS or shape[0] * shape[1] > MAX_CELLS


def is_mostly_zeros(array: Any) -> bool:
    """Whether a sparse or dense matrix of numbers is large, and kept as sums."""
    if not is_large(array.shape):
        return False
    sample = array[:: max(1, array.shape[0] // SAMPLE_ROWS)]
    return bool((sample != 0).sum() < MAX_FILLED * sample.shape[0] * sample.shape[1])


def narrowed(array: Any) -> Any:
    """A sparse or dense matrix of numbers, as floats and in few enough columns."""
    import numpy as np

    rows, width = array.shape
    ends = array[:, kept(width)] if width > MAX_COLUMNS else array
    if not is_mostly_zeros(array):
        return _dense(ends)
    filled = np.flatnonzero(np.asarray((ends != 0).sum(axis=0)).ravel() > MIN_FILLED * rows)
    weights = np.random.RandomState(0).uniform(1, 100, (width, SUMS))
    step = rows if hasattr(array, "tocsr") else max(1, CHUNK_CELLS // width)
    with np.errstate(all="ignore"):
        sums = np.vstack([array[start : start + step] @ weights for start in range(0, rows, step)])
        return np.hstack([_dense(ends[:, filled]), sums.round(SUM_DECIMALS)])


def _dense(array: Any) -> Any:
    return (array.toarray() if hasattr(array, "tocsr") else array).astype(float)
