"""Scaling and filling that were written by hand, with statistics that include the test rows.

No call is observed, so the evidence is in the numbers: the centre and scale that a column was
given are recovered, and compared with the statistics of the training rows and of the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import leak
from grader.evidence.leaks.transformers import MIN_SHARE, past_of
from grader.evidence.lineage.columns import line_between
from grader.evidence.lineage.history import History
from grader.evidence.lineage.table import row_set
from grader.evidence.models.features import raw_columns
from grader.evidence.models.trials import Trial
from grader.evidence.text import Text

_SCALING = r"\.(std|max|quantile|ptp)\(|\b(zscore|scale|std|max)\("
_FILLING = r"fillna|isnan|nan_to_num"
# Wide enough for float32, and far narrower than leaving out the test rows moves a statistic.
CLOSE = 2e-6


@dataclass(frozen=True)
class Constant:
    """A number that a column was scaled or filled with."""

    source: int
    """The data's column."""
    value: float
    fills: bool = False
    alone: bool = False
    """A divisor with no centre."""


class HandWork:
    def __init__(self, history: History, text: Text) -> None:
        self.history, self.text = history, text
        self.lineage, self.trace, self.data = history.lineage, history.trace, history.lineage.data
        loads = [look for look in self.trace.events(ev.Look) if look.kind == "load"][:20]
        samples = [self.trace.values(look.table.sample).ravel() for look in loads]
        numbers = np.unique(np.concatenate([np.array([]), *samples]))
        # Long fractions only: a scaled column may hold 0.25 by chance.
        self._loaded = numbers[numbers != numbers.round(7)]
        self._constants: dict[int, list[Constant]] = {}
        self._centred: dict[tuple[int, ...], bool] = {}
        self._statistics: dict[tuple[int, bytes], Floats] = {}

    def leaks(self, trial: Trial) -> Iterator[tuple[int, Leak | None]]:
        """Each hand-made matrix behind a trial, with its leak if it has one."""
        for root in sorted(past_of(trial, self.history).roots):
            if self.lineage.rows(root) is not None:
                yield root, self._leak(root, trial)

    def _leak(self, root: int, trial: Trial) -> Leak | None:
        rows, model = self.lineage.rows(root), trial.model
        if rows is None or trial.rows is None or model.rows is None:
            return None
        test = trial.rows[~trial.seen]
        holds_test = test.share_among(rows) > MIN_SHARE
        only_test = holds_test and rows.share_among(test) > 0.9
        # In a library's cross-validation, every row is a test row in some fold.
        train = model.rows.real if model.event is not trial.event else np.array([], dtype=np.int64)
        suspects = [row_set(train, test.real), np.arange(len(self.data)), test.real]
        suspects += [rows.real] if holds_test else []
        splits = self.trace.events(ev.Split)
        before_split = holds_test and any(
            p.whole.values == root for s in splits[:1] for p in s.pieces
        )
        culprit = next(
            (
                constant
                for constant in self._constants_of(root)
                if self._is_from(constant, suspects, train, before_split)
            ),
            None,
        )
        # Where the rows were sliced apart by hand, the centred matrix itself is never seen.
        others = self.history.of(model.event.x.values, model.event.order).roots - {root}
        wholes = [[root], *([root, other] for other in others if only_test)]
        if culprit is None and not (holds_test and any(map(self._is_centred, wholes))):
            return None
        fills = culprit is not None and culprit.fills
        column = f"`{self.data.names[culprit.source]}`" if culprit else "a column"
        whose = "the test rows' own" if only_test and self._is_centred([root]) else "all rows'"
        what = (
            f"{column} was {'filled in' if fills else 'scaled'} by hand with {whose} statistics, "
            "not those of the training rows alone"
        )
        until = self.history.first_use.get(root, trial.event).cell
        cell = self.text.last_cell_with(_FILLING if fills else _SCALING, until)
        return leak("preprocessing", cell, trial, what)

    def _is_from(
        self, constant: Constant, suspects: list[Ints], train: Ints, before_split: bool
    ) -> bool:
        if not any(self._is_statistic(constant, rows) for rows in suspects):
            return False
        is_round = float(f"{constant.value:.2g}") == float(f"{constant.value:.6g}")
        if is_round and constant.alone:
            return False  # `age / 100` needs no statistic, even where one happens to be 100.
        if not self._is_statistic(constant, train):
            return True
        # The training rows may have the same minimum or median. Then only the order tells.
        return before_split

    def _is_statistic(self, constant: Constant, rows: Ints) -> bool:
        key = (constant.source, rows.tobytes())
        if key not in self._statistics:
            if len(self._statistics) > 2000:
                self._statistics.clear()
            self._statistics[key] = _statistics(self.data.values[rows, constant.source])
        gaps = np.abs(self._statistics[key] - constant.value)
        return bool((gaps <= CLOSE * abs(constant.value)).any())

    def _constants_of(self, root: int) -> list[Constant]:
        if root not in self._constants:
            self._constants[root] = list(self._recover(root))
        return self._constants[root]

    def _recover(self, root: int) -> Iterator[Constant]:
        rows = self.lineage.rows(root)
        if rows is None:
            return
        values, known = self.trace.values(root)[rows.sure], self.data.values[rows.ids[rows.sure]]
        as_loaded = self._as_loaded(values)
        own = ~self.history.borrowed[root][:, np.newaxis]
        for column, source in np.argwhere(self.lineage.sources(root) & own).tolist():
            if source in self.data.text or len(self.data.columns[source].distinct) <= 2:
                continue
            line = line_between(known[:, source], values[:, column])
            if line is None:
                continue
            if not line.is_identity and not as_loaded[column]:
                alone = abs(line.centre) <= 1e-6 * abs(line.scale)
                yield Constant(source, line.scale, alone=alone)
                if not alone:
                    yield Constant(source, line.centre)
            filled = line.invert(values[np.isnan(known[:, source]), column])
            if len(filled) and np.ptp(filled) == 0 and filled[0] != 0:
                yield Constant(source, float(filled[0]), fills=True)

    def _as_loaded(self, values: Floats) -> Mask:
        """The columns that nobody touched. Some data is handed out already standardised."""
        loaded = [np.isin(self._loaded, column).sum() >= 2 for column in values.T]
        return np.asarray(raw_columns(values, self.data) | np.array(loaded, dtype=bool))

    def _is_centred(self, roots: list[int]) -> bool:
        key = tuple(roots)
        if key not in self._centred:
            self._centred[key] = self._has_centred_column(roots)
        return self._centred[key]

    def _has_centred_column(self, roots: list[int]) -> bool:
        """A mean of exactly zero can only come from these very rows, whatever was done before."""
        parts = [self.trace.values(root) for root in roots]
        if len({part.shape[1] for part in parts}) > 1:
            return False
        values = np.vstack(parts)
        centred = np.abs(values.mean(axis=0)) < 1e-7 * values.std(axis=0)
        values = values[:, centred & ~self.history.borrowed[roots[0]]]
        return any(len(np.unique(column)) > 10 for column in values.T[~self._as_loaded(values)])


def _statistics(column: Floats) -> Floats:
    column = column[np.isfinite(column)]
    if len(column) < 2:
        return np.array([])
    low, lower, median, upper, high = np.quantile(column, [0, 0.25, 0.5, 0.75, 1])
    spreads = [column.std(), column.std(ddof=1), high - low, upper - lower, max(high, -low)]
    return np.array([column.mean(), median, low, high, *spreads])
