"""The student's discussion: which model it calls best, and whether it says why."""

from pydantic import BaseModel

from grader.intake.notebook import Cell


class Prose(BaseModel):
    winner: str | None = None
    also_named: list[str] = []
    winner_cell: int | None = None
    winner_quote: str = ""
    winner_computed: bool = False
    explained: bool = False
    explanation_cell: int | None = None
    explanation_quote: str = ""
    unclear: bool = False
    cells: list[int] = []


def read_prose(cells: list[Cell], given: list[str]) -> Prose:
    return Prose()


def saved_scores(cells: list[Cell]) -> dict[str, list[float]]:
    return {}
