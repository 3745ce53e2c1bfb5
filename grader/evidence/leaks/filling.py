"""Gaps that were filled by hand with a statistic, or a model's predictions, of the test rows.

Two things must agree: the numbers that the gaps hold in a model's matrix, and a statement that
fills them with a statistic. Where the training rows' statistic is the same, or is one of groups
that the data does not show, the statement's place and its table tell which rows it is from.
"""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.facts import Leak
from grader.evidence.leaks.by_hand import CLOSE, MIN_TEST_SHARE, ONLY_TEST_SHARE
from grader.evidence.leaks.fills import FREQUENCIES, Fill, find_fills
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.leaks.source import naming
from grader.evidence.lineage.columns import affine_between, follows
from grader.evidence.lineage.lineage import Lineage, Rows
from grader.evidence.lineage.reference import row_set
from grader.evidence.models.features import features_of

# These bound the time.
MAX_COLUMNS, MAX_SPLITS = 40, 4


def filled_by_hand(search: LeakSearch) -> Iterator[Finding]:
    """Examines each column with gaps in the hand-made matrices behind a test."""
    data, detector = search.run.lineage.data, FillDetector(search)
    with_gaps = [k for k in data.features if np.isnan(data.values[:, k]).any()]
    for case in search.prepared_tests() if with_gaps else ():
        found: dict[int, Leak | None] = {}
        for root in sorted(search.provenance(case).roots):
            followed = np.asarray(search.run.lineage.sources(root).any(axis=0))
            for column in [k for k in with_gaps if followed[k]][:MAX_COLUMNS]:
                found[column] = found.get(column) or detector.leak(case, root, column)
        yield from (Finding(case, leak, ("filling", column)) for column, leak in found.items())


