"""A notebook as the grader sees it, whichever editor saved it."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel


class Cell(BaseModel):
    number: int
    """Counts from 1, over all cells."""
    kind: Literal["code", "markdown", "raw"]
    source: str
    outputs: list[dict[str, Any]] = []
    """In nbformat 4's shape, with text joined into single strings."""
    was_run: bool = False
    """Whether its author saved it with an execution count."""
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


def notebook_json(cells: Iterable[dict[str, Any]], **metadata: Any) -> str:
    """A notebook file. Each cell has its `cell_type`, its `source` and any of nbformat's keys."""
    unrun: dict[str, Any] = {"outputs": [], "execution_count": None}
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    whole = [
        {"cell_type": cell["cell_type"], "id": f"cell-{number}", "metadata": {}, "source": ""}
        | (unrun if cell["cell_type"] == "code" else {})
        | cell
        for number, cell in enumerate(cells, 1)
    ]
    notebook = {"cells": whole, "metadata": {"kernelspec": kernel} | metadata}
    text = json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, indent=1, ensure_ascii=False)
    return text + "\n"
