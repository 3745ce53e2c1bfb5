"""The rows of the dashboard's table of the class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from grader.reports.feedback import lost, status_of
from grader.reports.overview import Concern
from grader.reports.text import points
from grader.results.result import CriterionResult, Result


@dataclass(frozen=True)
class Row:
    """One student's row."""

    result: Result
    tags: list[str]
    """What the table can be filtered by."""
    losses: list[str]
    """The titles of the criteria that lost points."""
    points_html: Markup
    """A cell for each criterion. Made here, as a template takes long over a class's 20,000."""


def row_of(result: Result, criteria: Iterable[str], reasons: Sequence[Concern]) -> Row:
    given = {each.id: each for each in result.criteria} if result.score is not None else {}
    missed = {id: each.title for id, each in given.items() if lost(each)}
    cells = "".join(_cell(given.get(id), id in missed) for id in criteria)
    if result.status != "graded":
        missed = {}
    tags = [f"missed:{id}" for id in missed] + [f"reason:{each.kind}" for each in reasons]
    tags += ["doubtful"] * bool(result.doubtful) + ["late"] * result.late
    tags += [f"libraries:{result.libraries}"] * bool(result.libraries)
    return Row(result, tags, list(missed.values()), Markup(cells))


def _cell(criterion: CriterionResult | None, is_missed: bool) -> str:
    if criterion is None or status_of(criterion) == "waiting":
        return "<td>\N{EN DASH}</td>"
    style = f' class="{criterion.status}"' if is_missed or criterion.status == "review" else ""
    return f"<td{style}>{points(criterion.points)}</td>"
