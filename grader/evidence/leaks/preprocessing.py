"""Detects scaling, filling, projection and selection that learned from a model's test rows."""

import re
from collections.abc import Iterator

import numpy as np

from grader.evidence import events as ev
from grader.evidence.facts import Leak
from grader.evidence.leaks.by_hand import MIN_TEST_SHARE, ONLY_TEST_SHARE, ByHandDetector
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Rows
from grader.evidence.models import kinds

_FITTING = r"\.fit(_transform|_on_texts)?\("
_CALL = re.compile(r"(?:(?<![\w.])(\w+)|\))\.fit(_transform)?\((\w+\))?")


def fitted_on_test(search: LeakSearch) -> Iterator[Finding]:
    """Examines each library transformer behind a test."""
    history = search.run.history
    for case in search.prepared_tests():
        for number in sorted(search.provenance(case).fits & history.fits.keys()):
            fit = history.fits[number]
            name, seen = learner_name(fit, history), history.lineage.rows(fit.x.values)
            if name is not None and seen is not None:
                leaks = case.unseen.share_among(seen) >= MIN_TEST_SHARE
                leak = _described(search, case, fit, name, seen) if leaks else None
                yield Finding(case, leak, ("fit", number))


def by_hand(search: LeakSearch) -> Iterator[Finding]:
    """Examines each matrix behind a test that the notebook put together by hand."""
    run = search.run
    detector = ByHandDetector(run.history, search.source)
    # A feature made from the target, such as a model's errors, may have a mean of zero by itself.
    explained = {
        f.case for f in search.findings if f.leak and f.leak.kind == "target" and f.leak.sure
    }
    for case in (case for case in search.prepared_tests() if case not in explained):
        each = case.evaluation
        for root in sorted(search.provenance(case).roots):
            if run.lineage.rows(root) is not None:
                leak = detector.leak(root, each.model.event, case.trained, each.event, case.unseen)
                yield Finding(case, leak, ("scaling", root))


def learner_name(fit: ev.Fit, history: History) -> str | None:
    """What to call a transformer that learns from its rows, or None for a harmless one."""
    steps = set(fit.estimator.steps)
    if not np.isnan(history.trace.values(fit.x.values)).any():
        steps -= kinds.IMPUTERS
    if steps & kinds.TARGET_ENCODERS:
        return kinds.TARGET_ENCODER
    if fit.estimator.settings.get("vocabulary") is not None:  # It was told its words.
        steps -= {"CountVectorizer"}
    return next((name for name, classes in kinds.LEARNERS.items() if steps & classes), None)


def _described(search: LeakSearch, case: Case, fit: ev.Fit, name: str, seen: Rows) -> Leak:
    """The leak, with the advice that fits how this transformer came by the test rows."""
    statement = search.source.of(fit, _FITTING)
    call = _CALL.search(statement.code)
    ours = f"`{call[1]}`" if call and call[1] else f"the {name}"
    rows = f"rows that include {case.test_words}"
    if case.evaluation.kind == "cv":
        advice = f"Inside a Pipeline with the model, the {name} is fitted afresh for each fold."
    elif seen.share_among(case.unseen) > ONLY_TEST_SHARE:
        rows, advice = "the test rows themselves", _advice_on_refit(search, fit, name)
    elif any(split.order < fit.order for split in search.run.trace.events(ev.Split)) and not any(
        split.order > fit.order and split.order < case.evaluation.model.event.order
        for split in search.run.trace.events(ev.Split)
    ):
        advice = (
            f"The rows are already split here, so give {ours} the training rows alone to fit on. "
            "Then `transform` both parts with it."
        )
    else:
        advice = (
            f"Split first, above this line. Then fit {ours} on the training rows only, and call "
            "only `transform` on the test rows."
        )
    what = f"the {name} was fitted on {rows}"
    if name == kinds.TARGET_ENCODER:
        what += ", so their targets are in the features"
        return case.leak("target", statement, what, advice, name, seen)
    return case.leak("preprocessing", statement, what, advice, name, seen)


def _advice_on_refit(search: LeakSearch, fit: ev.Fit, name: str) -> str:
    """The advice for a transformer that was fitted on the test rows alone."""
    fits = search.run.history.fits.values()
    earlier = [f for f in fits if f.order < fit.order and f.estimator.steps == fit.estimator.steps]
    if not earlier:
        return f"Fit the {name} on the training rows instead, and `transform` both parts with it."
    calls = list(_CALL.finditer(search.source.of(fit, _FITTING).code))
    first = _CALL.search(search.source.of(earlier[-1], _FITTING).code)
    if not (calls and first and first[1]):
        return (
            f"Keep the {name} that you fit on the training rows in a variable, and call its "
            "`transform` on the test rows. They need none of their own."
        )
    write = f"`{first[1]}.transform({calls[-1][3] or '...)'}`"
    if calls[-1][1] != first[1]:
        return f"The test rows need no {name} of their own. Use the training rows' one: {write}."
    return (
        f"Your split is right, but fitting again makes the {name} forget the training rows. "
        f"For the test rows, write {write} and do not fit."
    )
