"""All that another package needs to add a metric, a family or a check. See docs/extending.md."""

from typing import TYPE_CHECKING, Any

from grader.assignment.criteria import FamilyName, InstructorFile, MetricName, ScoreMetricName
from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal, Step
from grader.definitions import FAMILIES, METRICS, Family, Lazy, Metric, Predictions

if TYPE_CHECKING:
    from grader.evidence.facts import Evaluation, Facts, FittedModel, RunCell

__all__ = [
    "FAMILIES",
    "METRICS",
    "Check",
    "Context",
    "DraftContext",
    "Evaluation",
    "Facts",
    "Family",
    "FamilyName",
    "FittedModel",
    "InstructorFile",
    "Lazy",
    "Metric",
    "MetricName",
    "Outcome",
    "Predictions",
    "Proposal",
    "Rubric",
    "RunCell",
    "ScoreMetricName",
    "Step",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from grader.evidence import facts  # It needs numpy, which loading a rubric must not.

    return getattr(facts, name)
