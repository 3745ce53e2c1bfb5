"""Polars: reading and inspecting tables. It draws with Altair."""

from __future__ import annotations

import re
from typing import Any

from .. import capture
from ..adapter import SEED, Adapter
from ..calls import Call, Observation
from ..observers.inspections import emit_counts, emit_look, inspection, load

GAPS = """
    null_count drop_nulls drop_nans fill_null fill_nan interpolate
    is_null is_not_null is_nan has_nulls
"""
TABLE_METHODS = {
    **dict.fromkeys(GAPS.split(), inspection("gaps")),
    "describe": inspection("summary"),
}
GAP_EXPRESSION = re.compile(r"\.(is_(not_)?(null|nan)|null_count|(fill|drop)_(null|nan)s?)\w*\(")


def _query(call: Call) -> Observation:
    """The observer of a method that takes expressions, which may be about gaps."""
    if call.by_student:
        yield
        if GAP_EXPRESSION.search(_written([*call.args[1:], *call.kwargs.values()])):
            emit_look(call, "gaps", call.args[0])


def _written(expression: Any) -> str:
    if isinstance(expression, (list, tuple)):
        return " ".join(map(_written, expression))
    return str(expression) if hasattr(expression, "meta") else ""


def _collect(call: Call) -> Observation:
    """The observer of running a lazy query, which may read a file and deal with its gaps."""
    if call.by_student:
        result = yield
        plan = call.args[0].explain(optimized=False)
        if GAP_EXPRESSION.search(plan):
            emit_look(call, "gaps", result)


def _count(call: Call) -> Observation:
    """The observer of `value_counts`, and of the sizes of groups."""
    if not call.by_student:
        return
    result = yield
    rows = len(getattr(call.args[0], "df", call.args[0]))
    if result.shape[1] == 2 and 2 <= len(result) <= capture.MAX_CLASSES:
        total = result[:, 1].sum() if result.dtypes[1].is_numeric() else None
        if total == rows or (call.name == "value_counts" and total):
            emit_counts(result.columns[0], result, rows)


ADAPTER = Adapter(
    "polars",
    observers={
        "polars": {
            **{f"read_{kind}": load for kind in ["csv", "excel", "parquet", "json"]},
            **{f"Series.{name}": observer for name, observer in TABLE_METHODS.items()},
            **{f"DataFrame.{name}": observer for name, observer in TABLE_METHODS.items()},
            **{f"DataFrame.{name}": _query for name in ["select", "with_columns", "filter"]},
            "DataFrame.count": inspection("gaps"),
            "DataFrame.corr": inspection("correlation"),
            "LazyFrame.collect": _collect,
            "Series.value_counts": _count,
        },
        "polars.dataframe.group_by": {
            f"GroupBy.{name}": _count for name in ["len", "count", "agg"]
        },
    },
    seeders={"polars": lambda polars: getattr(polars, "set_random_seed", int)(SEED)},
    imports="import polars; table = polars.DataFrame({'y': y, 'label': labels})",
    examples={
        "polars.read_csv(table.write_csv().encode())": "look load",
        "table.null_count()": "look gaps",
        "table.select(polars.all().is_null().sum())": "look gaps",
        "table.lazy().fill_null(0).with_columns(polars.col('y').fill_null(0)).collect()": "gaps",
        "table.describe()": "look summary",
        "table.corr()": "look correlation",
        "table['label'].value_counts()": "counts",
        "table.group_by('label').len()": "counts",
    },
)
