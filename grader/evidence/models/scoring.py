"""Scores an evaluation from its recorded predictions and the data's own target, beside par."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.definitions import Predictions
from grader.evidence.facts import ScoreSet
from grader.evidence.lineage.columns import affine_between
from grader.evidence.lineage.reference import row_set
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.fitted import TracedModel
from grader.evidence.models.target_transform import TargetTransform
from grader.evidence.traced_run import TracedRun

# With a smaller share of the data's rows than this, the student's task is not the standard one.
ALL_ROWS = 0.98
# Par learns from four fifths of the rows. A model given far fewer cannot be held to that.
FAIR_TRAINING_SHARE = 0.6
# Each par that is fitted for one student costs seconds, and a loop could ask for thousands.
MAX_OWN_SPLITS = 4
MAX_OWN_PARS = 7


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
        if ours and not target.shape:
            return [self._score_set(truth, ours, pars)]
        sets = [self._score_set(target.forward(truth), predicted, pars)]
        if ours and target.back:
            undone = {family: converted(par, target.back) for family, par in pars.items()}
            sets.insert(0, self._score_set(truth, ours, undone))
        return [each for each in sets if each.scores]

    def rows_used(self, model: TracedModel) -> Ints:
        """All the rows that the student kept for a model, before any split."""
        used = [each.rows.real for each in self._evaluations.of(model) if each.rows]
        if model.rows:
            used.append((self._run.lineage.rows(model.rows.root) or model.rows).real)
        return row_set(*used)

    def _score_set(
        self, truth: Floats, predicted: Predictions, pars: Mapping[str, Predictions]
    ) -> ScoreSet:
        par = {family: self._run.scores(truth, values) for family, values in pars.items()}
        return ScoreSet(scores=self._run.scores(truth, predicted), par=par)

    def _par(
        self, evaluation: TracedEvaluation, family: str, target: TargetTransform
    ) -> Predictions | None:
        """Par's prediction for each row: on the student's scale if they reshaped the target."""
        par, model = self._run.par, evaluation.model
        used = self.rows_used(model)
        trained = model.rows.real if model.rows and evaluation.kind == "holdout" else used
        is_standard = len(used) >= ALL_ROWS * np.isfinite(par.target).sum() and len(
            trained
        ) >= FAIR_TRAINING_SHARE * len(used)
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
