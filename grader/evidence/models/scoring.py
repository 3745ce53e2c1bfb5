"""Scores a trial from its recorded predictions and the data's own target, beside par."""

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints, classification_scores, regression_scores
from grader.evidence.facts import Scores, ScoreSet
from grader.evidence.lineage.columns import line_between
from grader.evidence.lineage.table import row_set
from grader.evidence.models.target import Target
from grader.evidence.models.trials import Models, Trial

# With fewer of the data's rows than this, the student's task is not the standard one.
ALL_ROWS = 0.98
# Par learns from four fifths of the rows. A model given far fewer cannot be held to that.
FAIR_TRAINING_SHARE = 0.6
# Each costs seconds, and a loop could ask for thousands.
MAX_OWN_SPLITS = 4
MAX_PARS_AFRESH = 7


class Scorer:
    def __init__(self, models: Models, par: Par) -> None:
        self.models, self.par = models, par
        self.classes = len(np.unique(par.target[np.isfinite(par.target)]))
        self._afresh: dict[str, dict[tuple[bytes, bytes], Floats]] = {}

    def scores(self, truth: Floats, predicted: Floats) -> Scores:
        if self.par.task == "classification":
            return classification_scores(truth, predicted, self.classes)
        return regression_scores(truth, predicted)

    def pairs(self, trial: Trial) -> tuple[Ints, Floats, Floats]:
        """The rows that count, their true target, and the predictions as the model gave them."""
        ids = trial.rows.ids if trial.rows else np.full(len(trial.predicted), -1)
        chosen = trial.judged & np.isfinite(self.models.truth(ids))
        return ids[chosen], self.models.truth(ids[chosen]), trial.predicted[chosen]

    def readings(self, trial: Trial, families: list[str]) -> list[ScoreSet]:
        """The trial's scores, with par for each of these families."""
        target, inner = trial.model.target, trial.model.inner_target
        ids, truth, predicted = self.pairs(trial)
        if target is None or not len(ids):
            return []
        ours = target.back(predicted) if target.back else None
        if inner and inner.shape and inner.back and ours is not None:
            target, predicted = inner, inner.forward(ours)
        pars = {}
        for family in filter(self.par.covers, families):
            par = self._par(trial, family, target)
            if par is not None and np.isfinite(par[ids]).all():
                pars[family] = par[ids]
        if not target.shape and ours is not None:
            return [self._reading(truth, ours, pars)]
        readings = [self._reading(target.forward(truth), predicted, pars)]
        if target.back and ours is not None:
            undone = {family: target.back(values) for family, values in pars.items()}
            readings.insert(0, self._reading(truth, ours, undone))
        return [reading for reading in readings if reading.scores]

    def rows_used(self, trial: Trial) -> Ints:
        """All the rows that the student kept, before any split."""
        model, lineage = trial.model, self.models.lineage
        used = [other.rows.real for other in model.trials if other.rows]
        if model.rows:
            used.append((lineage.rows(model.rows.root) or model.rows).real)
        return row_set(*used)

    def _reading(self, truth: Floats, predicted: Floats, pars: dict[str, Floats]) -> ScoreSet:
        par = {family: self.scores(truth, values) for family, values in pars.items()}
        return ScoreSet(scores=self.scores(truth, predicted), par=par)

    def _par(self, trial: Trial, family: str, target: Target) -> Floats | None:
        """Par's prediction for each row: on the student's scale if they reshaped the target."""
        used, model = self.rows_used(trial), trial.model
        trained = model.rows.real if model.rows and trial.kind == "holdout" else used
        starved = len(trained) < FAIR_TRAINING_SHARE * len(used)
        complete = len(used) >= ALL_ROWS * np.isfinite(self.par.target).sum()
        if complete and not starved and not target.shape:
            return self.par.standard(family)
        theirs = np.full(len(self.par.target), np.nan)
        theirs[used] = (target.shape or np.asarray)(self.par.target[used])
        known = self._afresh.setdefault(family, {})
        # Outliers may have been dropped from the training rows only, so par learns from just those.
        own_rows = trained is not used and (starved or not complete) and len(known) < MAX_OWN_SPLITS
        key = (theirs.tobytes(), trained.tobytes() if own_rows else b"")
        if key not in known:
            if len(known) >= MAX_PARS_AFRESH:
                return None
            known[key] = self.par.afresh(family, theirs, trained if own_rows else None)
        # Par is computed on the shape alone, so that students who scale it differently share it.
        scaling = target.shape and line_between(theirs, target.forward(self.par.target))
        return scaling.apply(known[key]) if scaling else known[key]
