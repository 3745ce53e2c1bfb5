"""Words for why a notebook's number is not the held-out score that the grader gets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grader.checks.phrases import listed
from grader.definitions import METRICS

if TYPE_CHECKING:
    from grader.evidence.facts import Mismatch

# For each cause: what happened, and what to change.
CAUSES = {
    "training_rows": (
        "computed on rows that the model was trained on, which says nothing about new cases",
        "Compute each metric from the predictions for the test rows.",
    ),
    "mispaired": (
        "computed with predictions that are not paired with their own rows' true values",
        "Keep true values and predictions in one order. Sorting only one of them, or joining a "
        "new Series to one that keeps the data's index, pairs the wrong rows.",
    ),
    "broadcast": (
        "computed from every prediction against every true value, because one is a column and "
        "the other a flat array",
        "Give both the same shape before you compare them.",
    ),
    "formula": (
        "computed with another formula than the metric's own",
        "Check each step against the metric's definition: what is squared, what loses its sign, "
        "what is averaged, and of what the root is taken.",
    ),
    "mixed_units": (
        "computed with predictions and true values in different units",
        "Undo the target's transform on the predictions before you score them.",
    ),
    "scaled_units": (
        "in the units of a transformed target, and cannot be compared with your other models'",
        "Turn predictions and true values back into the data's units first.",
    ),
    "wrong_class": (
        "computed with the two classes exchanged",
        "Check which class each column of probabilities, and each code, stands for.",
    ),
    "swapped": (
        "computed with the predictions first, and the order changes the answer",
        "The true values come first.",
    ),
    "averaging": (
        "for another class or average than ours, which is for the rarer of two classes or the "
        "plain mean over more",
        "",
    ),
    "classes_as_scores": (
        "computed from predicted classes, which tell less than probabilities",
        "Give it `predict_proba` or `decision_function`.",
    ),
    "adjusted": ("computed from predictions that were rounded, clipped or cut down", ""),
}


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"


def described(mismatches: Sequence[Mismatch], whose: str) -> str:
    """One sentence on mismatches of one cause, and one with the first's two numbers."""
    first = mismatches[0]
    labels = list(dict.fromkeys(METRICS.label(mismatch.metric) for mismatch in mismatches))
    verb = "is" if len(labels) == 1 else "are"
    text = f"In cell {first.cell}, the {listed(labels)} of {whose} {verb} {CAUSES[first.cause][0]}."
    if first.theirs is not None and first.ours is not None:
        text += f" Your {labels[0]} is {figure(first.theirs)}; we get {figure(first.ours)}."
    return text


def advice(mismatch: Mismatch) -> str:
    return CAUSES[mismatch.cause][1]
