"""The record of running one notebook."""

from typing import Literal

from pydantic import BaseModel

from grader.intake.notebook import Cell


class CellError(BaseModel):
    cell: int
    kind: Literal["exception", "timeout", "memory", "died", "limit"]
    name: str = ""
    """The exception's class, such as `NameError`."""
    message: str
    line: int | None = None
    """The line of the cell, from 1, whose statement failed."""
    continued: bool = False
    """A failed import, after which the rest of the cell still ran."""


class Note(BaseModel):
    """Something harmless that was done for the notebook, such as redirecting a path."""

    cell: int
    message: str


class Run(BaseModel):
    cells: list[Cell]
    """Every cell of the notebook, with the outputs of this run."""
    errors: list[CellError] = []
    notes: list[Note] = []
    versions: dict[str, str] = {}
    """Python's and the main libraries', by distribution name."""
    sandboxed: bool = False
    trace: bytes = b""
    """What the probe wrote. Untrusted, and cut off where the kernel died."""
