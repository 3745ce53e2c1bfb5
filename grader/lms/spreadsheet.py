"""CSV for spreadsheets, in which text stays text."""

import re
from collections.abc import Iterable, Sequence

from grader.assignment.table import write_rows

# Any apostrophes come first so that `plain` can undo `guarded` exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")


def guarded(text: str) -> str:
    """Text that no spreadsheet will take for a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def plain(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def to_csv(rows: Iterable[Sequence[str | float | None]]) -> str:
    return write_rows(
        [guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
