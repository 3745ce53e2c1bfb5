"""The outcomes that checks share for a notebook with no honest evaluation, or with errors."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.checks.base import Outcome

if TYPE_CHECKING:
    from grader.evidence.facts import Facts, FittedModel


NOT_WATCHED = "Its training could not be watched, so we did not check which rows it learned from."


def unclear(message: str, cells: Sequence[int] = ()) -> Outcome:
    """The points with `review`, where the work is evident and the grader could not check it."""
    return Outcome(1, f"{message} The points are given.", cells=cells, review=True)


def mend_hint(cell: int) -> str:
    return f"Mend the error in cell {cell}, and run the notebook from the top."


def name_of(model: FittedModel) -> str:
    """What a message calls a model, within a sentence."""
    return model.estimator if model.training_seen else "your own model"


def stopped_before(facts: Facts, is_wanted: Callable[[str], object]) -> int | None:
    """The first cell in which an error stopped a call with a wanted name."""
    return next((error.cell for error in facts.errors if any(map(is_wanted, error.stopped))), None)


def unless_stopped(outcome: Outcome, facts: Facts, calls: str, work: str) -> Outcome:
    """The outcome for missing work, or the true cause if an error stopped one of the `calls`."""
    cell = stopped_before(facts, re.compile(calls).fullmatch)
    if outcome.is_full or cell is None:
        return outcome
    return replace(
        outcome,
        message=f"An error stopped cell {cell} before it could {work}.",
        hint=mend_hint(cell),
        cells=sorted({*outcome.cells, cell}),
    )


def no_model(consequence: str) -> Outcome:
    return Outcome(
        0,
        f"We saw no model trained on the assignment's data and evaluated, so {consequence}.",
        "Train a model, and score its predictions on rows that it has not seen.",
        unseen=True,
    )


def never_held_out(models: Sequence[FittedModel], consequence: str) -> Outcome:
    first = models[0].evaluations[0]
    fault = "predicts only rows that it was trained on"
    if not models[0].training_seen:
        fault = "is scored on most of the data's rows, which leaves too few to have trained it"
    elif first.trained_on and not first.tested_on:
        fault = "is scored on the rows of another file, whose true values are not given"
    return Outcome(
        0,
        f"In cell {first.cell}, {name_of(models[0])} {fault}, so {consequence}.",
        "Set some rows aside before training and score on those, or use cross-validation.",
        [first.cell],
        lines=[(first.cell, first.line)],
    )


def untraced(models: Sequence[FittedModel]) -> Outcome | None:
    """Points with `review`, for a model whose test rows could not be identified."""
    cells = [e.cell for model in models for e in model.evaluations if e.kind == "untraced"]
    if not cells:
        return None
    message = f"The rows predicted in cell {cells[0]} could not be matched to the data"
    return unclear(f"{message}, so this could not be checked.", cells[:1])


def hand_written(models: Sequence[FittedModel], unknown: str) -> Outcome | None:
    """Points with `review`, where something is `unknown` of a model that is written by hand."""
    cells = [model.cell for model in models if not model.training_seen]
    if not cells:
        return None
    message = f"The model in cell {cells[0]} is written by hand, so {unknown} was not checked."
    return unclear(message, cells[:1])
