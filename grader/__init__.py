"""An autograder for data-science notebooks that watches what the notebook does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grader.errors import GraderError, InputError

if TYPE_CHECKING:
    from grader.grading.api import check, grade
    from grader.grading.checker import Checker
    from grader.releases.inline import self_check
    from grader.results.result import Result

__all__ = ["Checker", "GraderError", "InputError", "Result", "check", "grade", "self_check"]

# Imported on first use, so that `grader --help` loads none of it.
_HOMES = {
    "Checker": "grader.grading.checker",
    "Result": "grader.results.result",
    "check": "grader.grading.api",
    "grade": "grader.grading.api",
    "self_check": "grader.releases.inline",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
