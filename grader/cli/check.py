"""`grader check`: one notebook."""

import contextlib
import enum
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli import arguments

if TYPE_CHECKING:
    from grader.intake.submission import Submission


class Format(enum.StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    html = "html"


def check(
    notebook: Annotated[
        Path | None, typer.Argument(help="The notebook. Default: the work in this folder.")
    ] = None,
    assignment: Annotated[
        str | None,
        typer.Option(
            "--assignment",
            "-a",
            metavar="NAME",
            help="A name from `grader list`, or a rubric's path. Default: this folder's.",
        ),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again at each save.")] = False,
    open_: Annotated[bool, typer.Option("--open", help="Show the report in a browser.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report to this .html file.")
    ] = None,
    format: Annotated[Format, typer.Option(help="How to print the result.")] = Format.text,
    fail_under: Annotated[
        float | None, typer.Option(metavar="N", help="Exit with 1 if the score is below N.")
    ] = None,
    data: arguments.Data = None,
    python: arguments.Python = None,
    cell_timeout: arguments.CellTimeout = None,
    memory: arguments.Memory = None,
    no_sandbox: arguments.NoSandbox = False,
) -> None:
    """Run one notebook and show its marks."""
    from grader.cli.check_view import ResultView
    from grader.cli.progress_view import showing_cell
    from grader.grading.checker import Checker
    from grader.grading.options import Options
    from grader.intake.collect import single
    from grader.releases import actions, kit

    def find() -> "Submission":
        if notebook:
            return single(notebook)
        return kit.submission_in(choice.folder, checker.assignment)

    with contextlib.ExitStack() as stack:
        # Standard output is for the result alone, whatever a library may print meanwhile.
        out = sys.stdout
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        log = out if format is Format.text else sys.stderr
        with actions.commands_stopped(log) if actions.is_running() else contextlib.nullcontext():
            choice = kit.choose(Path.cwd(), assignment, data, python)
            checker = Checker(
                choice.assignment,
                Options(resume=watch),
                data=choice.data,
                python=python,
                cell_timeout=cell_timeout,
                memory=memory,
                sandbox=not no_sandbox,
            )
            view = ResultView(checker.assignment, format.value, out, report, open_)
            submission = find()
            if watch:
                stack.enter_context(checker)
                folder = notebook.absolute().parent if notebook else choice.folder
                view.follow(checker, folder, find)
                return
            with showing_cell():
                examined = checker.examine_only(submission)
            view.show(examined)
        if actions.is_running():
            actions.publish(examined, submission, checker.assignment.rubric, log)
    score = examined.result.score
    if fail_under is not None and (score is None or not score >= fail_under):
        raise typer.Exit(1)
