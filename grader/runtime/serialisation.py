"""Serialises plain data: all that passes between a notebook and the instructor's tests.

A message is a line of JSON and then the bytes of its arrays. In the JSON, any value but a simple
one is a list that starts with its kind. Reading builds only the kinds named here and runs no code
of the sender's.
"""

from __future__ import annotations

import datetime
import json
import math
import re
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

MAX_BYTES = 32 * 2**20
MAX_VALUES = 2_000_000
"""An array of numbers counts as one."""
MAX_DEPTH = 50

TOO_LARGE = f"is larger than {MAX_BYTES // 2**20} MB"
TOO_MANY = f"has more than {MAX_VALUES:,} parts"
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"

_COLLECTIONS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_DTYPE = re.compile(r"[<>|][biufcmMSU][1-9]\d{0,6}(\[\w{1,8}\])?")
_NULLABLE = re.compile(r"U?Int(8|16|32|64)|Float(32|64)|boolean|string")


class Refused(Exception):
    """A value that cannot be passed. The message completes "The value ..."."""


def write(value: Any, refer: Callable[[Any], int]) -> bytes:
    """A value as a message. `refer` gives the number for an object that is not plain data."""
    writer = _Writer(refer)
    tree = json.dumps(writer.tree(value), separators=(",", ":"))
    message = b"".join([tree.encode("ascii"), b"\n", *writer.blocks])
    _check_size(len(message))
    return message


def read(message: bytes, resolve: Callable[[int, str], Any]) -> Any:
    """A message's value. `resolve` makes a proxy from an object's number and class name."""
    _check_size(len(message))
    tree, _, blocks = message.partition(b"\n")
    try:
        return _Reader(blocks, resolve).value(json.loads(tree))
    except Refused:
        raise
    except Exception as error:
        raise Refused("could not be read") from error


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refused(TOO_LARGE)


class _Bounded:
    _bytes = _values = _depth = 0

    def _count(self, size: int = 0, values: int = 0) -> None:
        self._bytes += size
        self._values += values
        _check_size(self._bytes)
        if self._values > MAX_VALUES:
            raise Refused(TOO_MANY)

    def _within_bounds(self, convert: Callable[[Any], Any], value: Any) -> Any:
        self._count(values=1)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Refused(TOO_DEEP)
        converted = convert(value)
        self._depth -= 1
        return converted


class _Writer(_Bounded):
    def __init__(self, refer: Callable[[Any], int]) -> None:
        self.blocks: list[bytes] = []
        self._refer = refer
        # A library that is not loaded has made no value.
        self._np: Any = sys.modules.get("numpy")
        self._pd: Any = sys.modules.get("pandas")

    def tree(self, value: Any) -> Any:
        return self._within_bounds(self._tree, value)

    def _tree(self, value: Any) -> Any:
        np = self._np
        if np and isinstance(value, (np.ndarray, np.generic)):
            array = self._array(np.asarray(value))
            return ["scalar", array] if isinstance(value, np.generic) else array
        if isinstance(value, int) and value.bit_length() > 64:
            return ["integer", self._text(hex(value))]  # Long decimals are slow, or refused.
        if isinstance(value, str):
            return self._text(value)
        if value is None or isinstance(value, (int, float)):
            return value
        for kind, collection in _COLLECTIONS.items():
            if isinstance(value, collection):
                return [kind, *map(self.tree, value)]
        if isinstance(value, dict):
            return ["dict", *(self.tree(part) for item in value.items() for part in item)]
        parts = (self._pd and self._pandas_parts(value)) or self._other_parts(value)
        return [parts[0], *map(self.tree, parts[1:])]

    def _text(self, text: str) -> str:
        """Count a text now: one long text listed many times would fill the memory first."""
        self._count(len(text))
        return text

    def _array(self, array: Any) -> Any:
        if not _DTYPE.fullmatch(array.dtype.str):
            items = map(array.item, range(array.size))
            return ["objects", self.tree(array.shape), *map(self.tree, items)]
        self._count(array.nbytes)
        self.blocks.append(array.tobytes())
        return ["array", array.dtype.str, self.tree(array.shape)]

    def _pandas_parts(self, value: Any) -> tuple[Any, ...] | None:
        pd = self._pd
        if value is pd.NaT or value is getattr(pd, "NA", pd.NaT):  # NA came with pandas 1.
            return "missing", value is pd.NaT
        if isinstance(value, pd.DataFrame):
            columns = [self._column(column) for _, column in value.items()]
            return "frame", value.index, value.columns, columns
        if isinstance(value, pd.Series):
            return "series", self._column(value), value.index, value.name
        if isinstance(value, pd.Index):
            levels = [self._column(value.get_level_values(n)) for n in range(value.nlevels)]
            return "index", levels, list(value.names)
        if isinstance(value, pd.Categorical):
            return "categorical", value.codes, value.categories, bool(value.ordered)
        if isinstance(value, pd.api.extensions.ExtensionArray):
            objects = value.to_numpy(dtype=object)
            return "nullable", objects, str(value.dtype)
        if isinstance(value, pd.Interval):
            return "interval", value.left, value.right, value.closed
        if isinstance(value, pd.Timestamp):
            return "timestamp", value.isoformat()
        return None

    def _column(self, column: Any) -> Any:
        return column.to_numpy() if isinstance(column.dtype, self._np.dtype) else column.array

    def _other_parts(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, (bytes, bytearray)):
            return "bytes", value.hex()
        if isinstance(value, complex):
            return "complex", value.real, value.imag
        if isinstance(value, Decimal):
            return "decimal", str(value)
        if isinstance(value, Fraction):
            return "fraction", value.numerator, value.denominator
        if isinstance(value, range):
            return "range", value.start, value.stop, value.step
        if isinstance(value, datetime.date):
            return "datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat()
        if isinstance(value, datetime.timedelta):
            return "timedelta", value.days, value.seconds, value.microseconds
        return "other", self._refer(value), type(value).__name__


