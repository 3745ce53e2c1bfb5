"""Detects a search for settings that was fitted on the rows that later test its choice."""

import re
from collections.abc import Iterator

from grader.evidence import events as ev
from grader.evidence.leaks.by_hand import MIN_TEST_SHARE
from grader.evidence.leaks.finding import Case, Finding, LeakSearch

# A statement that only shows something.
_SHOWING = re.compile(r"(print|display)\(|[\w.]+$")


def searched_on_test(search: LeakSearch) -> Iterator[Finding]:
    """Examines the search, if any, whose best settings a tested model was given."""
    searches = [event for event in search.run.trace.events(ev.CrossValidation) if event.search]
    for case in search.real_tests() if searches else ():
        chooser = _chooser(search, case, searches) if case.evaluation.kind == "holdout" else None
        seen = search.run.lineage.rows(chooser.x.values) if chooser else None
        if chooser is None or seen is None:
            continue
        leak = case.leak(
            "tuning",
            search.source.of(chooser, r"\.fit\("),
            "the search for the best settings was fitted on rows that include the test rows",
            "Fit the search on the training rows only. Its own folds choose the settings, and the "
            "test rows are left for one last score.",
            "search",
            seen,
        )
        leaks = case.unseen.share_among(seen) >= MIN_TEST_SHARE
        yield Finding(case, leak if leaks else None, ("search", chooser.order))


def _chooser(
    search: LeakSearch, case: Case, searches: list[ev.CrossValidation]
) -> ev.CrossValidation | None:
    """The latest search that chose this model's settings, and from which the code takes them."""
    fit, source = case.evaluation.model.event, search.source
    ours = fit.estimator.settings
    for event in reversed(searches):
        if event.order > fit.order or event.estimator.classes != fit.estimator.classes:
            continue
        chosen = [name for name, values in event.searched.items() if len(values) > 1]
        if not chosen or any(ours.get(n) != event.estimator.settings.get(n) for n in chosen):
            continue
        if (event.cell, event.line) == (fit.cell, fit.line):
            return event  # The search's own refit.
        # A model with the defaults may have the best settings by chance.
        typed = "|".join(rf"\b{re.escape(name)}['\"]?\s*[=:]" for name in chosen)
        since = source.before(fit)[len(source.before(event)) :]
        taken = (s for s in since if not _SHOWING.match(s.code))
        if any(re.search(rf"best_params_|best_estimator_|{typed}", s.code) for s in taken):
            return event
    return None
