"""seaborn's `objects` interface, which came with version 0.12."""

from __future__ import annotations

from typing import Any

from ..adapter import Adapter
from ..calls import Call, Observation
from ..observers.plots import emit_plot

MARKS = {
    **dict.fromkeys(["Dot", "Dots"], "scatter"),
    **dict.fromkeys(["Line", "Lines", "Path", "Paths", "Area", "Band"], "line"),
    **dict.fromkeys(["Bar", "Bars"], "bar"),
}
# A statistic says more about a plot than its mark does.
STATISTICS = {"Hist": "histogram", "KDE": "density", "Perc": "box"}


def _plot(call: Call) -> Observation:
    yield
    if call.outer:
        return
    plot = call.args[0]
    for layer in plot._layers:
        data = plot._data.join(layer["source"], layer["vars"])
        axes = [axis for axis in data.frame if axis.rstrip("0123456789") in ("x", "y")]
        columns = [data.frame[axis].rename(data.names.get(axis)) for axis in axes]
        kind = _kind(layer)
        if plot._pair_spec:
            named = plot._pair_spec.get("variables", {}).values()
            columns += [data.source_data[name] for name in named]
            sides = plot._pair_spec.get("structure", {})
            is_grid = len(sides) == 2 and min(map(len, sides.values())) > 1
            kind = "pair" if is_grid and kind == "scatter" else kind
        emit_plot(kind, columns)


def _kind(layer: dict[str, Any]) -> str:
    mark, statistic = type(layer["mark"]).__name__, type(layer["stat"]).__name__
    return STATISTICS.get(statistic) or MARKS.get(mark, "other")


ADAPTER = Adapter(
    "seaborn.objects",
    distributions=["seaborn"],
    observers={"seaborn.objects": {"Plot.plot": _plot}},
    imports="import seaborn.objects as so",
    examples={
        "so.Plot(x=X[:, 0], y=y).add(so.Dot()).plot()": "plot scatter",
        "so.Plot(x=y).add(so.Bars(), so.Hist()).plot()": "plot histogram",
        "so.Plot({'a': y, 'b': y}).pair(['a', 'b'], ['a', 'b']).add(so.Dots()).plot()": "pair",
    },
)
