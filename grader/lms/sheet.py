"""An LMS's gradebook file, cut down to what an import needs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.assignment.rubric import Rubric
from grader.assignment.table import Table, write_rows
from grader.errors import InputError
from grader.intake.names import words_of
from grader.results.spreadsheet import guarded

EXCUSED = ("ex", "exempt", "excused")


@dataclass
class Sheet:
    table: Table
    """The roster, with the column for the marks added if it had none."""
    keep: list[int]
    """The columns to write. Other assignments stay out, or an import would undo newer marks."""
    marks: int
    """The column to fill in."""
    out_of: float | None
    """What the LMS counts that column out of, if its file says."""
    capped: bool = False
    """The LMS refuses a mark above `out_of`."""
    decimal: str = "."
    notes: list[str] = field(default_factory=list)
    preamble: list[int] = field(default_factory=list)
    """Rows to write that are not students'."""
    comments: list[int] = field(default_factory=list)
    """Columns of the teacher's own text, which the LMS takes back letter for letter."""
    filled: set[int] = field(default_factory=set)
    """The rows that were given a mark."""

    def written(self) -> str:
        """No other student's row: an LMS may post a blank or an old value over a newer mark."""
        rows = [self.table.rows[at] for at in (*self.preamble, *sorted(self.filled))]
        # For the same reason, a column of comments that has none is left out.
        keep = [at for at in self.keep if at not in self.comments or any(row[at] for row in rows)]
        # A lone dash is Moodle's "never", and no formula.
        return write_rows(
            [row[at] if at in self.comments or row[at] == "-" else guarded(row[at]) for at in keep]
            for row in (self.table.header, *rows)
        )


def number(text: str) -> float | None:
    found = re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", text)
    return float(text.replace(",", ".")) if found else None


def with_column(table: Table, heading: str, values: Mapping[int, str] | None = None) -> Table:
    rows = [[*row, (values or {}).get(at, "")] for at, row in enumerate(table.rows)]
    return Table(table.name, [*table.header, heading], rows, table.lines)


def choose_column(
    table: Table, titles: Mapping[int, str], rubric: Rubric, wanted: str | None
) -> int | None:
    """Which of the gradebook's assignments, given as position and title, is to be filled in.

    None if the gradebook has no assignments.
    """
    if not titles:
        return None
    if wanted:
        fitting = [at for at in titles if words_of(wanted) == words_of(table.header[at])]
        fitting = fitting or [at for at in titles if words_of(wanted) == words_of(titles[at])]
    else:
        # "Assignment 2: predicting charges" is also known as "Assignment 2".
        names = [words_of(name) for name in (rubric.title, *rubric.title.split(":"), rubric.name)]
        fitting = [at for at, title in titles.items() if words_of(title) in filter(None, names)]
        if not fitting and len(titles) == 1:
            fitting = [at for at in titles if not _has_marks(table, at)]
    if len(fitting) != 1:
        asked = f"No single column is called {wanted!r}" if wanted else "Which column is this work"
        raise InputError(
            f"{asked} in the gradebook{'.' if wanted else '?'} Name one with --column: "
            + ", ".join(repr(table.header[at]) for at in titles)
            + "."
        )
    return fitting[0]


def _has_marks(table: Table, column: int) -> bool:
    students = (row for row in table.rows if row[0].lower() != "points possible")
    return any(number(row[column]) is not None for row in students)
