"""Runs the probe's self-test, so that a library which it cannot watch costs no student points."""

import contextlib
import functools
import hashlib
import json
import threading
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from grader.assignment.cache import cache_folder
from grader.errors import GraderError, InputError
from grader.execution.environment import Environment
from grader.execution.job import Job
from grader.execution.kernel_command import RUNTIME, probe_setup
from grader.execution.run import Run
from grader.intake.notebook import Cell, Notebook

CODE = "from _grader_runtime.probe import self_test; self_test.run()"
JOB = Job(Notebook(name="self-test.ipynb", cells=[Cell(number=1, kind="code", source=CODE)]), {})

_lock = threading.Lock()
_refusals: dict[str, str] = {}
"""By the test's key: why grading must stop, or nothing if the test passed."""


class LibraryReport(BaseModel):
    """How the probe did on one installed library."""

    library: str
    problems: list[str]
    """Work that a notebook could do and the probe would miss."""
    untested: list[str]
    """Examples that the library itself could not run."""


def run_self_test(run: Callable[[Job], Run]) -> list[LibraryReport]:
    record = run(JOB)
    if record.errors:
        raise GraderError(f"The probe's self-test did not finish. {record.errors[0].message}")
    printed = "".join(out["text"] for out in record.cells[0].outputs if out.get("name") == "stdout")
    return TypeAdapter(list[LibraryReport]).validate_json(printed.splitlines()[-1])


def refusal(reports: list[LibraryReport], environment: Environment) -> str:
    """The message that stops grading, or nothing if the probe saw everything."""
    lines = [f"  {report.library}: {problem}" for report in reports for problem in report.problems]
    if not lines:
        return ""
    return "\n".join(
        [
            f"The grader cannot watch some libraries of {environment.python}, so it would miss "
            "work that students did:",
            *lines,
            "Upgrade the grader, or run notebooks on an earlier version of each library named: "
            "pin it in the course's requirements, or pass --python.",
        ]
    )


def require_working_probe(environment: Environment, run: Callable[[Job], Run]) -> None:
    """Raise `InputError` unless the self-test passes. A pass is cached, so it seldom runs."""
    passed = pass_file(environment)
    with _lock:
        if passed.name not in _refusals:
            with contextlib.suppress(OSError):
                if passed.exists():
                    return
            _refusals[passed.name] = refusal(run_self_test(run), environment)
            if not _refusals[passed.name]:
                with contextlib.suppress(OSError):  # Then the next process tests again.
                    passed.parent.mkdir(parents=True, exist_ok=True)
                    passed.touch()
    if _refusals[passed.name]:
        raise InputError(_refusals[passed.name])


def pass_file(environment: Environment) -> Path:
    """The empty file in the cache whose presence says that this environment passed."""
    key = [str(environment.python), environment.fingerprint, _runtime_digest(), probe_setup()]
    return cache_folder() / "self-tests" / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]


@functools.cache
def _runtime_digest() -> str:
    code = b"".join(file.read_bytes() for file in sorted(RUNTIME.rglob("*.py")))
    return hashlib.sha256(code).hexdigest()