class FillDetector:
    """Tells from which rows the value in a column's gaps was learned."""

    def __init__(self, search: LeakSearch) -> None:
        self._source, self._history = search.source, search.run.history
        self._lineage, self._trace = search.run.lineage, search.run.trace
        self._data = self._lineage.data

    def leak(self, case: Case, root: ArrayId, column: int) -> Leak | None:
        rows = self._lineage.rows(root)
        if rows is None:
            return None
        made = self._lineage.sources(root)[:, column] & ~self._history.copied_columns(root)
        known = self._data.values[rows.ids[rows.sure], column]
        values, gaps = self._trace.values(root)[:, made][rows.sure], np.isnan(known)
        if not (made.any() and gaps.any()) or np.isnan(values[gaps]).any():
            return None
        until, ids = self._history.first_use.get(root, case.evaluation.event), rows.ids[rows.sure]
        is_uneven = np.ptp(values[gaps], axis=0).any()
        predicted = is_uneven and self._predicted(case, until, column, ids[gaps], values[gaps])
        computed = [fill for fill in self._fills_of(column, until) if fill.statistic]
        if not (predicted or computed) or not self._reaches(case, column):
            return None
        if predicted:
            return predicted

        only_test = rows.share_among(case.unseen) > ONLY_TEST_SHARE
        fill = self._by_place(case, root, rows, computed)
        affine = None if column in self._data.text else affine_between(known, values[:, 0])
        filled = affine.invert(values[gaps, 0]) if affine else np.full(gaps.sum(), np.nan)
        fair, unfair = row_sets(self._lineage, case)
        unfair += [rows.real] if case.unseen.share_among(rows) > MIN_TEST_SHARE else []
        if is_uneven:
            is_fair, is_unfair = (
                any(
                    self._holds_group_averages(each, column, ids[gaps], filled, computed)
                    for each in sets
                )
                for sets in (fair, unfair)
            )
            fits = fill and (
                fill.groups or fill.statistic == FREQUENCIES or self._is_of(fill, column)
            )
        else:
            ours = np.concatenate([np.array([]), *(self._statistics(column, r) for r in fair)])
            theirs = np.concatenate(
                [self._statistics(column, r) for r in unfair] + self._joined(column)
            )
            is_fair, is_unfair = _is_among(filled[0], ours), _is_among(filled[0], theirs)
            fits = _looks_filled_with(theirs, known, values)
        if is_unfair and not is_fair and fair:
            fill = fill or computed[-1 if only_test else 0]
        elif (is_fair and not is_unfair) or not fits:
            return None
        return self._described(case, fill, column, only_test) if fill else None

    def _is_of(self, fill: Fill, column: int) -> bool:
        """Whether it fills this column by name, or a variable with values that come from it."""
        name, statement = self._data.names[column], fill.statement
        code = self._source.behind(statement.value, statement)
        return fill.names(name) or bool(re.search(naming(name), code))

    def _predicted(
        self, case: Case, until: ev.Event, column: int, ids: Ints, filled: Floats
    ) -> Leak | None:
        """The leak if the gaps in the rows `ids` were predicted by a model of the test rows."""
        source = self._data.values[:, column]
        gaps, known = np.flatnonzero(np.isnan(source)), np.flatnonzero(np.isfinite(source))
        for event in self._trace.events(ev.Predict):
            fit = self._history.fits.get(-1 if event.fit is None else event.fit)
            if event.order > until.order or fit is None or fit.y is None:
                continue
            taught = self._placed(fit.x, fit.y, known)
            seen = np.isfinite(taught)
            if (
                seen[case.unseen.real].mean() >= MIN_TEST_SHARE
                and follows(taught[seen, np.newaxis], source[seen]).all()
                and follows(filled, self._placed(event.x, event.out, gaps)[ids]).all()
            ):
                what = (
                    f"the gaps in `{self._data.names[column]}` were filled in by a model that was "
                    f"fitted on rows that include {case.test_words}"
                )
                advice = (
                    "Split first. Fit the model for the gaps on the training rows alone, and let "
                    "it fill both parts."
                )
                statement = self._source.of(fit, r"\.fit\(")
                return case.leak("preprocessing", statement, what, advice, "model for the gaps")
        return None

    def _placed(self, x: ev.Matrix, values: ev.Matrix, likely: Ints) -> Floats:
        """A vector by the data's rows: the `likely` ones if it has as many, or else those of `x`.

        Another file's rows may follow. The few columns of such an `x` seldom tell its rows apart.
        """
        vector, placed = self._trace.column(values.values), np.full(len(self._data), np.nan)
        rows = self._lineage.rows(x.values)
        if rows and len(rows) == len(vector) and rows.sure.all():
            placed[rows.ids] = vector
        elif len(vector) >= len(likely):
            placed[likely] = vector[: len(likely)]
        elif rows and len(rows) == len(vector):
            placed[rows.ids[rows.sure]] = vector[rows.sure]
        return placed

    def _described(self, case: Case, fill: Fill, column: int, only_test: bool) -> Leak:
        statistic = (
            f"group {fill.statistic}s"
            if fill.groups and fill.statistic != FREQUENCIES
            else fill.statistic
        )
        name, own = (
            self._data.names[column],
            only_test and fill.own and case.evaluation.kind != "cv",
        )
        if own and fill.sizes and len(case.predicted) not in fill.sizes:
            own = False
        rows = "the test rows themselves" if own else f"rows that include {case.test_words}"
        if case.evaluation.kind == "cv":
            advice = "An imputer inside a Pipeline is fitted afresh for each fold."
        elif own:
            advice = f"Keep the training rows' {statistic}, and fill the test rows with that."
        else:
            advice = (
                f"Work out the {statistic} after the split, from the training rows alone, and "
                "fill the gaps of both parts from that."
            )
        what = f"the gaps in `{name}` were filled in by hand with the {statistic} of {rows}"
        reached = case.unseen if own else None
        return case.leak("preprocessing", fill.statement, what, advice, statistic, reached)

    def _by_place(self, case: Case, root: ArrayId, rows: Rows, fills: list[Fill]) -> Fill | None:
        """The statement whose statistic must include the test rows, whatever its value."""
        test, splits = case.unseen, self._trace.events(ev.Split)
        if rows.share_among(test) > ONLY_TEST_SHARE:
            of_test = [fill for fill in fills if len(rows) in fill.sizes]
            is_apart = case.evaluation.kind != "cv" and len(rows) != len(case.trained)
            if is_apart and of_test and all(fill.own for fill in of_test):
                return of_test[0]
        holds_both = min(test.share_among(rows), case.trained.share_among(rows)) > MIN_TEST_SHARE
        first = self._history.first_use.get(root, case.evaluation.event).order
        undivided = first <= splits[0].order if splits else case.evaluation.kind == "cv"
        if holds_both and undivided:
            return fills[0]
        # A later fill of the whole table may be the one that this matrix got.
        fills = [*fills, *(fill for fill in self._unnamed if fill.statistic and not fill.own)]
        if any(fill.statistic and len(case.trained) in fill.sizes for fill in self._unnamed):
            return None
        both = len(row_set(case.trained.real, test.real))
        if all(fill.own and (holds_both or max(fill.sizes, default=0) >= both) for fill in fills):
            return fills[0] if not holds_both or max(fills[0].sizes, default=0) >= both else None
        return None

    def _holds_group_averages(
        self, chosen: Ints, column: int, ids: Ints, filled: Floats, fills: list[Fill]
    ) -> bool:
        """Whether the gaps in the rows `ids` hold the `chosen` rows' averages by group."""
        data, groups = self._data, " ".join(fill.groups for fill in fills)
        named = [
            k
            for k, name in enumerate(data.names)
            if name in groups and re.search(naming(name), groups)
        ]
        if not named or np.isnan(filled).any():
            return False
        kept = pd.Series(data.values[:, column]).where(np.isin(np.arange(len(data)), chosen))
        grouped = kept.groupby([data.values[:, k] for k in named])
        made = (grouped.transform(how).to_numpy(float)[ids] for how in ("mean", "median"))
        return any(np.allclose(filled, each, rtol=CLOSE) for each in made)

    def _reaches(self, case: Case, column: int) -> bool:
        """Whether the model got the column, which a ColumnTransformer may leave out."""
        features = features_of(case.evaluation.model.event, case.trained, self._history)
        if "ColumnTransformer" not in features.steps or features.ids is None:
            return True
        return bool(features.sources()[:, column].any())

    def _statistics(self, column: int, rows: Ints) -> Floats:
        return _centres(self._data.values[rows, column], column in self._data.text)

    def _joined(self, column: int) -> list[Floats]:
        """The statistics of a column of numbers once another file's rows are added."""
        data = self._data
        others = [] if column in data.text else data.others
        return [_centres(np.r_[data.values[:, column], t.values[:, column]], False) for t in others]

    def _fills_of(self, column: int, until: ev.Event) -> list[Fill]:
        """The statements that fill a column by name or, failing those, that name no column."""
        end = (until.cell, until.line or float("inf"))
        fills = [f for f in self._fills if (f.statement.cell, f.statement.line) <= end]
        named = [fill for fill in fills if fill.names(self._data.names[column])]
        fills = named or [fill for fill in fills if fill in self._unnamed]
        if column in self._data.text:  # A mean is more likely that of the numbers beside it.
            fills.sort(key=lambda fill: fill.statistic in ("mean", "median"))
        return sorted(fills, key=lambda fill: self._is_undone(fill, until))

    def _is_undone(self, fill: Fill, until: ev.Event) -> bool:
        """Whether the table that it filled was read afresh later."""
        return any(
            fill.table in each.assigned and ".read_" in each.code
            for each in self._source.before(until)
            if each.cell > fill.statement.cell
        )

    @cached_property
    def _unnamed(self) -> list[Fill]:
        return [fill for fill in self._fills if not any(map(fill.names, self._data.names))]

    @cached_property
    def _fills(self) -> list[Fill]:
        """Every filling of gaps, but for those that only fill another file's."""
        elsewhere = {len(table) for table in self._data.others} - {len(self._data)}
        fills = find_fills(self._source, self._trace)
        return [fill for fill in fills if not (fill.sizes and fill.sizes <= elsewhere)]


