"""Records the vectors in variables, and those given to the notebook's own metric functions.

One of them may be the predictions of a model written by hand.
"""

from __future__ import annotations

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from . import capture
from .calls import Call, Observation, is_inside_call, quietly
from .recorder import recorder

MIN_LENGTH, MAX_LENGTH = 10, 500_000
MAX_VECTORS_IN_A_CELL, MAX_VECTOR_BYTES = 24, 16_000_000
# A larger dictionary is data, not a few models' results.
MAX_ENTRIES = 12
PREDICTION = re.compile(r"pred|forecast|hat|prob|fitted|guess|estimat", re.IGNORECASE)
METRIC_NAME = re.compile(
    r"ms[el]|ma[ep]|r_?(2|sq)|acc|score|error|f1|prec|recall|auc|eval|metric|confusion",
    re.IGNORECASE,
)
# Training calls its loss thousands of times from one place, and must not crowd out the test.
MAX_CALLS_FROM_A_PLACE, MAX_PLACES_IN_A_CELL = 12, 20

_hashes: dict[str, int] = {}
_sizes: dict[int, int] = {}
_calls: Counter[tuple[Any, int]] = Counter()


def watch_metric_functions(statements: list[ast.stmt]) -> None:
    """Have each function that is named like a metric begin by showing its arguments."""
    for node in statements if recorder.stream else ():
        # A decorator may compile the function, and could not compile this.
        if isinstance(node, ast.FunctionDef) and not node.decorator_list:
            names = [argument.arg for argument in node.args.args]
            if len(names) > 1 and METRIC_NAME.search(node.name):
                given = ", ".join(f"{f'{node.name}({name})'!r}: {name}" for name in names)
                source = f"__import__('sys').modules[{__name__!r}].note({{{given}}})"
                call = ast.parse(source).body[0]
                for part in ast.walk(call):
                    ast.copy_location(part, node.body[0])
                node.body.insert(ast.get_docstring(node) is not None, call)


def note(arguments: dict[str, Any]) -> None:
    """Record the arguments of a metric function that has just been called."""
    frame = sys._getframe(1).f_back
    place = (frame.f_code, frame.f_lasti) if frame else (None, 0)
    has_room = place in _calls or len(_calls) < MAX_PLACES_IN_A_CELL
    if has_room and _calls[place] < MAX_CALLS_FROM_A_PLACE and not is_inside_call():
        _calls[place] += 1
        quietly(recorder.settle)
        quietly(lambda: _record(arguments, again=True))


def returned(call: Call) -> Observation:
    """The observer of a function whose result may be predictions that no variable will hold."""
    place = (call.name, 0)
    if call.by_student and _calls[place] < MAX_CALLS_FROM_A_PLACE:
        _calls[place] += 1
        _record({call.name: (yield)}, again=True)


def end_cell(variables: dict[str, Any]) -> None:
    _calls.clear()
    _record(variables, again=False)


def _record(variables: dict[str, Any], *, again: bool) -> None:
    """Record the vectors among these values: those that have changed, or all `again`."""
    found = [*_vectors(variables)]
    if not again:
        found.sort(key=lambda each: not PREDICTION.search(each[0]))
    written = 0
    for name, vector in found:
        try:
            values = capture.numbers(vector)
        except (ArithmeticError, TypeError, ValueError, RuntimeError):  # Such as huge integers.
            continue
        digest = hash(values.tobytes())
        if _hashes.get(name) == digest and not again:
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
