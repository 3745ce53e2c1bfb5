"""Records what a cell leaves behind: its pending events, and the numbers in its variables."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any

from . import capture, targets
from .calls import quietly
from .observers import loops
from .recorder import recorder

MAX_VARIABLES = 200
MIN_LENGTH, MAX_LENGTH = 10, 500_000
MAX_VECTORS_IN_A_CELL, MAX_VECTOR_BYTES = 24, 16_000_000
# A larger dictionary is data, not a few models' results.
MAX_ENTRIES = 12
PREDICTION = re.compile(r"pred|forecast|hat|prob|fitted|guess|estimat", re.IGNORECASE)

_numbers: dict[str, float] = {}
_hashes: dict[str, int] = {}
_sizes: dict[int, int] = {}


def record(namespace: dict[str, Any]) -> None:
    if recorder.stream is None:
        return
    variables = {k: v for k, v in list(namespace.items()) if isinstance(k, str) and k[:1] != "_"}
    quietly(functools.partial(recorder.settle, cell_ends=True))
    quietly(loops.end_cell)
    quietly(functools.partial(_record_numbers, variables))
    quietly(functools.partial(_record_vectors, variables))
    quietly(targets.check_imported)


def _record_numbers(variables: dict[str, Any]) -> None:
    """One of them may be a metric done by hand."""
    global _numbers
    numbers = {name: float(v) for name, v in variables.items() if issubclass(type(v), float)}
    changed = [item for item in numbers.items() if _numbers.get(item[0]) != item[1]]
    _numbers = numbers
    if changed:
        recorder.emit("variables", numbers=dict(changed[:MAX_VARIABLES]))


def _record_vectors(variables: dict[str, Any]) -> None:
    """One of them may be the predictions of a model written by hand."""
    found = [*_vectors(variables)]
    found.sort(key=lambda each: not PREDICTION.search(each[0]))
    written = 0
    for name, vector in found:
        values = capture.numbers(vector)
        digest = hash(values.tobytes())
        if _hashes.get(name) == digest:
            continue
        _hashes[name] = digest
        if written < MAX_VECTORS_IN_A_CELL and sum(_sizes.values()) < MAX_VECTOR_BYTES:
            written += 1
            number = recorder.array(values)
            _sizes[number] = values.nbytes
            shown = name[:200].encode(errors="replace").decode()
            recorder.emit("vector", name=shown, values=capture.matrix(vector, number))


def _vectors(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        members = [(name, value)]
        if type(value) is dict and len(value) <= MAX_ENTRIES:
            members = [(f"{name}[{key}]", each) for key, each in value.items() if type(key) is str]
        elif _library(value) in ("pandas", "polars") and type(value).__name__ == "DataFrame":
            headers = [h for h in list(value.columns) if type(h) is str and PREDICTION.search(h)]
            members = [(f"{name}[{header}]", value[header]) for header in headers[:MAX_ENTRIES]]
        yield from (member for member in members if _is_vector(*member))


def _library(value: Any) -> str:
    """Only the libraries' own types are looked into, so that none of the notebook's code runs."""
    return str(type(value).__module__).partition(".")[0]


def _is_vector(name: str, value: Any) -> bool:
    if type(value) is list:
        is_short = MIN_LENGTH <= len(value) <= MAX_LENGTH
        return is_short and all(map(_is_number, {type(each): each for each in value}.values()))
    if _library(value) not in ("numpy", "pandas", "polars", "torch"):
        return False
    if type(value).__name__ not in ("ndarray", "matrix", "Series", "Tensor"):
        return False
    shape = value.shape
    if len(shape) not in (1, 2) or tuple(shape[1:]) not in ((), (1,)):
        return False
    if not MIN_LENGTH <= shape[0] <= MAX_LENGTH:
        return False
    return bool(re.search("int|float|bool", str(value.dtype).lower()) or PREDICTION.search(name))


def _is_number(value: Any) -> bool:
    if _library(value) == "numpy":
        return getattr(value, "shape", None) in ((), (1,)) and value.dtype.kind in "biuf"
    return type(value) in (int, float, bool)
