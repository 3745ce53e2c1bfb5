"""One notebook to run. Plain data, so that it can travel to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from grader.assignment.rubric import Limits
from grader.intake.notebook import Notebook

SandboxPolicy = Literal["required", "if-available", "off"]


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
    data_name: str | None = None
    data: bytes | None = None
    limits: Limits = field(default_factory=Limits)
    suite: Suite | None = None
    data_files: Mapping[str, bytes] = field(default_factory=dict)
    """The assignment's data by file name. The first is the table that is analysed."""

    def __post_init__(self) -> None:
        if self.data_files:
            name, content = next(iter(self.data_files.items()))
            vars(self).update(data_name=name, data=content)
        elif self.data_name and self.data is not None:
            vars(self).update(data_files={self.data_name: self.data})
