"""Tells a student's mistake from a fault in the test, and puts either into words."""

import traceback
from pathlib import Path
from typing import Any

import pytest

from grader.execution.pytest_bridge.worker.proxies import (
    MissingName,
    NotebookClient,
    NotebookFailure,
    NotPlain,
    StudentError,
)

ROOT = Path.cwd()
"""The folder of the tests, in which this process starts."""
MAX_TEXT = 600
# No value that a student's function returns leads to one of these in a sound test.
FAULTS = (
    *(NameError, ImportError, OSError, SyntaxError, NotPlain),
    *(pytest.FixtureLookupError, pytest.PytestWarning, pytest.exit.Exception),
)


def verdict_of(error: BaseException | None, client: NotebookClient, *, dry: bool) -> dict[str, Any]:
    """The fields of a `Verdict`. In a `dry` run the notebook is empty."""
    # A test cannot catch a failure and pass, but it may leave the matter to a person.
    if not (isinstance(error, pytest.skip.Exception) and error.__context__ is client.failure):
        error = client.failure or error or _swallowed(client.missing)
    fields = {"outcome": "passed"} if error is None else _explain(error, client, dry)
    return {key: _tidy(text) for key, text in fields.items()} | {"names": client.names[:20]}


def _swallowed(missing: MissingName | None) -> MissingName | None:
    """The missing name that a test caught, as `pytest.raises(Exception)` would, if there is one.

    `hasattr` and `getattr` catch the error before it reaches a frame of the test.
    """
    frame = missing.__traceback__.tb_frame if missing and missing.__traceback__ else None
    return missing if frame and frame.f_globals["__name__"] != MissingName.__module__ else None


def _explain(error: BaseException, client: NotebookClient, dry: bool) -> dict[str, str]:
    if isinstance(error, StudentError):
        return _failed(error.summary, error.detail) | {"exception": error.known}
    if isinstance(error, MissingName):
        return _failed(str(error), error.detail) | {"exception": "NameError"}
    if isinstance(error, NotebookFailure):
        return _failed(*error.args)
    if isinstance(error, pytest.skip.Exception | pytest.xfail.Exception):
        return {"outcome": "skipped", "message": error.msg or ""}
    if isinstance(error, pytest.fail.Exception):
        return _failed("") | {"hint": error.msg or ""}
    if isinstance(error, AssertionError):
        hint, detail = _hint_and_detail(error)
        return _failed("", detail) | {"hint": hint}
    said = f"{type(error).__name__}: {error}"
    if isinstance(error, pytest.FixtureLookupError):
        said = f"There is no fixture named {error.argname!r}."
    if isinstance(error, FAULTS) or (dry and not client.names):
        return {"outcome": "fault", "detail": f"{_place(error)}{said}"}
    seen = f"{client.last_value}, and the" if client.last_value else "The"
    advice = "Check the type and shape of your result, and that the function ends with `return`."
    return _failed(f"{seen} test could not work with that.", f"{said}.") | {"hint": advice}


def _failed(message: str, detail: str = "") -> dict[str, str]:
    return {"outcome": "failed", "message": message, "detail": detail}


def _hint_and_detail(error: AssertionError) -> tuple[str, str]:
    """The instructor's own message, and what pytest or a library says of the values."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    text = str(error)
    if not _is_tests(frames[-1].f_code.co_filename):
        given = (frame.f_locals.get("err_msg") for frame in frames)  # numpy.testing's
        hint = next((message for message in given if isinstance(message, str)), "")
        return hint, text.replace(hint, "") if hint else text
    hint, found, values = f"\n{text}".rpartition("\nassert ")
    if not found:
        return text, ""
    first_line = values.partition("\n")[0]
    return hint, "" if hint else f"It expected `{first_line}`."


def _is_tests(file: str) -> bool:
    return Path(file).is_relative_to(ROOT)


def _place(error: BaseException) -> str:
    own = [line for line in traceback.extract_tb(error.__traceback__) if _is_tests(line.filename)]
    return f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""


def _tidy(text: str) -> str:
    line = " ".join(text[: 4 * MAX_TEXT].encode(errors="replace").decode().split())
    return line if len(line) <= MAX_TEXT else f"{line[: MAX_TEXT - 3]}..."
