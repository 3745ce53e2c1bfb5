"""Writes the trace: one JSON line an event, and after an `array` line its `.npy` bytes."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, BinaryIO

from .. import integrity
from ..journal import message_of
from .shared_state import CELL, DIGEST_BYTES, FITS, ROOM, SharedState

# Kept free for the event that says that the trace is full.
RESERVE = 256
# A loop over thousands of seeds must leave room for the work after it. Its first turns say it all.
ENOUGH_CALLS = 40
ENOUGH_BYTES = 4_000_000


class _Turn(threading.local):
    """Where a thread's work stands in the order in which the notebook handed work out."""

    path: tuple[int, ...] = ()
    handed_out = 0


turn = _Turn()


class Recorder:
    """The trace's writer, in the kernel and in its forks. It does nothing until `start`."""

    def __init__(self) -> None:
        self.stream: BinaryIO | None = None
        self.pending: dict[Any, Callable[[], object]] = {}
        """What writes each event that is being put together from many calls: see `settle`."""
        self.pending_to_end: dict[Any, Callable[[], object]] = {}
        """The same, for events that can wait until the cell ends."""
        self._shared = SharedState()
        self._process = self._own_cell = 0
        self._emitted: set[str] = set()
        self._account = [0, 0]
        self._accounts: dict[tuple[Any, ...], list[int]] = {}

    def start(self, stream: BinaryIO, max_bytes: int) -> None:
        self.stream, self._shared, self._process = stream, SharedState(stream), os.getpid()
        self._shared.counters[ROOM] = max_bytes - RESERVE
        if hasattr(os, "register_at_fork"):
            for waiting in (self.pending, self.pending_to_end):
                os.register_at_fork(after_in_child=waiting.clear)

    @property
    def cell(self) -> int:
        return self._shared.counters[CELL]

    @cell.setter
    def cell(self, number: int) -> None:
        self._own_cell = self._shared.counters[CELL] = number

    @property
    def in_worker(self) -> bool:
        return os.getpid() != self._process

    def place(self) -> dict[str, int]:
        """The running cell and its line. A worker of an earlier cell knows no line."""
        return {"cell": self.cell, "line": _cell_line() if self.cell == self._own_cell else 0}

    def admits(self, *kind: Any) -> bool:
        """Whether to record one more call of this kind from the running line."""
        self._account = self._accounts.setdefault((self.cell, _cell_line(), *kind), [0, 0])
        self._account[0] += 1
        calls, written = self._account
        return calls <= ENOUGH_CALLS or written < ENOUGH_BYTES

    def number_fit(self) -> int:
        with self._shared:
            self._shared.counters[FITS] += 1
            return self._shared.counters[FITS] - 1

    def emit(self, event: str, **fields: Any) -> None:
        self._write(self.format(event, fields))

    def emit_once(self, event: str, **fields: Any) -> None:
        """Write an event unless the same line of the cell already has, as in a loop."""
        line = self.format(event, fields)
        if line not in self._emitted:
            self._emitted.add(line)
            self._write(line)

    def missed(self, message: str) -> None:
        """Say that something went unrecorded, so that the marks are flagged."""
        self.emit_once("fault", message=message.encode(errors="replace").decode()[:300])

    def fault(self, error: Exception) -> None:
        with contextlib.suppress(MemoryError):  # The journal reports a lack of memory.
            self.missed(f"{type(error).__name__}: {message_of(error)}")

    def settle(self, *, cell_ends: bool = False) -> None:
        """Write the pending events, as their results are about to be scored or the cell ends."""
        for waiting in (self.pending, self.pending_to_end) if cell_ends else (self.pending,):
            for key in list(waiting):
                if write := waiting.pop(key, None):
                    write()

    def holds(self, values: Any) -> bool:
        with self._shared:
            return self._shared.find(_digest(values)) is not None

    def alias(self, values: Any, number: int) -> None:
        """Let an array of the trace stand for these values too."""
        self._shared.numbers.setdefault(_digest(values), number)

    def array(self, values: Any, view: tuple[int, int] | None = None) -> int:
        """The number under which the trace holds this array. Equal arrays share one.

        A `view` names an earlier array and the positions of these rows in it, to save room.
        """
        import numpy as np

        values = np.ascontiguousarray(values)
        digest = _digest(values)
        with self._shared:
            number = self._shared.find(digest)
            if number is None:
                number = self._shared.add(digest)
                if view:
                    self.emit("view", id=number, of=view[0], positions=view[1])
                else:
                    saved = io.BytesIO()
                    np.save(saved, values, allow_pickle=False)
                    header = self.format("array", {"id": number, "size": saved.tell()})
                    self._write(header, saved.getvalue())
            return number

    def format(self, event: str, fields: dict[str, Any]) -> str:
        if turn.path or turn.handed_out:
            fields = {**fields, "turn": (*turn.path, turn.handed_out)}
        return json.dumps({"event": event, **self.place(), **fields, "seal": integrity.seal()})

    def _write(self, line: str, payload: bytes = b"") -> None:
        with self._shared:
            stream, counters = self.stream, self._shared.counters
            if stream is None or counters[ROOM] < 0:
                self.stream = None
                return
            record = line.encode("ascii") + b"\n" + payload
            counters[ROOM] -= len(record)
            self._account[1] += len(record)
            if counters[ROOM] < 0:
                self.stream = None
                record = self.format("full", {}).encode("ascii") + b"\n"
            try:
                stream.write(record)
                stream.flush()
            except (OSError, ValueError):
                self.stream = None


def _digest(values: Any) -> bytes:
    import numpy as np

    digest = hashlib.sha256(f"{values.shape}{values.dtype.str}".encode())
    digest.update(np.ascontiguousarray(values).data)
    return digest.digest()[:DIGEST_BYTES]


def _cell_line() -> int:
    """The line of the running cell that led here."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        is_module = frame.f_code.co_name.startswith(("<module>", "<cell line"))
        if is_module and frame.f_globals.get("__name__") == "__main__":
            return frame.f_lineno or 0
        frame = frame.f_back
    return 0


recorder = Recorder()
