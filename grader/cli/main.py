"""The `grader` command. Each command imports what it needs when it runs, to keep help quick."""

import gc
import io
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from grader.cli.check import check
from grader.cli.demo import demo
from grader.cli.doctor import doctor
from grader.cli.export import export
from grader.cli.grade import grade
from grader.cli.import_ import import_
from grader.cli.list import list_
from grader.cli.marks import marks
from grader.cli.new import new
from grader.cli.release import release
from grader.cli.review import review
from grader.cli.validate import validate
from grader.errors import GraderError, InputError

app = typer.Typer(
    name="grader",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, check, grade, review, marks, export, release, new, validate, doctor):
    app.command()(command)
app.command("import")(import_)
app.command("list")(list_)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import PackageNotFoundError, version

        try:
            print(f"grader {version('notebook-grader')}")
        except PackageNotFoundError:
            print("grader (a copy that is not installed)")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Grade data-science notebooks by watching what they do."""


def main() -> None:
    # Imports and large tables make many objects and no garbage, and collecting would slow them.
    gc.set_threshold(500_000)
    # Our own matrices are small, and threads that wait for work take the kernels' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A name that the terminal's encoding lacks must not end the command.
            stream.reconfigure(errors="replace")
            if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
                # As the console is. A pipe or file would get the machine's old code page.
                stream.reconfigure(encoding="utf-8", errors="replace")
    # Either ends the kernels and clears up, also in a script's background job, which would
    # otherwise ignore SIGINT.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        app()
    except InputError as error:
        _fail(str(error), 2)
    except GraderError as error:
        _fail(f"The grader itself failed: {error}", 3)
    finally:
        gc.freeze()  # Python would otherwise go through every object once more on its way out.


def _fail(message: str, status: int) -> NoReturn:
    from grader.reports.text import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
