"""pandas: reading, inspecting and plotting tables."""

from __future__ import annotations

from .. import capture
from ..adapter import Adapter
from ..calls import Call, Observation, Observer
from ..observers.inspections import aggregation, count, inspection, load
from ..observers.plots import KINDS, emit_plot, plotted

GAPS = "isna isnull notna notnull dropna fillna ffill bfill interpolate info"
TABLE_METHODS = {
    **dict.fromkeys(GAPS.split(), inspection("gaps")),
    "describe": inspection("summary"),
    "agg": aggregation,
    "aggregate": aggregation,
    "value_counts": count,
}


def _plot(kind: str | None) -> Observer:
    def observe(call: Call) -> Observation:
        yield
        if call.outer:
            return
        data = call.at(0)
        for holder in ("_parent", "obj", "data"):  # `.plot`, a group-by, a Styler
            if not capture.is_pandas(data):
                data = getattr(data, holder, data)
        given = dict(call.kwargs)
        if kind is None:  # `.plot` reads its own positional arguments.
            given.update(zip(["x", "y", "kind"], call.args[1:]))
        named = [given.get(name, call.named(name)) for name in ("x", "y", "column")]
        vectors = [plotted(data, name) for name in named if name is not None]
        if (named[1] is None and named[2] is None) or not capture.is_pandas(vectors[-1]):
            vectors = [data]
        chosen = kind or KINDS.get(given.get("kind", "line"), "other")
        if chosen == "line" and call.kwargs.get("style") in ("o", ".", "x", "+"):
            chosen = "scatter"
        emit_plot(chosen, vectors)

    return observe


ADAPTER = Adapter(
    "pandas",
    preload=["pandas"],
    observers={
        "pandas": {
            **{f"read_{kind}": load for kind in ["csv", "table", "excel", "parquet", "json"]},
            **{f"Series.{name}": observer for name, observer in TABLE_METHODS.items()},
            **{f"DataFrame.{name}": observer for name, observer in TABLE_METHODS.items()},
            "isna": inspection("gaps"),
            "notna": inspection("gaps"),
            "Index.value_counts": count,
            "Series.hist": _plot("histogram"),
            "DataFrame.hist": _plot("histogram"),
            "DataFrame.boxplot": _plot("box"),
            "DataFrame.pivot_table": aggregation,
            "pivot_table": aggregation,
            "DataFrame.count": inspection("gaps"),
            "Series.autocorr": inspection("series"),
            "DataFrame.corr": inspection("correlation"),
            "DataFrame.corrwith": inspection("correlation"),
        },
        "pandas.core.groupby": {
            "SeriesGroupBy.describe": inspection("summary"),
            "DataFrameGroupBy.describe": inspection("summary"),
            **{
                f"{table}GroupBy.{name}": aggregation
                for table in ["Series", "DataFrame"]
                for name in ["agg", "aggregate"]
            },
            "DataFrameGroupBy.boxplot": _plot("box"),
            "GroupBy.size": count,
            "GroupBy.count": count,
        },
        "pandas.plotting": {
            "PlotAccessor.__call__": _plot(None),
            **dict.fromkeys(["hist_frame", "hist_series"], _plot("histogram")),
            **dict.fromkeys(["boxplot", "boxplot_frame", "boxplot_frame_groupby"], _plot("box")),
            "scatter_matrix": _plot("pair"),
            "autocorrelation_plot": inspection("series"),
        },
        "pandas.io.formats.style": {"Styler.background_gradient": _plot("heatmap")},
    },
    imports="import io, pandas; table = pandas.DataFrame({'y': y, 'label': labels})",
    examples={
        "pandas.read_csv(io.StringIO(table.to_csv()))": "look load",
        "table.isnull()": "look gaps",
        "table.describe()": "look summary",
        "table.groupby('label').y.agg(['mean', 'std'])": "look summary",
        "table.corr()": "look correlation",
        "table.label.value_counts()": "counts",
        "table.groupby('label').size()": "counts",
        "table.y.plot.hist()": "plot histogram",
    },
)
