"""How the target that a model was given relates to the data's own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Mask
from grader.evidence.lineage.columns import follows, line_between
from grader.evidence.lineage.table import Values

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
class Target:
    forward: Curve = _same
    """From the data's units to the student's."""
    back: Curve | None = _same
    """None where information was lost, as by capping."""
    shape: Curve | None = None
    """`forward` without its scaling. None where the target was at most scaled or relabelled."""


def regression_target(true: Floats, given: Floats, every_value: Values) -> Target | None:
    """None if the model predicts something else. `true` is NaN for unknown rows."""
    known = np.isfinite(true) & np.isfinite(given)
    true, given = true[known], given[known]
    if len(true) < 5:
        return None
    kept = np.abs(true - given) <= 1e-6 * np.abs(true)
    if kept.mean() > 0.995:
        return Target()
    for bend, unbend in _CURVES:
        found = _through(bend, unbend, true, given)
        if found:
            return found
    if len(np.unique(given)) > 10 and follows(given[:, np.newaxis], true)[0]:
        return _by_interpolation(true, given)
    if every_value.share(given) > 0.95 and len(np.unique(given)) > 10:
        return Target()  # The right column, shuffled apart from its features.
    if kept.mean() > 0.7:
        return _edited(true, given, kept)
    return None


def _through(bend: Curve, unbend: Curve, true: Floats, given: Floats) -> Target | None:
    bent = bend(true)
    line = line_between(bent, given) if np.isfinite(bent).all() else None
    if line is None:
        return None
    return Target(
        forward=lambda values: line.apply(bend(values)),
        back=lambda values: unbend(line.invert(values)),
        shape=None if bend is _same else bend,
    )


def _by_interpolation(true: Floats, given: Floats) -> Target:
    """Box-Cox, quantiles, rounding, a cap: anything that keeps the order."""
    points, firsts = np.unique(true, return_index=True)
    heights = given[firsts]

    def forward(values: Floats) -> Floats:
        return np.asarray(np.interp(values, points, heights))

    def back(values: Floats) -> Floats:
        order = np.argsort(heights)
        return np.asarray(np.interp(values, heights[order], points[order]))

    if np.abs(true - given).max() < 0.01 * true.std():  # only rounded
        return Target()
    capped = max(np.mean(heights == heights[0]), np.mean(heights == heights[-1])) > 2 / len(heights)
    return Target(forward, None if capped else back, forward)


def _edited(true: Floats, given: Floats, kept: Mask) -> Target:
    """Outliers were replaced, say by the median."""
    replacement = np.median(given[~kept])
    above, below = true[~kept & (true > true[kept].max())], true[~kept & (true < true[kept].min())]
    high, low = above.min(initial=np.inf), below.max(initial=-np.inf)

    def forward(values: Floats) -> Floats:
        return np.where((values >= high) | (values <= low), replacement, values)

    return Target(forward, None, forward)


def class_target(true: Floats, given: Floats) -> Target | None:
    """Labels may be words, or numbered either way round: each stands for the class it goes with."""
    known = np.isfinite(true) & np.isfinite(given)
    true, given = true[known], given[known]
    labels, which = np.unique(given, return_inverse=True)
    if not 2 <= len(labels) <= len(np.unique(true)):
        return None
    classes = np.array(
        [np.bincount(true[which == i].astype(int)).argmax() for i in range(len(labels))]
    )
    if np.mean(classes[which] == true) < 0.9 or len(set(classes)) < len(labels):
        return None

    def back(values: Floats) -> Floats:
        place = Values(labels).codes(values)
        return np.where(place >= 0, classes[place], -1).astype(float)

    return Target(back=back)
