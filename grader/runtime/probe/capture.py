"""Turns whatever a notebook passes around (frames, arrays, lists, sparse matrices) into numbers."""

from __future__ import annotations

from typing import Any

from . import wide
from .recorder import recorder
from .texts import coded

MAX_COLUMNS = wide.MAX_COLUMNS
SAMPLE_ROWS = 30
MAX_CLASSES = 20

_narrowed_parts: set[int] = set()


def is_pandas(value: Any) -> bool:
    return hasattr(value, "iloc") and hasattr(value, "index")


def is_polars(value: Any) -> bool:
    return type(value).__module__.startswith("polars.") and hasattr(value, "shape")


def as_array(value: Any) -> Any:
    """A two-dimensional array or sparse matrix. It holds objects where there is text."""
    import numpy as np

    if hasattr(value, "tocsr"):
        return value.tocsr()
    if hasattr(value, "detach"):  # A tensor, which may be part of a graph of gradients.
        value = value.detach().double()
    elif isinstance(value, (list, tuple)) and isinstance(value[0], dict):
        import pandas as pd

        value = pd.DataFrame(list(value))
    elif isinstance(value, (list, tuple)) and hasattr(value[0], "detach"):
        value = [each.tolist() for each in value]
    if is_pandas(value) and value.ndim == 2:
        kinds = set(value.dtypes)
        if len(kinds) > 1 and all(isinstance(k, np.dtype) and k.kind in "biuf" for k in kinds):
            return value.to_numpy(dtype=float)
    array = np.asarray(value, dtype=object if isinstance(value, (list, tuple)) else None)
    return array.reshape(len(array), -1)


def numbers(value: Any) -> Any:
    """A two-dimensional float array, narrowed if it is wide, and with codes for text."""
    import numpy as np

    if is_pandas(value) and value.ndim == 2 and not _is_numeric(value):
        if value.shape[1] > wide.MAX_COLUMNS:
            value = value.iloc[:, wide.kept(value.shape[1])]
        return np.column_stack([coded(np.asarray(column)) for _, column in value.items()])
    array = as_array(value)
    if array.dtype.kind in "biuf":
        return wide.narrowed(array)
    return np.column_stack([coded(array[:, column]) for column in wide.kept(array.shape[1])])


def _is_numeric(frame: Any) -> bool:
    import numpy as np

    return all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in frame.dtypes)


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
    if hasattr(value, "tocsr"):
        described["sparse"] = True
    if (dtype := getattr(getattr(value, "dtype", None), "name", "float64")) != "float64":
        described["dtype"] = str(dtype)[:80]
    shape: Any = getattr(value, "shape", ())
    if len(shape) == 2:
        described["names"] = names(value)
        if described["values"] in _narrowed_parts or is_summed(value):
            described.update(width=shape[1], names=[])
        elif shape[1] > wide.MAX_COLUMNS:
            described["width"] = shape[1]
    return described


def note_summed_part(part: Any, number: int) -> None:
    """Let these rows of a summed matrix stand for `part`, which alone might keep other columns."""
    recorder.alias(numbers(part), number)
    _narrowed_parts.add(number)


def is_summed(value: Any) -> bool:
    """Whether `numbers` gives sums in place of most columns."""
    shape = getattr(value, "shape", ())
    if len(shape) != 2 or not wide.is_large(shape) or (is_pandas(value) and not _is_numeric(value)):
        return False
    array = as_array(value)
    return array.dtype.kind in "biuf" and wide.is_mostly_zeros(array)


def names(value: Any) -> list[str]:
    """The headers of a frame's kept columns, or the name of a series."""
    if not (is_pandas(value) or is_polars(value)):
        return []
    if len(value.shape) == 2:
        headers = list(value.columns)
        labels = [headers[column] for column in wide.kept(len(headers))]
    else:
        labels = [] if value.name is None else [value.name]
    return [str(label)[:80].encode(errors="replace").decode() for label in labels]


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
