"""The record of a cell's error, shared by facts and results. It is quick to import."""

from pydantic import BaseModel

from grader.execution.run import ErrorKind


class ExplainedError(BaseModel, frozen=True):
    """An error in a cell, with its cause."""

    cell: int
    kind: ErrorKind
    message: str
    line: int | None = None
    """The line of the cell, from 1, whose statement failed."""
    explanation: str = ""
    """The cause in plain words, with the replacement for a removed call."""
    environment: bool = False
    """Caused by the grading machine's packages, directly or through the error that it follows."""
    package: str | None = None
    """The package that the grading machine lacks."""
    follows: int | None = None
    """The cell whose error caused this one. Reports fold such errors under their cause."""
    stopped: tuple[str, ...] = ()
    """The functions, classes and methods called by the statements that it kept from finishing."""
