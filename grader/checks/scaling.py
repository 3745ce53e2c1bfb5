"""The `scaling` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from grader.assignment.criteria import FamilyName
from grader.assignment.rubric import Rubric
from grader.checks.base import MODELLING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.unevaluated import no_model
from grader.definitions import FAMILIES

# Linear models suffer least from raw features, so a draft names one only if it has no other.
_LESS_SENSITIVE = {"logistic": 1, "regularised": 2}


class Scaling(Check):
    """The given family (without one, any model) gets features on comparable scales."""

    check: Literal["scaling"]
    family: FamilyName | None = None

    tasks = MODELLING
    position, step = 80, Step.PREPARE

    def judge(self, context: Context) -> Outcome:
        trained = [model for model in context.facts.models if model.on_task]
        if not trained:
            return no_model("no scaling could be seen")
        wanted = [m for m in trained if self.family and m.belongs_to(self.family)]
        models = wanted or trained
        scaled = [model for model in models if model.scaled]
        if scaled:
            model = scaled[0]
            message = f"{model.estimator} in cell {model.cell} gets features on comparable scales."
            return Outcome(1, message, cells=[model.cell])
        return Outcome(
            0,
            f"{models[0].estimator} in cell {models[0].cell} gets features on very different "
            "scales. In a model that measures distances, the columns with the largest numbers then "
            "drown out the rest.",
            "Scale the features with what you learn from the training rows, and give the model the "
            "scaled ones.",
            [models[0].cell],
        )

    def describe(self, rubric: Rubric) -> str:
        model = FAMILIES.label(self.family) if self.family else "models"
        return f"Give your {model} features on comparable scales."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        for family in sorted(solution.families, key=lambda name: _LESS_SENSITIVE.get(name, 0)):
            models = solution.facts.evaluated(family)
            if FAMILIES[family].needs_scaling and any(model.scaled for model in models):
                yield Proposal("scaling", "Feature scaling", 5, {"family": family})
                return
