"""Maps each matrix of a trace to rows of the assignment's data.

The outputs of splits, transformers and resamplers carry their input's rows. A matrix that no
observed call made is a root, and is recognised by its index, its order, its values or its words.
In a series, a row of lags is the row whose target it predicts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.lineage.by_value import Keys, RowMatch, assign, match, match_scaled
from grader.evidence.lineage.by_words import Messages
from grader.evidence.lineage.columns import MIN_ROWS, Agreement, agreement, alternates_with, sources
from grader.evidence.lineage.hints import Hints
from grader.evidence.lineage.reference import DataTable, ReferenceTable, row_set
from grader.evidence.lineage.series import Series
from grader.evidence.trace import Trace

# With this share of its rows certain, a match is not worth improving by a costlier search.
SURE_ENOUGH = 0.95
# A transformer's output may be dummy columns only, which many rows share. Those prove nothing.
MIN_SURE_IN_OUTPUT = 0.9
# How many outputs are tried for one matrix, and how many of the data's text columns.
MAX_EARLIER_OUTPUTS, MAX_TEXT_COLUMNS = 8, 3
# Bounds the time that one trace can take. A search that fails has tried everything, so costs more.
MAX_EFFORT = 5000
FAILURE_EFFORT = 20
# One root's rows may be found through another's, but not through a chain without end.
MAX_DEPTH = 60
# Stands for a matrix that is not in the trace as such.
UNNUMBERED = ArrayId(-1)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of the data that a matrix holds."""

    ids: Ints
    """The data's row for each row, or -1 for one that is synthetic or from elsewhere."""
    sure: Mask
    """False where the data holds several rows that this one could be."""
    root: ArrayId
    """The matrix, made by hand or by a resampler, that these rows came from."""
    positions: Ints
    """Where each row is in the root matrix."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, chosen: Ints | Mask | slice) -> "Rows":
        return Rows(self.ids[chosen], self.sure[chosen], self.root, self.positions[chosen])

    @property
    def certain_ids(self) -> Ints:
        """The data's row for each row, or -1 where that is not sure."""
        return np.where(self.sure, self.ids, -1)

    @cached_property
    def real(self) -> Ints:
        """The distinct rows of the data among these, sorted."""
        return row_set(self.ids[self.ids >= 0])

    def among(self, other: "Rows") -> Mask:
        """Which of these rows are certainly in `other`. The data's own duplicates are not."""
        shared = self.sure & np.isin(self.ids, other.ids[other.sure], kind="table")
        if self.root == other.root:
            shared |= np.isin(self.positions, other.positions, kind="table")
        return shared

    def share_among(self, other: "Rows") -> float:
        """The share of these rows that are in `other`, among those for which that is known."""
        shared = self.among(other)
        judged = len(self) if self.root == other.root else int(self.sure.sum())
        return min(1.0, float(shared.sum()) / max(judged, 1))


