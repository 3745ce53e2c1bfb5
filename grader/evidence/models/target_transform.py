"""How the target that a model was given relates to the data's own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Mask
from grader.evidence.lineage.columns import affine_between, follows
from grader.evidence.lineage.reference import TOLERANCE, DistinctValues

# Any curve can be drawn through fewer rows.
MIN_KNOWN_ROWS = 5
# A target that is the data's own in more than this share of rows is the data's own: the rest are
# rows that were taken for their near twins.
UNCHANGED_SHARE = 0.995
# Replacing outliers leaves more than this share of the target as it was.
EDITED_SHARE = 0.7
# A target with no more values than this was cut into classes, and is another task.
MAX_BINS = 10
# A target with more than this share of the data's values is the right column in the wrong order.
SHUFFLED_SHARE = 0.95
# A change below this share of the target's standard deviation is only rounding.
ROUNDED_GAP = 0.01
# The share of rows in which a label must go with one class to stand for it.
MIN_CLASS_AGREEMENT = 0.9
# Beyond this exponent, a power of the target loses its digits.
MAX_POWER = 3

Curve = Callable[[Floats], Floats]


def _same(values: Floats) -> Floats:
    return values


_CURVES: tuple[tuple[Curve, Curve], ...] = (
    (_same, _same),
    (np.log, np.exp),
    (np.log1p, np.expm1),
    (np.sqrt, np.square),
    (np.cbrt, lambda values: values**3),
)


@dataclass(frozen=True)
class TargetTransform:
    """The map between the data's target and the one that a model was given."""

    forward: Curve = _same
    """From the data's units to the student's."""
    back: Curve | None = _same
    """None where information was lost, as by capping."""
    shape: Curve | None = None
    """`forward` without its scaling. None where the target was at most scaled or relabelled."""

    @property
    def is_interpolated(self) -> bool:
        """Whether the map is known only at the data's own values."""
        return self.shape is self.forward


def regression_target(
    true: Floats, given: Floats, every_value: DistinctValues
) -> TargetTransform | None:
    """How `given` was made from `true`, or None if it was not. `true` is NaN for unknown rows."""
    known = np.isfinite(true) & np.isfinite(given)
    true, given = true[known], given[known]
    if len(true) < MIN_KNOWN_ROWS:
        return None
    kept = np.abs(true - given) <= TOLERANCE * np.abs(true)
    if kept.mean() > UNCHANGED_SHARE:
        return TargetTransform()
    fitting = filter(None, (_through(bend, unbend, true, given) for bend, unbend in _CURVES))
    # Of large numbers, `log` and `log1p` both fit, but a score shown in full tells them apart.
    if found := min(fitting, key=lambda t: np.abs(t.forward(true) - given).max(), default=None):
        return found
    continuous = len(np.unique(given)) > MAX_BINS
    if continuous and follows(given[:, np.newaxis], true)[0]:
        return _by_a_power(true, given) or _by_interpolation(true, given)
    if continuous and every_value.share(given) > SHUFFLED_SHARE:
        return TargetTransform()
    if kept.mean() > EDITED_SHARE:
        return _edited(true, given, kept)
    return None


def _through(bend: Curve, unbend: Curve, true: Floats, given: Floats) -> TargetTransform | None:
    bent = bend(true)
    affine = affine_between(bent, given) if np.isfinite(bent).all() else None
    if affine is None:
        return None
    return TargetTransform(
        forward=lambda values: affine.apply(bend(values)),
        back=lambda values: unbend(affine.invert(values)),
        shape=None if bend is _same else bend,
    )


def _by_a_power(true: Floats, given: Floats) -> TargetTransform | None:
    """Box-Cox or Yeo-Johnson. Their formula holds beyond the values known, as in a forecast."""
    from scipy.optimize import brentq
    from scipy.special import boxcox, inv_boxcox

    three = np.argsort(true)[[0, len(true) // 2, -1]]

    def bend(values: Floats) -> float:
        return float((values[1] - values[0]) / (values[2] - values[0]))

    def through(shift: int) -> TargetTransform | None:
        points, wanted = true[three] + shift, bend(given[three])
        try:
            power = brentq(lambda p: bend(boxcox(points, p)) - wanted, -MAX_POWER, MAX_POWER)
        except ValueError:  # No power bends these points so.
            return None
        return _through(
            lambda values: boxcox(values + shift, power),
            lambda values: inv_boxcox(values, power) - shift,
            true,
            given,
        )

    return through(0) or through(1)


def _by_interpolation(true: Floats, given: Floats) -> TargetTransform:
    """Any other transform that keeps the order: quantiles, rounding or a cap."""
    points, firsts = np.unique(true, return_index=True)
    heights = given[firsts]

    def forward(values: Floats) -> Floats:
        return np.asarray(np.interp(values, points, heights))

    def back(values: Floats) -> Floats:
        order = np.argsort(heights)
        return np.asarray(np.interp(values, heights[order], points[order]))

    if np.abs(true - given).max() < ROUNDED_GAP * true.std():
        return TargetTransform()
    capped = max(np.mean(heights == heights[0]), np.mean(heights == heights[-1])) > 2 / len(heights)
    return TargetTransform(forward, None if capped else back, forward)


def _edited(true: Floats, given: Floats, kept: Mask) -> TargetTransform:
    """The transform that replaces outliers, say by the median."""
    replacement = np.median(given[~kept])
    above, below = true[~kept & (true > true[kept].max())], true[~kept & (true < true[kept].min())]
    high, low = above.min(initial=np.inf), below.max(initial=-np.inf)

    def forward(values: Floats) -> Floats:
        return np.where((values >= high) | (values <= low), replacement, values)

    return TargetTransform(forward, None, forward)


def class_target(true: Floats, given: Floats) -> TargetTransform | None:
    """The class that each given label stands for, however the labels are spelt or numbered."""
    known = np.isfinite(true) & np.isfinite(given)
    # An undersampler may replace every row of a class by made-up prototypes.
    made_up = np.setdiff1d(given[np.isfinite(given)], given[known])
    true, given = true[known], given[known]
    labels, which = np.unique(given, return_inverse=True)
    if not 1 + (len(made_up) != 1) <= len(labels) <= len(np.unique(true)):
        return None
    classes = np.array(
        [np.bincount(true[which == i].astype(int)).argmax() for i in range(len(labels))]
    )
    if np.mean(classes[which] == true) < MIN_CLASS_AGREEMENT or len(set(classes)) < len(labels):
        return None
    if len(made_up) == 1:
        place = np.searchsorted(labels, made_up[0])
        unused = np.setdiff1d(np.arange(len(labels) + 1), classes)[0]
        labels, classes = np.insert(labels, place, made_up[0]), np.insert(classes, place, unused)

    def back(values: Floats) -> Floats:
        place = DistinctValues(labels).codes(values)
        return np.where(place >= 0, classes[place], -1).astype(float)

    return TargetTransform(back=back)
