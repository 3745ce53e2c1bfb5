"""The rubric: data, limits, criteria and points."""

from typing import Literal

from pydantic import Field

from grader.assignment.criteria import Criterion, Entry
from grader.assignment.families import Task


class DataSpec(Entry):
    file: str = Field(description="The name under which students get the data.")
    target: str | None = Field(None, description="The column to predict.")
    ignore: list[str] = Field([], description="Columns that are not features, such as ids.")
    url: str | None = None
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")
    practice: str | None = Field(None, description="Simulated data in the assignment's folder.")


class Limits(Entry):
    cell_seconds: float = Field(300, gt=0, description="CPU time for one cell.")
    notebook_seconds: float = Field(1200, gt=0, description="CPU time for the notebook.")
    memory_mb: int = Field(4096, gt=0)


class Rubric(Entry):
    format: Literal[1]
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)
    title: str
    task: Task
    data: DataSpec | None = None
    limits: Limits = Limits()
    requirements: str | None = Field(None, description="A requirements file for the notebooks.")
    criteria: list[Criterion] = Field(min_length=1, max_length=200)

    @property
    def max_score(self) -> float:
        return sum(criterion.points for criterion in self.criteria if not criterion.bonus)
