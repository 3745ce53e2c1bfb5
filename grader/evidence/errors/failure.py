"""One error together with everything known about it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from grader.execution.run import CellError


class Cause(NamedTuple):
    explanation: str
    environment: bool = False
    package: str | None = None


@dataclass(frozen=True)
class Failure:
    error: CellError
    text: str
    """The exception's class and message, of bounded length."""
    statement: str
    """The failed statement, with the student's functions that it calls."""
    code: str
    """The notebook's code up to and including the failed cell."""
    versions: dict[str, str]
    in_library: bool
    """Raised inside an installed package."""
    failed_for_student: bool
    worked_for_student: bool
    extra_column: bool
    """This run's outputs show an unnamed column that the saved outputs do not."""

    @property
    def quoted(self) -> str:
        """The first thing that the message quotes: a name, a column or a file."""
        return first_quoted(self.text)

    def version(self, package: str) -> tuple[int, ...]:
        """As the run had it. An unknown version counts as the newest."""
        numbers = re.findall(r"\d{1,9}", self.versions.get(package, "")[:40])
        return tuple(map(int, numbers[:2])) or (999,)


def first_quoted(message: str) -> str:
    match = re.search(r"['`]([^'`\n]{1,200})['`]", message)
    return match[1] if match else ""
