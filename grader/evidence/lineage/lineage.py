"""Maps each matrix of a trace to rows of the assignment's data.

The outputs of splits and transformers carry their input's rows. A matrix that no observed call
made is a root, and is recognised by its index, its order or its values.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.events import ArrayId
from grader.evidence.lineage.by_value import RowMatch, match, match_scaled
from grader.evidence.lineage.columns import MIN_ROWS, Agreement, agreement, sources
from grader.evidence.lineage.reference import DataTable, ReferenceTable, row_set
from grader.evidence.trace import Trace

# With this share of its rows certain, a match is not worth improving by a costlier search.
SURE_ENOUGH = 0.95
# A transformer's output may be dummy columns only, which many rows share. Those prove nothing.
MIN_SURE_IN_OUTPUT = 0.9
# How many outputs, pandas indexes and companions are tried for one matrix.
MAX_EARLIER_OUTPUTS, MAX_INDEXES, MAX_COMPANIONS = 8, 3, 2
# Bounds the time that one trace can take. A search that fails has tried everything, so costs more.
MAX_EFFORT = 5000
FAILURE_EFFORT = 20
# Stands for a matrix that is not in the trace as such.
UNNUMBERED = ArrayId(-1)


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of the data that a matrix holds."""

    ids: Ints
    """The data's row for each row, or -1 for one that is synthetic or typed in."""
    sure: Mask
    """False where the data holds several rows that this one could be."""
    root: ArrayId
    """The matrix, made by no observed call, that these rows came from."""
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
        self._parent: dict[ArrayId, tuple[ArrayId, Ints | None]] = {}
        self._indexes: dict[ArrayId, list[ArrayId]] = defaultdict(list)
        self._companions: dict[ArrayId, list[ArrayId]] = defaultdict(list)
        self._rows: dict[ArrayId, Rows | None] = {UNNUMBERED: None}
        self._sources: dict[ArrayId, Mask] = {}
        self._tables: dict[ArrayId, ReferenceTable] = {}
        self._effort = 0
        self._gave_up = False
        self._link_outputs()
        self._collect_hints()

    @property
    def complete(self) -> bool:
        """Whether every matrix asked about so far was searched for, within the bound on effort."""
        return not self._gave_up

    def rows(self, array: ArrayId) -> Rows | None:
        """The rows of the data that a matrix holds, or None if it is not made of the data."""
        # A loop, not recursion: a notebook may transform its own output a thousand times.
        pending = []
        while array not in self._rows and array in self._parent:
            pending.append(array)
            array = self._parent[array][0]
        if array not in self._rows:
            self._rows[array] = None
            self._rows[array] = self.recognise(self.trace.values(array), array)
        rows = self._rows[array]
        for child in reversed(pending):
            positions = self._parent[child][1]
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
        return tuple(self._companions[array])

    def recognise(self, values: Floats, array: ArrayId = UNNUMBERED) -> Rows | None:
        """Find a root's rows by its index, its order or, failing those, its values."""
        if len(values) < MIN_ROWS:
            return None
        beside = [self.trace.values(other) for other in self._companions[array][:MAX_COMPANIONS]]
        with_target = np.hstack([values, *beside])
        guesses = [(agreement(with_target, ids, self.data), ids) for ids in self._guesses(array)]
        strength, ids = max(guesses, key=lambda g: g[0], default=(Agreement.NONE, np.array([])))
        found = (
            None if strength is Agreement.CERTAIN else self._by_values(values, with_target, array)
        )
        if found is None and strength:
            found = RowMatch(ids, np.ones(len(ids), dtype=bool))
        return Rows(found.ids, found.sure, array, np.arange(len(values))) if found else None

    def _guesses(self, array: ArrayId) -> list[Ints]:
        """The rows that a pandas index or the data's own order would mean."""
        if array == UNNUMBERED:
            return []
        indexes = [self.trace.positions(index) for index in self._indexes[array][:MAX_INDEXES]]
        guesses = [ids for ids in indexes if ids.min() >= 0 and ids.max() < len(self.data)]
        if self.trace.length(array) == len(self.data):
            order = np.arange(len(self.data))
            guesses += [] if any(np.array_equal(order, ids) for ids in guesses) else [order]
        return guesses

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
        earlier = [n for n in outputs if n < array or array == UNNUMBERED]
        earlier = [n for n in earlier if self.trace.length(n) >= len(values)]
        for output in sorted(earlier, reverse=True)[:MAX_EARLIER_OUTPUTS]:
            if output not in self._tables:
                self._tables[output] = ReferenceTable(self.trace.values(output))
            found, rows = match(values, self._tables[output]), self.rows(output)
            if found and rows and (found.ids >= 0).all() and found.sure.mean() > MIN_SURE_IN_OUTPUT:
                return RowMatch(rows.ids[found.ids], found.sure & rows.sure[found.ids])
        return None

    def _link_outputs(self) -> None:
        def link(child: ArrayId, parent: ArrayId, positions: Ints | None) -> None:
            if parent < child:  # Arrays are numbered as they first appear, so this has no cycle.
                self._parent.setdefault(child, (parent, positions))

        for split in self.trace.events(ev.Split):
            for piece in split.pieces:
                link(piece.train, piece.whole.values, self.trace.positions(split.train))
                link(piece.test, piece.whole.values, self.trace.positions(split.test))
        for event in self.trace.events(ev.Transform):
            link(event.out.values, event.x.values, None)

    def _collect_hints(self) -> None:
        """Note the indexes and the matrices that were passed along with each root."""
        trace = self.trace
        groups: list[Sequence[ev.Matrix | None]] = [
            *([piece.whole for piece in split.pieces] for split in trace.events(ev.Split)),
            *([event.x, event.y] for event in trace.events(ev.Fit)),
            *([event.x, event.y] for event in trace.events(ev.CrossValidation)),
            *([event.out, event.out_y] for event in trace.events(ev.Resample)),
            *([event.x] for event in trace.events(ev.Transform)),
        ]
        inputs = {event.out.values: event.x for event in trace.events(ev.Predict)}
        groups += [[x] for x in inputs.values()]
        groups += [
            [inputs[call.second.values], call.first]
            for call in trace.events(ev.MetricCall)
            if call.second.values in inputs and call.first.values not in inputs
        ]
        for group in groups:
            matrices = [matrix for matrix in group if matrix]
            for matrix in matrices:
                self._add_hints(matrix, matrices)

    def _add_hints(self, matrix: ev.Matrix, group: list[ev.Matrix]) -> None:
        array = matrix.values
        while array in self._parent:
            array, positions = self._parent[array]
            if positions is not None:
                return
        indexes, companions = self._indexes[array], self._companions[array]
        for other in group:
            if other.index is not None and other.index not in indexes[:MAX_INDEXES]:
                indexes.append(other.index)
            if other.values != matrix.values and other.values not in companions[:MAX_COMPANIONS]:
                companions.append(other.values)
