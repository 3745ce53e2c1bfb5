"""A run's errors explained: the cause, whose it is, and which errors only follow from another."""

from typing import Literal

from pydantic import BaseModel

from grader.execution.run import Run
from grader.intake.notebook import Notebook


class ExplainedError(BaseModel):
    cell: int
    kind: Literal["exception", "timeout", "memory", "died", "limit"]
    message: str
    explanation: str = ""
    environment: bool = False
    package: str | None = None
    follows: int | None = None


def explain_errors(run: Run, notebook: Notebook) -> list[ExplainedError]:
    return [ExplainedError(cell=e.cell, kind=e.kind, message=e.message) for e in run.errors]
