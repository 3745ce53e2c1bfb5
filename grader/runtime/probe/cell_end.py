"""Records what a cell leaves behind: its pending events, and the numbers in its variables."""

from __future__ import annotations

import functools
from typing import Any

from . import targets, vectors
from .calls import quietly
from .observers import loops
from .recorder import recorder

MAX_VARIABLES = 200

_numbers: dict[str, float] = {}


def record(namespace: dict[str, Any]) -> None:
    if recorder.stream is None:
        return
    variables = {k: v for k, v in list(namespace.items()) if isinstance(k, str) and k[:1] != "_"}
    quietly(functools.partial(recorder.settle, cell_ends=True))
    quietly(loops.end_cell)
    quietly(functools.partial(_record_numbers, variables))
    quietly(functools.partial(vectors.end_cell, variables))
    quietly(targets.check_imported)


def _record_numbers(variables: dict[str, Any]) -> None:
    """One of them may be a metric done by hand."""
    global _numbers
    numbers = {name: float(v) for name, v in variables.items() if issubclass(type(v), float)}
    changed = [item for item in numbers.items() if _numbers.get(item[0]) != item[1]]
    _numbers = numbers
    if changed:
        recorder.emit("variables", numbers=dict(changed[:MAX_VARIABLES]))
