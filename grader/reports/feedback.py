"""What every view of one result says, and in which order. Nothing here changes a mark."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from grader.checks.phrases import sentence
from grader.definitions import FAMILIES, METRICS
from grader.evidence.explained_error import ExplainedError
from grader.reports.text import count, points
from grader.results.result import CriterionResult, ObservedModel, Result

PRACTICE_NOTICE = "Marked on simulated practice data. Marks on the real data may differ."
PAR_NOTICE = "Par is what a standard model of the same kind scores on the same rows as yours."
UNGRADED = {
    "unreadable": ("The notebook could not be read", "Hand it in again once it opens in Jupyter."),
    "missing": ("No notebook was found", "If you did hand one in, tell your instructor."),
    "grader-error": ("The grader failed", "This is not your mistake. Tell your instructor."),
}
"""A heading and the next step, for each status without a score."""
STATUS_WORDS = {
    "passed": "Passed",
    "partial": "Partly",
    "failed": "Not met",
    "review": "For review",
    "waiting": "To be marked",
}
_MAX_MODELS = 16


def status_of(criterion: CriterionResult) -> str:
    """The status that is shown, as a key of STATUS_WORDS."""
    return "waiting" if criterion.manual and criterion.status == "review" else criterion.status


def lost(criterion: CriterionResult) -> float:
    """Points missed. A bonus is not missed, nor is a mark that nobody has given yet."""
    missed = criterion.max_points - criterion.points
    if missed <= 0 or criterion.bonus or status_of(criterion) == "waiting":
        return 0
    return round(missed, 2)


def as_told(result: Result) -> Result:
    """The result as its student reads it: an instructor's mark replaces the grader's account."""
    return result.model_copy(update={"criteria": list(map(_as_told, result.criteria))})


def _as_told(criterion: CriterionResult) -> CriterionResult:
    automatic = criterion.automatic_points
    # Points that the instructor confirmed keep their reason. A 0 with no advice never had one.
    if automatic is None or (automatic == criterion.points and (automatic or criterion.hint)):
        return criterion
    untold: dict[str, object] = {"message": "", "remarks": []}
    # A fault that the grader found still stands where the instructor only took more off.
    if not criterion.points < automatic < criterion.max_points:
        untold |= {"hint": "", "lines": [], "steps": []}
    return criterion.model_copy(update=untold)


def by_cell(result: Result) -> dict[int, list[CriterionResult]]:
    """The criteria that cite each cell, those that lost points first."""
    citing: dict[int, list[CriterionResult]] = {}
    for criterion in sorted(result.criteria, key=lambda each: not lost(each)):
        for cell in cells_of(criterion):
            citing.setdefault(cell, []).append(criterion)
    return citing


def cells_of(criterion: CriterionResult) -> list[int]:
    """The cells that a report links to, the one at fault first."""
    cells = dict.fromkeys([*(line.cell for line in criterion.lines), *criterion.cells])
    return list(cells)[: 2 if criterion.status == "passed" else 4]


def override_notice(criterion: CriterionResult) -> str:
    """What the instructor changed or said, if anything."""
    parts = []
    if criterion.automatic_points is not None:
        # A manual criterion's 0 was never a mark, and cannot be told from one here.
        changed = criterion.automatic_points not in (0, criterion.points)
        before = f" (the grader gave {points(criterion.automatic_points)})" if changed else ""
        parts.append(f"Marked by your instructor: {count(criterion.points, 'point')}{before}.")
    if criterion.comment:
        parts.append(criterion.comment if parts else f"Your instructor: {criterion.comment}")
    return " ".join(parts)


def late_notice(result: Result) -> str:
    if not result.late_penalty:
        return ""
    taken = f"Handed in late: {count(result.late_penalty, 'point')} taken off"
    return f"{taken} the {points((result.score or 0) + result.late_penalty)} that the work earned."


def notices(result: Result) -> list[str]:
    """What must be said beside a score."""
    return list(
        filter(None, [PRACTICE_NOTICE if result.practice_data else "", late_notice(result)])
    )


def why_no_score(result: Result) -> tuple[str, str]:
    """A heading, and the cause or else the next step."""
    heading, next_step = UNGRADED[result.status]
    return heading, result.message or next_step


def score_of(earned: float, most: float) -> str:
    return f"{points(earned)} / {points(most)}"


def to_fix(result: Result) -> list[CriterionResult]:
    """The criteria that lost points, the most useful to fix first.

    An error comes first, since other losses often follow from it. Then the largest loss, except
    in work that is mostly still to do: there the rubric's order is the order of the work.
    """
    missed = [criterion for criterion in result.criteria if lost(criterion)]
    if sum(map(lost, missed)) <= result.max_score / 2:
        missed.sort(key=lost, reverse=True)
    failed_cells = {error.cell for error in result.errors if not error.environment}
    for criterion in result.criteria:
        if lost(criterion) and failed_cells.intersection(criterion.cells):
            return [criterion, *(other for other in missed if other is not criterion)]
    return missed


@dataclass(frozen=True)
class ErrorGroup:
    """An error, with the later ones that it caused."""

    cause: ExplainedError
    followers: list[ExplainedError]


def error_groups(result: Result) -> list[ErrorGroup]:
    groups: list[ErrorGroup] = []
    group_of: dict[int | None, ErrorGroup] = {}
    for error in sorted(result.errors, key=lambda error: error.cell):
        if group := group_of.get(error.follows):
            group.followers.append(error)
        else:
            groups.append(group := ErrorGroup(error, []))
        group_of.setdefault(error.cell, group)
    return groups


def family_name(family: str) -> str:
    return sentence(FAMILIES.label(family))


def metric_name(metric: str) -> str:
    return sentence(METRICS.label(metric))


def metrics_of(models: Iterable[ObservedModel]) -> list[str]:
    """The metrics that these models have, with the one to compare them by in front."""
    found = dict.fromkeys(metric for model in models for metric in model.scores)
    if "rmse" in found:
        found.pop("mse", None)
    headlines = [name for name, metric in METRICS.items() if metric.headline and name in found]
    return list(dict.fromkeys([*headlines, *found]))


def best_of_each_family(models: Iterable[ObservedModel], metric: str) -> list[ObservedModel]:
    sign = -1 if metric in METRICS and not METRICS[metric].higher_is_better else 1
    best: dict[str, ObservedModel] = {}
    for model in models:
        if math.isfinite(model.scores.get(metric, math.nan)):
            holder = best.setdefault(model.family, model)
            if sign * model.scores[metric] > sign * holder.scores[metric]:
                best[model.family] = model
    return list(best.values())


@dataclass(frozen=True)
class ModelSummary:
    """The models that a report shows."""

    metrics: list[str]
    best: list[ObservedModel]
    """Of each family, by the first metric."""
    listed: list[ObservedModel]
    left_out: int

    @property
    def are_clusterings(self) -> bool:
        """Whether they have no training rows and test rows to tell apart."""
        families = {model.family for model in self.listed}
        return all(name in FAMILIES and "clustering" in FAMILIES[name].par for name in families)

    @property
    def charted(self) -> list[float]:
        """The figures that a chart of the best models must have room for."""
        tables = (table for model in self.best for table in (model.scores, model.par))
        return [table[self.metrics[0]] for table in tables if self.metrics[0] in table]


def models_of(result: Result) -> ModelSummary:
    """The best models and the first few, since a search written as a loop fits dozens."""
    models = result.observed.models
    metrics = metrics_of(models)
    best = best_of_each_family(models, metrics[0]) if metrics else []
    kept = set(list(dict.fromkeys(map(id, [*best, *models])))[:_MAX_MODELS])
    listed = [model for model in models if id(model) in kept]
    return ModelSummary(metrics, best, listed, len(models) - len(listed))
