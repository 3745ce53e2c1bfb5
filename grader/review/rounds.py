"""The order of marking: one criterion across the class, or one student's criteria."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.results.result import CriterionResult, Result


@dataclass(frozen=True)
class Stop:
    """One mark to look at."""

    result: Result
    criterion: CriterionResult

    @property
    def is_open(self) -> bool:
        """Left to the instructor, by the rubric or by the grader's doubt."""
        return self.criterion.status == "review"


@dataclass(frozen=True)
class Round:
    stops: list[Stop]
    at: int

    @property
    def here(self) -> Stop:
        return self.stops[self.at]

    def step(self, by: int) -> Stop | None:
        return self.stops[self.at + by] if 0 <= self.at + by < len(self.stops) else None

    @property
    def next_open(self) -> Stop | None:
        others = self.stops[self.at + 1 :] + self.stops[: self.at]
        return next((stop for stop in others if stop.is_open), None)


def across_class(results: Sequence[Result], criterion: str, student: str | None) -> Round | None:
    stops = [
        Stop(result, each) for result in results for each in result.criteria if each.id == criterion
    ]
    return _starting_at(stops, [stop.result.student for stop in stops], student)


def through_student(result: Result, criterion: str | None) -> Round | None:
    stops = [Stop(result, each) for each in result.criteria]
    return _starting_at(stops, [stop.criterion.id for stop in stops], criterion)


def _starting_at(stops: list[Stop], names: list[str], name: str | None) -> Round | None:
    """With no name, a round starts at its first open mark."""
    if name is None and stops:
        return Round(stops, next((at for at, stop in enumerate(stops) if stop.is_open), 0))
    return Round(stops, names.index(name)) if name in names else None
