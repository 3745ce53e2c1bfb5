"""Matplotlib: its plots."""

from __future__ import annotations

from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

from ...patching import caller
from ..adapter import Adapter
from ..calls import Call, Observation, Observer
from ..observers.plots import caption, emit_plot, emit_table, plotted

# So many points, drawn one at a time, are a scatter plot. Fewer mark something on another plot.
POINTS_OF_A_PLOT = 20
QUARTILES = ("q1", "med", "q3")

_points: WeakKeyDictionary[Any, list[Any]] = WeakKeyDictionary()


def _plot(kind: str, arguments: int) -> Observer:
    def observe(call: Call) -> Observation:
        if call.outer or caller().f_code.co_filename.endswith("colorbar.py"):
            return
        result = yield
        data = call.kwargs.get("data")
        vectors = [plotted(data, call.at(position + 1)) for position in range(arguments)]
        are_dots = kind == "line" and all(line.get_linestyle() == "None" for line in result)
        shown = "scatter" if are_dots else kind
        if shown == "scatter" and all(isinstance(v, Real) for v in vectors):
            _add_point(call.args[0], vectors)
        elif shown == "bar":  # One bar at a time is passed as a plain number.
            emit_plot(shown, [[v] if isinstance(v, (int, float)) else v for v in vectors])
        elif shown != "heatmap" or getattr(vectors[0], "ndim", 2) == 2:
            emit_plot(shown, vectors)

    return observe


def _add_point(axes: Any, point: list[Any]) -> None:
    points = _points.setdefault(axes, [])
    if len(points) < POINTS_OF_A_PLOT:
        points.append(point)
        if len(points) == POINTS_OF_A_PLOT:
            emit_plot("scatter", [list(values) for values in zip(*points)])


def _boxes(call: Call) -> Observation:
    if not call.outer:
        yield
        emit_plot("box", [[box[part] for box in call.at(1) for part in QUARTILES]])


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
            "Axes.bxp": _boxes,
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
