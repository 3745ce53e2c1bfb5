"""Detects training rows that were scored as a test, directly or as copies made by oversampling."""

import re
from collections.abc import Iterator

import numpy as np

from grader.evidence import events as ev
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import MODEL, Case, Finding, LeakSearch
from grader.evidence.lineage.history import SAME_ROWS
from grader.evidence.lineage.reference import row_set
from grader.evidence.models.evaluations import NEGLIGIBLE
from grader.evidence.models.metrics_by_hand import (
    DIGITS_NAMED_IN_CELL,
    DIGITS_OF_A_RATIO,
    MAX_EVALUATIONS_OF_A_FAMILY,
    TABLE,
    lines_showing,
    possible_values,
)
from grader.evidence.traced_run import TracedRun

# A test set is at most half as large as the training set. More is a look at the training score.
MAX_TEST_TO_TRAINING = 0.5
# Fewer training rows than this are predicted as an example, not as a test.
MIN_SCORED_ROWS = 30
# Beyond this share of seen rows, a score says more of the training rows than of the others.
MOSTLY_SEEN = 0.5

_TEST = re.compile(r"test|held.?out|unseen|validat", re.IGNORECASE)
_TRAIN = re.compile(r"train|in.sample|fitted|seen rows", re.IGNORECASE)
_ALL_ROWS = re.compile(r"\b(all|full|whole|entire|complete)\b|refit|deploy|sanity", re.IGNORECASE)
_RESAMPLING = (r"resample\(|replace\s*=\s*True|repeat\(", r"concat")
_SCORED_ON_OWN_ROWS = "the model was fitted on the rows that it is then scored on"
_SCORED_ON_SOME = "the model was fitted on some of the rows that it is then scored on"


def oversampled_before_split(search: LeakSearch) -> Iterator[Finding]:
    """Finds copies or blends of one row on both sides of a split."""
    run = search.run
    for case in search.cases:
        if case.evaluation.kind == "training" and not _is_test_part(run, case):
            continue
        fit, event, rows = case.evaluation.model.event, case.evaluation.event, case.predicted
        tested, trained = (run.history.of(e.x.values, e.order).fits for e in (event, fit))
        samplers = [e for e in run.trace.events(ev.Resample) if e.fit in tested & trained]
        whole = run.lineage.rows(rows.root) or rows
        certain = whole.ids[whole.sure]
        copies = len(certain) - len(row_set(certain)) if rows.root == case.trained.root else 0
        invented = int((whole.ids < 0).sum()) if samplers else 0
        step = ("copies", case.trained.root)
        if copies + invented <= NEGLIGIBLE * len(whole):
            yield Finding(case, None, step)
            continue
        source = search.source
        statement = (
            source.of(samplers[0], "resample") if samplers else source.last(fit, *_RESAMPLING)
        )
        advice = "Split first, above this line, and oversample the training rows only."
        if case.evaluation.kind == "cv":
            advice = (
                "In imbalanced-learn's Pipeline, only each fold's training rows are oversampled."
            )
        what = (
            "rows were oversampled before the split, "
            f"so {case.test_words} include copies of training rows"
        )
        leak = case.leak("resampling", statement, what, advice, "oversampling")
        yield Finding(case, leak, step, contaminates=True)


def trained_on_test(search: LeakSearch) -> Iterator[Finding]:
    """Finds scores on training rows that the notebook treats as test scores."""
    uncontaminated = set(search.uncontaminated())
    for case in search.cases:
        trained, tested = case.trained, case.predicted
        # Beside copies, it is a second mistake only if the very same rows were trained on.
        same = tested.root == trained.root and np.isin(tested.positions, trained.positions).all()
        if (case in uncontaminated or same) and (what := _how_trained_on_test(search, case)):
            yield Finding(case, _trained_on(search, case, what), contaminates=True)


def _trained_on(search: LeakSearch, case: Case, what: str) -> Leak:
    fit = case.evaluation.model.event
    advice = (
        "Set some rows aside before this line, fit on the others, and score on those set aside."
    )
    if any(split.order < fit.order for split in search.run.trace.events(ev.Split)):
        advice = (
            "Give `fit` the training rows of your split only, and score on the test rows of that "
            "same split. A model refitted on all rows has no test score."
        )
    statement = search.source.of(fit, r"\.fit\(")
    return case.leak("train_on_test", statement, what, advice, MODEL, case.trained)


def training_score_as_result(search: LeakSearch) -> Iterator[Finding]:
    """Finds a score that is not called a training score, in a notebook that holds nothing out."""
    kinds = {each.kind for each in search.evaluations if each.rows and each.model.rows}
    if kinds != {"training"} or search.findings:
        return
    for case in search.cases:
        each = case.evaluation
        cells = {each.event.cell, *each.metrics.values()}
        if each.scored and not any(_TRAIN.search(search.run.text.output.get(c, "")) for c in cells):
            yield Finding(case, _trained_on(search, case, _SCORED_ON_OWN_ROWS))
            return


