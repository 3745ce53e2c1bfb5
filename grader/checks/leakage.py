"""The `leakage` check."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from grader.assignment.criteria import LeakKind
from grader.assignment.rubric import Rubric
from grader.checks.base import (
    CLUSTERING,
    MODELLING,
    Check,
    Context,
    DraftContext,
    Outcome,
    Proposal,
    Step,
)
from grader.checks.unevaluated import never_held_out, no_model, untraced

if TYPE_CHECKING:
    from grader.evidence.facts import Leak


COSTS = {
    "preprocessing": 0.5,
    "preprocessing_cv": 0.0,
    "train_on_test": 1.0,
    "resampling": 1.0,
    "target": 1.0,
}
HINTS = {
    "preprocessing": "Split first. Learn each preparation step from the training rows only, and "
    "apply it unchanged to the test rows.",
    "preprocessing_cv": "Inside a Pipeline, the step is fitted afresh for each fold.",
    "train_on_test": "Fit on the training rows only, and keep the test rows for scoring.",
    "resampling": "Split first, and oversample the training rows only.",
    "target": "Leave the target, and anything made from it, out of the features.",
}
WHY = "Its score no longer tells how it would do on new cases."
WHY_CLUSTERS = "Clusters that were shown the labels discover nothing."


class Leakage(Check):
    """Nothing is learned from test rows, and the target is not among the features."""

    check: Literal["leakage"]
    costs: dict[LeakKind, Annotated[float, Field(ge=0, le=1)]] = Field(
        {}, description="The share of the points that a kind of leak costs."
    )

    tasks = MODELLING
    position, step = 90, Step.PREPARE

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        models = facts.evaluated()
        if not models:
            return no_model("there was no test to keep clean")
        if all(e.kind == "training" for model in models for e in model.evaluations):
            return never_held_out(models, "there is no honest test")
        clusters = models[0].evaluations[0].kind == "clustering"
        why = WHY_CLUSTERS if clusters else WHY
        costs = {**COSTS, **{str(kind): cost for kind, cost in self.costs.items()}}
        leaks = sorted(facts.leaks, key=lambda leak: (not leak.sure, -costs[leak.kind]))
        costly = [leak for leak in leaks if costs[leak.kind]]
        sure = [leak for leak in costly if leak.sure]
        if sure:
            message = " ".join(map(_described, sure[:3]))
            outcome = Outcome(
                1 - costs[sure[0].kind],
                f"{message} {why}",
                HINTS[sure[0].kind],
            )
        elif costly:
            message = f"This may be a leak, and the points are given. {_described(costly[0])}"
            outcome = Outcome(1, message, HINTS[costly[0].kind], review=True)
        elif clusters:
            outcome = Outcome(1, "The clusters are found without the labels.")
        elif any(e.held_out for model in models for e in model.evaluations):
            outcome = Outcome(
                1, "Nothing was learned from the test rows, and no feature gives away the target."
            )
        else:
            outcome = untraced(models) or Outcome(1, "No leak that costs points was found.")
        cells = (cell for leak in (sure or costly)[:3] for cell in (leak.cell, leak.model_cell))
        mild = [leak for leak in leaks if not costs[leak.kind]]
        remarks = [f"{_described(leak)} {HINTS[leak.kind]}" for leak in mild[:1]]
        remarks += [
            f"Cell {remark.cell} tries many seeds or settings on test rows. The best of many test "
            "scores is partly luck: choose by cross-validation on the training rows instead."
            for remark in facts.remarks
            if remark.topic == "selection"
        ][:1]
        return replace(outcome, cells=list(dict.fromkeys(cells)) or outcome.cells, remarks=remarks)

    def describe(self, rubric: Rubric) -> str:
        if rubric.task in CLUSTERING:
            return "Keep the labels out of the features that you cluster."
        return "Learn nothing from the test rows, and keep the target out of the features."

    def handout_note(self, rubric: Rubric) -> str:
        if rubric.task in CLUSTERING:
            return ""
        return (
            "**Leakage.** Fitting a scaler, imputer, PCA or feature selector before the split, or "
            "again on the test rows, costs half of the points for leakage. Training on test rows, "
            "oversampling before the split, or leaving the target among the features costs them "
            "all."
        )

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        if solution.rubric.data and solution.rubric.data.target:
            clusters = solution.rubric.task in CLUSTERING
            yield Proposal("leakage", "Labels left out" if clusters else "No leakage", 10)


def _described(leak: Leak) -> str:
    return (
        f"In cell {leak.cell}, {leak.what}; this reaches {leak.estimator}, evaluated in cell "
        f"{leak.model_cell}."
    )
