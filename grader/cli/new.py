"""`grader new`: an assignment from a solution."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli import arguments


def new(
    name: Annotated[str, typer.Argument(help="The new assignment's name, such as `wine`.")],
    solution: Annotated[
        Path, typer.Option("--from", metavar="NOTEBOOK", help="Your solution, as you wrote it.")
    ],
    data: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The data, as a CSV file. Repeat it for further files."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The column to predict; for clustering, any labels."),
    ] = None,
    time: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The column that orders a series, if it is no date."),
    ] = None,
    answers: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Hidden true values for the file that students write."),
    ] = None,
    python: arguments.Python = None,
) -> None:
    """Draft a rubric, a handout and a starter from your solution, in this folder."""
    from grader.authoring.creating import create_assignment
    from grader.reports.text import count, one_line

    typer.echo("Running the solution and measuring margins. This can take a minute.", err=True)
    created = create_assignment(
        name, solution, data or [], target, time=time, answers=answers, python=python
    )
    rubric = created.rubric
    criteria = count(len(rubric.criteria), "criterion", "criteria")
    task = rubric.task if "task" in rubric.model_fields_set else None
    about = filter(None, (task, criteria, count(rubric.max_score, "point")))
    print(f"{one_line(rubric.title)} ({', '.join(about)})")
    for path in created.files:
        print(f"  {one_line(str(path))}")
    for note in created.notes:
        print(f"Note: {one_line(note)}")
    print(f"Read the rubric and the handout, then run: grader validate {name}")
