"""One notebook to run. Plain data, so that it can travel to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from grader.assignment.rubric import Limits
from grader.execution.placement import Placement
from grader.execution.run import Libraries
from grader.intake.notebook import Notebook

SandboxPolicy = Literal["required", "if-available", "off"]


@dataclass(frozen=True)
class Selection:
    """The tests that one name in a rubric selects."""

    name: str
    """`FILE.py` or `FILE.py::TEST`."""
    seconds: float
    """The CPU time for each call to the student's code."""


@dataclass(frozen=True)
class Suite:
    """The instructor's pytest tests. No part of it is put where a notebook can read."""

    files: Mapping[str, bytes]
    """The tests and the files that they need, by POSIX path."""
    selections: tuple[Selection, ...]
    """The tests, in the order in which they run."""


@dataclass(frozen=True)
class Job:
    """A notebook with all that it needs to run."""

    notebook: Notebook
    files: Mapping[str, bytes]
    """The submission's other files, by POSIX path relative to the notebook's folder."""
    data_files: Mapping[str, bytes] = field(default_factory=dict)
    """The assignment's data by file name. The first is the table that is analysed."""
    limits: Limits = field(default_factory=Limits)
    suite: Suite | None = None
    placement: Placement | None = None
    """The tests that run among the cells."""
    libraries: Libraries | None = None
    """Run on exactly these. Without them, the executor may choose."""
    wanted_files: tuple[str, ...] = ()
    """The names of the files that the notebook should write, which the run brings back."""
