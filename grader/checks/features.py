"""What the checks of a model's features share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.checks.base import Outcome

if TYPE_CHECKING:
    from grader.evidence.facts import Facts, FittedModel


def features_unseen(models: Sequence[FittedModel], treated: str) -> Outcome | None:
    """Points with `review`, where a model is written by hand and its features were not seen."""
    for model in (model for model in models if not model.training_seen):
        message = (
            f"The model in cell {model.cell} is written by hand, so whether its features were "
            f"{treated} was not checked. The points are given."
        )
        return Outcome(1, message, cells=[model.cell], review=True)
    return None


def fit_line(facts: Facts, model: FittedModel) -> list[tuple[int, int]]:
    """The line that gave a model its features, to be quoted."""
    return [(model.cell, model.line)] if model.line else []
