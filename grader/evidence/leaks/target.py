"""The target, or something computed from it, among a model's features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.facts import Leak
from grader.evidence.lineage.columns import residual
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import TOLERANCE, spaced
from grader.evidence.models import kinds
from grader.evidence.models.features import ModelFeatures, features_of

# The partial correlation with the target at which a column is (surely, perhaps) made from it.
# An honest feature says more about a class, as par's forest gives only hard labels.
NUMBER_LIMITS, CLASS_LIMITS = (0.5, 0.3), (0.8, 0.6)
# With fewer rows than this, in all or for each feature, a partial correlation is noise.
MIN_ROWS, ROWS_PER_FEATURE = 50, 3
# A column reaches a model if a linear fit to the features leaves less than this of its variance.
REACHED_RESIDUAL = 1e-3
# Bounds the time.
MAX_ROWS = 2000

Route = Literal["copy", "group_mean", "computed"]
_MESSAGES: dict[Route, str] = {
    "copy": "the target `{}`, or a column made from it, is among the features",
    "group_mean": "a feature is the mean of `{}` by group, test rows included",
    "computed": "a feature was computed from the target `{}`",
}


@dataclass(frozen=True, eq=False)
class Suspect:
    """A column of a hand-made matrix that gives the target away."""

    by_row: Floats
    """Its value for each row of the data."""
    route: Route
    sure: bool


class TargetLeakDetector:
    """Finds columns that give the target away, and whether they reach a model."""

    def __init__(self, history: History, par: Par, predictions: Sequence[tuple[int, int]]) -> None:
        """`predictions` holds the order and the number of rows of every evaluation."""
        self._history, self._par, self._predictions = history, par, predictions
        self._lineage, self._data = history.lineage, history.lineage.data
        self._suspects: dict[ArrayId, list[Suspect]] = {}

    @property
    def _limits(self) -> tuple[float, float]:
        return CLASS_LIMITS if self._par.task.has_classes else NUMBER_LIMITS

    def leak(
        self,
        fit: ev.Fit | ev.CrossValidation,
        train: Rows,
        event: ev.Predict | ev.CrossValidation,
        test: Rows,
    ) -> Leak | None:
        """The leak in one evaluation of a model, whose unseen rows are `test`."""
        history, target = self._history, self._data.target
        if target is None:
            return None
        for root in sorted(history.of(event.x.values, event.order).roots):
            if root not in self._suspects:
                self._suspects[root] = self._suspects_in(root)
            for suspect in self._suspects[root]:
                if not self._is_stacked(suspect, root, event, test) and self._reaches(
                    suspect, features_of(fit, train, history)
                ):
                    return Leak(
                        kind="target",
                        cell=history.first_use.get(root, fit).cell,
                        model_cell=event.cell,
                        estimator=fit.estimator.classes[0],
                        what=_MESSAGES[suspect.route].format(self._data.names[target]),
                        sure=suspect.sure,
                    )
        return None

    def _suspects_in(self, root: ArrayId) -> list[Suspect]:
        rows, data = self._lineage.rows(root), self._data
        if rows is None:
            return []
        grid, copied = self._lineage.sources(root), self._history.copied_columns(root)
        values, ids = self._lineage.trace.values(root)[rows.sure], rows.ids[rows.sure]
        surely, perhaps = self._limits
        found: list[tuple[Floats, Route, bool]] = []
        for column, follows, is_copied in zip(values.T, grid, copied, strict=True):
            if follows[data.features].any():
                if is_group_mean(column, self._truth(ids)):
                    found.append((column, "group_mean", False))
            elif follows[data.target]:
                found.append((column, "copy", True))
            elif not (follows.any() or is_copied) and (told := self._tells(column, ids)) >= perhaps:
                found.append((column, "computed", told >= surely))
        suspects = []
        for column, route, sure in found:
            by_row = np.full(len(data) + 1, np.nan)
            by_row[ids] = column
            suspects.append(Suspect(by_row, route, sure))
        return sorted(suspects, key=lambda suspect: not suspect.sure)

    def _truth(self, ids: Ints) -> Floats:
        return np.where(ids >= 0, self._par.target[ids], np.nan)

    def _is_stacked(self, suspect: Suspect, root: ArrayId, event: ev.Event, test: Rows) -> bool:
        """Whether a column is an earlier model's output, which knows only its training rows."""
        when, length = self._history.first_use.get(root, event), self._lineage.trace.length(root)
        return (
            suspect.route == "computed"
            and any(order < when.order and size == length for order, size in self._predictions)
            and self._tells(suspect.by_row[test.real], test.real) < self._limits[0]
        )

    def _tells(self, column: Floats, ids: Ints) -> float:
        """The column's partial correlation with the target, given all that honest features say.

        A feature made from other features cannot know much that a forest of them does not.
        """
        truth = self._truth(ids)
        usable = np.flatnonzero(np.isfinite(column) & np.isfinite(truth))
        usable = usable[spaced(len(usable), MAX_ROWS)]
        features = np.nan_to_num(self._data.values[ids[usable]][:, self._data.features])
        enough = max(MIN_ROWS, ROWS_PER_FEATURE * features.shape[1])
        if len(usable) < enough or np.ptp(column[usable]) == 0:
            return 0.0
        known = np.column_stack([self._par.predictions("forest").labels[ids[usable]], features])
        ours, target = (residual(values[usable], known) for values in (column, truth))
        if ours.std() < TOLERANCE * column[usable].std():
            return 0.0
        chance = 2 / np.sqrt(len(usable))  # Two standard errors.
        return float(abs(np.corrcoef(ours, target)[0, 1]) - chance)

    def _reaches(self, suspect: Suspect, features: ModelFeatures) -> bool:
        """Whether a model got the column, which a ColumnTransformer or a formula may leave out."""
        if features.ids is None:
            return True
        if features.steps & kinds.PROJECTIONS and "ColumnTransformer" not in features.steps:
            return True
        column = suspect.by_row[features.ids]
        usable = np.flatnonzero(np.isfinite(column))[:MAX_ROWS]
        if len(usable) >= MIN_ROWS:
            left = residual(column[usable], features.values[usable])
            if left.var() < REACHED_RESIDUAL * column[usable].var():
                return True
        real, grid = features.ids >= 0, features.sources()
        if (grid[:, self._data.target] & ~grid[:, self._data.features].any(axis=1)).any():
            return True
        ids, perhaps = features.ids[real], self._limits[1]
        return any(self._tells(column[real], ids) >= perhaps for column in features.values.T)


def is_group_mean(column: Floats, truth: Floats) -> bool:
    """Whether each value of a column is the target's mean over the rows that have that value."""
    levels, which = np.unique(column, return_inverse=True)
    if not 2 <= len(levels) <= len(column) / 2:
        return False
    return bool(np.allclose(np.bincount(which, truth) / np.bincount(which), levels, rtol=TOLERANCE))
