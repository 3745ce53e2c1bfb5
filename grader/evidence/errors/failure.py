"""An error with what is known about it, and the cause that is found for it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from grader.execution.run import CellError


class Cause(NamedTuple):
    """Why an error happened, whether the grading machine is to blame, and what it lacks."""

    explanation: str
    environment: bool = False
    package: str | None = None


@dataclass(frozen=True)
class Failure:
    """One error, with the code and the saved outputs that bear on it."""

    error: CellError
    text: str
    """The exception's class and message, of bounded length."""
    statement: str
    """The failed statement, with the student's functions that it calls."""
    inputs: str
    """That statement, after those that went into the values that it uses."""
    code: str
    """The code of the whole notebook."""
    versions: dict[str, str]
    in_library: bool
    """Whether it was raised inside an installed package."""
    failed_for_student: bool
    worked_for_student: bool
    extra_column: str
    """A column with gaps that this run shows, but that the student's copy of the data lacked."""

    @property
    def quoted(self) -> str:
        """The first thing that the message quotes: a name, a column or a file."""
        return first_quoted(self.text)

    def version(self, package: str) -> tuple[int, ...]:
        """A package's version in the run. An unknown version counts as the newest."""
        return version_numbers(self.versions.get(package, "")) or (999,)


def version_numbers(version: str) -> tuple[int, ...]:
    """The major and the minor number."""
    return tuple(map(int, re.findall(r"\d{1,9}", version[:40])[:2]))


def first_quoted(message: str) -> str:
    match = re.search(r"['`]([^'`\n]{1,200})['`]", message)
    return match[1] if match else ""
