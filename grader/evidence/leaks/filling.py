"""Gaps that were filled by hand with a mean, median or mode that includes the test rows.

Two things must agree: the numbers that the gaps hold in a model's matrix, and a statement that
fills them with a statistic. Where the training rows' statistic is the same, or is one of groups
that the data does not show, the statement's place and its table tell which rows it is from.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.facts import Leak
from grader.evidence.leaks.by_hand import CLOSE, MIN_TEST_SHARE, ONLY_TEST_SHARE
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.leaks.source import Statement, base_name, naming
from grader.evidence.lineage.columns import affine_between
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import row_set
from grader.evidence.models.features import features_of

_STATISTIC = re.compile(r"\b(?:nan)?(mean|median|mode)\b\s*[()'\"]|value_counts|most_common")
_DRAWING = re.compile(r"choice\(.*(count|dropna)|dropna\(\)\.sample\(")
_GAP_TEST = re.compile(r"\bis(null|na|nan)\(|replace\(\s*(np|numpy)\.n[aA][nN]|nan_to_num")
_BY_GROUP = re.compile(r"groupby|pivot_table")
FREQUENCIES = "frequencies"
# Bounds the time on a wide table.
MAX_COLUMNS = 40


@dataclass(frozen=True)
class Fill:
    """A statement that fills gaps."""

    statement: Statement
    statistic: str
    """"mean", "median", "mode" or "frequencies"; empty where it fills with a constant."""
    by_group: bool
    own: bool
    """The statistic is that of the very table that is filled."""
    sizes: frozenset[int]
    """The numbers of rows of the tables that it was seen to fill."""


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
        fills = self._fills_of(column, self._history.first_use.get(root, case.evaluation.event))
        computed = [fill for fill in fills if fill.statistic]
        if not computed or not self._reaches(case, column):
            return None

        test = case.unseen
        only_test = rows.share_among(test) > ONLY_TEST_SHARE
        unfair = [np.arange(len(self._data)), row_set(case.trained.real, test.real), test.real]
        unfair += [rows.real] if test.share_among(rows) > MIN_TEST_SHARE else []
        theirs = [self._statistics(column, each) for each in unfair] + self._joined(column)
        in_folds = isinstance(case.evaluation.event, ev.CrossValidation)
        fair = self._statistics(column, row_set() if in_folds else case.trained.real)
        fill = self._by_place(case, root, rows, computed)
        affine = None if column in self._data.text else affine_between(known, values[:, 0])
        if not np.ptp(values[gaps], axis=0).any():
            value = affine.invert(values[gaps, 0])[0] if affine else np.nan
            is_fair, is_unfair = _is_among(value, fair), _is_among(value, np.concatenate(theirs))
            if is_fair and not is_unfair:
                return None
            if is_unfair and not is_fair and not in_folds:
                fill = fill or computed[-1 if only_test else 0]
            elif not _looks_filled_with(np.concatenate(theirs), known, values):
                return None
        elif affine and (
            test_groups := self._from_groups(case, rows, column, affine.invert(values[gaps, 0]))
        ):
            fill = fill or computed[-1 if only_test else 0]
            only_test = only_test and test_groups == "own"
        elif fill and not (
            fill.by_group or fill.statistic == FREQUENCIES or self._names(fill, column)
        ):
            return None
        return self._described(case, fill, column, only_test) if fill else None

    def _described(self, case: Case, fill: Fill, column: int, only_test: bool) -> Leak:
        statistic = (
            f"group {fill.statistic}s"
            if fill.by_group and fill.statistic != FREQUENCIES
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

    def _from_groups(self, case: Case, rows: Rows, column: int, filled: Floats) -> str:
        """Whose group means or medians the gaps hold, if not the training rows': "all" or "own"."""
        table, ids = self._data.dataset.table, rows.ids[rows.sure]
        gaps = ids[np.isnan(self._data.values[ids, column])]
        keys = [
            name
            for fill in self._fills
            for name in self._data.names
            if fill.by_group and name != self._data.names[column]
            if re.search(naming(name), self._source.behind(fill.statement.code, fill.statement))
        ]
        keys = list(dict.fromkeys(keys))
        if not keys:
            return ""

        def holds_those_of(chosen: Ints) -> bool:
            kept = table.iloc[:, column].where(np.isin(np.arange(len(table)), chosen))
            groups = kept.groupby([table[key] for key in keys])
            made = (groups.transform(how).to_numpy(float)[gaps] for how in ("mean", "median"))
            return any(np.allclose(filled, each, rtol=CLOSE) for each in made)

        if holds_those_of(case.trained.real):
            return ""
        if holds_those_of(np.arange(len(table))):
            return "all"
        return "own" if holds_those_of(case.unseen.real) else ""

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

    def _names(self, fill: Fill, column: int) -> bool:
        return bool(re.search(naming(self._data.names[column]), _filled_part(fill.statement)))

    def _fills_of(self, column: int, until: ev.Event) -> list[Fill]:
        """The statements that fill a column by name or, failing those, that name no column."""
        end = (until.cell, until.line or float("inf"))
        fills = [f for f in self._fills if (f.statement.cell, f.statement.line) <= end]
        named = [fill for fill in fills if self._names(fill, column)]
        return named or [fill for fill in fills if fill in self._unnamed]

    @cached_property
    def _unnamed(self) -> set[Fill]:
        any_column = re.compile("|".join(map(naming, self._data.names)))
        return {f for f in self._fills if not any_column.search(_filled_part(f.statement))}

    @cached_property
    def _fills(self) -> list[Fill]:
        """Every statement that fills gaps, but for those that only fill another file's."""
        looks = [look for look in self._trace.events(ev.Inspection) if look.kind == "gaps"]
        elsewhere = {len(table) for table in self._data.others} - {len(self._data)}
        fills = []
        parts = ((s, *part) for s in self._source.statements for part in self._parts(s))
        for statement, table, value in parts:
            sizes = frozenset(look.table.rows for look in looks if statement.holds(look))
            code = self._source.behind(value, statement, table)
            found = _STATISTIC.search(code)
            own = re.search(rf"(?<![\w.]){table}\b", code) is not None
            own = own and not re.search(r"train|\[\s*:\s*\w|\.i?loc\[", code.replace(table, ""))
            by_group = bool(_BY_GROUP.search(code + statement.code))
            if not (sizes and sizes <= elsewhere):
                statistic = (found[1] or "mode") if found else ""
                statistic = FREQUENCIES if _DRAWING.search(code) else statistic
                fills.append(Fill(statement, statistic, by_group, own, sizes))
        return fills

    def _parts(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """Each variable that a statement fills, with the code of the value that fills it."""
        node, code = statement.node, statement.code
        is_kept = isinstance(node, ast.Assign | ast.Return) or re.search("inplace|fit|split", code)
        if node is None or not is_kept:
            return
        if "fillna" in code:
            for call in ast.walk(node):
                if isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "fillna":
                    given = [*call.args, *(keyword.value for keyword in call.keywords)]
                    yield base_name(call.func), " ".join(map(ast.unparse, given))
        elif isinstance(node, ast.Assign):
            table = base_name(node.targets[0])
            if not isinstance(node.targets[0], ast.Name) and _GAP_TEST.search(code):
                yield table, statement.value
            elif ".apply(" in code:  # A function may return a statistic for each gap.
                returned = " ".join(each.code for each in self._source.called_by(statement))
                if _STATISTIC.search(returned):
                    yield table, returned


def _filled_part(statement: Statement) -> str:
    """The code that says what is filled: not the groups that the value is worked out by."""
    if isinstance(statement.node, ast.Assign):
        target = statement.node.targets[0]
        if isinstance(target, ast.Subscript | ast.Attribute):
            chosen = getattr(getattr(target, "slice", None), "elts", [target])[-1]
            return ast.unparse(chosen)
    return re.sub(r"groupby\([^()]*\)", "", statement.code)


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
