"""Scores an evaluation from its recorded predictions and the data's own target, beside par."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from grader.assignment.scores import Floats, Ints, has_skill
from grader.definitions import ANY, Predictions
from grader.evidence.facts import ScoreSet
from grader.evidence.lineage.columns import affine_between
from grader.evidence.lineage.reference import row_set
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.fitted import TracedModel
from grader.evidence.models.horizon import horizon_of
from grader.evidence.models.target_transform import TargetTransform
from grader.evidence.traced_run import TracedRun

# With a smaller share of the data's rows than this, the student's task is not the standard one.
ALL_ROWS = 0.98
# Par learns from four fifths of the rows. A model given far fewer cannot be held to that.
FAIR_TRAINING_SHARE = 0.6
# Each par that is fitted for one student costs seconds, and a loop could ask for thousands.
MAX_OWN_SPLITS = 4
MAX_OWN_PARS = 7
# Its par is among the best on any table.
STRONG_FAMILY = "forest"
# With fewer rows before the first test row, as after a shuffle, nothing can be forecast.
MIN_PAST_ROWS = 12


def converted(predicted: Predictions, convert: Callable[[Floats], Floats]) -> Predictions:
    """The same predictions in other units."""
    return replace(predicted, labels=convert(predicted.labels))


class Scorer:
    """Computes scores, and remembers the pars that it had to fit for this student's own rows."""

    def __init__(self, run: TracedRun, evaluations: Evaluations) -> None:
        self._run, self._evaluations = run, evaluations
        self._own_pars: dict[str, dict[tuple[bytes, bytes], Predictions]] = {}

    def score_sets(self, evaluation: TracedEvaluation, families: Sequence[str]) -> list[ScoreSet]:
        """An evaluation's scores on each scale, with par for each of these families."""
        run, target, inner = self._run, evaluation.model.target, evaluation.model.inner_target
        if target is None or evaluation.rows is None:
            return []
        chosen = evaluation.judged & np.isfinite(run.truth(evaluation.rows.ids))
        if not chosen.any():
            return []
        ids, predicted = evaluation.rows.ids[chosen], evaluation.predicted[chosen]
        truth, ours = run.truth(ids), converted(predicted, target.back) if target.back else None
        if inner and inner.shape and inner.back and ours:
            target, predicted = inner, converted(ours, inner.forward)
        pars = {}
        for family in filter(run.par.covers, families):
            par = self._par(evaluation, family, target)
            if par and np.isfinite(par.labels[ids]).all():
                pars[family] = par[ids]
        others = np.delete(run.par.target, ids) if evaluation.kind == "holdout" else truth
        if ours and not target.shape:
            return [self._score_set(truth, ours, pars, others)]
        sets = [self._score_set(target.forward(truth), predicted, pars, target.forward(others))]
        if ours and target.back:
            undone = {family: converted(par, target.back) for family, par in pars.items()}
            sets.insert(0, self._score_set(truth, ours, undone, others))
        return [each for each in sets if each.scores]

    def rows_used(self, model: TracedModel) -> Ints:
        """All the rows that the student kept for a model, before any split."""
        used = [each.rows.real for each in self._evaluations.of(model) if each.rows]
        if model.rows:
            used.append((self._run.lineage.rows(model.rows.root) or model.rows).real)
        return row_set(*used)

    def _score_set(
        self, truth: Floats, predicted: Predictions, pars: Mapping[str, Predictions], others: Floats
    ) -> ScoreSet:
        par = {family: self._run.scores(truth, values) for family, values in pars.items()}
        constant = self._run.scores(truth, self._one_answer(others)[np.zeros(len(truth), int)])
        scores = self._run.scores(truth, predicted)
        skill = has_skill(truth, predicted.labels, self._run.par.task.has_classes)
        return ScoreSet(scores=scores, par=par, constant=constant, has_skill=skill)

    def _one_answer(self, known: Floats) -> Predictions:
        """What is best said of any row, from the target of other rows alone."""
        sizes, known = self._run.class_sizes, known[np.isfinite(known)]
        if len(sizes):
            return Predictions(np.zeros(1), np.array([sizes / sizes.sum()]))
        return Predictions(np.array([known.sum() / max(len(known), 1)]))

    def best_par(self, evaluation: TracedEvaluation, metric: str) -> float | None:
        """The score of the strongest standard model, which hardly any honest one beats by far."""
        run, rows, periods = self._run, evaluation.rows, self._run.par.dataset.periods
        if periods is None or rows is None:
            found = self.score_sets(evaluation, [STRONG_FAMILY])[0].par
            return found.get(STRONG_FAMILY, {}).get(metric)
        ids = rows.ids[evaluation.judged]
        trained = np.flatnonzero(periods < periods[ids].min())
        if len(trained) < MIN_PAST_ROWS:
            return None
        par = run.par.predictions(ANY, None, trained, horizon=1, seasonal=True)
        return run.scores(run.truth(ids), par[ids]).get(metric)

    def _par(
        self, evaluation: TracedEvaluation, family: str, target: TargetTransform
    ) -> Predictions | None:
        """Par's prediction for each row: on the student's scale if they reshaped the target."""
        par, model = self._run.par, evaluation.model
        if par.dataset.periods is not None:
            return self._par_of_series(evaluation, family, target)
        # A hand-written model's training rows are not known, so it is taken to have had them all.
        used = self.rows_used(model) if model.rows else np.flatnonzero(np.isfinite(par.target))
        trained = model.rows.real if model.rows and evaluation.kind == "holdout" else used
        has_all_rows = len(used) >= ALL_ROWS * np.isfinite(par.target).sum()
        is_standard = has_all_rows and len(trained) >= FAIR_TRAINING_SHARE * len(used)
        if is_standard and not target.shape:
            return par.predictions(family)
        theirs = np.full(len(par.target), np.nan)
        theirs[used] = (target.shape or np.asarray)(par.target[used])
        known = self._own_pars.setdefault(family, {})
        # Outliers may have been dropped from the training rows only, so par learns from just those.
        own_rows = trained is not used and not is_standard and len(known) < MAX_OWN_SPLITS
        key = (theirs.tobytes(), trained.tobytes() if own_rows else b"")
        if key not in known:
            if len(known) >= MAX_OWN_PARS:
                return None
            known[key] = par.predictions(family, theirs, trained if own_rows else None)
        # Par is computed on the shape alone, so that students who scale it differently share it.
        scaling = target.shape and affine_between(theirs, target.forward(par.target))
        return converted(known[key], scaling.apply) if scaling else known[key]

    def _par_of_series(
        self, evaluation: TracedEvaluation, family: str, target: TargetTransform
    ) -> Predictions | None:
        """Par's forecast of the same rows, from all before them and at the student's horizon."""
        par, rows, periods = self._run.par, evaluation.rows, self._run.par.dataset.periods
        assert rows is not None and periods is not None
        tested = rows.ids[evaluation.judged]
        trained = np.flatnonzero(periods < periods[tested].min())
        horizon = horizon_of(self._run, evaluation)
        known, key = self._own_pars.setdefault(family, {}), (trained.tobytes(), bytes(horizon or 0))
        if key not in known:
            if len(known) >= MAX_OWN_PARS or len(trained) < MIN_PAST_ROWS:
                return None
            known[key] = par.predictions(family, None, trained, horizon=horizon)
        return converted(known[key], target.forward) if target.shape else known[key]
