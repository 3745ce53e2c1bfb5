"""The target, or something computed from it, among a model's features."""

from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import leak
from grader.evidence.lineage.columns import residual
from grader.evidence.lineage.history import History
from grader.evidence.lineage.table import spaced
from grader.evidence.models import kinds
from grader.evidence.models.features import Features
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.trials import Trial

MAX_ROWS = 2000
MIN_ROWS = 50
# How much of what honest features leave unexplained a column must explain: (surely, perhaps).
TELLING = {"regression": (0.5, 0.3), "classification": (0.8, 0.6)}


@dataclass(frozen=True)
class Suspect:
    """A column of features."""

    by_row: Floats
    what: str
    sure: bool
    computed: bool
    """It tells much of the target, without being a function of the target alone."""


class TargetLeaks:
    def __init__(self, history: History, scorer: Scorer) -> None:
        self.history, self.scorer = history, scorer
        self.lineage, self.data = history.lineage, history.lineage.data
        self._suspects: dict[int, list[Suspect]] = {}

    def leak(self, trial: Trial) -> Leak | None:
        past = self.history.of(trial.event.x.values, trial.event.order)
        for root in sorted(past.roots):
            if root not in self._suspects:
                self._suspects[root] = self._find(root)
            for suspect in self._suspects[root]:
                if suspect.computed and self._is_honest_on_test(root, suspect.by_row, trial):
                    continue
                if self._reaches(suspect.by_row, trial):
                    cell = self.history.first_use.get(root, trial.model.event).cell
                    return leak("target", cell, trial, suspect.what, suspect.sure)
        return None

    def _find(self, root: int) -> list[Suspect]:
        rows, data = self.lineage.rows(root), self.data
        if rows is None or data.target is None:
            return []
        grid = self.lineage.sources(root)
        values, ids = self.lineage.trace.values(root)[rows.sure], rows.ids[rows.sure]
        honest = np.asarray(grid[:, data.features].any(axis=1))
        name = f"`{data.names[data.target]}`"
        found = []
        for j, column in enumerate(values.T):
            sure, computed = True, False
            if honest[j]:
                if not self._is_group_mean(column, ids):
                    continue
                what, sure = f"a feature is the mean of {name} by group, test rows included", False
            elif grid[j, data.target]:
                what = f"the target {name}, or a column made from it, is among the features"
            elif grid[j].any() or self.history.borrowed[root][j]:
                continue
            else:
                surely, perhaps = TELLING[self.scorer.par.task]
                told = self._tells(column, ids)
                if told < perhaps:
                    continue
                what = f"a feature was computed from the target {name}"
                sure, computed = told >= surely, True
            by_row = np.full(len(data) + 1, np.nan)
            by_row[ids] = column
            found.append(Suspect(by_row, what, sure, computed))
        return sorted(found, key=lambda suspect: not suspect.sure)

    def _is_group_mean(self, column: Floats, ids: Ints) -> bool:
        levels, which = np.unique(column, return_inverse=True)
        if not 2 <= len(levels) <= len(column) / 2:
            return False
        means = np.bincount(which, self.scorer.models.truth(ids)) / np.bincount(which)
        return bool(np.allclose(means, levels, rtol=1e-6))

    def _is_honest_on_test(self, root: int, by_row: Floats, trial: Trial) -> bool:
        """An earlier model's output is a fair feature, though it knows that model's own rows."""
        when, length = (
            self.history.first_use.get(root, trial.event),
            self.lineage.trace.length(root),
        )
        earlier = (other for other in self.scorer.models.trials if other.event.order < when.order)
        if trial.rows is None or not any(len(other.predicted) == length for other in earlier):
            return False
        ids = trial.rows[~trial.seen].real
        return self._tells(by_row[ids], ids) < TELLING[self.scorer.par.task][0]

    def _tells(self, column: Floats, ids: Ints) -> float:
        """The column's partial correlation with the target, given all that honest features say.

        A feature made from other features cannot know much that a forest of them does not.
        """
        truth = self.scorer.models.truth(ids)
        usable = np.flatnonzero(np.isfinite(column) & np.isfinite(truth))
        usable = usable[spaced(len(usable), MAX_ROWS)]
        features = np.nan_to_num(self.data.values[ids[usable]][:, self.data.features])
        if len(usable) < max(MIN_ROWS, 3 * features.shape[1]) or np.ptp(column[usable]) == 0:
            return 0.0
        forest = self.scorer.par.standard("forest")[ids[usable]]
        known = np.column_stack([forest, features])
        ours, target = (residual(values[usable], known) for values in (column, truth))
        if ours.std() < 1e-6 * column[usable].std():
            return 0.0
        chance = 2 / np.sqrt(len(usable))
        return float(abs(np.corrcoef(ours, target)[0, 1]) - chance)

    def _reaches(self, by_row: Floats, trial: Trial) -> bool:
        """A ColumnTransformer or a formula may get the whole table, and use only honest columns."""
        features = Features(trial.model, self.history)
        if features.ids is None:
            return True
        if features.steps & kinds.PROJECTIONS and "ColumnTransformer" not in features.steps:
            return True
        column = by_row[features.ids]
        usable = np.flatnonzero(np.isfinite(column))[:MAX_ROWS]
        if len(usable) >= MIN_ROWS:
            left = residual(column[usable], features.values[usable])
            if left.var() < 1e-3 * column[usable].var():
                return True
        real, limit = features.ids >= 0, TELLING[self.scorer.par.task][1]
        grid = features.sources()
        if (grid[:, self.data.target] & ~grid[:, self.data.features].any(axis=1)).any():
            return True
        return any(self._tells(c[real], features.ids[real]) >= limit for c in features.values.T)
