"""Writes the trace: one JSON line an event, and after an `array` line its `.npy` bytes."""

from __future__ import annotations

import hashlib
import io
import json
import os
import sys
import threading
from types import FrameType
from typing import Any, BinaryIO

# Kept free for the event that says that the trace is full.
RESERVE = 256
# A loop over thousands of seeds must leave room for the work after it. Its first turns say it all.
ENOUGH_CALLS = 40
ENOUGH_BYTES = 4_000_000


class Recorder:
    def __init__(self) -> None:
        self.stream: BinaryIO | None = None
        self.cell = 0
        self.variables: dict[str, float] = {}
        self._room = 0
        self._process = 0
        self._arrays: dict[tuple[Any, ...], int] = {}
        self._said: set[str] = set()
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
        self._write(self._line(event, fields))

    def emit_once(self, event: str, **fields: Any) -> None:
        """For calls that a loop may repeat a million times to no new effect."""
        line = self._line(event, fields)
        if line not in self._said:
            self._said.add(line)
            self._write(line)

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
                    header = self._line("array", {"id": number, "size": saved.tell()})
                    self._write(header, saved.getvalue())
            return self._arrays[key]

    def _line(self, event: str, fields: dict[str, Any]) -> str:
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
                record = self._line("full", {}).encode("ascii") + b"\n"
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
