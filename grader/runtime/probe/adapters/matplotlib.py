"""Matplotlib: its plots."""

from __future__ import annotations

from ...patching import caller
from ..adapter import Adapter
from ..calls import Call, Observation, Observer
from ..observers.plots import caption, emit_plot, emit_table, plotted


def _plot(kind: str, arguments: int) -> Observer:
    def observe(call: Call) -> Observation:
        if call.outer or caller().f_code.co_filename.endswith("colorbar.py"):
            return
        result = yield
        data = call.kwargs.get("data")
        vectors = [plotted(data, call.at(position + 1)) for position in range(arguments)]
        if kind == "line":
            dots = all(line.get_linestyle() == "None" for line in result)
            emit_plot("scatter" if dots else "line", vectors)
        elif kind == "bar":  # One bar at a time is passed as a plain number.
            emit_plot(kind, [[v] if isinstance(v, (int, float)) else v for v in vectors])
        elif kind != "heatmap" or getattr(vectors[0], "ndim", 2) == 2:
            emit_plot(kind, vectors)

    return observe


def _table(call: Call) -> Observation:
    cells = (yield).get_celld()
    headers = call.kwargs.get("colLabels")
    rows: dict[int, list[str]] = {}
    for (row, column), cell in sorted(cells.items()):
        rows.setdefault(row, []).extend([cell.get_text().get_text()] * (column >= 0))
    emit_table([] if headers is None else list(headers), rows.values())


ADAPTER = Adapter(
    "matplotlib",
    preload=["matplotlib.pyplot"],
    observers={
        "matplotlib.axes": {
            "Axes.scatter": _plot("scatter", 2),
            "Axes.plot": _plot("line", 2),
            "Axes.bar": _plot("bar", 2),
            "Axes.barh": _plot("bar", 2),
            "Axes.boxplot": _plot("box", 1),
            "Axes.violinplot": _plot("violin", 1),
            "Axes.hist": _plot("histogram", 1),
            "Axes.pie": _plot("pie", 1),
            "Axes.imshow": _plot("heatmap", 1),
            "Axes.pcolor": _plot("heatmap", 1),
            "Axes.pcolormesh": _plot("heatmap", 1),
            **dict.fromkeys(["Axes.set_title", "Axes.text", "Axes.annotate"], caption),
            **dict.fromkeys(["Axes.legend", "Axes.set_xlabel", "Axes.set_ylabel"], caption),
            "Axes.table": _table,
        },
        "matplotlib.figure": dict.fromkeys(["Figure.suptitle", "Figure.text"], caption),
    },
    imports="import matplotlib.pyplot as plt",
    examples={"plt.scatter(labels, y)": "plot scatter"},
)
