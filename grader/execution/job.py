"""One notebook to run. Plain data, so that it can travel to another machine."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.assignment.rubric import Limits
from grader.intake.notebook import Notebook


@dataclass(frozen=True)
class Job:
    notebook: Notebook
    files: Mapping[str, bytes]
    """The submission's other files, by POSIX path relative to the notebook's folder."""
    data_name: str | None
    data: bytes | None
    limits: Limits
