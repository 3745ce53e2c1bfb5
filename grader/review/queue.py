"""The orders of marking: one criterion across the class, one student, and all that waits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.marks.csv_file import FLAG, Mark
from grader.reports.feedback import lost
from grader.reports.overview import Concern, reasons_for
from grader.results.result import CriterionResult, Result

_NEARBY = 50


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
class MarkList:
    """Marks in the order of marking, and the position in them."""

    items: list[Item]
    at: int

    @property
    def here(self) -> Item:
        return self.items[self.at]

    def step(self, by: int) -> Item | None:
        return self.items[self.at + by] if 0 <= self.at + by < len(self.items) else None

    @property
    def nearby(self) -> list[Item]:
        """Enough to find one's place: a list of a thousand would slow every step."""
        first = max(min(self.at - _NEARBY // 2, len(self.items) - _NEARBY), 0)
        return self.items[first : first + _NEARBY]


def across_class(results: Sequence[Result], criterion: str, student: str | None) -> MarkList | None:
    items = [
        Item(result, each) for result in results for each in result.criteria if each.id == criterion
    ]
    return _starting_at(items, [item.result.student for item in items], student)


def through_student(result: Result, criterion: str | None) -> MarkList | None:
    items = [Item(result, each) for each in result.criteria]
    return _starting_at(items, [item.criterion.id for item in items], criterion)


def _starting_at(items: list[Item], names: list[str], name: str | None) -> MarkList | None:
    """A list at the item of that name or, with no name, at its first open mark."""
    if name is None and items:
        return MarkList(items, next((at for at, item in enumerate(items) if item.is_open), 0))
    return MarkList(items, names.index(name)) if name in names else None


@dataclass(frozen=True)
class Waiting:
    """One thing in the queue: an open mark, an open flag, or work that has no score."""

    result: Result
    reason: Concern
    criterion: CriterionResult | None = None

    @property
    def cause(self) -> str:
        """What the row of `marks.csv` that ends the wait has in its `criterion` column."""
        return self.criterion.id if self.criterion else FLAG + self.reason.kind


def waiting_in(results: Sequence[Result]) -> dict[str, list[Waiting]]:
    """The queue: all that waits for the instructor, by cause, the most pressing first."""
    causes: dict[str, list[Waiting]] = defaultdict(list)
    for result in results:
        if result.flags or result.score is None:
            kinds = {flag.kind for flag in result.flags}
            kinds |= {result.status} if result.score is None else set()
            reasons = {each.kind: each for each in reasons_for(result) if each.kind in kinds}
            for kind, reason in reasons.items():
                causes[FLAG + kind].append(Waiting(result, reason))
        for each in result.criteria if result.score is not None else ():
            if each.status == "review":
                reason = Concern("to-mark" if each.manual else "review", each.message, each.title)
                causes[each.id].append(Waiting(result, reason, each))
    first = {cause: entries[0].reason for cause, entries in causes.items()}
    order = sorted(causes, key=lambda cause: (first[cause].rank, first[cause].kind, cause))
    return {cause: causes[cause] for cause in order}


class WaitingCount:
    """The length of the queue. Every screen shows it, so only changed results are looked at."""

    def __init__(self) -> None:
        self._counts: dict[str, tuple[Result, int]] = {}

    def of(self, results: Sequence[Result]) -> int:
        total = 0
        for result in results:
            counted, number = self._counts.get(result.student, (None, 0))
            if counted is not result:
                number = sum(map(len, waiting_in([result]).values()))
                self._counts[result.student] = result, number
            total += number
        return total


def tallies(results: Sequence[Result]) -> dict[str, Counter[str]]:
    """For each criterion, how many marks are `waiting`, were `missed`, and are `marked` by hand."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for result in results:
        for each in result.criteria:
            if each.status == "review" and result.score is not None:
                counts[each.id]["waiting"] += 1
            if lost(each) and result.status == "graded":
                counts[each.id]["missed"] += 1
            if each.automatic_points is not None:
                counts[each.id]["marked"] += 1
    return counts


def next_waiting(results: Sequence[Result], cause: str, student: str) -> Waiting | None:
    """What follows one student and cause in the queue, which goes round until it is empty."""
    queue = waiting_in(results)
    places = {result.student: at for at, result in enumerate(results)}
    same = queue.get(cause, [])
    later = [each for each in same if places[each.result.student] > places.get(student, -1)]
    causes = list(queue)
    after = causes.index(cause) + 1 if cause in queue else 0
    others = [each for name in causes[after:] + causes[:after] for each in queue[name]]
    return next(iter(later + others), None)
