"""The `class_balance` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.unevaluated import unless_stopped
from grader.definitions import TASKS


class ClassBalance(Check):
    """Counted or plotted the target's classes."""

    check: Literal["class_balance"]

    tasks = tuple(task.name for task in TASKS.values() if task.has_classes)
    position, step = 30, Step.LOAD

    def judge(self, context: Context) -> Outcome:
        cell = context.facts.balance_cell
        if cell is None:
            missing = Outcome(
                0,
                "We did not see the target's classes counted or plotted. Without their sizes, you "
                "cannot tell whether an accuracy beats always guessing the larger class.",
                "Count or plot how many rows each class has.",
            )
            calls = "value_counts|countplot|bincount|Counter"
            return unless_stopped(missing, context.facts, calls, "count the classes")
        return Outcome(1, f"You looked at the sizes of the classes in cell {cell}.", cells=[cell])

    def describe(self, rubric: Rubric) -> str:
        return "Count or plot how many rows each class has."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        if solution.facts.balance_cell:
            yield Proposal("class-balance", "Class balance", 5)
