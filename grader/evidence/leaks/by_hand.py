"""Scaling that was written by hand, with statistics that include the test rows.

No call is observed, so the evidence is in the numbers: the centre and scale that a column was
given are recovered, and compared with the statistics of the training rows and of the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.facts import Leak
from grader.evidence.leaks.finding import with_counts
from grader.evidence.leaks.source import Source, naming
from grader.evidence.lineage.columns import affine_between
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import TOLERANCE, row_set
from grader.evidence.models.features import raw_columns

_SCALING = r"\.(std|max|quantile|ptp)\(|\b(scale|std|max)\(|\bzscore\b"
# Wide enough for float32, and far narrower than leaving out the test rows moves a statistic.
CLOSE = 2e-6
# Below this share of the test rows, an overlap is the data's own duplicates or a slip of a slice.
MIN_TEST_SHARE = 0.1
# A matrix with more than this share of test rows is the test set. It changes only the message.
ONLY_TEST_SHARE = 0.9
# A mean within this share of the spread is zero by design. Chance leaves 1 / sqrt(rows).
CENTRED = 1e-7
# A column with no more values than this, such as a balanced coding of -1 and 1, may be centred
# with no statistic.
MAX_CODED_VALUES = 10
# A scaled column may hold a loaded number of this many decimals, such as 0.25, by chance.
CHANCE_DECIMALS = 7
# These bound the time and the memory.
MAX_LOADS, MAX_KEPT_STATISTICS = 20, 2000


@dataclass(frozen=True)
class Constant:
    """A number that a column was scaled with."""

    source: int
    """The data's column."""
    value: float
    alone: bool = False
    """Whether it is a divisor with no centre."""


