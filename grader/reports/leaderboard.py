"""The class in order of how well each student's predictions score on hidden answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.assignment.rubric import Rubric
from grader.definitions import METRICS
from grader.results.result import Result


@dataclass(frozen=True)
class Leaderboard:
    title: str
    metric: str
    rows: list[tuple[int, Result, float]]
    """A place, which equal scores share, a student and their score. The best is first."""


def leaderboards(results: Sequence[Result], rubric: Rubric) -> list[Leaderboard]:
    boards = []
    for criterion in rubric.criteria:
        metric = getattr(criterion, "metric", "")
        if metric not in METRICS:
            continue
        scores = [
            (result, each.value)
            for result in results
            for each in result.criteria
            if each.id == criterion.id and each.value is not None
        ]
        scores.sort(key=lambda pair: pair[1], reverse=METRICS[metric].higher_is_better)
        places: dict[float, int] = {}
        rows = [(places.setdefault(v, at), result, v) for at, (result, v) in enumerate(scores, 1)]
        boards.append(Leaderboard(criterion.title, metric, rows))
    return [board for board in boards if board.rows]
