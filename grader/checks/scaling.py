"""The `scaling` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from grader.assignment.criteria import FamilyName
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
from grader.checks.phrases import a
from grader.checks.unevaluated import hand_written, no_model
from grader.definitions import FAMILIES

if TYPE_CHECKING:
    from grader.evidence.facts import FittedModel

# Linear models suffer least from raw features, so a draft names one only if it has no other.
_LESS_SENSITIVE = {"logistic": 1, "regularised": 2}
_BY_DISTANCE = {"svm", "knn", "kmeans", "dbscan"}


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
        # A forest's leaves have one scale whatever the student did with the data's own columns.
        models = [model for model in models if not model.stacked] or models
        scaled = [model for model in models if model.scaled and model.training_seen]
        if scaled:
            model = scaled[0]
            message = f"{model.estimator} in cell {model.cell} gets features on comparable scales."
            return Outcome(1, message, cells=[model.cell])
        if unseen := hand_written(models, "whether its features were scaled"):
            return unseen
        model = next((m for m in models if _needs_scaling(m)), models[0])
        message = f"{model.estimator} in cell {model.cell} gets features that are not on one scale."
        if model.family in _BY_DISTANCE:
            why = "It measures distances, so the columns with the largest numbers count for most."
        elif _needs_scaling(model):
            why = "Its penalty and its solver then treat each column by its units."
        else:
            asked = a(FAMILIES.label(self.family)) if self.family and not wanted else "a model"
            why = f"That does it no harm, but the assignment asks for {asked} with scaled features."
        clusters = context.rubric.task in CLUSTERING
        learned = "" if clusters else " with what you learn from the training rows"
        hint = f"Scale the features{learned}, and give the model the scaled ones."
        return Outcome(0, f"{message} {why}", hint, [model.cell], lines=[(model.cell, model.line)])

    def describe(self, rubric: Rubric) -> str:
        model = FAMILIES.label(self.family) if self.family else "models"
        return f"Give your {model} features on comparable scales."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        categories = solution.facts.data.categoricals
        for family in sorted(solution.families, key=lambda name: _LESS_SENSITIVE.get(name, 0)):
            models = solution.facts.evaluated(family)
            # Counts of words have one scale with no step of the student's.
            scaled = any(m.scaled and (categories or not m.categoricals) for m in models)
            if FAMILIES[family].needs_scaling and scaled:
                yield Proposal("scaling", "Feature scaling", 5, {"family": family})
                return


def _needs_scaling(model: FittedModel) -> bool:
    return any(FAMILIES[name].needs_scaling for name in (model.family, *model.variants))
