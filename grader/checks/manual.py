"""The `manual` check."""

from __future__ import annotations

from typing import Literal

from grader.checks.base import Check, Context, Outcome


class Manual(Check):
    """Marked by the instructor."""

    check: Literal["manual"]

    by_hand = True

    def judge(self, context: Context) -> Outcome:
        return Outcome(0, "Your instructor marks this by hand.", review=True)
