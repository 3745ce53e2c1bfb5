"""Looks for every kind of leak in every evaluation."""

from collections import Counter

from grader.evidence.facts import Leak
from grader.evidence.leaks import contamination
from grader.evidence.leaks.by_hand import HandWork
from grader.evidence.leaks.target import TargetLeaks
from grader.evidence.leaks.transformers import fitted_on_test
from grader.evidence.lineage.history import History
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.trials import Trial
from grader.evidence.text import Text

# The turns of a long loop all leak in the same way, or none does.
MAX_TURNS = 12


def find_leaks(scorer: Scorer, history: History, text: Text) -> tuple[list[Leak], set[Trial]]:
    """The leaks, one for each cause, and the trials that they taint.

    A trial whose test rows turn out to be training rows becomes `contaminated`.
    """
    trials = [trial for trial in scorer.models.trials if trial.rows and trial.model.rows]
    by_hand, target = HandWork(history, text), TargetLeaks(history, scorer)
    found: list[tuple[object, Trial, Leak]] = []
    cleared: set[object] = set()
    spoiled = []
    turns: Counter[tuple[int, int, str]] = Counter()
    for trial in trials:
        turns[trial.turn] += 1
        if turns[trial.turn] > MAX_TURNS:
            continue
        causes: list[tuple[object, Leak | None]] = []
        copied = contamination.oversampled(trial, history, text)
        direct = None if copied else contamination.trained_on_test(trial, scorer, text)
        revealed = target.leak(trial) if trial.kind != "training" or direct else None
        causes.append((None, revealed))
        if copied or direct:
            causes.append((("root", trial.model.rows and trial.model.rows.root), copied or direct))
            spoiled.append(trial)
        elif trial.held_out and not (trial.is_mixed and trial.model.is_tested):
            causes += [(("fit", n), leak) for n, leak in fitted_on_test(trial, history)]
            if not (revealed and revealed.sure):  # A model's errors look centred, too.
                causes += [(("root", n), leak) for n, leak in by_hand.leaks(trial)]
            if trial.kind == "holdout":
                cleared |= {cause for cause, leak in causes if cause and leak is None}
        found += [(cause, trial, leak) for cause, leak in causes if leak]
    for trial in spoiled:
        if trial.kind != "cv":
            trial.kind = "contaminated"
    if trials and all(trial.kind == "training" for trial in trials):
        unlabelled = contamination.unlabelled_training_score(trials, text)
        found += [(None, trials[0], unlabelled)] if unlabelled else []
    for cause, _, leak in found:
        # What only validation rows saw, while the final test rows stayed apart, gets a remark.
        if cause in cleared and leak.kind in ("preprocessing", "resampling"):
            leak.kind = "preprocessing_cv"
    tainted = {trial.turn for _, trial, leak in found if leak.kind != "preprocessing_cv"}
    leaky = {trial for trial in trials if trial.turn in tainted}
    return _one_for_each_cause([leak for _, _, leak in found]), leaky


def _one_for_each_cause(found: list[Leak]) -> list[Leak]:
    leaks: dict[tuple[str, int], Leak] = {}
    for leak in sorted(found, key=lambda leak: not leak.sure):
        leaks.setdefault((leak.kind, leak.cell), leak)
    for kind, cell in list(leaks):
        if kind in ("preprocessing", "resampling"):
            leaks.pop(("preprocessing_cv", cell), None)
    return sorted(leaks.values(), key=lambda leak: leak.cell)
