"""Detects features that the code picks by how they go with the target in all rows."""

import re
from collections.abc import Iterator

from grader.evidence import events as ev
from grader.evidence.leaks.by_hand import MIN_TEST_SHARE
from grader.evidence.leaks.finding import Finding, LeakSearch
from grader.evidence.leaks.source import Statement, naming

# From a split back to the correlations: the features, their names, a threshold, and a few more.
MAX_STEPS_BACK = 6
_IMPORTANCE = re.compile(
    r"\.(feature_importances_|importances_mean)\b|\b(mutual_info_\w+|f_classif|f_regression)\("
)


def chosen_by_all_rows(search: LeakSearch) -> Iterator[Finding]:
    """Examines the features that were split first. Columns that are typed out are no leak."""
    trace = search.run.trace
    for split in trace.events(ev.Split)[:1]:
        whole = split.pieces[0].whole.values
        rows, found = search.run.lineage.rows(whole), next(_rankings(search, split), None)
        if rows is None or found is None:
            return
        statement, measure = found
        roots = search.run.history.of(whole, split.order).roots
        spoilt = (finding.case for finding in search.findings if finding.contaminates)
        for case in [*search.real_tests(), *spoilt]:
            is_behind = roots <= search.provenance(case).roots
            if is_behind and case.predicted.share_among(rows) >= MIN_TEST_SHARE:
                leak = case.leak(
                    "preprocessing",
                    statement,
                    f"features were chosen by their {measure} in all rows, "
                    f"{case.test_words} included",
                    "Split first, and choose the features by the training rows alone.",
                    "feature selection",
                )
                yield Finding(case, leak)


def _rankings(search: LeakSearch, split: ev.Split) -> Iterator[tuple[Statement, str]]:
    """The statements that decide what a split is given, each with what it measures."""
    trace, data, source = search.run.trace, search.run.lineage.data, search.source
    length = trace.length(split.pieces[0].whole.values)
    looks = [
        look
        for look in trace.events(ev.Inspection)
        if look.kind == "correlation" and look.order < split.order and look.table.rows >= length
    ]
    if data.target is None or not (
        looks or any(map(_IMPORTANCE.search, search.run.text.code.values()))
    ):
        return
    splitting = source.of(split, r"train_test_split\(")
    given = re.search(r"train_test_split\(\s*([^,]+)", splitting.code)
    behind = source.makers(given[1] if given else "", splitting, steps=MAX_STEPS_BACK)
    for statement in (each for each in behind if any(map(each.holds, looks))):
        users = (
            each for each in behind if (each.cell, each.line) >= (statement.cell, statement.line)
        )
        uses = (each for each in users if each is statement or source.reads(each, statement))
        if any(re.search(naming(data.names[data.target]), each.code) for each in uses):
            yield statement, "correlation with the target"
    # Rows may have been set aside by hand before this split.
    fits = (fit for fit in trace.events(ev.Fit) if fit.order < split.order)
    if all(trace.length(fit.x.values) >= length for fit in fits):
        yield from ((each, "importance") for each in behind if _IMPORTANCE.search(each.value))
