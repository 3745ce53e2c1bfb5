"""The `split` check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.checks.base import SUPERVISED, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.unevaluated import NOT_WATCHED, never_held_out, no_model, untraced

_TESTS = ("holdout", "cv", "contaminated")
"""The kinds of evaluation that show a split, the plainest first."""


class Split(Check):
    """Scored on rows not trained on, with more training rows than test rows."""

    check: Literal["split"]

    tasks = SUPERVISED
    position, step = 70, Step.PREPARE

    def judge(self, context: Context) -> Outcome:
        models = context.facts.evaluated()
        if not models:
            return no_model("no split could be seen")
        # Training on the test rows is a leak, and costs there.
        watched = [model for model in models if model.training_seen]
        # Of a model's validation rows and test rows, the latter are seldom fewer.
        largest = (sorted(m.evaluations, key=lambda e: -e.test_rows) for m in watched)
        tests = [e for evaluations in largest for e in evaluations if e.kind in _TESTS]
        own = [e for m in models if not m.training_seen for e in m.evaluations if e.held_out]
        if own and not tests:
            message = f"Cell {own[0].cell} scores your own model on {own[0].test_rows} of the rows."
            return Outcome(1, f"{message} {NOT_WATCHED}", cells=[own[0].cell], review=True)
        if not tests:
            return untraced(models) or never_held_out(
                models, "its score says nothing about new cases"
            )
        tests.sort(key=lambda test: _TESTS.index(test.kind))
        fair = [
            test for test in tests if test.kind != "holdout" or test.train_rows > test.test_rows
        ]
        test = (fair or tests)[0]
        sizes = f"{test.train_rows} training rows and {test.test_rows} test rows"
        if not fair:
            return Outcome(
                0,
                f"Cell {test.cell} uses {sizes}. A model needs most of the data to learn from.",
                "Keep the larger part for training; a test share of 20% to 30% is usual.",
                [test.cell],
                lines=[(test.cell, test.line)],
            )
        if test.kind == "contaminated":
            message = f"Cell {test.cell} scores a test set of {test.test_rows} rows."
            return Outcome(1, message, cells=[test.cell])
        how = "cross-validates, each fold with about" if test.kind == "cv" else "uses"
        return Outcome(1, f"Cell {test.cell} {how} {sizes}.", cells=[test.cell])

    def describe(self, rubric: Rubric) -> str:
        return (
            "Score on rows that the model was not trained on, and train on more rows than you "
            "test on. Cross-validation counts."
        )

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        yield Proposal("split", "Training and test rows", 5)
