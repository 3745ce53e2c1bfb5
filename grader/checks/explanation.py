"""The `explanation` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.ideas import NO_IDEA, NOT_JUDGED, Ideas, misses_ideas
from grader.checks.unevaluated import unclear


class Explanation(Check):
    """Writes about the results, after the first model, in words beyond the starter's."""

    check: Literal["explanation"]
    words: int = Field(25, ge=1, description="The fewest words that earn the points.")
    ideas: Ideas = Field(default_factory=list)

    position, step = 180, Step.DISCUSS

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        words, cells = sum(facts.writing.values()), list(facts.writing)[-3:]
        hint = "In a Markdown cell after your results, say what you found and what explains it."
        written = facts.own_prose
        if words < self.words:
            message = (
                f"We found {words} words of your own about the results, and {self.words} are "
                "asked for. Comments on code, links, displayed data and general remarks do not "
                "count. Results say little until someone interprets them."
            )
            return Outcome(0, message, hint, cells)
        misses = misses_ideas(written.text, self.ideas)
        if not written.on_topic and (misses or not self.ideas):
            if written.foreign:
                return unclear("There is a discussion, but it could not be read.", cells)
            message = "We saw nothing about your data, your models or their results in your text."
            return Outcome(0, message, hint, cells)
        message = f"You discuss your results. {NO_IDEA if misses else NOT_JUDGED}"
        return Outcome(1, message, cells=cells, review=misses)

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
