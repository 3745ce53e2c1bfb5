"""`grader marks`: what `marks.csv` has lost, and the history of a student's marks."""

from typing import Annotated

import typer

from grader.cli import arguments
from grader.errors import InputError


def marks(
    out: arguments.Graded,
    student: Annotated[
        str | None,
        typer.Argument(metavar="[STUDENT]", help="Only this student, with their marks' history."),
    ] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Put the lost marks back.")] = False,
    accept: Annotated[bool, typer.Option("--accept", help="Let marks.csv stand.")] = False,
) -> None:
    """Show the marks that an old or emptied marks.csv has lost, and restore them."""
    from grader.grading.publish import publish
    from grader.marks.history import describe
    from grader.reports.text import count, one_line

    if restore and accept:
        raise InputError("Give --restore or --accept, not both.")
    publisher = publish(out)
    if student is not None:
        publisher.result(student)
        for change in publisher.history(student):
            when = f"{change.at.astimezone():%Y-%m-%d %H:%M}"
            print(one_line(f"{when} {change.criterion}: {describe(change.mark)} ({change.source})"))
    losses = [loss for loss in publisher.losses if student in (None, loss.student)]
    for loss in losses:
        print(one_line(str(loss)))
    if not losses:
        print("No mark is lost.")
    elif restore or accept:
        ended = (publisher.restore if restore else publisher.accept)({loss.key for loss in losses})
        publisher.write_index()
        done = "Restored" if restore else "Accepted the loss of"
        print(f"{done} {count(len(ended), 'mark')}.")
    else:
        print("Add --restore to put these back, or --accept to let marks.csv stand.")
