"""A notebook's errors and notes, written as JSON lines when they happen so a crash loses none."""

from __future__ import annotations

import json
from typing import Any, BinaryIO

MAX_TEXT = 2000
MAX_ENTRIES_PER_CELL = 50

cell = 0
"""The number of the cell that is running."""

_stream: BinaryIO
_written: set[str] = set()


def start(stream: BinaryIO) -> None:
    global _stream
    _stream = stream


def begin_cell(number: int) -> None:
    global cell
    cell = number
    _written.clear()


def note(message: str) -> None:
    _write({"message": message})


def error(
    kind: str, name: str, message: str, line: int | None, *, continued: bool, in_library: bool
) -> None:
    entry = {"kind": kind, "name": name, "message": message, "line": line}
    _write({**entry, "continued": continued, "in_library": in_library})


def message_of(error: BaseException) -> str:
    try:
        message = error.msg if isinstance(error, SyntaxError) else error
        return str(message)[:MAX_TEXT].encode(errors="replace").decode()
    except Exception:
        return ""


def _write(entry: dict[str, Any]) -> None:
    entry["message"] = entry["message"][:MAX_TEXT].encode(errors="replace").decode()
    line = json.dumps({"cell": cell, **entry}) + "\n"
    ends_the_cell = entry.get("continued") is False
    if line not in _written and (ends_the_cell or len(_written) < MAX_ENTRIES_PER_CELL):
        _written.add(line)
        _stream.write(line.encode())
        _stream.flush()
