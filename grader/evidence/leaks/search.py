"""Runs every leak detector over the evaluations, and merges what they find."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.evidence.facts import Leak
from grader.evidence.leaks import contamination, filling, future, preprocessing, selection, tuning
from grader.evidence.leaks.finding import Case, Detector, Finding, LeakSearch
from grader.evidence.leaks.ranking import ranked_by_target
from grader.evidence.leaks.source import Source
from grader.evidence.leaks.stacking import predictions_as_features
from grader.evidence.leaks.target import GROUP_MEANS, TargetLeakDetector
from grader.evidence.models.evaluations import Evaluations
from grader.evidence.models.fitted import FORECASTER
from grader.evidence.traced_run import TracedRun

# The turns of a long loop all leak in the same way, or none does.
MAX_TURNS = 12


def _target_in_features(search: LeakSearch) -> Iterator[Finding]:
    """Finds the target among the features of every evaluation that stands as a test."""
    predictions = [(each.event.order, each.size) for each in search.evaluations]
    detector = TargetLeakDetector(search.run.history, search.run.par, predictions, search.source)
    uncontaminated = set(search.uncontaminated())
    # Where some training scores are given as results, so is any other that has no test beside it.
    as_results = any(f.leak and f.leak.kind == "train_on_test" for f in search.findings)
    for case in (case for case in search.cases if case.evaluation.model.family != FORECASTER):
        each = case.evaluation
        is_result = as_results and each.scored and not search.evaluations.is_tested(each.model)
        if each.kind != "training" or case not in uncontaminated or is_result:
            tested = case.predicted if each.kind == "training" else case.unseen
            leak = detector.leak(each.model.event, case.trained, each.event, tested)
            # Means by group are learned from rows, so they may spare the final test rows.
            is_learned = leak is None or leak.step == GROUP_MEANS
            yield Finding(
                case, leak, ("means", 0) if is_learned and not _covers(search, case, leak) else None
            )


def _covers(search: LeakSearch, case: Case, leak: Leak | None) -> bool:
    """Whether a leaking evaluation used the rows of every test, and so left none clean."""
    tests = [other.unseen for other in search.real_tests() if other.evaluation.kind == "holdout"]
    return leak is not None and all(
        max(test.share_among(case.trained), test.share_among(case.predicted)) > 0 for test in tests
    )


# In order, since each sees the findings of those before it: one mistake is reported once.
DETECTORS: tuple[Detector, ...] = (
    contamination.oversampled_before_split,
    contamination.trained_on_test,
    contamination.training_score_as_result,
    _target_in_features,
    predictions_as_features,
    ranked_by_target,
    preprocessing.fitted_on_test,
    preprocessing.by_hand,
    filling.filled_by_hand,
    selection.chosen_by_all_rows,
    tuning.searched_on_test,
    future.trained_on_later_rows,
)


def find_leaks(run: TracedRun, evaluations: Evaluations) -> tuple[Evaluations, list[Leak]]:
    """The evaluations, marked as `leaky` or `contaminated`, and one leak for each cause."""
    search = LeakSearch(run, evaluations, list(_cases(evaluations)), Source(run.text))
    for detect in DETECTORS:
        search = replace(search, findings=(*search.findings, *detect(search)))
    leaks = _settled(search)

    costly = {case.evaluation.statement for case, leak in leaks if leak.kind != "preprocessing_cv"}
    contaminated = {finding.case.evaluation for finding in search.findings if finding.contaminates}
    checked = evaluations.updated(
        replace(
            each,
            kind="contaminated" if each in contaminated and each.kind != "cv" else each.kind,
            leaky=each.statement in costly,
        )
        for each in evaluations
        if each.rows and each.model.rows
    )
    return checked, _one_for_each_cause([leak for _, leak in leaks])


def _cases(evaluations: Evaluations) -> Iterator[Case]:
    turns: Counter[object] = Counter()
    for each in evaluations:
        if each.rows and each.model.rows:
            turns[each.statement] += 1
            if turns[each.statement] <= MAX_TURNS:
                yield Case(each, each.model.rows, each.rows)


def _settled(search: LeakSearch) -> list[tuple[Case, Leak]]:
    """Each leak that was found, as the milder `preprocessing_cv` if only validation rows had it.

    For example, a scaler is fitted on the training rows, which are then split again to choose K.
    It saw the validation rows, but the finding for the final test rows says that it is clean.
    """
    clean = {
        finding.step
        for finding in search.findings
        if finding.step and not finding.leak and finding.case.evaluation.kind == "holdout"
    }
    place = {case: i for i, case in enumerate(search.cases)}
    leaks = []
    for finding in sorted(search.findings, key=lambda f: (place[f.case], f.step is not None)):
        if leak := finding.leak:
            in_folds = leak.kind == "preprocessing" and finding.case.evaluation.kind == "cv"
            if finding.step in clean and _is_watched_in_training(finding.case):
                continue
            if in_folds or finding.step in clean:
                what = leak.what.replace("the test rows", "the validation rows")
                leak = leak.model_copy(update={"kind": "preprocessing_cv", "what": what})
            fit_cell = finding.case.evaluation.model.event.cell
            leaks.append((finding.case, leak.model_copy(update={"fit_cell": fit_cell})))
    return leaks


def _is_watched_in_training(case: Case) -> bool:
    """Whether a network's own `fit` scored these rows, as Keras does its `validation_split`."""
    event, model = case.evaluation.event, case.evaluation.model
    same_call = (event.cell, event.line) == (model.event.cell, model.event.line)
    return same_call and "NeuralNetwork" in model.event.estimator.classes


def _one_for_each_cause(found: Sequence[Leak]) -> list[Leak]:
    """One leak for each faulty line. Beside a graver leak in preparation, a mild one is noise."""
    leaks: dict[tuple[str, int, int], Leak] = {}
    for leak in sorted(found, key=lambda leak: not leak.sure):
        # A cell that fits many models on the same wrong rows makes one mistake.
        leaks.setdefault((leak.kind, leak.cell, leak.line * (leak.kind != "train_on_test")), leak)
    grave = [leak for leak in leaks.values() if leak.kind != "preprocessing_cv"]
    mild = [
        leak
        for leak in leaks.values()
        if leak.kind == "preprocessing_cv"
        and not any(other.kind == "preprocessing" or other.cell == leak.cell for other in grave)
    ]
    return sorted([*grave, *mild], key=lambda leak: (leak.cell, leak.line))
