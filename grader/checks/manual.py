"""The `manual` check."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from grader.checks.base import Check, Context, Outcome


class Manual(Check):
    """Marked by the instructor."""

    check: Literal["manual"]
    cell: str | None = Field(None, description="The label of its cell, from `grader import`.")

    by_hand = True

    def judge(self, context: Context) -> Outcome:
        cells = [cell.number for cell in context.facts.cells if self.cell in cell.labels]
        return Outcome(0, "Your instructor marks this by hand.", cells=cells[:5], review=True)
