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
from grader.checks.phrases import sentence
from grader.checks.unevaluated import hand_written, never_held_out, no_model, untraced
from grader.results.result import LeakStep

if TYPE_CHECKING:
    from grader.evidence.facts import Facts, Leak


COSTS = {
    "preprocessing": 0.5,
    "preprocessing_cv": 0.0,
    "train_on_test": 1.0,
    "resampling": 1.0,
    "target": 1.0,
    "future": 1.0,
    "tuning": 0.5,
}
WHY = "Its score no longer tells how it would do on new cases."
WHY_CLUSTERS = "Clusters that were shown the labels discover nothing."
HINT_CLUSTERS = "Leave the label, and anything made from it, out of the columns that you cluster."
MAX_DESCRIBED = 3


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
        shown = (sure or costly)[: MAX_DESCRIBED if sure else 1]
        hint = " ".join(dict.fromkeys(leak.advice or HINT_CLUSTERS for leak in shown))
        message = " ".join(map(_described, shown))
        if sure:
            outcome = Outcome(
                1 - costs[sure[0].kind], f"{message} {why}", hint, steps=_steps(sure[0])
            )
        elif costly:
            message = f"This may be a leak, and the points are given. {message}"
            outcome = Outcome(1, message, hint, review=True)
        elif clusters:
            outcome = Outcome(1, "The clusters are found without the labels.")
        else:
            outcome = _without_leak(facts)
        cells = (cell for leak in shown for cell in (leak.cell, leak.model_cell))
        mild = [leak for leak in leaks if not costs[leak.kind]]
        remarks = [f"{_described(leak)} {leak.advice}" for leak in mild[:1]]
        remarks += [
            f"Cell {remark.cell} tries many seeds or settings on test rows. The best of many test "
            "scores is partly luck: choose by cross-validation on the training rows instead."
            for remark in facts.remarks
            if remark.topic == "selection"
        ][:1]
        return replace(
            outcome,
            cells=list(dict.fromkeys(cells)) or outcome.cells,
            lines=[(leak.cell, leak.line) for leak in shown if leak.line] or outcome.lines,
            remarks=remarks,
        )

    def describe(self, rubric: Rubric) -> str:
        if rubric.task in CLUSTERING:
            return "Keep the labels out of the features that you cluster."
        if rubric.data and rubric.data.time:
            return "Train on the past only, and make features from earlier values only."
        return "Learn nothing from the test rows, and keep the target out of the features."

    def handout_note(self, rubric: Rubric) -> str:
        if rubric.task in CLUSTERING:
            return ""
        note = (
            "**Leakage.** Fitting a scaler, imputer, vectoriser, PCA, feature selector or search "
            "on rows that include the test rows costs half of the points for leakage, as does "
            "filling gaps or scaling by hand with their statistics. Training on test rows, "
            "oversampling before the split, or leaving the target among the features costs them "
            "all."
        )
        if rubric.data and rubric.data.time:
            note += " So does a shuffled split, or a window that holds the present or the future."
        return note

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        if solution.rubric.data and solution.rubric.data.target:
            clusters = solution.rubric.task in CLUSTERING
            yield Proposal("leakage", "Labels left out" if clusters else "No leakage", 10)


def _without_leak(facts: Facts) -> Outcome:
    """The outcome where no leak costs points. It claims no more than was seen."""
    models = facts.evaluated()
    tested = [m for m in models if m.training_seen and any(e.held_out for e in m.evaluations)]
    unknown = "which rows it learned from, and how they were prepared,"
    if not tested and (outcome := hand_written(models, unknown) or untraced(models)):
        return outcome
    if facts.leaks or not tested:
        message = "No leak that costs points was found."
    elif facts.unchecked:
        message = "No leak was found."
    elif any(remark.topic == "selection" for remark in facts.remarks):
        message = "No step was fitted on the test rows, and no feature gives away the target."
    elif not any(e.kind == "holdout" for model in tested for e in model.evaluations):
        message = "No fold was fitted on its test rows, and no feature gives away the target."
    else:
        message = "Nothing was learned from the test rows, and no feature gives away the target."
    return Outcome(
        1, f"{message} Not checked: {'; '.join(facts.unchecked)}." if facts.unchecked else message
    )


def _steps(leak: Leak) -> list[LeakStep]:
    """Which rows reached the faulty step, the model and its score."""
    if not (leak.train_rows and leak.test_rows):
        return []
    is_model = leak.step == "model"
    learner = leak.estimator if is_model else sentence(leak.step)
    steps = [(f"{learner} learns", leak.cell, leak.step_train_rows, leak.step_test_rows)]
    if not is_model:
        steps.append(
            (f"{leak.estimator} learns", leak.fit_cell or leak.model_cell, leak.train_rows, 0)
        )
    steps.append((f"{leak.estimator} is scored", leak.model_cell, 0, leak.test_rows))
    return [
        LeakStep(name=name, cell=cell, train_rows=train, test_rows=test, faulty=place == 0)
        for place, (name, cell, train, test) in enumerate(steps)
    ]


def _described(leak: Leak) -> str:
    quoted = f" (`{leak.code.replace('`', chr(39))}`)" if leak.code else ""
    return (
        f"In cell {leak.cell}, {leak.what}{quoted}; this reaches {leak.estimator}, evaluated in "
        f"cell {leak.model_cell}."
    )
