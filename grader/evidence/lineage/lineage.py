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
from grader.evidence.lineage.columns import MIN_ROWS, agreement, sources
from grader.evidence.lineage.matching import Match, match, match_scaled
from grader.evidence.lineage.table import DataTable, Table, row_set
from grader.evidence.trace import Trace

MAX_EARLIER_OUTPUTS = 8
# Bounds the time that one trace can take. A search that fails has tried everything, so costs more.
MAX_EFFORT = 5000
FAILURE_EFFORT = 20
# Stands for a matrix that is not in the trace as such.
UNNUMBERED = -1


@dataclass(frozen=True, eq=False)
class Rows:
    ids: Ints
    """The data's row for each row, or -1 for one that is synthetic or typed in."""
    sure: Mask
    """False where the data holds several rows that this one could be."""
    root: int
    positions: Ints
    """Where each row is in the root matrix."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, chosen: Ints | Mask | slice) -> "Rows":
        return Rows(self.ids[chosen], self.sure[chosen], self.root, self.positions[chosen])

    @cached_property
    def real(self) -> Ints:
        return row_set(self.ids[self.ids >= 0])

    def among(self, other: "Rows") -> Mask:
        """Which of these rows are certainly in `other`. The data's own duplicates are not."""
        shared = self.sure & np.isin(self.ids, other.ids[other.sure], kind="table")
        if self.root == other.root:
            shared |= np.isin(self.positions, other.positions, kind="table")
        return shared

    def share_among(self, other: "Rows") -> float:
        shared = self.among(other)
        judged = len(self) if self.root == other.root else int(self.sure.sum())
        return min(1.0, float(shared.sum()) / max(judged, 1))


class Lineage:
    def __init__(self, trace: Trace, data: DataTable) -> None:
        self.trace, self.data = trace, data
        self._parent: dict[int, tuple[int, Ints | None]] = {}
        self._indexes: dict[int, list[int]] = defaultdict(list)
        self._companions: dict[int, list[int]] = defaultdict(list)
        self._rows: dict[int, Rows | None] = {UNNUMBERED: None}
        self._sources: dict[int, Mask] = {}
        self._tables: dict[int, Table] = {}
        self._effort = 0
        self._link_outputs()
        self._collect_hints()

    def rows(self, values: int) -> Rows | None:
        """None for a matrix that is not made of the assignment's data."""
        # A loop, not recursion: a notebook may transform its own output a thousand times.
        pending = []
        while values not in self._rows and values in self._parent:
            pending.append(values)
            values = self._parent[values][0]
        if values not in self._rows:
            self._rows[values] = None
            self._rows[values] = self.recognise(self.trace.values(values), values)
        rows = self._rows[values]
        for child in reversed(pending):
            positions = self._parent[child][1]
            rows = self._rows[child] = (
                rows if rows is None or positions is None else rows[positions]
            )
        return rows

    def sources(self, values: int) -> Mask:
        """For each column of a traced matrix, the columns of the data that it follows."""
        if values not in self._sources:
            rows = self.rows(values)
            ids = np.where(rows.sure, rows.ids, -1) if rows else np.array([-1])
            self._sources[values] = sources(self.trace.values(values), ids, self.data)
        return self._sources[values]

    def companions(self, values: int) -> list[int]:
        """What was passed along with this matrix, row for row: usually the target."""
        return self._companions[values]

    def recognise(self, values: Floats, number: int = UNNUMBERED) -> Rows | None:
        if len(values) < MIN_ROWS:
            return None
        beside = [self.trace.values(other) for other in self._companions[number][:2]]
        with_target = np.hstack([values, *beside])
        guesses = [(agreement(with_target, ids, self.data), ids) for ids in self._guesses(number)]
        strength, ids = max(guesses, key=lambda guess: guess[0], default=(0, np.array([])))
        found = None if strength == 2 else self._by_values(values, with_target, number)
        if found is None and strength:
            found = Match(ids, np.ones(len(ids), dtype=bool))
        return Rows(found.ids, found.sure, number, np.arange(len(values))) if found else None

    def _guesses(self, number: int) -> list[Ints]:
        """A pandas index, or the data's own order."""
        if number == UNNUMBERED:
            return []
        indexes = [self.trace.positions(index) for index in self._indexes[number][:3]]
        guesses = [ids for ids in indexes if ids.min() >= 0 and ids.max() < len(self.data)]
        if self.trace.length(number) == len(self.data):
            order = np.arange(len(self.data))
            guesses += [] if any(np.array_equal(order, ids) for ids in guesses) else [order]
        return guesses

    def _by_values(self, values: Floats, with_target: Floats, number: int) -> Match | None:
        if self._effort > MAX_EFFORT:
            self.trace.complete = False
            return None
        attempts: list[Callable[[], Match | None]] = [
            lambda: match(values, self.data),
            lambda: self._in_earlier_output(values, number),
            lambda: match(with_target, self.data) if with_target.shape != values.shape else None,
            lambda: match_scaled(with_target, self.data),
        ]
        best: Match | None = None
        for attempt in attempts:
            found = attempt()
            if found and (best is None or found.sure.sum() > best.sure.sum()):
                best = found
            if best and best.sure.sum() > 0.95 * np.sum(best.ids >= 0):
                break
        self._effort += 1 if best else FAILURE_EFFORT
        return best

    def _in_earlier_output(self, values: Floats, number: int) -> Match | None:
        """A slice of what a transformer made, or several outputs stacked side by side."""
        outputs = {event.out.values for event in self.trace.events(ev.Transform)}
        earlier = [n for n in outputs if n < number or number == UNNUMBERED]
        earlier = [n for n in earlier if self.trace.length(n) >= len(values)]
        for output in sorted(earlier, reverse=True)[:MAX_EARLIER_OUTPUTS]:
            if output not in self._tables:
                self._tables[output] = Table(self.trace.values(output))
            found, rows = match(values, self._tables[output]), self.rows(output)
            if found and rows and (found.ids >= 0).all() and found.sure.mean() > 0.9:
                return Match(rows.ids[found.ids], found.sure & rows.sure[found.ids])
        return None

    def _link_outputs(self) -> None:
        def link(child: int, parent: int, positions: Ints | None) -> None:
            if parent < child:  # Arrays are numbered as they first appear, so this has no cycle.
                self._parent.setdefault(child, (parent, positions))

        for split in self.trace.events(ev.Split):
            for piece in split.pieces:
                link(piece.train, piece.whole.values, self.trace.positions(split.train))
                link(piece.test, piece.whole.values, self.trace.positions(split.test))
        for event in self.trace.events(ev.Transform):
            link(event.out.values, event.x.values, None)

    def _collect_hints(self) -> None:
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
        number = matrix.values
        while number in self._parent:
            number, positions = self._parent[number]
            if positions is not None:
                return
        indexes, companions = self._indexes[number], self._companions[number]
        for other in group:
            if other.index is not None and other.index not in indexes[:3]:
                indexes.append(other.index)
            if other.values != matrix.values and other.values not in companions[:2]:
                companions.append(other.values)