class _Reader(_Bounded):
    def __init__(self, blocks: bytes, resolve: Callable[[int, str], Any]) -> None:
        self._blocks = memoryview(blocks)
        self._makers: dict[str, Callable[..., Any]] = {
            **_MAKERS,
            "array": self._array,
            "range": self._range,
            "other": lambda number, name: resolve(int(number), str(name)[:100]),
        }

    def value(self, tree: Any) -> Any:
        return self._within_bounds(self._value, tree)

    def _value(self, tree: Any) -> Any:
        if isinstance(tree, dict):
            raise ValueError
        if not isinstance(tree, list):
            return tree
        kind, parts = tree[0], [self.value(part) for part in tree[1:]]
        return _COLLECTIONS[kind](parts) if kind in _COLLECTIONS else self._makers[kind](*parts)

    def _array(self, dtype: str, shape: tuple[int, ...]) -> Any:
        import numpy as np

        if not _DTYPE.fullmatch(dtype):
            raise ValueError
        size = _cells(shape) * np.dtype(dtype).itemsize
        block, self._blocks = self._blocks[:size], self._blocks[size:]
        return np.frombuffer(block, dtype).reshape(shape).copy()

    def _range(self, start: int, stop: int, step: int) -> range:
        numbers = range(start, stop, step)
        self._count(values=len(numbers))
        return numbers


def _cells(shape: tuple[int, ...]) -> int:
    """The size of an array. An empty one is bounded too, as it can claim any number of rows."""
    if not all(isinstance(length, int) and length >= 0 for length in shape):
        raise ValueError
    _check_size(math.prod(max(length, 1) for length in shape))
    return math.prod(shape)


def _objects(shape: tuple[int, ...], *items: Any) -> Any:
    import numpy as np

    _cells(shape)
    array = np.empty(len(items), dtype=object)
    for position, item in enumerate(items):
        array[position] = item
    return array.reshape(shape)


def _pandas() -> Any:
    import pandas

    return pandas


def _index(levels: list[Any], names: list[Any]) -> Any:
    if len(levels) > 1:
        return _pandas().MultiIndex.from_arrays(levels, names=names)
    return _pandas().Index(levels[0], name=names[0], tupleize_cols=False)


def _frame(index: Any, names: Any, columns: list[Any]) -> Any:
    if any(len(column) != len(index) for column in columns):  # pandas would repeat one value.
        raise ValueError
    frame = _pandas().DataFrame(dict(enumerate(columns)), index=range(len(index)))
    frame.index, frame.columns = index, names
    return frame


def _nullable(objects: Any, dtype: str) -> Any:
    """A nullable array. Inferred text stays objects, for the reader's own pandas to infer."""
    return _pandas().array(objects, dtype=dtype) if _NULLABLE.fullmatch(dtype) else objects


_MAKERS: dict[str, Callable[..., Any]] = {
    "dict": lambda *parts: dict(zip(parts[::2], parts[1::2])),
    "integer": lambda digits: int(digits, 16),
    "bytes": bytes.fromhex,
    "complex": complex,
    "decimal": Decimal,
    "fraction": lambda above, below: Fraction(above, below),
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": datetime.timedelta,
    "scalar": lambda array: array[()],
    "objects": _objects,
    "missing": lambda is_time: _pandas().NaT if is_time else getattr(_pandas(), "NA", None),
    "timestamp": lambda text: _pandas().Timestamp(text),
    "interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "categorical": lambda codes, names, order: _pandas().Categorical.from_codes(
        codes, names, order
    ),
    "nullable": _nullable,
    "index": _index,
    "series": lambda values, index, name: _pandas().Series(values, index=index, name=name),
    "frame": _frame,
}
