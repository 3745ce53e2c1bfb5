"""The `model` check, and the hyperparameter values that it can require."""

from __future__ import annotations

import difflib
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from grader.assignment.criteria import Entry, FamilyName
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
from grader.checks.phrases import a, family_title, listed
from grader.checks.unevaluated import NOT_WATCHED, mend_hint, stopped_before
from grader.definitions import ANY, FAMILIES, TASKS

if TYPE_CHECKING:
    from grader.evidence.facts import Facts, FittedModel

_PREDICTING = ("predict", "score", "decision_function", "forecast", "get_forecast", "evaluate")


class Bounds(Entry):
    """What a numeric setting may be."""

    at_least: float | None = None
    at_most: float | None = None
    odd: bool | None = None

    @property
    def is_empty(self) -> bool:
        """Whether no number is within them."""
        if self.at_least is None or self.at_most is None:
            return False
        first = math.ceil(self.at_least)
        return not any(meets(value, self) for value in (self.at_least, first, first + 1))


class Model(Check):
    """A model of this family is trained on the data and evaluated."""

    check: Literal["model"]
    family: FamilyName
    settings: dict[str, bool | int | float | str | Bounds | None] = Field(
        {}, description="Required settings, by scikit-learn's names: a value, or bounds."
    )

    tasks = MODELLING
    position, step = 100, Step.FIT
    equal_points = True

    def problems(self, rubric: Rubric) -> Iterator[str]:
        for name, wanted in self.settings.items():
            yield from (f"settings: {problem}" for problem in unknown_setting(self.family, name))
            if isinstance(wanted, Bounds) and wanted.is_empty:
                yield f"settings: {name}: no value is within these bounds"

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        evaluated = facts.evaluated(self.family)
        if not evaluated:
            return missing_model(self.family, context)
        suitable = [fitted for fitted in evaluated if not self._unmet(fitted)]
        if not suitable:
            closest = min(evaluated, key=lambda fitted: len(self._unmet(fitted)))
            faults = self._unmet(closest)
            has = listed(f"`{name}={closest.settings.get(name)}`" for name in faults)
            message = (
                f"{closest.estimator} in cell {closest.cell} has {has}, not what was asked for."
            )
            hint = f"Train and evaluate one with {listed(faults.values())}."
            return Outcome(0, message, hint, [closest.cell], lines=[(closest.cell, closest.line)])
        first = suitable[0]
        cell = first.evaluations[0].cell
        if not first.training_seen:
            return Outcome(
                1, f"Your own model is evaluated in cell {cell}. {NOT_WATCHED}", cells=[cell]
            )
        where = "there" if cell == first.cell else f"in cell {cell}"
        message = f"{first.estimator} is trained in cell {first.cell} and evaluated {where}."
        return Outcome(1, message, cells=sorted({first.cell, cell}))

    def describe(self, rubric: Rubric) -> str:
        family = FAMILIES[self.family]
        name = a(family.label) + (f" ({family.example})" if family.example else "")
        if rubric.task in CLUSTERING:
            return f"Fit {name} to the data."
        return f"Train and evaluate {name}."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        for family in solution.families:
            yield Proposal(f"model-{family}", family_title(family), 5, {"family": family})

    def _unmet(self, model: FittedModel) -> dict[str, str]:
        """Each required setting that the model lacks, with the requirement in words."""
        return {
            name: _in_words(name, wanted)
            for name, wanted in self.settings.items()
            if name not in model.settings or not meets(model.settings[name], wanted)
        }


def unknown_setting(family: str, name: str) -> Iterator[str]:
    """The problem with a hyperparameter that no model of the family has, if this is one."""
    known = FAMILIES[family].settings
    if known is not None and name not in known:
        by_lower = {each.lower(): each for each in sorted(known)}
        near = difflib.get_close_matches(name.lower().rpartition("__")[2], by_lower, n=1)
        advice = f"did you mean {by_lower[near[0]]}?" if near else "use scikit-learn's name"
        yield f"{a(FAMILIES.label(family))} has no setting {name!r:.60}; {advice}"


def meets(value: object, wanted: object) -> bool:
    """Whether a hyperparameter value is the wanted one, or is within the wanted bounds."""
    if not isinstance(wanted, Bounds):
        return value == wanted
    if not isinstance(value, int | float):
        # `max_depth=None` means no limit.
        return value is None and wanted.at_most is None and wanted.odd is None
    return (
        (wanted.at_least is None or value >= wanted.at_least)
        and (wanted.at_most is None or value <= wanted.at_most)
        and (wanted.odd is None or (value % 2 == 1) == wanted.odd)
    )


def _in_words(name: str, wanted: object) -> str:
    if not isinstance(wanted, Bounds):
        return f"`{name}={wanted!r}`"
    parts = [] if wanted.odd is None else ["odd" if wanted.odd else "even"]
    parts += [] if wanted.at_least is None else [f"at least {wanted.at_least:g}"]
    parts += [] if wanted.at_most is None else [f"at most {wanted.at_most:g}"]
    return f"`{name}` {listed(parts)}"


def missing_model(family: str, context: Context) -> Outcome:
    """The outcome for a family of which no model was evaluated on the task."""
    facts, name = context.facts, FAMILIES.label(family)
    hint = TASKS[context.rubric.task].model_hint.format(model=a(name))
    fitted = [model for model in facts.models if model.belongs_to(family)]
    elsewhere = [model for model in facts.other_data if model.belongs_to(family)]
    if not fitted and not elsewhere:
        return _absent(family, facts, hint)
    seen = max(fitted or elsewhere, key=lambda model: model.on_task)
    stopped = stopped_before(facts, lambda call: call.startswith(_PREDICTING))
    if seen.on_task and stopped:
        fault = f"is trained, but an error stopped cell {stopped} before it made its predictions"
        hint = mend_hint(stopped)
    elif seen.on_task:
        fault = "is never tried on rows whose target is known, so nobody knows how good it is"
    elif fitted:
        fault = "is not trained to predict the assignment's target, as the handout defines it"
    else:
        fault = "is trained on rows that we could not find in the assignment's data"
    message = f"{seen.estimator} in cell {seen.cell} {fault}."
    return Outcome(0, message, hint, [seen.cell], lines=[(seen.cell, seen.line)], unseen=True)


def _absent(family: str, facts: Facts, hint: str) -> Outcome:
    name = FAMILIES.label(family)
    if facts.copied and family in (ANY, "own"):
        cell = facts.copied[0][0]
        message = (
            f"The predictions scored in cell {cell} seem to be made from the true values, and "
            "not by a model from the features."
        )
        return Outcome(0, message, hint, [cell], lines=facts.copied[:1])
    if stopped := stopped_before(facts, lambda call: _is_of(family, call)):
        message = f"An error stopped cell {stopped} before its {name} was trained."
        return Outcome(0, message, mend_hint(stopped), [stopped])
    message = f"We saw no {name} trained in this run."
    failed = [error.cell for error in facts.errors][:1]
    if failed:
        message += f" If you wrote one, the error in cell {failed[0]} may have stopped it."
    return Outcome(0, message, hint, failed, unseen=True)


def _is_of(family: str, call: str) -> bool:
    """Whether a call of this name makes a model of the family."""
    record = FAMILIES[family]
    usual = [estimator.name for estimator in (*record.par.values(), *record.default.values())]
    if family in (ANY, "own", "forecaster"):  # Their par is another family's estimator.
        return family == ANY and call == "fit"
    return call in (*record.steps, *record.classes) or (call in usual and not record.steps)
