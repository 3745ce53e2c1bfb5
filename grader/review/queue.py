"""The order of marking: one criterion across the class, or one student's criteria."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.marks.csv_file import Mark
from grader.results.result import CriterionResult, Result


@dataclass(frozen=True)
class Item:
    """One mark to look at."""

    result: Result
    criterion: CriterionResult

    @property
    def is_open(self) -> bool:
        """Whether it is left to the instructor, by the rubric or by the grader's doubt."""
        return self.criterion.status == "review" and self.result.score is not None

    @property
    def mark(self) -> Mark:
        """What the instructor has given."""
        is_marked = self.criterion.automatic_points is not None
        return Mark(self.criterion.points if is_marked else None, self.criterion.comment)


@dataclass(frozen=True)
class Queue:
    """Marks in the order of marking, and the position in them."""

    items: list[Item]
    at: int

    @property
    def here(self) -> Item:
        return self.items[self.at]

    def step(self, by: int) -> Item | None:
        return self.items[self.at + by] if 0 <= self.at + by < len(self.items) else None

    @property
    def next_open(self) -> Item | None:
        others = self.items[self.at + 1 :] + self.items[: self.at]
        return next((item for item in others if item.is_open), None)


def across_class(results: Sequence[Result], criterion: str, student: str | None) -> Queue | None:
    items = [
        Item(result, each) for result in results for each in result.criteria if each.id == criterion
    ]
    return _starting_at(items, [item.result.student for item in items], student)


def through_student(result: Result, criterion: str | None) -> Queue | None:
    items = [Item(result, each) for each in result.criteria]
    return _starting_at(items, [item.criterion.id for item in items], criterion)


def _starting_at(items: list[Item], names: list[str], name: str | None) -> Queue | None:
    """A queue at the item of that name or, with no name, at its first open mark."""
    if name is None and items:
        return Queue(items, next((at for at, item in enumerate(items) if item.is_open), 0))
    return Queue(items, names.index(name)) if name in names else None
