"""An error with what is known about it, and the cause that is found for it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from grader.execution.run import CellError

EVERY_SET = 99


class Cause(NamedTuple):
    """Why an error happened, whether the grading machine is to blame, and what it lacks."""

    explanation: str
    environment: bool = False
    package: str | None = None
    sets: int = 0
    """On how many library sets the error must come back before no other is tried."""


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
    also_on: tuple[dict[str, str], ...] = ()
    """The versions of the other runs that had the same error."""
    ran_elsewhere: bool = False
    """Whether the statement ran on other libraries."""
    text_cell: int | None = None
    """An earlier Markdown or raw cell whose text is code that makes the name which is missing."""
    python: tuple[int, ...] = ()
    """The version of the author's Python, if the notebook gives it."""

    @property
    def quoted(self) -> str:
        """The first thing that the message quotes: a name, a column or a file."""
        return first_quoted(self.text)


def version_numbers(version: str) -> tuple[int, ...]:
    """The major and the minor number."""
    return tuple(map(int, re.findall(r"\d{1,9}", version[:40])[:2]))


def first_quoted(message: str) -> str:
    match = re.search(r"['`]([^'`\n]{1,200})['`]", message)
    return match[1] if match else ""