class ByHandDetector:
    """Finds columns that were scaled by hand with statistics of the test rows."""

    def __init__(self, history: History, source: Source) -> None:
        self.history, self.source = history, source
        self.lineage, self.trace, self.data = history.lineage, history.trace, history.lineage.data
        loads = [look for look in self.trace.events(ev.Inspection) if look.kind == "load"][
            :MAX_LOADS
        ]
        samples = [self.trace.values(look.table.sample).ravel() for look in loads]
        numbers = np.unique(np.concatenate([np.array([]), *samples]))
        self._loaded = numbers[numbers != numbers.round(CHANCE_DECIMALS)]
        self._constants: dict[ArrayId, list[Constant]] = {}
        self._centred: dict[tuple[ArrayId, ...], bool] = {}
        self._statistics: dict[tuple[int, bytes], Floats] = {}

    def leak(
        self,
        root: ArrayId,
        fit: ev.Fit | ev.CrossValidation,
        train: Rows,
        event: ev.Predict | ev.CrossValidation,
        test: Rows,
    ) -> Leak | None:
        """The leak that one hand-made matrix brings into one evaluation of a model."""
        rows = self.lineage.rows(root)
        if rows is None:
            return None
        holds_test = test.share_among(rows) > MIN_TEST_SHARE
        only_test = holds_test and rows.share_among(test) > ONLY_TEST_SHARE
        # In a library's cross-validation, every row is a test row in some fold.
        fair = train.real if fit is not event else row_set()
        unfair = [row_set(fair, test.real), np.arange(len(self.data)), test.real]
        unfair += [rows.real] if holds_test else []
        wholes = [p.whole.values for split in self.trace.events(ev.Split)[:1] for p in split.pieces]
        before_split = holds_test and root in wholes
        if root not in self._constants:
            self._constants[root] = list(self._recover(root, rows))
        culprits = (
            c for c in self._constants[root] if self._is_from(c, unfair, fair, before_split)
        )
        culprit = next(culprits, None)
        # Where the rows were sliced apart by hand, the centred matrix itself is never seen.
        others = self.history.of(fit.x.values, fit.order).roots - {root}
        stacks = [(root,), *((root, other) for other in others if only_test)]
        if culprit is None and not (holds_test and any(map(self._is_centred, stacks))):
            return None
        name = self.data.names[culprit.source] if culprit else ""
        own = only_test and self._is_centred((root,))
        own |= (
            culprit is not None
            and not any(self._is_statistic(culprit, r) for r in unfair[:2])
            and only_test
        )
        patterns = [rf"(?=.*({naming(name)})).*=.*({_SCALING})"] if name else []
        until = self.history.first_use.get(root, event)
        statement = self.source.last(until, *patterns, rf"=.*({_SCALING})", _SCALING)
        if fit is event:
            advice = "A scaler inside a Pipeline is fitted afresh for each fold."
        elif own:
            advice = "Keep the training rows' centre and spread, and scale the test rows by those."
        else:
            advice = (
                "Work out the centre and spread after the split, from the training rows alone, "
                "and scale both parts by them."
            )
        whose = "the test rows' own" if own else "all rows'"
        leak = Leak(
            kind="preprocessing",
            model_cell=event.cell,
            estimator=fit.estimator.classes[0],
            what=f"{f'`{name}`' if name else 'a column'} was scaled by hand with {whose} "
            "statistics, not those of the training rows alone",
            advice=advice,
            **statement.place,
        )
        if fit is event:
            return leak
        return with_counts(leak, "scaling", train, test, test if own else None)

    def _is_from(
        self, constant: Constant, unfair: list[Ints], fair: Ints, before_split: bool
    ) -> bool:
        """Whether a constant is a statistic of some `unfair` rows, rather than the `fair` ones."""
        ours = self.data.values[:, constant.source]
        joined = (np.r_[ours, other.values[:, constant.source]] for other in self.data.others)
        if not any(self._is_statistic(constant, rows) for rows in unfair) and not any(
            _is_close(constant, _statistics(column)) for column in joined
        ):
            return False
        is_round = float(f"{constant.value:.2g}") == float(f"{constant.value:.6g}")
        if is_round and constant.alone:
            return False  # `age / 100` needs no statistic, even where one happens to be 100.
        # The training rows may have the same minimum or median. Then only the order tells.
        return before_split or not self._is_statistic(constant, fair)

    def _is_statistic(self, constant: Constant, rows: Ints) -> bool:
        key = (constant.source, rows.tobytes())
        if key not in self._statistics:
            if len(self._statistics) > MAX_KEPT_STATISTICS:
                self._statistics.clear()
            self._statistics[key] = _statistics(self.data.values[rows, constant.source])
        return _is_close(constant, self._statistics[key])

    def _recover(self, root: ArrayId, rows: Rows) -> Iterator[Constant]:
        """The numbers that a root's columns were scaled with."""
        if not rows.sure.any():
            return
        values, known = self.trace.values(root)[rows.sure], self.data.values[rows.ids[rows.sure]]
        as_loaded = self._as_loaded(values)
        own = ~self.history.copied_columns(root)[:, np.newaxis]
        for column, source in np.argwhere(self.lineage.sources(root) & own).tolist():
            if source in self.data.text or len(self.data.columns[source].distinct) <= 2:
                continue
            affine = affine_between(known[:, source], values[:, column])
            if affine is None:
                continue
            if not affine.is_identity and not as_loaded[column]:
                alone = abs(affine.centre) <= TOLERANCE * abs(affine.scale)
                yield Constant(source, affine.scale, alone=alone)
                if not alone:
                    yield Constant(source, affine.centre)

    def _as_loaded(self, values: Floats) -> Mask:
        """The columns that nobody touched. Some data is handed out already standardised."""
        loaded = [np.isin(self._loaded, column).sum() >= 2 for column in values.T]
        return np.asarray(raw_columns(values, self.data) | np.array(loaded, dtype=bool))

    def _is_centred(self, roots: tuple[ArrayId, ...]) -> bool:
        if roots not in self._centred:
            self._centred[roots] = self._has_centred_column(roots)
        return self._centred[roots]

    def _has_centred_column(self, roots: tuple[ArrayId, ...]) -> bool:
        """Whether a column's mean is exactly zero, which only these very rows can bring about."""
        parts = [self.trace.values(root) for root in roots]
        if len({part.shape[1] for part in parts}) > 1:
            return False
        values = np.vstack(parts)
        centred = np.abs(values.mean(axis=0)) < CENTRED * values.std(axis=0)
        values = values[:, centred & ~self.history.copied_columns(roots[0])]
        changed = values.T[~self._as_loaded(values)]
        return any(len(np.unique(column)) > MAX_CODED_VALUES for column in changed)


def _is_close(constant: Constant, statistics: Floats) -> bool:
    return bool((np.abs(statistics - constant.value) <= CLOSE * abs(constant.value)).any())


def _statistics(column: Floats) -> Floats:
    column = column[np.isfinite(column)]
    if len(column) < 2:
        return np.array([])
    low, lower, median, upper, high = np.quantile(column, [0, 0.25, 0.5, 0.75, 1])
    spreads = [column.std(), column.std(ddof=1), high - low, upper - lower, max(high, -low)]
    return np.array([column.mean(), median, low, high, *spreads])
