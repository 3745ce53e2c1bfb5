"""Comments and deductions that several students share.

A student has one when it is a line of their comment, so `marks.csv` alone says who has what.
A line that ends like `(-2)` is a deduction.
"""

import re
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from grader.errors import InputError
from grader.marks.csv_file import Mark, storable
from grader.results.atomic import read_if_there
from grader.results.folder import OutputFolder
from grader.results.result import tidy

_DEDUCTION = re.compile(r"(.*) \(-(\d{1,5}(?:\.\d{1,2})?)\)")


class CriterionNotes(BaseModel):
    """What the instructor keeps at hand for marking one criterion."""

    lines: list[str] = []
    """The reusable lines. One that is removed is left empty, so the others keep their numbers."""
    model_answer: str = ""


class MarkingNotes(BaseModel):
    criteria: dict[str, CriterionNotes] = {}

    @classmethod
    def read(cls, folder: OutputFolder) -> "MarkingNotes":
        try:
            return cls.model_validate_json(read_if_there(folder.marking_notes_path) or b"{}")
        except ValidationError:
            return cls()  # Every line that counts is in marks.csv too.

    def write(self, folder: OutputFolder) -> None:
        folder.write(folder.marking_notes_path, self.model_dump_json())

    def of(self, criterion: str) -> CriterionNotes:
        return self.criteria.setdefault(criterion, CriterionNotes())


def line_of(text: str, points: float) -> str:
    """The line for a comment that takes off these points."""
    text = " ".join(storable(text).split())
    if not text:
        raise InputError("A reusable comment needs some words.")
    return f"{text} (-{tidy(points)})" if tidy(points) else text


def parts_of(line: str) -> tuple[str, float]:
    """A line's words, and the points that it takes off."""
    match = _DEDUCTION.fullmatch(line)
    return (match[1], float(match[2])) if match else (line, 0)


def lines_of(mark: Mark) -> list[str]:
    return [line for each in mark.comment.split("\n") if (line := each.strip())]


def with_lines(mark: Mark, lines: Sequence[str], start: float, most: float) -> Mark:
    """The mark with these lines as its comment, and its points moved by what they take off.

    `start` is what deductions are taken from where the instructor has typed no points.
    """
    before, after = (sum(parts_of(line)[1] for line in each) for each in (lines_of(mark), lines))
    points = mark.points
    if before != after:
        # Deductions can add up to more than there is, so a 0 does not tell where they began.
        began = start if points is None else points + before if points else min(start, before)
        points = round(min(max(began - after, 0), most), 2)
    return Mark(points, "\n".join(lines))


def toggled(lines: Sequence[str], chosen: Sequence[str]) -> list[str]:
    """The lines without those chosen that they have, and with those that they lack."""
    added = [line for line in dict.fromkeys(chosen) if line not in lines]
    return [line for line in lines if line not in chosen] + added
