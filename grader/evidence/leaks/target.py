"""The target, or something computed from it, among a model's features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.facts import Leak
from grader.evidence.leaks.future import EXACT, looks_ahead
from grader.evidence.leaks.group_means import GroupMeans, is_group_mean, is_mean_with_test_rows
from grader.evidence.leaks.source import Source, Statement, naming
from grader.evidence.lineage.columns import residual
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import TOLERANCE, spaced
from grader.evidence.lineage.series import Series
from grader.evidence.models import kinds
from grader.evidence.models.features import ModelFeatures, features_of

# The partial correlation with the target at which a column is (surely, perhaps) made from it.
# An honest feature says more about a class, as par's forest gives only hard labels.
NUMBER_LIMITS, CLASS_LIMITS = (0.5, 0.3), (0.8, 0.6)
# With fewer rows than this, in all or for each feature, a partial correlation is noise.
MIN_ROWS, ROWS_PER_FEATURE = 50, 3
# A column reaches a model if a linear fit to the features leaves less than this of its variance.
REACHED_RESIDUAL = 1e-3
# How many earlier values of a series count as honest features.
LAGS = 14
# Bounds the time.
MAX_ROWS = 2000

GROUP_MEANS = "means by group"
_LAGGING = re.compile(r"\.(shift|rolling|ewm|expanding|diff|pct_change)\(|np\.roll\(")

Route = Literal["copy", "group_mean", "computed", "ahead"]
# What was done, and the advice.
_MESSAGES: dict[Route, tuple[str, str]] = {
    "copy": (
        "the target `{}`, or a column made from it, is among the features",
        "Leave that column out of the features: for a new case it is not known.",
    ),
    "group_mean": (
        "a feature is the average of `{}` by group, test rows included",
        "Work out the groups' averages after the split, from the training rows alone, and look "
        "them up for both parts.",
    ),
    "computed": (
        "a feature was computed from the target `{}`",
        "Make features only from what is known before the target is.",
    ),
    "ahead": (
        "a feature was made from the present or later values of `{}`",
        "Use earlier values only: `shift(1)` before a window or a difference, and never centre it.",
    ),
}


@dataclass(frozen=True, eq=False)
class Suspect:
    """A column of a hand-made matrix that gives the target away."""

    by_row: Floats
    """Its value for each row of the data."""
    route: Route
    sure: bool
    name: str
    """Its header, if it has one."""


class TargetLeakDetector:
    """Finds columns that give the target away, and whether they reach a model."""

    def __init__(
        self, history: History, par: Par, predictions: Sequence[tuple[int, int]], source: Source
    ) -> None:
        """`predictions` holds the order and the number of rows of every evaluation."""
        self._history, self._par, self._predictions = history, par, predictions
        self._lineage, self._data = history.lineage, history.lineage.data
        self._source = source
        self._means = GroupMeans(self._data, par)
        self._shared: dict[tuple[ArrayId, ...], list[Suspect]] = {}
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
        """The leak in one evaluation of a model, whose score is of the rows `test`."""
        history, target = self._history, self._data.target
        if target is None:
            return None
        for root in sorted(history.of(event.x.values, event.order).roots):
            roots = history.of(fit.x.values, fit.order).roots - {root}
            shared = (s for other in sorted(roots) for s in self._means_over_both(other, root))
            for suspect in sorted((*self._suspects_of(root), *shared), key=lambda s: not s.sure):
                # Where the training rows were put together apart, they have a column like it.
                alike = (s for r in roots for s in self._suspects_of(r) if s.route == suspect.route)
                reaching = (
                    each
                    for each in (suspect, *alike)
                    if self._reaches(each, features_of(fit, train, history))
                )
                is_stacked = self._is_stacked(suspect, root, event, test)
                if not is_stacked and (reached := next(reaching, None)):
                    by_group = suspect.route == "group_mean"
                    is_unfair = by_group and not self._means.are_fair(reached.by_row, train.real)
                    what, advice = _MESSAGES[suspect.route]
                    is_future = suspect.route == "ahead" and self._data.dataset.time
                    maker = self._maker(suspect, history.first_use.get(root, fit))
                    return Leak(
                        kind="future" if is_future else "target",
                        model_cell=event.cell,
                        estimator=fit.estimator.classes[0],
                        what=what.format(self._data.names[target]),
                        advice=advice,
                        sure=suspect.sure or is_unfair or self._spells_it_out(suspect, maker),
                        step=GROUP_MEANS if by_group else "",
                        **maker.place,
                    )
        return None

    def _spells_it_out(self, suspect: Suspect, maker: Statement) -> bool:
        """Whether a doubtful column is plain arithmetic on each row's own target."""
        target, (made, _, formula) = self._data.target, maker.code.partition("=")
        if target is None or suspect.route != "computed" or self._lagging or not suspect.name:
            return False
        name = re.escape(self._data.names[target])
        own = rf"""\w(?:\.{name}\b|\[["']{name}["']\])"""
        has_call = re.search(r"[\w\]]\(", formula)
        return bool(suspect.name in made and re.search(own, formula) and not has_call)

    def _maker(self, suspect: Suspect, use: ev.Event) -> Statement:
        """The statement that made a column or, for one of the data's, that chose the features."""
        source, name = self._source, suspect.name
        if name and name not in self._data.names:
            # A statement that starts with a call only reads the column, whatever keywords follow.
            made = rf"^(?![\w.]+\()[^=]*({naming(name)})[^=]*=|assign\(.*\b{re.escape(name)}\s*="
            return source.last(use, made)
        if suspect.route in ("group_mean", "ahead"):
            return source.last(
                use, "groupby" if suspect.route == "group_mean" else _LAGGING.pattern
            )
        given = re.search(r"(?:split|fit\w*)\(\s*(\w+)\s*[,)]", source.of(use).code)
        return source.last(use, rf"^(\w+, *)*{given[1]}\b[\w, ]*=") if given else source.of(use)

    @cached_property
    def _lagging(self) -> list[Statement]:
        return [each for each in self._source.statements if _LAGGING.search(each.code)]

    @cached_property
    def _windows(self) -> list[float]:
        """The whole numbers in the code, those beside a window first."""
        code = " ".join(each.code for each in self._lagging)
        code += " ".join(self._source.behind(each.code, each) for each in self._lagging)
        return [float(number) for number in re.findall(r"\b\d{1,4}\b", code)] + [3, 7, 12, 14, 30]

    def _suspects_of(self, root: ArrayId) -> list[Suspect]:
        if root not in self._suspects:
            self._suspects[root] = self._suspects_in(root)
        return self._suspects[root]

    def _suspects_in(self, root: ArrayId) -> list[Suspect]:
        rows, data = self._lineage.rows(root), self._data
        if rows is None:
            return []
        grid, copied = self._lineage.sources(root), self._history.copied_columns(root)
        values, ids = self._lineage.trace.values(root)[rows.sure], rows.ids[rows.sure]
        names = dict(enumerate(self._history.names.get(root, ())))
        words = self._lineage.trace.texts(root)
        suspects = []
        for place, (column, follows) in enumerate(zip(values.T, grid, strict=True)):
            found: tuple[Route, bool] | None = None
            if follows[data.features].any():
                how = self._means.kind_of(column, ids, np.flatnonzero(follows))
                # The training rows may have the same medians.
                found = ("group_mean", how == "mean") if how else None
            elif follows[data.target]:
                found = "copy", True
            elif not (follows.any() or copied[place] or place in words):
                found = self._as_computed(column, ids)
            if found:
                suspects.append(Suspect(self._by_row(column, ids), *found, names.get(place, "")))
        return suspects

    def _means_over_both(self, *roots: ArrayId) -> list[Suspect]:
        """The columns of means by group over a training and a test matrix that were made apart."""
        if roots in self._shared:
            return self._shared[roots]
        found = self._shared[roots] = []
        first, second = (self._lineage.rows(root) for root in roots)
        parts = [self._lineage.trace.values(root) for root in roots]
        if not (first and second) or parts[0].shape[1] != parts[1].shape[1]:
            return found
        ids, names = np.r_[first.ids, second.ids], self._history.names.get(roots[1], ())
        truth, is_test = self._truth(ids), np.arange(len(ids)) >= len(first)
        has_fractions = (parts[1][:MAX_ROWS] % 1 > 0).any(axis=0)
        for place in np.flatnonzero(has_fractions & ~self._history.copied_columns(roots[1])):
            column = np.concatenate([part[:, place] for part in parts])
            if is_mean_with_test_rows(column, truth, is_test):
                name = names[place] if place < len(names) else ""
                found.append(Suspect(self._by_row(column, ids), "group_mean", True, name))
        return found

    def _by_row(self, column: Floats, ids: Ints) -> Floats:
        by_row = np.full(len(self._data) + 1, np.nan)
        by_row[ids] = column
        return by_row

    def _as_computed(self, column: Floats, ids: Ints) -> tuple[Route, bool] | None:
        series = self._lineage.series
        if series is None and self._lagging and not self._par.task.has_classes:
            series = Series(self._par.target, np.arange(len(self._data)))
        is_flag = np.isin(column, (0, 1)).all()
        if len(ids) >= MIN_ROWS and not is_flag and is_group_mean(column, self._truth(ids)):
            return "group_mean", True
        if series and len(ids) and looks_ahead(column, ids, series, self._windows):
            return "ahead", True
        if self._lineage.series and (self._data.dataset.time or len(self._data.features) == 1):
            return None  # A season or a lag tells much of a series, and honestly.
        surely, perhaps = self._limits
        told = self._tells(column, ids)
        if told < perhaps or (series and self._tells(column, ids, series) < surely):
            return None
        # Lags within groups, such as each shop's sales, cannot be told from a leak by numbers.
        return "computed", told >= surely and not self._lagging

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

    def _tells(self, column: Floats, ids: Ints, series: Series | None = None) -> float:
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
        if series:
            earlier = series.places[ids[usable], np.newaxis] - np.arange(1, LAGS + 1)
            known = np.column_stack([known, series.values[np.maximum(earlier, 0)]])
        ours, target = (residual(values[usable], known) for values in (column, truth))
        if ours.std() < TOLERANCE * column[usable].std():
            return 0.0
        chance = 2 / np.sqrt(len(usable))  # Two standard errors.
        return float(abs(np.corrcoef(ours, target)[0, 1]) - chance)

    def _reaches(self, suspect: Suspect, features: ModelFeatures) -> bool:
        """Whether a model got the column, which a ColumnTransformer or a formula may leave out."""
        # Lags are cut from the target, and those of a smooth series come very near to it.
        has_lags = bool(self._lineage.series or self._lagging)
        if features.ids is None:
            return not has_lags
        is_blended = (
            features.steps & kinds.PROJECTIONS and "ColumnTransformer" not in features.steps
        )
        if is_blended and not has_lags:
            return True
        column = suspect.by_row[features.ids]
        usable = np.flatnonzero(np.isfinite(column))[:MAX_ROWS]
        if len(usable) >= max(MIN_ROWS, 2 * features.values.shape[1]):
            left = residual(column[usable], features.values[usable])
            if left.var() < (EXACT**2 if has_lags else REACHED_RESIDUAL) * column[usable].var():
                return True
        real, grid = features.ids >= 0, features.sources()
        if (grid[:, self._data.target] & ~grid[:, self._data.features].any(axis=1)).any():
            return True
        if has_lags or suspect.route == "group_mean":
            return False
        ids, perhaps = features.ids[real], self._limits[1]
        return any(self._tells(column[real], ids) >= perhaps for column in features.values.T)
