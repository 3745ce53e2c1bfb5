"""Plotly: its figures."""

from __future__ import annotations

import base64
from typing import Any

from ..adapter import Adapter
from ..calls import Call, Observation
from ..observers.plots import KINDS, emit_captions, emit_plot, emit_table


def _show(call: Call) -> Observation:
    """The observer of showing a figure, which is when it counts."""
    yield
    if call.outer:
        return
    if layout := getattr(call.at(0), "layout", None):
        emit_captions(each.text or "" for each in (layout.title, *layout.annotations))
    for trace in getattr(call.at(0), "data", ()):
        if trace.type == "table":
            columns = [_array(each) for each in _listed(trace.cells.values)]
            emit_table(_listed(trace.header.values), zip(*columns))
            continue
        kind = KINDS.get(trace.type, "other")
        if kind == "scatter" and "lines" in (trace.mode or "lines"):
            kind = "line"
        if kind == "pair":
            vectors = [dimension.values for dimension in trace.dimensions]
        else:
            axes = ["z"] if kind == "heatmap" else ["x", "y", "values", "labels"]
            vectors = [trace[axis] for axis in axes if axis in trace]
        emit_plot(kind, [*map(_array, vectors)])
        # Plotly's way to count or average by category.
        if kind == "histogram" and any(isinstance(v, str) for v in _listed(trace.x)[:1]):
            emit_plot("bar", [*map(_array, vectors)])


def _listed(values: Any) -> list[Any]:
    return [] if values is None else list(_array(values))


def _array(value: Any) -> Any:
    """Plotly may hold an array as base64."""
    import numpy as np

    if isinstance(value, dict) and "bdata" in value:
        return np.frombuffer(base64.b64decode(value["bdata"]), dtype=value["dtype"])
    return value


ADAPTER = Adapter(
    "plotly",
    observers={
        "plotly.basedatatypes": {"BaseFigure._ipython_display_": _show, "BaseFigure.show": _show},
        "plotly.io._renderers": {"show": _show},
        "plotly.offline.offline": {"iplot": _show, "plot": _show},
    },
    imports="from plotly.graph_objects import Box, Figure",
    examples={"Figure(Box(y=y)).show()": "plot box"},
)
