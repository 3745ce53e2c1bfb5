"""One notebook to run. Plain data, so that it can travel to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.assignment.rubric import Limits
from grader.intake.notebook import Notebook


@dataclass(frozen=True)
class Selection:
    name: str
    """`FILE.py` or `FILE.py::TEST`."""
    seconds: float
    """For each call to the student's code."""


@dataclass(frozen=True)
class Suite:
    """The instructor's pytest tests. No part of it is put where a notebook can read."""

    files: Mapping[str, bytes]
    """By POSIX path."""
    selections: tuple[Selection, ...]
    """In the order in which they run."""


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    files: Mapping[str, bytes]
    """The submission's other files, by POSIX path relative to the notebook's folder."""
    data_name: str | None
    data: bytes | None
    limits: Limits
    suite: Suite | None = None
