"""Detects scaling, filling, projection and selection that learned from a model's test rows."""

from collections.abc import Iterator

import numpy as np

from grader.evidence import events as ev
from grader.evidence.leaks.by_hand import MIN_TEST_SHARE, ONLY_TEST_SHARE, ByHandDetector
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.lineage.history import History, Provenance
from grader.evidence.models import kinds


def fitted_on_test(search: LeakSearch) -> Iterator[Finding]:
    """Examines each library transformer behind a test."""
    history = search.run.history
    for case in search.real_tests():
        test = case.unseen
        for number in sorted(_provenance(case, history).fits & history.fits.keys()):
            fit = history.fits[number]
            name, seen = _learner(fit, history), history.lineage.rows(fit.x.values)
            if name is None or seen is None:
                continue
            if case.evaluation.kind == "cv":
                rows = "rows that cross-validation then uses for testing"
            elif seen.share_among(test) > ONLY_TEST_SHARE:
                rows = "the test rows themselves"
            else:
                rows = "rows that include the test rows"
            leak = case.leak("preprocessing", fit.cell, f"the {name} was fitted on {rows}")
            yield Finding(
                case, leak if test.share_among(seen) >= MIN_TEST_SHARE else None, ("fit", number)
            )


def by_hand(search: LeakSearch) -> Iterator[Finding]:
    """Examines each matrix behind a test that the notebook put together by hand."""
    run = search.run
    detector = ByHandDetector(run.history, run.text)
    # A feature made from the target, such as a model's errors, may have a mean of zero by itself.
    explained = {
        f.case for f in search.findings if f.leak and f.leak.kind == "target" and f.leak.sure
    }
    for case in (case for case in search.real_tests() if case not in explained):
        each = case.evaluation
        for root in sorted(_provenance(case, run.history).roots):
            if run.lineage.rows(root) is not None:
                leak = detector.leak(root, each.model.event, case.trained, each.event, case.unseen)
                yield Finding(case, leak, ("matrix", root))


def _provenance(case: Case, history: History) -> Provenance:
    """Everything behind a model's training data, its target and its test data."""
    fit, event = case.evaluation.model.event, case.evaluation.event
    found = history.of(fit.x.values, fit.order) | history.of(event.x.values, event.order)
    if fit.y:
        found |= history.of(fit.y.values, fit.order)
    if case.evaluation.compared_with is not None:
        found |= history.of(*case.evaluation.compared_with)
    return found


def _learner(fit: ev.Fit, history: History) -> str | None:
    """What to call a transformer that learns from its rows, or None for a harmless one."""
    steps = set(fit.estimator.steps)
    if not np.isnan(history.trace.values(fit.x.values)).any():
        steps -= kinds.IMPUTERS
    return next((name for name, classes in kinds.LEARNERS.items() if steps & classes), None)
