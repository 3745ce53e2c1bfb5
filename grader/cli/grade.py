"""`grader grade`: a class."""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli import arguments


def grade(
    submissions: Annotated[
        Path, typer.Argument(metavar="FOLDER_OR_ZIP", help="The submissions, or an LMS's download.")
    ],
    assignment: arguments.Assignment,
    out: arguments.Out,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", help="Notebooks at once. Default: one a core."),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The LMS's gradebook export, to see who is missing."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the students who are not in this folder.")
    ] = False,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run the notebooks on this Dask cluster."),
    ] = None,
    data: arguments.Data = None,
    python: arguments.Python = None,
    cell_timeout: arguments.CellTimeout = None,
    memory: arguments.Memory = None,
    no_sandbox: arguments.NoSandbox = False,
) -> None:
    """Grade a class. Run it again to resume, to add late work or to regrade."""
    from grader.cli.batch_view import progress_bar, show_class
    from grader.grading.batch import grade_class
    from grader.grading.options import Options

    options = Options(
        data=data,
        python=python,
        cell_timeout=cell_timeout,
        memory=memory,
        sandbox=not no_sandbox,
        require_sandbox=True,
        scheduler=scheduler,
    )
    with progress_bar() as progress:
        graded = grade_class(
            submissions,
            assignment,
            out,
            options,
            jobs=jobs,
            roster=roster,
            prune=prune,
            progress=progress,
        )
    show_class(graded)
