"""The outcomes that checks share for a notebook with no honest evaluation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.checks.base import Outcome

if TYPE_CHECKING:
    from grader.evidence.facts import FittedModel


def no_model(consequence: str) -> Outcome:
    return Outcome(
        0,
        f"No model was trained on the assignment's data and evaluated, so {consequence}.",
        "Train a model, and score its predictions on rows that it has not seen.",
    )


def never_held_out(models: Sequence[FittedModel], consequence: str) -> Outcome:
    cell = models[0].evaluations[0].cell
    return Outcome(
        0,
        f"In cell {cell}, {models[0].estimator} predicts only rows that it was trained on, "
        f"so {consequence}.",
        "Set some rows aside before training and score on those, or use cross-validation.",
        [cell],
    )


def untraced(models: Sequence[FittedModel]) -> Outcome | None:
    """Points with `review`, for a model whose test rows could not be identified."""
    cells = [e.cell for model in models for e in model.evaluations if e.kind == "untraced"]
    if not cells:
        return None
    message = (
        f"The rows predicted in cell {cells[0]} could not be matched to the data, so this could "
        "not be checked. The points are given."
    )
    return Outcome(1, message, cells=cells[:1], review=True)