def _how_trained_on_test(search: LeakSearch, case: Case) -> str | None:
    each, seen = case.evaluation, case.evaluation.seen.mean()
    if not each.scored or seen <= NEGLIGIBLE:
        return None
    own_rows = min(seen, case.trained.share_among(case.predicted)) > 1 - NEGLIGIBLE
    is_tested = search.evaluations.is_tested(each.model)
    if is_tested and own_rows:
        return None  # A training score, beside a real test.
    if _is_test_part(search.run, case):
        return "the model was fitted on rows that include the test set"
    if is_tested:
        return None  # An overall score, beside a real test.
    if (
        MIN_SCORED_ROWS <= each.size <= MAX_TEST_TO_TRAINING * each.train_rows
        and seen > MOSTLY_SEEN
    ):
        return _SCORED_ON_OWN_ROWS if seen > 1 - NEGLIGIBLE else _SCORED_ON_SOME
    if each.is_mixed and each.compared_with is not None:
        return _SCORED_ON_SOME
    if own_rows and _is_called_a_test(search, case):
        return "the model was fitted on the rows whose score is then called a test score"
    if own_rows and _ignores_its_split(search, case):
        return "the model was fitted and scored on all rows, and the split above was not used"
    if own_rows and _stands_as_the_result(search, case):
        return "the model was refitted on all rows, and its score on them is given as the result"
    return None


def _is_test_part(run: TracedRun, case: Case) -> bool:
    """Whether the predicted rows are those that the latest split of them set aside."""
    rows = case.predicted
    for split in reversed(run.trace.events(ev.Split)):
        if split.order > case.evaluation.event.order:
            continue
        array = split.pieces[0]
        for part, is_test in ((array.test, True), (array.train, False)):
            theirs = run.lineage.rows(part) if run.trace.length(part) == len(rows) else None
            if theirs and np.mean(theirs.ids == rows.ids) > SAME_ROWS:
                # With the outputs unpacked the other way round, the larger one is for training.
                return is_test and len(rows) <= run.trace.length(array.train)
    return False


def _ignores_its_split(search: LeakSearch, case: Case) -> bool:
    """Whether the model got the whole of a matrix that was split for a test that never comes."""
    each, text = case.evaluation, search.run.text
    fit, cells = each.model.event, {each.event.cell, *each.metrics.values()}
    splits = [split for split in search.run.trace.events(ev.Split) if split.order < fit.order]
    if not splits or splits[-1].pieces[0].whole.values != fit.x.values:
        return False
    later = (other for other in search.evaluations if other.event.order > splits[-1].order)
    said = " ".join(text.output.get(cell, "") for cell in cells)
    return all(other.kind == "training" for other in later) and not (
        _TRAIN.search(said) or _ALL_ROWS.search(said)
    )


def _stands_as_the_result(search: LeakSearch, case: Case) -> bool:
    """Whether this is the notebook's last score, after real tests, and nothing says it is none."""
    text, each = search.run.text, case.evaluation
    scored = [other for other in search.evaluations if other.scored]
    if max(scored, key=lambda other: other.event.order).model is not each.model:
        return False
    tests = [other.rows for other in scored if other.held_out and other.rows]
    if not any(test.share_among(case.predicted) > SAME_ROWS for test in tests):
        return False
    cells = range(each.event.cell - 1, max([each.event.cell, *each.metrics.values()]) + 1)
    said = " ".join(text.sources.get(cell, "") + text.output.get(cell, "") for cell in cells)
    return not (_TRAIN.search(said) or _ALL_ROWS.search(said)) and any(
        line in text.output.get(cell, "")
        for name, values in possible_values(search.run, each).items()
        for cell in cells
        for line in lines_showing(text, cell, values, DIGITS_NAMED_IN_CELL, name)
    )


def _is_called_a_test(search: LeakSearch, case: Case) -> bool:
    """Whether an output calls this score a test score, and no honest score could be meant."""
    run, text, each = search.run, search.run.text, case.evaluation
    cells = [c for c in text.code if c >= each.event.cell and _TEST.search(text.output[c])]
    scores = {name: v for name, v in possible_values(run, each).items() if name != TABLE}
    honest = [e for e in search.evaluations if e.held_out][-MAX_EVALUATIONS_OF_A_FAMILY:]
    for cell in cells:
        shown = text.shown(cell)
        tables = "\n".join(
            output["data"].get("text/plain", "")
            for output in text.cells[cell].outputs
            if "text/html" in output.get("data", {})
        )
        digits = DIGITS_NAMED_IN_CELL if cell in each.metrics.values() else DIGITS_OF_A_RATIO
        for name, values in scores.items():
            lines = lines_showing(text, cell, values, digits)
            if not lines:
                continue
            theirs = np.concatenate([[], *(possible_values(run, e).get(name, []) for e in honest)])
            # On a line that has an honest score too, only a column's heading is surely for ours.
            shared = lines_showing(text, cell, theirs, digits)
            labels = [tables if line in tables else line for line in lines if line not in shared]
            ours = shown.showing(values) & (shown.digits >= DIGITS_NAMED_IN_CELL)
            labels += [shown.headers[i] for i in np.flatnonzero(ours) if shown.lines[i] in shared]
            is_called = any(_TEST.search(label) and not _TRAIN.search(label) for label in labels)
            if is_called and not (ours & shown.showing(theirs)).any():
                return True
    return False
