"""`grader release`: an assignment for students or for a grading platform."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from grader.cli import arguments

Destination = Literal["student", "actions", "classroom50", "gradescope"]
_NEXT = {
    "student": "Hand out {out}, with its hidden .grader folder.",
    "actions": "Push {out} to GitHub, and make it a template repository.",
    "classroom50": "Commit {out} as CLASSROOM/autograders/ASSIGNMENT in your classroom50 "
    "repository. For the students' template, release --for student.",
    "gradescope": "Upload autograder.zip, in {out}, to Gradescope.",
}


def release(
    assignment: arguments.Named,
    to: Annotated[Destination, typer.Option("--for", case_sensitive=False, help="Who gets it.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="New, empty or an earlier release.")
    ],
    data: arguments.Data = None,
) -> None:
    """Pack an assignment, with a copy of the grader, for students or for a platform."""
    from grader.releases import destinations
    from grader.reports.text import count

    released = destinations.release(assignment, to, out, data)
    if released.hidden:
        hidden = count(released.hidden, "hidden criterion", "hidden criteria")
        if to == "gradescope":
            print(f"The zip holds {hidden}. Keep it from students.")
        else:
            print(f"Left out: {hidden}.")
    if data is not None:
        kind = "simulated practice data" if released.practice else "the data that you gave"
        print(f"It holds {kind}. For the same marks, grade with the same --data.")
    print(_NEXT[to].format(out=out))