def row_sets(lineage: Lineage, case: Case) -> tuple[list[Ints], list[Ints]]:
    """The sets of rows that a statistic may be of: those without test rows, and those with."""
    test = case.unseen
    unfair = [np.arange(len(lineage.data)), row_set(case.trained.real, test.real), test.real]
    if isinstance(case.evaluation.event, ev.CrossValidation):
        return [], unfair  # Every row is a test row in some fold.
    # The model may have got only some of the training rows, beside validation rows.
    splits = lineage.trace.events(ev.Split)[:MAX_SPLITS]
    parts = filter(None, (lineage.rows(split.pieces[0].train) for split in splits))
    clear = [part.real for part in parts if test.share_among(part) < MIN_TEST_SHARE]
    return [case.trained.real, *clear], unfair


def _centres(column: Floats, is_label: bool) -> Floats:
    """A column's mode and, for numbers, its mean and median."""
    column = column[np.isfinite(column)]
    if not len(column):
        return np.array([])
    levels, counts = np.unique(column, return_counts=True)
    mode = levels[counts.argmax()]
    return np.array([mode] if is_label else [mode, column.mean(), np.median(column)])


def _is_among(value: float, statistics: Floats) -> bool:
    return bool((np.abs(statistics - value) <= CLOSE * abs(value)).any())


def _looks_filled_with(statistics: Floats, known: Floats, values: Floats) -> bool:
    """Whether the gaps hold what a statistic would become, however the column was then coded."""
    filled = values[np.isnan(known)][0]
    for statistic in statistics:
        # Rounding, or rows that were dropped later, move a statistic a little.
        below, above = known <= np.floor(statistic), known >= np.ceil(statistic)
        if below.any() and above.any():
            ends = values[
                [np.where(below, known, -np.inf).argmax(), np.where(above, known, np.inf).argmin()]
            ]
            if ((ends.min(axis=0) <= filled) & (filled <= ends.max(axis=0))).all():
                return True
        elif np.isclose(np.interp(statistic, *_sorted(known, values[:, 0])), filled[0], rtol=0.01):
            return True
    return False


def _sorted(known: Floats, column: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(known)[: int(np.isfinite(known).sum())]
    return known[order], column[order]
