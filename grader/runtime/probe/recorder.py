"""Writes the trace: one JSON line an event, and after an `array` line its `.npy` bytes."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import sys
import threading
from types import FrameType
from typing import Any, BinaryIO

from ..journal import message_of

# Kept free for the event that says that the trace is full.
RESERVE = 256
# A loop over thousands of seeds must leave room for the work after it. Its first turns say it all.
ENOUGH_CALLS = 40
ENOUGH_BYTES = 4_000_000
MAX_VARIABLES = 200


class Recorder:
    """The trace's writer. It does nothing until `start`."""

    def __init__(self) -> None:
        self.stream: BinaryIO | None = None
        self.cell = 0
        self._variables: dict[str, float] = {}
        self._room = 0
        self._process = 0
        self._arrays: dict[tuple[Any, ...], int] = {}
        self._emitted: set[str] = set()
        self._account = [0, 0]
        self._accounts: dict[tuple[Any, ...], list[int]] = {}
        self._lock = threading.RLock()

    def start(self, stream: BinaryIO, max_bytes: int) -> None:
        self.stream, self._room, self._process = stream, max_bytes - RESERVE, os.getpid()

    def admits(self, *kind: Any) -> bool:
        """Whether to record one more call of this kind from the running line."""
        self._account = self._accounts.setdefault((self.cell, _cell_line(), *kind), [0, 0])
        self._account[0] += 1
        calls, written = self._account
        return calls <= ENOUGH_CALLS or written < ENOUGH_BYTES

    def emit(self, event: str, **fields: Any) -> None:
        self._write(self.format(event, fields))

    def emit_once(self, event: str, **fields: Any) -> None:
        """Write an event unless the same line of the cell already has, as in a loop."""
        line = self.format(event, fields)
        if line not in self._emitted:
            self._emitted.add(line)
            self._write(line)

    def fault(self, error: Exception) -> None:
        """Say that something went unrecorded, so that the marks are flagged."""
        with contextlib.suppress(MemoryError):  # The journal reports a lack of memory.
            self.emit_once("fault", message=f"{type(error).__name__}: {message_of(error)}"[:300])

    def end_cell(self, namespace: dict[str, Any]) -> None:
        """Record the numbers that a cell left in variables: one may be a metric done by hand."""
        try:
            numbers = {
                name: float(value)
                for name, value in list(namespace.items())
                if issubclass(type(value), float) and isinstance(name, str) and name[:1] != "_"
            }
            changed = [item for item in numbers.items() if self._variables.get(item[0]) != item[1]]
            self._variables = numbers
            if changed:
                self.emit("variables", numbers=dict(changed[:MAX_VARIABLES]))
        except Exception as error:
            self.fault(error)

    def array(self, values: Any, view: tuple[int, int] | None = None) -> int:
        """The number under which the trace holds this array. Equal arrays share one.

        A `view` names an earlier array and the positions of these rows in it, to save room.
        """
        import numpy as np

        values = np.ascontiguousarray(values)
        key = (values.shape, values.dtype.str, hashlib.sha256(values).digest())
        with self._lock:
            if key not in self._arrays:
                number = self._arrays[key] = len(self._arrays)
                if view:
                    self.emit("view", id=number, of=view[0], positions=view[1])
                else:
                    saved = io.BytesIO()
                    np.save(saved, values, allow_pickle=False)
                    header = self.format("array", {"id": number, "size": saved.tell()})
                    self._write(header, saved.getvalue())
            return self._arrays[key]

    def format(self, event: str, fields: dict[str, Any]) -> str:
        return json.dumps({"event": event, "cell": self.cell, "line": _cell_line(), **fields})

    def _write(self, line: str, payload: bytes = b"") -> None:
        # A process that the notebook forked would interleave its bytes with ours.
        if os.getpid() != self._process:
            return
        with self._lock:
            stream = self.stream
            if stream is None:
                return
            record = line.encode("ascii") + b"\n" + payload
            self._room -= len(record)
            self._account[1] += len(record)
            if self._room < 0:
                self.stream = None
                record = self.format("full", {}).encode("ascii") + b"\n"
            try:
                stream.write(record)
                stream.flush()
            except (OSError, ValueError):
                self.stream = None


def _cell_line() -> int:
    """The line of the running cell that led here."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__":
            return frame.f_lineno or 0
        frame = frame.f_back
    return 0


recorder = Recorder()
