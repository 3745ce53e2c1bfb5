"""`grader export`: marks and feedback for the LMS."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.cli import arguments

Gradebook = Literal["canvas", "moodle", "blackboard", "brightspace", "csv"]


def export(
    out: arguments.Graded,
    to: Annotated[Gradebook, typer.Option(case_sensitive=False, help="Where the marks will go.")],
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The LMS's gradebook export. Default: that of `grade`."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The gradebook's column to fill in.")
    ] = None,
    unmarked: Annotated[
        Literal["refuse", "blank", "zero"],
        typer.Option(help="If manual marks are missing: stop, leave the student out, or count 0."),
    ] = "refuse",
    doubtful: Annotated[
        Literal["refuse", "blank", "keep"],
        typer.Option(
            help="If a flag puts a mark in doubt: stop, leave the student out, or keep it."
        ),
    ] = "refuse",
) -> None:
    """Write the marks for an LMS to import, and pack the reports to hand back."""
    from grader.export.writer import export_class
    from grader.reports.text import count, printable

    done = export_class(out, to, roster=roster, column=column, unmarked=unmarked, doubtful=doubtful)
    for note in done.notes:
        print(f"Note: {printable(note)}", file=sys.stderr)
    print(f"Marks for {count(done.filled, 'student')}: {done.marks}")
    print(printable(done.review))
    print(f"Feedback to hand back: {done.feedback}")
