"""`grader check`: one notebook."""

import contextlib
import enum
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli import options

if TYPE_CHECKING:
    from grader.grading.checker import Examined


class Format(enum.StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


def check(
    notebook: Annotated[Path, typer.Argument(help="The notebook to check.")],
    assignment: options.Assignment,
    format: Annotated[Format, typer.Option(help="How to print the result.")] = Format.text,
    fail_under: Annotated[
        float | None, typer.Option(metavar="N", help="Exit with 1 if the score is below N.")
    ] = None,
    data: options.Data = None,
    python: options.Python = None,
    cell_timeout: options.CellTimeout = None,
    memory: options.Memory = None,
    no_sandbox: options.NoSandbox = False,
) -> None:
    """Run one notebook and show its marks."""
    from grader.grading.checker import Checker
    from grader.intake.collect import single

    submission = single(notebook)
    # Standard output is for the result alone, whatever a library may print meanwhile.
    with (
        contextlib.redirect_stdout(sys.stderr),
        Checker(
            assignment,
            data=data,
            python=python,
            cell_timeout=cell_timeout,
            memory=memory,
            sandbox=not no_sandbox,
        ) as checker,
    ):
        examined = checker.examine(submission)
    _show(examined, format)
    score = examined.result.score
    if fail_under is not None and (score is None or not score >= fail_under):
        raise typer.Exit(1)


def _show(examined: "Examined", format: Format) -> None:
    if format is Format.json:
        # ASCII, so that it is the same in every locale.
        print(json.dumps(json.loads(examined.result.model_dump_json()), indent=2))
    elif format is Format.markdown:
        from grader.reports.markdown import render_markdown

        typer.echo(render_markdown(examined.result, examined.first_lines).encode("utf-8"))
    else:
        from rich.console import Console

        from grader.reports.terminal import print_result

        print_result(examined.result, examined.first_lines, Console())
