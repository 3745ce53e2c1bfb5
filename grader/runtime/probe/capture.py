"""Turns whatever a notebook passes around (frames, arrays, lists, sparse matrices) into numbers."""

from __future__ import annotations

import zlib
from typing import Any

from .recorder import recorder

# A wider matrix keeps its first and last columns, which is where encoders leave the plain ones.
MAX_COLUMNS = 128
SAMPLE_ROWS = 30
MAX_CLASSES = 20


def is_pandas(value: Any) -> bool:
    return hasattr(value, "iloc") and hasattr(value, "index")


def numbers(value: Any) -> Any:
    """A two-dimensional float array. Text becomes a code that is the same wherever it appears."""
    import numpy as np

    if hasattr(value, "tocsr"):
        return np.asarray(value.tocsr()[:, _kept(value.shape[1])].toarray(), dtype=float)
    if is_pandas(value) and value.ndim == 2:
        if value.shape[1] > MAX_COLUMNS:
            value = value.iloc[:, _kept(value.shape[1])]
        if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in value.dtypes):
            return value.to_numpy(dtype=float)
        return np.column_stack([_column(np.asarray(column)) for _, column in value.items()])
    array = np.asarray(value, dtype=object if isinstance(value, (list, tuple)) else None)
    array = array.reshape(len(array), -1)
    if array.shape[1] > MAX_COLUMNS:
        array = array[:, _kept(array.shape[1])]
    if array.dtype.kind in "biuf":
        return array.astype(float)
    return np.column_stack([_column(column) for column in array.T])


def _kept(width: int) -> list[int]:
    half = MAX_COLUMNS // 2
    return list(range(width)) if width <= MAX_COLUMNS else [*range(half), *range(-half, 0)]


def _column(column: Any) -> Any:
    import numpy as np
    import pandas as pd

    try:
        return column.astype(float)
    except (TypeError, ValueError):
        positions, labels = pd.factorize(column.astype(object))
        return np.array([*map(_code, labels), np.nan])[positions]


def _code(label: Any) -> float:
    try:
        return float(label)
    except (TypeError, ValueError):
        return float(zlib.crc32(str(label).encode("utf-8", "replace")))


def is_table(value: Any) -> bool:
    """Whether `numbers` can read this without using it up, as it would an iterator."""
    if isinstance(value, (list, tuple, range)):
        return len(value) > 0
    shape = getattr(value, "shape", ())
    return isinstance(shape, tuple) and len(shape) > 0 and 0 not in shape


def rows(table: Any) -> int:
    return int(table.shape[0]) if hasattr(table, "shape") else len(table)


def matrix(value: Any, values: int | None = None) -> dict[str, Any] | None:
    """Put a matrix into the trace (unless its `values` are there), and describe it."""
    if not is_table(value):
        return None
    described: dict[str, Any] = {
        "values": recorder.array(numbers(value)) if values is None else values
    }
    if is_pandas(value) and value.index.dtype.kind in "iu":
        described["index"] = recorder.array(value.index.to_numpy(dtype="int64"))
    return described


def names(value: Any) -> list[str]:
    if not is_pandas(value):
        return []
    labels = value.columns[:MAX_COLUMNS] if value.ndim == 2 else [value.name]
    return [str(label)[:80] for label in labels if label is not None]


def _head(value: Any, count: int) -> Any:
    return numbers(value.iloc[:count] if is_pandas(value) else value[:count])


def sample(value: Any) -> dict[str, Any]:
    """A table's size, names and first rows: enough to tell whether it is the assignment's data."""
    head = recorder.array(_head(value, SAMPLE_ROWS))
    return {"rows": len(value), "names": names(value), "sample": head}


def class_counts(column: Any) -> dict[str, Any] | None:
    """How often each value occurs in a column that has only a few."""
    import numpy as np

    if len(np.unique(_head(column, 200))) > MAX_CLASSES:
        return None
    counts = np.unique(numbers(column), return_counts=True)[1]
    if not 2 <= len(counts) <= MAX_CLASSES:
        return None
    return {"name": "".join(names(column)), "counts": counts.tolist()}
