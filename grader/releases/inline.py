"""The check from inside a notebook, in Jupyter, VS Code or Colab.

It runs in the student's own kernel, so like `bootstrap` it needs nothing but IPython. The marking
is `grader check` in a process of its own. When a notebook is graded, the runtime stands in for it.
"""

# mypy: allow-untyped-calls
from __future__ import annotations

import contextlib
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from grader.releases.bootstrap import SetupError, grader_command, python_for

HOME = Path(__file__).resolve().parents[2]
NO_ANSWER = (
    "Colab did not hand over this notebook, so nothing was checked. Run this cell again. If that "
    "fails too, clear large outputs, or upload a copy of the notebook and name it in this cell."
)


def self_check(
    assignment: str | Path | None = None,
    *,
    notebook: str | Path | None = None,
    data: str | Path | None = None,
) -> None:
    """Run the notebook that calls this afresh, and show its marks below the cell.

    In a released folder it needs no arguments. Jupyter shows a kernel only the saved notebook.
    """
    options = [f"--assignment={assignment}"] if assignment else []
    options += [f"--data={data}"] if data else []
    _show(Path(sys.executable), HOME, Path.cwd(), notebook, options)


def check_with(kit: Path, notebook: str | None = None) -> None:
    """What `%run .grader/check.py [NOTEBOOK]` does. The grader need not be installed."""
    try:
        python = python_for(kit)
    except SetupError as error:
        print(error, file=sys.stderr)
        return
    _show(python, kit, kit.parent, notebook, [])


def _show(
    python: Path, home: Path, folder: Path, notebook: str | Path | None, options: list[str]
) -> None:
    from IPython.display import display

    document = None
    if notebook is None and "google.colab" in sys.modules and not (document := _from_colab()):
        print(NO_ANSWER, file=sys.stderr)  # The folder's own notebook is only the starter.
        return
    with _this_notebook(notebook, document) as (path, caption):
        command = [*grader_command(python, home, "grader"), "check", "--format=html", *options]
        done = subprocess.run(
            command + ([str(path.absolute())] if path else []),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode:
        print(done.stderr.strip(), file=sys.stderr)
        return
    # The output is saved with the notebook, where scores in plain text would pass for its own.
    shown = {"text/html": f"{done.stdout}<p><i>{caption}</i></p>", "text/plain": "Self-check"}
    display(shown, raw=True)


@contextlib.contextmanager
def _this_notebook(named: str | Path | None, document: object) -> Iterator[tuple[Path | None, str]]:
    """The notebook's file (None if `check` is to find it), and a line on which save is checked."""
    if document:
        # Beside the files that it may import.
        descriptor, name = tempfile.mkstemp(prefix="colab-", suffix=".ipynb", dir=".")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                json.dump(document, file)
            yield Path(name), "This is the notebook as it stands in Colab, run afresh."
        finally:
            Path(name).unlink()
        return
    path = Path(named) if named else _saved_file()
    when = "last saved"
    if path and path.is_file():
        when = time.strftime("saved at %H:%M:%S", time.localtime(path.stat().st_mtime))
    yield path, f"This is the notebook as {when}, run afresh. Save it before you check again."


def _from_colab() -> object:
    """The notebook as it stands, or None if Colab's page fails or does not answer in time."""
    message = importlib.import_module("google.colab._message")
    try:
        reply = message.blocking_request("get_ipynb", request="", timeout_sec=60)
    except message.MessageError:
        return None
    return (reply or {}).get("ipynb")


def _saved_file() -> Path | None:
    """The notebook's file as VS Code or Jupyter names it. That name can be stale, or relative."""
    from IPython.core.getipython import get_ipython

    variables = getattr(get_ipython(), "user_ns", {})
    names = [variables.get(key) for key in ("__vsc_ipynb_file__", "__session__")]
    for name in filter(None, [*names, os.environ.get("JPY_SESSION_NAME")]):
        for path in (Path(name), Path(Path(name).name)):
            if path.suffix == ".ipynb" and path.is_file():
                return path
    return None
