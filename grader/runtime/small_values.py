"""Records the small values that a cell leaves in variables, as text: one may be an answer."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from .probe.recorder import recorder

MAX_ITEMS = 60
MAX_TEXT = 200
MAX_PER_CELL = 100

_last: dict[str, str] = {}


def record(shell: Any) -> None:
    """Write the variables that differ from when the last cell ended."""
    texts = {}
    for name, value in list(shell.user_ns.items()):
        if type(name) is str and name[:1] != "_" and name not in shell.user_ns_hidden:
            with contextlib.suppress(Exception):  # It is not plain data, or it is not small.
                texts[name] = _text(value)
    changed = [item for item in texts.items() if _last.get(item[0]) != item[1]]
    _last.clear()
    _last.update(texts)
    if changed:
        recorder.emit("values", texts=dict(changed[:MAX_PER_CELL]))


def _text(value: Any) -> str:
    """A value on one line, or a table with one line for each row."""
    library, kind = type(value).__module__.partition(".")[0], type(value).__name__
    if library in ("numpy", "pandas"):
        if value.size > MAX_ITEMS:
            raise ValueError
        if kind == "DataFrame":
            return _table([value.columns.tolist(), *value.itertuples(name=None)])
        if kind == "Series":
            return _table(list(value.items()))
        value = value.tolist()
    if isinstance(value, dict) and len(value) <= MAX_ITEMS:
        return _table(list(value.items()))
    if type(value) is list and 0 < len(value) <= MAX_ITEMS and type(value[0]) in (list, tuple):
        return _table(value)
    return _item(value, [MAX_ITEMS])


def _table(rows: list[Any]) -> str:
    room = [3 * MAX_ITEMS]
    return "\n".join("  ".join(_item(item, room) for item in row) for row in rows)


def _item(value: Any, room: list[int]) -> str:
    room[0] -= 1
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, (numpy.generic, numpy.ndarray)) and value.size <= room[0]:
        value = value.tolist()
    kind = type(value)
    if room[0] >= -1:
        if kind in (bool, float, type(None)) or (kind is int and value.bit_length() < 200):
            return str(value)
        if kind is str and len(value) <= MAX_TEXT:
            return " ".join(value.split())
        if isinstance(value, (list, tuple, set, frozenset, dict)) and len(value) <= MAX_ITEMS:
            items = value.items() if isinstance(value, dict) else value
            return f"[{', '.join(_item(item, room) for item in items)}]"
    raise ValueError
