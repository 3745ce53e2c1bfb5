"""Scalers, imputers, projections and selectors that were fitted on a model's test rows."""

from collections.abc import Iterator

import numpy as np

from grader.evidence import events as ev
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import leak
from grader.evidence.lineage.history import History, Past
from grader.evidence.models import kinds
from grader.evidence.models.trials import Trial

# Below this share of the test rows, an overlap is the data's own duplicates or a slip of a slice.
MIN_SHARE = 0.1


def past_of(trial: Trial, history: History) -> Past:
    """Everything behind the model's training data, its target and its test data."""
    fit = trial.model.event
    past = history.of(fit.x.values, fit.order) | history.of(trial.event.x.values, trial.event.order)
    if fit.y:
        past |= history.of(fit.y.values, fit.order)
    if trial.compared_with is not None:
        past |= history.of(*trial.compared_with)
    return past


def fitted_on_test(trial: Trial, history: History) -> Iterator[tuple[int, Leak | None]]:
    """Each transformer behind a trial, with its leak if it has one."""
    if trial.rows is None:
        return
    test = trial.rows[~trial.seen]
    for number in sorted(past_of(trial, history).fits & history.fits.keys()):
        fit = history.fits[number]
        name, seen = _learner(fit, history), history.lineage.rows(fit.x.values)
        if name is None or seen is None:
            continue
        if test.share_among(seen) < MIN_SHARE:
            yield number, None
            continue
        if trial.kind == "cv":
            what = f"the {name} was fitted on rows that cross-validation then uses for testing"
        elif seen.share_among(test) > 0.9:
            what = f"the {name} was fitted on the test rows themselves"
        else:
            what = f"the {name} was fitted on rows that include the test rows"
        yield number, leak("preprocessing", fit.cell, trial, what)


def _learner(fit: ev.Fit, history: History) -> str | None:
    steps = set(fit.estimator.steps)
    if not np.isnan(history.trace.values(fit.x.values)).any():
        steps -= kinds.IMPUTERS
    return next((name for name, classes in kinds.LEARNERS.items() if steps & classes), None)
