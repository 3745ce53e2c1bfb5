"""Reads a trace. It is untrusted: a malformed or inconsistent event is dropped and reported."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.events import ArrayId

MAX_EVENTS = 300_000
MAX_LINE_BYTES = 1_000_000
MAX_COLUMNS = 4096
MAX_FAULTS_KEPT = 5
TEXT_SAMPLE_ROWS = 200
# Larger numbers overflow when squared, and are no real measurement.
MAX_MAGNITUDE = 1e100

_EVENT: TypeAdapter[ev.AnyEvent] = TypeAdapter(ev.AnyEvent)
# The only two kinds of `.npy` that the probe writes. Nothing else is parsed, let alone unpickled.
_HEADER = re.compile(
    rb"\x93NUMPY\x01\x00..\{'descr': '(<f8|<i8)', 'fortran_order': False, "
    rb"'shape': \((\d{1,9}),(?: (\d{1,4}))?\), \} *\n",
    re.DOTALL,
)

E = TypeVar("E", bound=ev.Event)


class Trace:
    """The events and arrays that the probe recorded in one run."""

    def __init__(self, content: bytes) -> None:
        self._events: dict[type, list[Any]] = defaultdict(list)
        self._tables: dict[int, Floats] = {}
        self._positions: dict[int, Ints] = {}
        self._views: dict[int, ev.View] = {}
        self._dropped: list[str] = []
        read: list[ev.Event] = []
        ended = self._read(content, read)
        if any(event.turn for event in read):  # Workers write in whichever order they get to it.
            read.sort(key=lambda event: (event.cell, event.turn))
        for place, event in enumerate(read, 1):  # With room for a made-up event between any two.
            self._events[type(event)].append(event.model_copy(update={"order": 2 * place}))
        faults = self.events(ev.ProbeFault)
        self.complete = ended and not any(fault.event == "full" for fault in faults)
        """False where the trace reached its size limit, so that later work is not in it."""
        missed = [f"cell {f.cell}: {f.message}" for f in faults if f.event == "fault"]
        self.unobserved = (*missed, *self._dropped)[:MAX_FAULTS_KEPT]
        """A message for each call that the probe missed, and for each event that was dropped."""

    def events(self, kind: type[E]) -> Sequence[E]:
        return self._events[kind]

    def values(self, array: ArrayId) -> Floats:
        view = self._views.get(array)
        if view is None:
            return self._tables[array]
        return self._tables[view.of][self._positions[view.positions]]

    def column(self, array: ArrayId) -> Floats:
        """A target or predictions. Of several columns (one-hot classes), which is the largest."""
        values = self.values(array)
        return values[:, 0] if values.shape[1] == 1 else values.argmax(axis=1).astype(float)

    def positions(self, array: ArrayId) -> Ints:
        return self._positions[array]

    def length(self, array: ArrayId) -> int:
        view = self._views.get(array)
        return len(self._tables[array] if view is None else self._positions[view.positions])

    def texts(self, array: ArrayId) -> dict[int, list[str]]:
        """By column, the texts of each column that held text. A gap is empty."""
        values, found = self.values(array), {}
        known = np.isin(values[:: max(1, len(values) // TEXT_SAMPLE_ROWS)], self._codes)
        for column in np.flatnonzero(known.any(axis=0)).tolist():
            found[column] = [
                self.labels.get(code, "" if np.isnan(code) else f"{code:g}")
                for code in values[:, column].tolist()
            ]
        return found

    @cached_property
    def labels(self) -> dict[float, str]:
        """The text behind each code."""
        return {c: text for event in self.events(ev.Labels) for c, text in event.texts.items()}

    @cached_property
    def _codes(self) -> Floats:
        return np.array([code for code in self.labels if 0 <= code < 2**32], dtype=float)

    def _read(self, content: bytes, events: list[ev.Event]) -> bool:
        """Take in the arrays, list the other events, and say whether the end was reached."""
        stream, cell = io.BytesIO(content), 1
        for _ in range(MAX_EVENTS):
            line = stream.readline()
            if not line.endswith(b"\n"):
                return True  # The end, or where the kernel died.
            try:
                event = _EVENT.validate_json(line[:MAX_LINE_BYTES])
                cell = event.cell
                if isinstance(event, ev.Array):
                    start, end = stream.tell(), stream.seek(event.size, io.SEEK_CUR)
                    if end > len(content):
                        return True
                    kept = self._add_array(event.id, memoryview(content)[start:end])
                elif isinstance(event, ev.View):
                    kept = self._add_view(event)
                elif kept := self._is_sound(event):
                    events.append(event)
            except (ValueError, KeyError):
                kept = False
            if not kept:
                self._dropped.append(f"cell {cell} or later: its record could not be read")
        return False

    def _is_new(self, array: ArrayId) -> bool:
        return not any(array in held for held in (self._tables, self._positions, self._views))

    def _add_array(self, array: ArrayId, saved: memoryview) -> bool:
        header = _HEADER.match(saved[:256].tobytes())
        if header is None or not self._is_new(array):
            return False
        kind, rows, columns = header.groups()
        values = np.frombuffer(saved, dtype=kind.decode(), offset=header.end())
        if kind == b"<i8":
            self._positions[array] = values.reshape(int(rows))
        elif values.size and int(columns or 1) <= MAX_COLUMNS:
            if (np.abs(values) > MAX_MAGNITUDE).any():
                values = np.where(np.abs(values) > MAX_MAGNITUDE, np.nan, values)
            self._tables[array] = values.reshape(int(rows), int(columns or 1))
        return not self._is_new(array)

    def _add_view(self, view: ev.View) -> bool:
        if not (self._is_new(view.id) and self._selects(view.positions, view.of)):
            return False
        if len(self._positions[view.positions]) > self.length(view.of):
            return False
        parent = self._views.get(view.of)
        if parent:  # Flattened, so that reading one never walks a chain.
            rows = self._positions[parent.positions][self._positions[view.positions]]
            self._positions[~view.id] = rows
            view = view.model_copy(update={"of": parent.of, "positions": ~view.id})
        self._views[view.id] = view
        return True

    def _selects(self, positions: ArrayId, table: ArrayId) -> bool:
        chosen = self._positions[positions]
        return len(chosen) > 0 and 0 <= int(chosen.min()) <= int(chosen.max()) < self.length(table)

    def _aligned(self, *matrices: ev.Matrix | None) -> bool:
        present = [matrix for matrix in matrices if matrix]
        lengths = {self.length(matrix.values) for matrix in present}
        lengths |= {len(self._positions[m.index]) for m in present if m.index is not None}
        return len(lengths) <= 1

    def _has_classes(self, scores: ArrayId | None, classes: list[float]) -> bool:
        return scores is None or self.values(scores).shape[1] == len(classes)

    def _is_sound(self, event: ev.Event) -> bool:
        """Whether the arrays that an event names exist (or KeyError) and fit together."""
        match event:
            case ev.Fit(inner=inner):
                return (
                    self._aligned(event.x, event.y, event.labels)
                    and self._aligned(inner.x)
                    and self._aligned(inner.y, inner.given_y)
                    and (event.kept is None or event.kept in self._positions)
                )
            case ev.Transform():
                return self._aligned(event.x, event.out)
            case ev.Resample():
                if event.origins is not None:
                    origins = self._positions[event.origins]
                    inside = (origins >= -1) & (origins < self.length(event.x.values))
                    if len(origins) != self.length(event.out.values) or not inside.all():
                        return False
                return self._aligned(event.x) and self._aligned(event.out, event.out_y)
            case ev.Predict(scores=scores):
                return (
                    self._aligned(event.x, event.out, event.chances, scores)
                    and self._aligned(event.model_x)
                    and self._has_classes(scores.values if scores else None, event.classes)
                )
            case ev.Forecast(out=matrix) | ev.Vector(values=matrix):
                return self._aligned(matrix)
            case ev.MetricCall():
                return self._aligned(event.first, event.second)
            case ev.Split():
                return self._aligned(*(piece.whole for piece in event.pieces)) and all(
                    self._selects(chosen, piece.whole.values)
                    and self.length(part) == len(self._positions[chosen])
                    for piece in event.pieces
                    for chosen, part in ((event.train, piece.train), (event.test, piece.test))
                )
            case ev.CrossValidation(inner=inner):
                tested = len(self._positions[event.tested])
                return (
                    self._aligned(event.x, event.y, event.out)
                    and self._aligned(inner.x)
                    and self._aligned(inner.y, inner.given_y)
                    and self._selects(event.tested, event.x.values)
                    and self._selects(event.last_trained, event.x.values)
                    and tested == sum(event.fold_sizes) == self.length(event.predictions)
                    and (event.scores is None or self.length(event.scores) == tested)
                    and self._has_classes(event.scores, event.classes)
                )
            case ev.Inspection():
                return all(
                    self.length(n) for n in (event.table.sample, event.result) if n is not None
                )
            case ev.Plot():
                return all(map(self.length, [*event.values, *(t.sample for t in event.tables)]))
        return True
