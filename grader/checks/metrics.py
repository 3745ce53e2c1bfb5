"""The `metrics` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from grader.assignment.criteria import MetricName
from grader.assignment.rubric import Rubric
from grader.checks.base import MODELLING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.phrases import listed
from grader.checks.unevaluated import no_model
from grader.definitions import FAMILIES, METRICS, metrics_for

if TYPE_CHECKING:
    from grader.evidence.facts import Facts

from grader.checks.model import Model


class Metrics(Check):
    """The listed metrics are computed for the trained models. Each earns an equal share."""

    check: Literal["metrics"]
    metrics: list[MetricName] = Field(min_length=1)
    each_model: bool = Field(
        False, description="A metric's share is split over the required models that were trained."
    )

    tasks = MODELLING
    position, step = 160, Step.EVALUATE

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        required = [other.family for other in context.rubric.criteria_of(Model)]
        if not facts.evaluated():
            return no_model("there are no metrics")
        wanted = list(dict.fromkeys(self.metrics))
        trained = {
            family: facts.evaluated(family) for family in required if facts.evaluated(family)
        }
        found = [name for name in wanted if name in facts.metrics]
        absent = [METRICS.label(name) for name in wanted if name not in found]
        lacking = {
            name: [f for f, models in trained.items() if not any(name in m.metrics for m in models)]
            for name in found
        }
        gaps = [
            f"{METRICS.label(name)} for the {listed(FAMILIES.label(family) for family in families)}"
            for name, families in lacking.items()
            if families
        ]
        earned: float = len(found)
        said = [f"You computed {listed(METRICS.label(name) for name in found)}."] if found else []
        remarks = _remarks(facts, "rmse" in wanted)
        if self.each_model and gaps:
            # Half of a metric's share is for using it at all, so that a slip costs little.
            earned -= sum(len(families) / len(trained) / 2 for families in lacking.values())
            absent += gaps
        elif gaps:
            remarks.append(f"For a full comparison, add {'; '.join(gaps)}.")
        hint = ""
        if absent:
            said.append(
                f"We did not see: {'; '.join(absent)}. Each metric shows a different weakness."
            )
            hint = "Compute and show each metric for every model, from its test predictions."
        cells = sorted({facts.metrics[name] for name in found})
        return Outcome(earned / len(wanted), " ".join(said), hint, cells, remarks)

    def describe(self, rubric: Rubric) -> str:
        return f"Report these for your models: {listed(map(METRICS.label, self.metrics))}."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        fitting = (metric.name for metric in metrics_for(solution.rubric.task))
        # The inertia is asked for by the elbow plot, and an MSE is only a step to the RMSE.
        steps = {"inertia", "mse"} if "rmse" in solution.facts.metrics else {"inertia"}
        metrics = [name for name in fitting if name in solution.facts.metrics.keys() - steps]
        if metrics:
            yield Proposal("metrics", "Metrics", 3 * len(metrics), {"metrics": metrics})


def _remarks(facts: Facts, wants_rmse: bool) -> list[str]:
    first = {remark.topic: remark.cell for remark in reversed(facts.remarks)}
    remarks = []
    if "mse_as_rmse" in first and wants_rmse:
        remarks.append(
            f"The number called RMSE in cell {first['mse_as_rmse']} is the MSE: its square root "
            "was never taken."
        )
    if "swapped" in first:
        remarks.append(
            f"Cell {first['swapped']} gives a metric the predictions first. The true values come "
            "first, and the order changes the answer. Your scores here are computed the right way."
        )
    return remarks
