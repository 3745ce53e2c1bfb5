"""The `runs` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal
from grader.checks.phrases import cells


class Runs(Check):
    """The student's work runs from top to bottom without an error."""

    check: Literal["runs"]

    position = 10

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        causes = [error for error in facts.errors if error.follows is None] or facts.errors
        own = [error for error in causes if not error.environment]
        if own:
            first = own[0]
            others = [error.cell for error in own[1:] if error.cell != first.cell][:5]
            message = f"Cell {first.cell} failed: {first.message.rstrip('.')}."
            if others:
                message += f" So did {cells(others)}."
            message += " Whoever runs your notebook gets stuck at the same place."
            hint = "Restart the kernel, run all cells in order, and fix the first one that fails."
            hint = "" if "restart the kernel" in first.explanation.lower() else hint
            hint = f"{first.explanation} {hint}".strip()
            lines = [(first.cell, first.line or 0)]
            return Outcome(0, message, hint, [first.cell, *others], lines=lines)
        if not facts.own_work and not (causes and facts.own_code):
            return Outcome(
                0,
                "There is no work of your own to run yet: nothing that you wrote reached the data."
                if facts.data.rows
                else "There is no code of your own to run yet.",
                "Work through the steps of the handout, starting with the first.",
            )
        if causes:
            where = [error.cell for error in causes][:5]
            return Outcome(
                1,
                f"The error in {cells(where)} comes from the grading machine's packages, which is "
                f"not your mistake. {causes[0].explanation}".strip(),
                "Work that depends on it could not be seen, so try to do without it.",
                where,
                review=True,
            )
        return Outcome(1, "Every cell ran without an error.")

    def describe(self, rubric: Rubric) -> str:
        return "Run from the first cell to the last without an error."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        yield Proposal("runs", "Runs from top to bottom", 5)
