"""Two submissions that share code, as the instructor is shown them."""

from pydantic import BaseModel


class Passage(BaseModel):
    """Lines that match, as each side wrote them."""

    first_cell: int
    first_code: str
    second_cell: int
    second_code: str
    common: bool = False
    """Much of the class wrote these lines, so they are no evidence."""


class SimilarPair(BaseModel):
    first: str
    second: str | None
    """None for the reference solution."""
    share: float
    """How much of the shorter one's own code is also in the other, from 0 to 1."""
    passages: list[Passage] = []
