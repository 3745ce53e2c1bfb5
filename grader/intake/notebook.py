"""A notebook as the grader sees it, whichever editor saved it."""

from typing import Any, Literal

from pydantic import BaseModel


class Cell(BaseModel):
    number: int
    """Counts from 1, over all cells."""
    kind: Literal["code", "markdown", "raw"]
    source: str
    outputs: list[dict[str, Any]] = []
    """In nbformat 4's shape, with text joined into single strings."""
    labels: tuple[str, ...] = ()
    """What nbgrader or otter-grader calls it, or the questions that it checks."""
    locked: bool = False
    """In a starter: the instructor's copy replaces the student's."""
    attachments: dict[str, str] = {}
    """A Markdown cell's pictures as `data:` addresses, by name."""

    @property
    def first_line(self) -> str:
        return self.source.strip().partition("\n")[0][:80]


class Notebook(BaseModel):
    name: str
    cells: list[Cell]
    """With the outputs that the student saved."""
    python: str = ""
    """The version that its metadata gives for the author's Python."""
