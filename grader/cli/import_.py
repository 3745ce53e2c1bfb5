"""`grader import`: an assignment from one written for nbgrader or otter-grader."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli import arguments

LISTED_FILES = 30


def import_(
    source: Annotated[
        Path,
        typer.Argument(
            help="An nbgrader source notebook or assignment folder, or an otter-grader master or "
            "distributed notebook."
        ),
    ],
    name: Annotated[str, typer.Argument(help="The new assignment's name, such as `ps1`.")],
    python: arguments.Python = None,
) -> None:
    """Turn an nbgrader or otter-grader assignment into one of ours, in this folder."""
    from grader.importing.importer import import_assignment
    from grader.reports.text import count, one_line

    imported = import_assignment(source, name, python=python)
    rubric = imported.rubric
    questions, points = count(len(rubric.criteria), "question"), count(rubric.max_score, "point")
    by_hand = sum(criterion.points for criterion in rubric.criteria if criterion.by_hand)
    points += f", {by_hand:g} of them marked by hand" if by_hand else ""
    print(f"{one_line(rubric.title)} ({questions}, {points})")
    for path in imported.files[:LISTED_FILES]:
        print(f"  {one_line(str(path))}")
    if more := imported.files[LISTED_FILES:]:
        print(f"  and {count(len(more), 'more file')}")
    for note in imported.notes:
        print(f"Note: {one_line(note)}")
    print(f"Read the rubric, then run: grader grade SUBMISSIONS -a {name}")
