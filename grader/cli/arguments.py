"""The command-line arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

_WHICH = "A name from `grader list`, or a rubric's path."
Assignment = Annotated[str, typer.Option("--assignment", "-a", metavar="NAME", help=_WHICH)]
Named = Annotated[str, typer.Argument(help=_WHICH)]
Graded = Annotated[Path, typer.Argument(metavar="OUT", help="The folder that `grade` wrote.")]
Out = Annotated[Path, typer.Option("--out", "-o", metavar="OUT", help="The folder for results.")]
Data = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="The assignment's data, or `practice` for simulated data."),
]
Python = Annotated[
    Path | None, typer.Option(metavar="PATH", help="The Python that runs the notebooks.")
]
CellTimeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="CPU time for one cell, in place of the rubric's."),
]
Memory = Annotated[
    int | None,
    typer.Option(metavar="MB", help="Memory for one notebook, in place of the rubric's."),
]
NoSandbox = Annotated[
    bool,
    typer.Option(
        "--no-sandbox", help="Let notebooks reach your files and the network. For trusted work."
    ),
]
