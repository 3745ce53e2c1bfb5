"""seaborn: its plots."""

from __future__ import annotations

from .. import capture
from ..adapter import Adapter
from ..calls import Call, Observation, Observer
from ..observers.plots import KINDS, emit_plot, plotted

PLOTS = {
    "scatter": "scatterplot relplot regplot lmplot residplot jointplot",
    "line": "lineplot pointplot factorplot",
    "box": "boxplot boxenplot",
    "violin": "violinplot",
    "bar": "barplot countplot",
    "strip": "stripplot swarmplot catplot",
    "histogram": "histplot distplot displot",
    "density": "kdeplot",
    "heatmap": "heatmap clustermap",
    "pair": "pairplot",
}


def _plot(kind: str) -> Observer:
    def observe(call: Call) -> Observation:
        yield
        if call.outer:
            return
        data = call.named("data", call.kwargs.get("a"))
        given = [*call.args[:2], call.kwargs.get("x"), call.kwargs.get("y")]
        vectors = [plotted(data, value) for value in given if value is not data]
        vectors = [vector for vector in vectors if capture.is_table(vector)] or [data]
        chosen = call.kwargs.get("kind") if kind != "pair" else None
        if "count" in (chosen or call.name):  # Its bars count the hue's classes too.
            vectors.append(plotted(data, call.kwargs.get("hue")))
        emit_plot(KINDS.get(chosen, "other") if chosen else kind, vectors)

    return observe


def _pair_grid(call: Call) -> Observation:
    yield
    if not call.outer:
        emit_plot("pair", [call.args[0].data])


ADAPTER = Adapter(
    "seaborn",
    preload=["seaborn"],
    observers={
        "seaborn": {
            **{name: _plot(kind) for kind, names in PLOTS.items() for name in names.split()},
            **{f"PairGrid.map{part}": _pair_grid for part in ["", "_offdiag", "_lower", "_upper"]},
        }
    },
    imports="import seaborn",
    examples={"seaborn.boxplot(x=y)": "plot box"},
)
