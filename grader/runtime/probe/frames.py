"""Observes how a notebook loads and looks at its data."""

from __future__ import annotations

from collections import Counter
from typing import Any

from . import capture
from .patching import Call, Observation, Observer
from .recorder import recorder

MIN_ROWS = 10
# A look inside `apply` or a loop may repeat for every row. The first few say all there is.
MAX_LOOKS_IN_A_CELL = 60

_looks: Counter[tuple[int, str]] = Counter()


def _worth_recording(call: Call, table: Any) -> bool:
    if not capture.is_table(table) or hasattr(table, "tocsr") or len(table) < MIN_ROWS:
        return False
    _looks[recorder.cell, call.name] += 1
    return _looks[recorder.cell, call.name] <= MAX_LOOKS_IN_A_CELL


def _load(call: Call) -> Observation:
    result = yield
    if isinstance(result, (tuple, dict)):
        result = result[0] if isinstance(result, tuple) else result.get("data")
    if not call.outer and _worth_recording(call, result):
        recorder.emit_once("look", kind="load", table=capture.glance(result))


def _look(kind: str) -> Observer:
    def observe(call: Call) -> Observation:
        if not (call.by_student or "missingno" in call.caller):
            return
        table = call.at(0)
        if type(table).__name__.endswith("GroupBy"):
            table = table.obj
        # Taken first: `inplace=True` changes the table.
        seen = capture.glance(table) if _worth_recording(call, table) else None
        result = yield
        if seen:
            correlations = kind == "correlation" and capture.is_table(result)
            values = recorder.array(capture.numbers(result)) if correlations else None
            recorder.emit_once("look", kind=kind, table=seen, result=values)

    return observe


def _count(call: Call) -> Observation:
    """`value_counts`, and the sizes of groups."""
    if not call.by_student:
        return
    counted = call.args[0]
    result = yield
    if not capture.is_pandas(result) or not 2 <= len(result) <= capture.MAX_CLASSES:
        return
    name = result.index.name or "".join(capture.names(counted))
    counts = capture.numbers(result)[:, -1]
    if counts.sum() < 1.001:  # normalize=True
        counts = counts * len(getattr(counted, "obj", counted))
    recorder.emit_once("counts", name=str(name)[:80], counts=[round(count) for count in counts])


_GAPS = ["isna", "isnull", "notna", "notnull", "dropna", "fillna", "ffill", "bfill", "interpolate"]


def _methods(cls: str) -> dict[str, Observer]:
    """Which of the three classes defines a method differs between versions of pandas."""
    gaps = {f"{cls}.{name}": _look("gaps") for name in [*_GAPS, "info"]}
    return {**gaps, f"{cls}.describe": _look("summary")}


WATCHED: dict[str, dict[str, Observer]] = {
    "pandas": {f"read_{kind}": _load for kind in ["csv", "table", "excel", "parquet", "json"]},
    "pandas.core.dtypes.missing": {"isna": _look("gaps"), "notna": _look("gaps")},
    "pandas.core.generic": _methods("NDFrame"),
    "pandas.core.series": {**_methods("Series"), "Series.value_counts": _count},
    "pandas.core.frame": {
        **_methods("DataFrame"),
        "DataFrame.count": _look("gaps"),
        "DataFrame.corr": _look("correlation"),
        "DataFrame.corrwith": _look("correlation"),
        "DataFrame.value_counts": _count,
    },
    "pandas.core.base": {"IndexOpsMixin.value_counts": _count},
    "pandas.core.groupby.groupby": {
        "GroupBy.describe": _look("summary"),
        "GroupBy.size": _count,
        "GroupBy.count": _count,
    },
    "pandas.core.groupby.generic": {
        "SeriesGroupBy.describe": _look("summary"),
        "DataFrameGroupBy.describe": _look("summary"),
    },
    "sklearn.datasets._base": dict.fromkeys(
        ["load_breast_cancer", "load_diabetes", "load_digits", "load_iris", "load_wine"], _load
    ),
}
