"""The kinds of column that a table of data can have."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from grader.definitions.lazy import Lazy


@dataclass(frozen=True, kw_only=True)
class ColumnKind:
    """How to recognise a kind of column, and how par's pipelines turn it into numbers."""

    name: str
    holds: Callable[[Any], bool]
    """Whether a pandas column is of this kind. The first kind that says so decides."""
    encode: Callable[[Any], Any]
    """Par's step: from a pandas table of such columns to one of numbers, with the same rows."""
    learner: Callable[[], Any] | None = None
    """Makes par's step in place of `encode`: a transformer from one column to sparse ones."""
    row_key: Callable[[Any], Any]
    """From a pandas column to one float for each row, NaN for a gap, by which rows are found."""
    is_label: bool = False
    """The row key only stands for a label, so students may number the values in another way."""


_BUILT_IN = (
    ColumnKind(
        name="number",
        holds=Lazy("pandas.api.types.is_numeric_dtype"),
        encode=lambda columns: columns,
        row_key=Lazy("numpy.asarray", dtype=float),
    ),
    ColumnKind(
        name="time",
        holds=Lazy("pandas.api.types.is_datetime64_any_dtype"),
        encode=Lazy("grader.definitions.encoders.calendar"),
        row_key=Lazy("grader.definitions.encoders.integer_codes"),
        is_label=True,
    ),
    ColumnKind(
        name="text",
        holds=Lazy("grader.definitions.encoders.is_prose"),
        encode=Lazy("grader.definitions.encoders.topics"),
        learner=Lazy("grader.definitions.encoders.word_weights"),
        row_key=Lazy("grader.definitions.encoders.integer_codes"),
        is_label=True,
    ),
    ColumnKind(
        name="category",
        holds=lambda column: True,
        encode=Lazy("grader.definitions.encoders.one_hot"),
        row_key=Lazy("grader.definitions.encoders.integer_codes"),
        is_label=True,
    ),
)

COLUMN_KINDS: Mapping[str, ColumnKind] = {kind.name: kind for kind in _BUILT_IN}


def column_kind(column: Any) -> ColumnKind:
    """The kind of a pandas column."""
    return next(kind for kind in COLUMN_KINDS.values() if kind.holds(column))
