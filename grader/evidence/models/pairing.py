"""Checks what a metric was given: each prediction beside its own true value, in the same units."""

from dataclasses import dataclass, replace

import numpy as np

from grader.assignment.scores import Floats
from grader.definitions import Predictions
from grader.evidence.facts import MismatchCause
from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.evaluations import TracedEvaluation
from grader.evidence.models.target_rows import MIN_EQUAL_SHARE, are_equal, transform_between
from grader.evidence.models.target_transform import TargetTransform
from grader.evidence.traced_run import TracedRun

MIN_KNOWN_ROWS = 5
# True values are in the wrong order only if the right order fits the predictions this much better.
# Otherwise it may be the grader that mistook the rows.
CLEAR_GAIN = 0.1
# Predictions are in other units if they are moved by this share of the target's spread, and their
# error grows by this factor. Rounding and clipping do neither.
OTHER_UNITS, WORSE = 0.25, 1.1
# A transform that changes the target's spread by less than this factor keeps its units.
SAME_UNITS = 2
# Classes that go against the model's own this strongly were exchanged.
EXCHANGED = -0.3
# How near true values are to the logarithms of the data's, if that is what they are.
LOG_GAP = 0.02


@dataclass(frozen=True)
class Pairing:
    """What a metric's two arguments were, beside the evaluation that the predictions are from."""

    fault: MismatchCause | None = None
    truth: Floats | None = None
    predicted: Predictions | None = None
    """With `truth`, the right arguments in the units that the notebook used."""
    rescaled: bool = False
    """Both are in other units than the data's."""
    logged: bool = False
    labels: Floats | None = None
    """The classes, numbered as the data's, where the notebook chose them by its own threshold."""


def pairing_of(
    run: TracedRun, evaluation: TracedEvaluation, true: Floats, given: Floats
) -> Pairing | None:
    """None where `true` is not the target at all. Untraced rows give a pairing with no fault."""
    rows, target = evaluation.rows, evaluation.model.target
    if rows is None or target is None:
        return Pairing()
    truth = run.truth(rows.ids)
    known = np.isfinite(run.truth(rows.certain_ids)) & np.isfinite(true) & np.isfinite(given)
    if known.sum() < MIN_KNOWN_ROWS or len(np.unique(true[known])) < 2:
        return Pairing()
    is_models_own = run.task.has_numeric_target and are_equal(
        target.forward(truth[known]), true[known]
    )
    scale = target if is_models_own else transform_between(run, truth[known], true[known])
    labels = evaluation.predicted.labels
    ours = target.back(labels) if target.back else labels
    if scale is None:
        gain = abs(correlation(ours[known], truth[known])) - abs(correlation(given, true))
        if gain < CLEAR_GAIN:
            return Pairing()
        wrong = Pairing("mispaired", truth, replace(evaluation.predicted, labels=ours))
        return wrong if is_target(run, target, true) else None
    if run.task.has_classes:
        return _of_classes(evaluation, scale, truth, ours, given, len(run.class_sizes))
    expected = labels if is_models_own or target.back is None else scale.forward(ours)
    moved, errors = _size(given - expected), (_size(given - true), _size(expected - true))
    if moved > OTHER_UNITS * np.nanstd(true) and errors[0] > WORSE * errors[1] and target.back:
        return Pairing("mixed_units", truth, Predictions(ours))
    logged = _size(true - np.log1p(truth)) < LOG_GAP
    return Pairing(None, true, Predictions(expected), is_rescaled(truth, true), logged)


def is_target(run: TracedRun, target: TargetTransform, true: Floats) -> bool:
    """Whether these are values of the target, of whatever rows."""
    if run.task.has_classes:
        return len(np.unique(true)) <= len(run.class_sizes)
    columns = (run.par.target, target.forward(run.par.target))
    return any(DistinctValues.of(column).share(true) > MIN_EQUAL_SHARE for column in columns)


def is_rescaled(truth: Floats, given: Floats) -> bool:
    return not 1 / SAME_UNITS < np.nanstd(given) / np.nanstd(truth) < SAME_UNITS


def correlation(first: Floats, second: Floats) -> float:
    """0 where it has no value."""
    known = np.isfinite(first) & np.isfinite(second)
    if known.sum() < 2:
        return 0.0
    return float(np.nan_to_num(np.corrcoef(first[known], second[known])[0, 1]))


def _of_classes(
    evaluation: TracedEvaluation,
    coding: TargetTransform,
    truth: Floats,
    ours: Floats,
    given: Floats,
    classes: int,
) -> Pairing:
    right = Pairing(None, truth, replace(evaluation.predicted, labels=ours))
    if coding.back is None or (theirs := coding.back(given)).min() < 0:
        return right  # Scores, and not classes.
    if classes == 2 and correlation(theirs, ours) < EXCHANGED:
        return replace(right, fault="wrong_class")
    if evaluation.predicted.scores is None or np.array_equal(theirs, ours):
        return right
    return Pairing(None, truth, replace(evaluation.predicted, labels=theirs), labels=theirs)


def _size(errors: Floats) -> float:
    finite = errors[np.isfinite(errors)]
    return float(np.sqrt(np.mean(finite**2))) if len(finite) else np.inf
