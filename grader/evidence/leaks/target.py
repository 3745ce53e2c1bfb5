"""The target, or something computed from it, among a model's features."""

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import leak
from grader.evidence.models import kinds
from grader.evidence.models.features import Features
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.trials import Trial
from grader.evidence.rows.columns import sources
from grader.evidence.rows.history import History
from grader.evidence.rows.table import spaced

MAX_ROWS = 2000
MIN_ROWS = 50
# How much of what honest features leave unexplained a column must explain: (surely, perhaps).
TELLING = {"regression": (0.5, 0.3), "classification": (0.8, 0.6)}


class TargetLeaks:
    def __init__(self, history: History, scorer: Scorer) -> None:
        self.history, self.scorer = history, scorer
        self.lineage, self.data = history.lineage, history.lineage.data
        self._suspects: dict[int, list[tuple[Floats, str, bool]]] = {}

    def leak(self, trial: Trial) -> Leak | None:
        # Of the test data: a feature made by another model knows the target only in training rows.
        past = self.history.of(trial.event.x.values, trial.event.order)
        for root in sorted(past.roots):
            if root not in self._suspects:
                self._suspects[root] = self._find(root)
            for by_row, what, sure in self._suspects[root]:
                if self._reaches(by_row, trial):
                    cell = self.history.first_use.get(root, trial.model.event).cell
                    return leak("target", cell, trial, what, sure)
        return None

    def _find(self, root: int) -> list[tuple[Floats, str, bool]]:
        """Suspicious columns: each one's value by row of the data, the cause, and if it is sure."""
        rows, data = self.lineage.rows(root), self.data
        if rows is None or data.target is None:
            return []
        grid = self.lineage.sources(root)
        values, ids = self.lineage.trace.values(root)[rows.sure], rows.ids[rows.sure]
        honest = grid[:, data.features].any(axis=1)
        name = f"`{data.names[data.target]}`"
        found = []
        for j, column in enumerate(values.T):
            what, sure = f"a feature was computed from the target {name}", True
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
                sure = told >= surely and not self._could_be_a_prediction(root)
            by_row = np.full(len(data) + 1, np.nan)
            by_row[ids] = column
            found.append((by_row, what, sure))
        return sorted(found, key=lambda suspect: not suspect[2])

    def _is_group_mean(self, column: Floats, ids: Ints) -> bool:
        levels, which = np.unique(column, return_inverse=True)
        if not 2 <= len(levels) <= len(column) / 2:
            return False
        means = np.bincount(which, self.scorer.models.truth(ids)) / np.bincount(which)
        return bool(np.allclose(means, levels, rtol=1e-6))

    def _could_be_a_prediction(self, root: int) -> bool:
        """An earlier model's output is a fair feature, and knows the rows that it trained on."""
        when = self.history.first_use.get(root)
        length = self.lineage.trace.length(root)
        return when is not None and any(
            trial.event.order < when.order and len(trial.predicted) == length
            for trial in self.scorer.models.trials
        )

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
        known = np.column_stack([np.ones(len(usable)), forest, features])
        ours, target = (_residual(values[usable], known) for values in (column, truth))
        if ours.std() < 1e-6 * column[usable].std():
            return 0.0
        chance = 2 / np.sqrt(len(usable))
        return float(abs(np.corrcoef(ours, target)[0, 1]) - chance)

    def _reaches(self, by_row: Floats, trial: Trial) -> bool:
        """A ColumnTransformer may be handed the whole table, and pass on only honest columns."""
        features = Features(trial.model, self.history)
        if features.ids is None or not (trial.model.event.inner.x or features.past.fits):
            return True
        if features.steps & kinds.PROJECTIONS and "ColumnTransformer" not in features.steps:
            return True
        column = by_row[features.ids]
        usable = np.flatnonzero(np.isfinite(column))[:MAX_ROWS]
        if len(usable) >= MIN_ROWS:
            known = np.column_stack([np.ones(len(usable)), np.nan_to_num(features.values[usable])])
            if _residual(column[usable], known).var() < 1e-3 * column[usable].var():
                return True
        real, limit = features.ids >= 0, TELLING[self.scorer.par.task][1]
        grid = sources(features.values, features.ids, self.data)
        if (grid[:, self.data.target] & ~grid[:, self.data.features].any(axis=1)).any():
            return True
        return any(self._tells(c[real], features.ids[real]) >= limit for c in features.values.T)


def _residual(values: Floats, known: Floats) -> Floats:
    known = known / np.maximum(np.abs(known).max(axis=0), 1e-300)
    return np.asarray(values - known @ np.linalg.lstsq(known, values, rcond=None)[0])
