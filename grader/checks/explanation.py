"""The `explanation` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal, Step

NOT_JUDGED = "The grader sees that an explanation is there, not whether it is a good one."


class Explanation(Check):
    """Writes about the results, after the first model, in words beyond the starter's."""

    check: Literal["explanation"]
    words: int = Field(25, ge=1, description="The fewest words that earn the points.")

    position, step = 180, Step.DISCUSS

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        words, cells = sum(facts.writing.values()), list(facts.writing)[-3:]
        if words >= self.words:
            return Outcome(1, f"You discuss your results. {NOT_JUDGED}", cells=cells)
        return Outcome(
            0,
            f"We found {words} words of your own about the results, and {self.words} are asked "
            "for. Results say little until someone interprets them.",
            "In a Markdown cell after your results, say what you found and what explains it.",
            cells,
        )

    def describe(self, rubric: Rubric) -> str:
        return (
            f"In a Markdown cell, discuss your results in at least {self.words} words of your own."
        )

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        if "discussion" not in solution.drafted:
            proposal = Proposal("discussion", "Discussion", 9)
            if solution.judge(cls, proposal).share:
                yield proposal
            else:
                solution.notes.append("A discussion is not asked for, as the solution has none.")
