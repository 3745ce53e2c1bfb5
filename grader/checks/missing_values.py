"""The `missing_values` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.checks.base import Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.unevaluated import unless_stopped

LARGE_LOSS = 0.1
"""Dropping more than this share of the rows earns a remark, and costs nothing."""


class MissingValues(Check):
    """Looked for gaps and, where the data has some, dealt with them."""

    check: Literal["missing_values"]

    needs_data = True
    position, step = 20, Step.LOAD

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        cell, data = facts.gaps_cell, facts.data
        if cell is None:
            missing = Outcome(
                0,
                "We saw nothing look for missing values. Gaps break some models and quietly bias "
                "others.",
                "Count the gaps in each column before you model, even if you expect none.",
            )
            calls = "isna|isnull|notna|notnull|info|dropna|fillna"
            return unless_stopped(missing, facts, calls, "look for missing values")
        if not data.rows_with_gaps:
            return Outcome(
                1, f"You looked for gaps in cell {cell}. The data has none.", cells=[cell]
            )
        failed = [error.cell for error in facts.errors if "contains NaN" in error.message]
        with_gaps = [model.cell for model in facts.evaluated() if model.has_gaps]
        if (failed or with_gaps) and all(model.has_gaps for model in facts.evaluated()):
            where = min(failed + with_gaps)
            return Outcome(
                0.5,
                f"You looked for gaps in cell {cell}, but they were still there in cell {where}: "
                f"{data.rows_with_gaps} rows have some, and many models cannot use those.",
                "Drop those rows if data is plentiful, or fill the gaps from the training rows.",
                [cell, where],
            )
        remarks = []
        used = max((model.rows_used for model in facts.evaluated()), default=data.rows)
        if 0 < used < (1 - LARGE_LOSS) * data.rows:
            remarks.append(
                f"Your models use {used} of the {data.rows} rows. That is a large loss: filling "
                "the gaps would keep more."
            )
        message = f"You looked for gaps in cell {cell}, and no model met any."
        return Outcome(1, message, cells=[cell], remarks=remarks)

    def describe(self, rubric: Rubric) -> str:
        return "Look for missing values, and deal with any that you find."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        if solution.facts.gaps_cell:
            yield Proposal("missing-values", "Missing values", 5)
