"""The `metrics` check."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from grader.assignment.criteria import MetricName
from grader.assignment.rubric import Rubric
from grader.checks.base import MODELLING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.mismatches import advice, described
from grader.checks.phrases import listed
from grader.checks.unevaluated import name_of, no_model, stopped_before
from grader.definitions import FAMILIES, METRICS, metrics_for

if TYPE_CHECKING:
    from grader.evidence.facts import Facts, Mismatch

from grader.checks.model import Model

_Gap = tuple[str, str | None]
"""A metric, with the family that lacks it, or None if every model does."""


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
        earned_by = _earned_by(context)
        trained = [family for family in dict.fromkeys(required) if facts.evaluated(family)]
        found = [name for name in wanted if name in earned_by(None)]
        lacking = {name: [f for f in trained if name not in earned_by(f)] for name in found}
        gaps = [(name, family) for name, families in lacking.items() for family in families]
        missing: list[_Gap] = [(name, None) for name in wanted if name not in found]
        earned: float = len(found)
        remarks = _remarks(facts, wanted)
        if self.each_model:
            # Half of a metric's share is for using it at all, so that a slip costs little.
            earned -= len(gaps) / max(len(trained), 1) / 2
            missing += gaps
        elif gaps:
            faults, _, unseen = _explained(facts, gaps)
            remarks += faults + [f"For a full comparison, add {_listed(unseen)}."] * bool(unseen)
        said = [f"You computed {listed(METRICS.label(name) for name in found)}."] if found else []
        faults, mismatches, unseen = _explained(facts, missing)
        hints = list(dict.fromkeys(map(advice, mismatches)))
        if unseen:
            faults.append(_not_seen(facts, unseen))
            hints.append("Compute and show each metric for every model, from its test predictions.")
        cells = {facts.metrics[name] for name in found if name in facts.metrics}
        return Outcome(
            earned / len(wanted),
            " ".join([*said, *faults]),
            " ".join(hints),
            sorted(cells | {mismatch.cell for mismatch in mismatches}),
            remarks,
            lines=[(mismatch.cell, mismatch.line) for mismatch in mismatches],
            unseen=bool(unseen),
        )

    def describe(self, rubric: Rubric) -> str:
        return f"Report these for your models: {listed(map(METRICS.label, self.metrics))}."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        fitting = (metric.name for metric in metrics_for(solution.rubric.task))
        # The inertia is asked for by the elbow plot, and an MSE is only a step to the RMSE.
        steps = {"inertia", "mse"} if "rmse" in solution.facts.metrics else {"inertia"}
        tested = {name for model in solution.facts.evaluated() for name in model.metrics}
        asked = (tested & solution.facts.metrics.keys()) - steps
        metrics = [name for name in fitting if name in asked]
        if metrics:
            yield Proposal("metrics", "Metrics", 3 * len(metrics), {"metrics": metrics})


def _earned_by(context: Context) -> Callable[[str | None], set[str]]:
    """Gives the metrics that count for a family's models, or for None, for any model."""

    def earned_by(family: str | None) -> set[str]:
        models = context.facts.evaluated(family)
        names = {name for model in models for name in model.metrics}
        is_untested = all(e.kind == "training" for model in models for e in model.evaluations)
        if is_untested and _has_cost_no_test(family, context):
            # Holding nothing out is one mistake, and has cost already.
            names |= {m.metric for model in models for m in model.mismatches}
        return names

    return earned_by


def _has_cost_no_test(family: str | None, context: Context) -> bool:
    """Whether the split, or this family's score, has lost points."""
    return any(
        other.points and not context.outcome_of(other).is_full
        for other in context.rubric.criteria
        if other.check == "split"
        or (other.check == "score" and family in (None, getattr(other, "family", None)))
    )


def _explained(facts: Facts, gaps: Sequence[_Gap]) -> tuple[list[str], list[Mismatch], list[_Gap]]:
    """A sentence for each cause of wrong metrics, their mismatches, and the gaps with no cause."""
    by_cause: dict[str, list[tuple[str, Mismatch]]] = {}
    unseen = []
    for name, family in gaps:
        found = [
            (FAMILIES.label(model.family), mismatch)
            for model in facts.evaluated(family)
            for mismatch in model.mismatches
            if mismatch.metric == name and mismatch.costs
        ]
        # A training score beside a wrong test score is not the mistake.
        for label, mismatch in [f for f in found if f[1].cause != "training_rows"] or found:
            by_cause.setdefault(mismatch.cause, []).append((label, mismatch))
        unseen += [] if found else [(name, family)]
    sentences = [
        described([m for _, m in found], f"the {listed(dict.fromkeys(f for f, _ in found))}")
        for found in by_cause.values()
    ]
    return sentences, [found[0][1] for found in by_cause.values()], unseen


def _listed(gaps: Sequence[_Gap]) -> str:
    by_models: dict[str, list[str]] = {}
    for name in dict.fromkeys(name for name, _ in gaps):
        families = [FAMILIES.label(family) for other, family in gaps if other == name and family]
        whose = f" for the {listed(families)}" if families else ""
        by_models.setdefault(whose, []).append(METRICS.label(name))
    return "; ".join(listed(names) + whose for whose, names in by_models.items())


def _not_seen(facts: Facts, gaps: Sequence[_Gap]) -> str:
    names = {name for name, _ in gaps}
    calls = {
        f
        for name in names | ({"mse"} if "rmse" in names else set())
        for f in METRICS[name].functions
    }
    if cell := stopped_before(facts, calls.__contains__):
        return f"This run did not get to: {_listed(gaps)}. An error stopped cell {cell} first."
    message = f"We did not see: {_listed(gaps)}."
    for name in (name for name, family in gaps if family is None and METRICS[name].compute):
        labelled = rf"(?i)\b(?:{re.escape(METRICS.label(name))}|{name})\b[^\d\n]{{0,12}}\d"
        for shown in (c for c in facts.cells if re.search(labelled, c.output)):
            return (
                f"{message} Cell {shown.number} shows a number called {METRICS.label(name)}, but "
                "we could not get it from a model's test predictions."
            )
    return f"{message} Each metric shows a different weakness."


def _remarks(facts: Facts, wanted: Sequence[str]) -> list[str]:
    first = {remark.topic: remark.cell for remark in reversed(facts.remarks)}
    remarks = []
    if "mse_as_rmse" in first and "rmse" in wanted:
        remarks.append(
            f"The number called RMSE in cell {first['mse_as_rmse']} is the MSE: its square root "
            "was never taken."
        )
    if "swapped" in first:
        remarks.append(
            f"Cell {first['swapped']} gives a metric the predictions first. The true values come "
            "first, and the order changes the answer. Your scores here are computed the right way."
        )
    coarse = [
        (model, mismatch)
        for model in facts.evaluated()
        for mismatch in model.mismatches
        if mismatch.cause == "classes_as_scores" and mismatch.metric in wanted
    ]
    return remarks + [f"{described([m], name_of(model))} {advice(m)}" for model, m in coarse[:1]]
