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
    as_codes: Callable[[Any], Any] | None = None
    """The same with one integer for each value, for a kind that students may encode so."""


_BUILT_IN = (
    ColumnKind(
        name="number",
        holds=Lazy("pandas.api.types.is_numeric_dtype"),
        encode=lambda columns: columns,
    ),
    ColumnKind(
        name="category",
        holds=lambda column: True,
        encode=Lazy("grader.definitions.encoders.one_hot"),
        as_codes=Lazy("grader.definitions.encoders.integer_codes"),
    ),
)

COLUMN_KINDS: Mapping[str, ColumnKind] = {kind.name: kind for kind in _BUILT_IN}
