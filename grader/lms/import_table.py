"""An LMS's gradebook file, cut down to what an import needs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.assignment.table import Table, write_rows
from grader.errors import InputError
from grader.intake.names import words_of
from grader.lms.spreadsheet import guarded

EXCUSED = ("ex", "exempt", "excused")


@dataclass(frozen=True)
class GradeItem:
    """The assignment whose marks are exported, as a gradebook would know it."""

    name: str
    title: str
    out_of: int | float
    column: str | None
    """The heading that the instructor asked for."""


@dataclass
class ImportTable:
    """A roster with a column for the marks, and the rules by which its LMS takes it back."""

    roster: Table
    """With the column for the marks added, if it had none."""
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
        """The CSV of the filled rows alone: an LMS may post any other over a newer mark."""
        rows = [self.roster.rows[at] for at in (*self.preamble, *sorted(self.filled))]
        # For the same reason, a column of comments that has none is left out.
        keep = [at for at in self.keep if at not in self.comments or any(row[at] for row in rows)]
        # A lone dash is Moodle's "never", and no formula.
        return write_rows(
            [row[at] if at in self.comments or row[at] == "-" else guarded(row[at]) for at in keep]
            for row in (self.roster.header, *rows)
        )


def number(text: str) -> float | None:
    found = re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", text)
    return float(text.replace(",", ".")) if found else None


def with_column(table: Table, heading: str, values: Mapping[int, str] | None = None) -> Table:
    rows = [[*row, (values or {}).get(at, "")] for at, row in enumerate(table.rows)]
    return Table(table.name, [*table.header, heading], rows, table.lines)


def positions(table: Table, *headings: str) -> list[int]:
    return sorted(at for heading in headings if (at := table.column(heading)) is not None)


def maximum_in(heading: str, pattern: re.Pattern[str]) -> float | None:
    """The points that a column is out of: the second group of the pattern of its heading."""
    found = pattern.fullmatch(heading)
    return number(found[2] or "") if found else None


def choose_column(table: Table, pattern: re.Pattern[str], item: GradeItem) -> int | None:
    """Which of the gradebook's assignments is to be filled in; None if it has no assignments.

    `pattern` matches an assignment's heading, and its first group is the title.
    """
    wanted = item.column
    headings = enumerate(map(pattern.fullmatch, table.header))
    titles = {at: found[1] for at, found in headings if found}
    if not titles:
        return None
    if wanted:
        fitting = [at for at in titles if words_of(wanted) == words_of(table.header[at])]
        fitting = fitting or [at for at in titles if words_of(wanted) == words_of(titles[at])]
    else:
        # "Assignment 2: predicting charges" is also known as "Assignment 2".
        names = [words_of(name) for name in (item.title, *item.title.split(":"), item.name)]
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
