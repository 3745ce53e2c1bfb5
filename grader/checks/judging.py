"""Applies the check that a criterion names."""

from collections.abc import Callable
from typing import Any, Literal

from grader.assignment.criteria import Criterion, Encoding, Manual, Metrics, Model, Scaling, Score
from grader.assignment.rubric import Rubric
from grader.checks import (
    clustering,
    discussion,
    exploring,
    leakage,
    metrics,
    models,
    preparing,
    running,
    settings,
    tested,
)
from grader.checks.outcome import Outcome
from grader.evidence.facts import Facts
from grader.results.result import CriterionResult, tidy

CHECKS: dict[str, Callable[[Any, Facts], Outcome]] = {
    "runs": running.runs,
    "missing_values": exploring.missing_values,
    "class_balance": exploring.class_balance,
    "exploration": exploring.exploration,
    "plots": exploring.plots,
    "encoding": preparing.encoding,
    "split": preparing.split,
    "scaling": preparing.scaling,
    "leakage": leakage.leakage,
    "model": models.model,
    "sweep": settings.sweep,
    "elbow": clustering.elbow,
    "cluster_count": clustering.cluster_count,
    "explanation": discussion.explanation,
    "discussion": discussion.discussion,
    "pytest": tested.tested,
}


def judge(criterion: Criterion, facts: Facts, rubric: Rubric) -> CriterionResult:
    outcome = _outcome(criterion, facts, rubric)
    status: Literal["passed", "partial", "failed", "review"] = "partial"
    if outcome.review:
        status = "review"
    elif outcome.share >= 1 - 1e-9:
        status = "passed"
    elif outcome.share <= 0:
        status = "failed"
    return CriterionResult(
        id=criterion.id,
        title=criterion.title,
        status=status,
        points=tidy(criterion.points * outcome.share),
        max_points=criterion.points,
        message=outcome.message,
        hint=(criterion.hint or outcome.hint) if outcome.hint else "",
        cells=outcome.cells,
        remarks=outcome.remarks,
        manual=isinstance(criterion, Manual),
        bonus=criterion.bonus,
        hidden=criterion.hidden,
    )


def _outcome(criterion: Criterion, facts: Facts, rubric: Rubric) -> Outcome:
    if isinstance(criterion, Manual):
        return Outcome(0, "Your instructor marks this by hand.", review=True)
    if isinstance(criterion, Metrics):
        required: list[str] = [
            other.family for other in rubric.criteria if isinstance(other, Model)
        ]
        return metrics.metrics(criterion, facts, required)
    if isinstance(criterion, Score):
        preparation = (other for other in rubric.criteria if isinstance(other, Encoding | Scaling))
        failed = {c.check for c in preparation if c.points and not CHECKS[c.check](c, facts).share}
        return models.score(criterion, facts, {*failed})
    return CHECKS[criterion.check](criterion, facts)
