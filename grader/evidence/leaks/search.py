"""Runs every leak detector over the evaluations, and merges what they find."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.evidence.facts import Leak
from grader.evidence.leaks import contamination, preprocessing
from grader.evidence.leaks.finding import Case, Detector, Finding, LeakSearch
from grader.evidence.leaks.target import TargetLeakDetector
from grader.evidence.models.evaluations import Evaluations
from grader.evidence.traced_run import TracedRun

# The turns of a long loop all leak in the same way, or none does.
MAX_TURNS = 12


def _target_in_features(search: LeakSearch) -> Iterator[Finding]:
    """Finds the target among the features of every evaluation that stands as a test."""
    predictions = [(each.event.order, each.size) for each in search.evaluations]
    detector = TargetLeakDetector(search.run.history, search.run.par, predictions)
    uncontaminated = set(search.uncontaminated())
    for case in search.cases:
        each = case.evaluation
        if each.kind != "training" or case not in uncontaminated:
            yield Finding(
                case, detector.leak(each.model.event, case.trained, each.event, case.unseen)
            )


# In order, since each sees the findings of those before it: one mistake is reported once.
DETECTORS: tuple[Detector, ...] = (
    contamination.oversampled_before_split,
    contamination.trained_on_test,
    contamination.training_score_as_result,
    _target_in_features,
    preprocessing.fitted_on_test,
    preprocessing.by_hand,
)


def find_leaks(run: TracedRun, evaluations: Evaluations) -> tuple[Evaluations, list[Leak]]:
    """The evaluations, marked as `leaky` or `contaminated`, and one leak for each cause."""
    search = LeakSearch(run, evaluations, list(_cases(evaluations)))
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
            if in_folds or (finding.step in clean and leak.kind in ("preprocessing", "resampling")):
                leak = leak.model_copy(update={"kind": "preprocessing_cv"})
            leaks.append((finding.case, leak))
    return leaks


def _one_for_each_cause(found: Sequence[Leak]) -> list[Leak]:
    leaks: dict[tuple[str, int], Leak] = {}
    for leak in sorted(found, key=lambda leak: not leak.sure):
        leaks.setdefault((leak.kind, leak.cell), leak)
    for kind, cell in list(leaks):
        if kind in ("preprocessing", "resampling"):
            leaks.pop(("preprocessing_cv", cell), None)
    return sorted(leaks.values(), key=lambda leak: leak.cell)