class Lineage:
    """The rows and columns of the data behind each matrix, worked out when first asked for."""

    def __init__(self, trace: Trace, data: DataTable) -> None:
        self.trace, self.data = trace, data
        self._hints = Hints(trace)
        self._rows: dict[ArrayId, Rows | None] = {UNNUMBERED: None}
        self._sources: dict[ArrayId, Mask] = {}
        self._tables: dict[ArrayId, ReferenceTable] = {}
        self._effort = 0
        self._depth = 0
        self._gave_up = False

    @property
    def complete(self) -> bool:
        """Whether every matrix asked about so far was searched for, within the bound on effort."""
        return not self._gave_up

    @cached_property
    def series(self) -> Series | None:
        """The target in time order, if the data is one series of numbers."""
        data, order = self.data, self.data.time_order
        if order is None or data.target is None or data.target in data.text:
            return None
        dates = data.dataset.table.get(data.dataset.time or "")
        return Series(data.values[:, data.target], order, dates)

    def rows(self, array: ArrayId) -> Rows | None:
        """The rows of the data that a matrix holds, or None if it is not made of the data."""
        # A loop, not recursion: a notebook may transform its own output a thousand times.
        pending, parents = [], self._hints.parents
        while array not in self._rows and array in parents:
            pending.append(array)
            array = parents[array][0]
        if array not in self._rows:
            self._rows[array] = None
            self._rows[array] = self._of_root(array)
        rows = self._rows[array]
        for child in reversed(pending):
            positions = parents[child][1]
            rows = self._rows[child] = (
                rows if rows is None or positions is None else rows[positions]
            )
        return rows

    def sources(self, array: ArrayId) -> Mask:
        """For each column of a traced matrix, the columns of the data that it follows."""
        if array not in self._sources:
            rows = self.rows(array)
            ids = rows.certain_ids if rows else np.array([-1])
            self._sources[array] = sources(self.trace.values(array), ids, self.data)
        return self._sources[array]

    def companions(self, array: ArrayId) -> tuple[ArrayId, ...]:
        """What was passed along with this matrix, row for row: usually the target."""
        return tuple(self._hints.companions[array])

    def is_other_file(self, array: ArrayId) -> bool:
        """Whether a matrix holds the rows of another file, such as a test set without labels."""
        root = self._hints.root(array)
        values = self.trace.values(root)
        order = np.arange(len(values))
        for other in (table for table in self.data.others if len(table) == len(values)):
            # A column of row numbers follows that of either file.
            theirs = sources(values, order, other).any(axis=1).sum()
            ours = [
                sources(values, ids, self.data).any(axis=1).sum() for ids in self._guesses(root)
            ]
            if theirs > max(ours, default=0):
                return True
        return False

    def lacks_target(self, array: ArrayId) -> bool:
        """Whether a matrix holds another file's rows, and no other file has true values."""
        others, target = self.data.others, self.data.target
        is_unlabelled = bool(others) and all(np.isnan(t.values[:, target]).all() for t in others)
        return is_unlabelled and self.rows(array) is None and self.is_other_file(array)

    def recognise(self, values: Floats, array: ArrayId = UNNUMBERED) -> Rows | None:
        """Find a root's rows by its index, its order or, failing those, its values."""
        if len(values) < MIN_ROWS or (array != UNNUMBERED and self.is_other_file(array)):
            return None
        found = self._in_series(values, array) or self._by_words(array)
        found = found or self._by_guess_or_values(values, array)
        if found is None:
            return self._of_companion(array)
        return Rows(found.ids, found.sure, array, np.arange(len(values)))

    def by_lags(self, values: Floats, trained_on: ArrayId) -> Rows | None:
        """The rows of a series that a model predicts, from lags like those it was trained on."""
        trained = self.rows(trained_on)
        if not (self.series and trained and trained.ids[0] >= 0):
            return None
        ids = self.series.rows_like(values, self.trace.values(trained_on), int(trained.ids[0]))
        return None if ids is None else Rows(ids, ids >= 0, UNNUMBERED, np.arange(len(ids)))

    def _of_root(self, array: ArrayId) -> Rows | None:
        if self._depth > MAX_DEPTH:
            self._gave_up = True
            return None
        self._depth += 1
        made = self._hints.resampled.get(array)
        rows = self._resampled(made) if made else None
        rows = rows or self.recognise(self.trace.values(array), array)
        self._depth -= 1
        return rows

    def _resampled(self, event: ev.Resample) -> Rows | None:
        """A resampler's output is a root of its own, so that copies show as repeated rows."""
        given, out = self.rows(event.x.values), event.out.values
        if given is None:
            return None
        if event.origins is not None:
            origins = self.trace.positions(event.origins)
        else:
            both = np.vstack([self.trace.values(out), self.trace.values(event.x.values)])
            codes = np.unique(np.nan_to_num(both), axis=0, return_inverse=True)[1].ravel()
            origins = assign([Keys(codes[: -len(given)], codes[-len(given) :])]).ids
        real = origins >= 0
        ids = np.where(real, given.ids[origins], -1)
        return Rows(ids, real & given.sure[origins], out, np.arange(len(ids)))

    def _in_series(self, values: Floats, array: ArrayId) -> RowMatch | None:
        series, hints = self.series, self._hints
        if series is None or array == UNNUMBERED:
            return None
        ids = None
        if array in hints.targets:
            start = series.start_of(self.trace.values(hints.targets[array])[:, 0])
            ids = None if start is None else series.rows_from(start, len(values))
        elif hints.trained_on.get(array, array) != array:
            found = self.by_lags(values, hints.trained_on[array])
            ids = found.ids if found else None
        beside = hints.companions[array] if array in hints.trained_on else []
        for other in [*beside, array] if values.shape[1] == 1 else beside:
            if (
                ids is None
                and (start := series.start_of(self.trace.values(other)[:, 0])) is not None
            ):
                ids = series.rows_from(start, len(values))
        return None if ids is None else RowMatch(ids, ids >= 0)

    @cached_property
    def _messages(self) -> list[Messages]:
        data = self.data
        columns = [k for k, kind in enumerate(data.kinds) if kind == "text"][:MAX_TEXT_COLUMNS]
        table = data.dataset.table
        return [Messages(table.iloc[:, k].fillna("").astype(str).tolist()) for k in columns]

    def _by_words(self, array: ArrayId) -> RowMatch | None:
        if array == UNNUMBERED or not self._messages:
            return None
        columns = list(self.trace.texts(array).values())
        pairs = [(messages, texts) for messages in self._messages for texts in columns]
        for ids in self._guesses(array):
            if any(messages.agree(texts, ids) for messages, texts in pairs):
                return RowMatch(ids, ids >= 0)
        if self.trace.values(array).shape[1] > MAX_TEXT_COLUMNS:
            return None  # A table's other columns tell more.
        return next(filter(None, (messages.find(texts) for messages, texts in pairs)), None)

    def _by_guess_or_values(self, values: Floats, array: ArrayId) -> RowMatch | None:
        beside = [self.trace.values(other) for other in self._hints.companions[array]]
        with_target = np.hstack([values, *beside])
        best: RowMatch | None = None
        for ids in self._guesses(array):
            strength = agreement(with_target, ids, self.data)
            if strength is Agreement.CERTAIN or (
                strength and alternates_with(values, ids, self.data)
            ):
                return RowMatch(ids, ids >= 0)
            if strength and best is None:
                best = RowMatch(ids, ids >= 0)
        return self._by_values(values, with_target, array) or best

    def _of_companion(self, array: ArrayId) -> Rows | None:
        """Features that nothing else identifies have the rows of the target that a split gave."""
        targets = [each for each in self._hints.companions[array] if each in self._hints.parents]
        return next(filter(None, map(self.rows, targets)), None)

    def _guesses(self, array: ArrayId) -> list[Ints]:
        """The rows that a pandas index or the data's own order would mean."""
        if array == UNNUMBERED:
            return []
        data, length = self.data, self.trace.length(array)
        indexes = [self.trace.positions(index) for index in self._hints.indexes[array]]
        orders = [np.arange(len(data))]
        if length != len(data):
            orders += data.tidied
        elif data.time_order is not None:
            orders.append(data.time_order)
        guesses = [*indexes, *orders]
        for other in (table for table in data.others if len(table) < length):
            # The data with another file's rows after it, or before it.
            gap, kept = np.full(len(other), -1), length - len(other)
            for ids in [*(index[:kept] for index in indexes), *orders]:
                guesses.append(np.concatenate([ids, gap]))
            guesses.append(np.concatenate([gap, orders[0]]))
        fitting = [ids for ids in guesses if len(ids) == length and -1 <= ids.min() <= ids.max()]
        return list({ids.tobytes(): ids for ids in fitting if ids.max() < len(data)}.values())

    def _by_values(self, values: Floats, with_target: Floats, array: ArrayId) -> RowMatch | None:
        if self._effort > MAX_EFFORT:
            self._gave_up = True
            return None
        attempts: list[Callable[[], RowMatch | None]] = [
            lambda: match(values, self.data),
            lambda: self._in_earlier_output(values, array),
            lambda: match(with_target, self.data) if with_target.shape != values.shape else None,
            lambda: match_scaled(with_target, self.data),
        ]
        best: RowMatch | None = None
        for attempt in attempts:
            found = attempt()
            if found and (best is None or found.sure.sum() > best.sure.sum()):
                best = found
            if best and best.sure.sum() > SURE_ENOUGH * np.sum(best.ids >= 0):
                break
        self._effort += 1 if best else FAILURE_EFFORT
        return best

    def _in_earlier_output(self, values: Floats, array: ArrayId) -> RowMatch | None:
        """Find the rows of a slice of a transformer's output, or of outputs put side by side."""
        outputs = {event.out.values for event in self.trace.events(ev.Transform)}
        earlier = [
            n for n in {*outputs, *self._hints.resampled} if n < array or array == UNNUMBERED
        ]
        earlier = [n for n in earlier if self.trace.length(n) >= len(values)]
        for output in sorted(earlier, reverse=True)[:MAX_EARLIER_OUTPUTS]:
            if output not in self._tables:
                self._tables[output] = ReferenceTable(self.trace.values(output))
            found = _as_slice(values, self._tables[output].values)
            found, rows = found or match(values, self._tables[output]), self.rows(output)
            if found and rows and (found.ids >= 0).all() and found.sure.mean() > MIN_SURE_IN_OUTPUT:
                return RowMatch(rows.ids[found.ids], found.sure & rows.sure[found.ids])
        return None


def _as_slice(values: Floats, whole: Floats) -> RowMatch | None:
    """The positions of a matrix that is the beginning or the end of another."""
    for start in (0, len(whole) - len(values)):
        if np.array_equal(values, whole[start : start + len(values)], equal_nan=True):
            return RowMatch(np.arange(len(values)) + start, np.ones(len(values), dtype=bool))
    return None
