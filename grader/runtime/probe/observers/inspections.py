"""Observes how a notebook loads and inspects its data."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ...patching import caller
from .. import capture
from ..calls import Call, Observation, Observer
from ..recorder import recorder

MIN_ROWS = 10
# A call inside `apply` or a loop may repeat for every row. The first few say all there is.
MAX_CALLS_IN_A_CELL = 60
STATISTICS = {"mean", "median", "std", "var", "min", "max", "skew"}

_calls: Counter[tuple[int, str]] = Counter()


def _worth_recording(call: Call, table: Any) -> bool:
    if not capture.is_table(table) or hasattr(table, "tocsr") or len(table) < MIN_ROWS:
        return False
    _calls[recorder.cell, call.name] += 1
    return _calls[recorder.cell, call.name] <= MAX_CALLS_IN_A_CELL


def load(call: Call) -> Observation:
    result = yield
    if isinstance(result, (tuple, dict)):
        result = result[0] if isinstance(result, tuple) else result.get("data")
    if not call.outer:
        emit_look(call, "load", result)


def emit_look(call: Call, kind: str, table: Any) -> None:
    if _worth_recording(call, table):
        recorder.emit_once("look", kind=kind, table=capture.sample(table))


def inspection(kind: str) -> Observer:
    """The observer of a call that looks at a table for `gaps`, a `summary` or a `correlation`."""

    def observe(call: Call) -> Observation:
        if not (call.by_student or "missingno" in caller().f_code.co_filename):
            return
        table = call.at(0)
        if type(table).__name__.endswith("GroupBy"):
            table = table.obj
        # Taken first: `inplace=True` changes the table.
        seen = capture.sample(table) if _worth_recording(call, table) else None
        result = yield
        if seen:
            correlations = kind == "correlation" and capture.is_table(result)
            values = recorder.array(capture.numbers(result)) if correlations else None
            recorder.emit_once("look", kind=kind, table=seen, result=values)

    return observe


def aggregation(call: Call) -> Observation:
    """The observer of `agg`, which gives a summary if it is asked for several statistics."""
    if len(STATISTICS.intersection(_words([*call.args[1:], *call.kwargs.values()]))) > 1:
        yield from inspection("summary")(call)


def _words(asked: Any) -> list[str]:
    if isinstance(asked, (list, tuple, dict)):
        members = asked.values() if isinstance(asked, dict) else asked
        return [word for member in members for word in _words(member)]
    return [asked if isinstance(asked, str) else getattr(asked, "__name__", "")]


def count(call: Call) -> Observation:
    """The observer of `value_counts`, and of the sizes of groups."""
    if not call.by_student:
        return
    counted = call.args[0]
    result = yield
    if not capture.is_pandas(result) or not 2 <= len(result) <= capture.MAX_CLASSES:
        return
    name = result.index.name or "".join(capture.names(counted))
    emit_counts(name, result, len(getattr(counted, "obj", counted)))


def emit_counts(name: Any, result: Any, rows: int) -> None:
    """Record the counts or the shares in a table's last column."""
    counts = capture.numbers(result)[:, -1]
    if counts.sum() < 1.001:  # normalize=True
        counts = counts * rows
    recorder.emit_once("counts", name=str(name)[:80], counts=[round(each) for each in counts])
