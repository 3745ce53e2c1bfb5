"""The `encoding` check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.checks.base import MODELLING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.phrases import listed
from grader.checks.unevaluated import hand_written, no_model, unclear

MAX_NAMED = 6


class Encoding(Check):
    """Categorical columns reach a model as numbers."""

    check: Literal["encoding"]

    tasks = MODELLING
    position, step = 60, Step.PREPARE

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        models = [model for model in facts.models if model.on_task]
        columns = facts.data.categoricals
        if not models:
            return no_model("no encoding could be seen")
        best = max(models, key=lambda model: len(model.categoricals))
        if not columns:
            return Outcome(1, "The data has no categories to encode.")
        if not best.categoricals:
            if unseen := hand_written(models, "whether its features were encoded"):
                return unseen
            if wide := [model.cell for model in models if not model.columns_seen]:
                message = f"The model in cell {wide[0]} has too many columns for all to be checked."
                return unclear(message, wide[:1])
            return Outcome(
                0,
                f"The model in cell {best.cell} gets none of {_quoted(columns)}. Models need "
                "numbers, and dropping these columns throws away what they know.",
                "Turn each text column into numbers, for example one 0/1 column for each value.",
                [best.cell],
                lines=[(best.cell, best.line)],
            )
        message = f"The model in cell {best.cell} gets {_quoted(best.categoricals)} as numbers."
        remarks = []
        if best.integer_coded:
            remarks.append(
                f"Integer codes for {_quoted(best.integer_coded)} suggest an order that the values "
                "may not have. One-hot columns avoid that."
            )
        return Outcome(1, message, cells=[best.cell], remarks=remarks)

    def describe(self, rubric: Rubric) -> str:
        return "Turn the text columns into numbers for your models."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        facts = solution.facts
        if facts.data.categoricals and any(model.categoricals for model in facts.evaluated()):
            yield Proposal("encoding", "Categorical columns", 5)


def _quoted(columns: Sequence[str]) -> str:
    names = [f"`{column}`" for column in columns]
    if len(names) > MAX_NAMED:
        names[MAX_NAMED - 1 :] = [f"{len(names) - MAX_NAMED + 1} other text columns"]
    return listed(names)
