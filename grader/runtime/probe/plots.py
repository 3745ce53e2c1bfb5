"""Observes plots. The outermost call names the kind, so a pair plot is not also a scatter plot."""

from __future__ import annotations

import base64
from collections import Counter
from typing import Any

from . import capture
from .patching import Call, Observation, Observer, silent
from .recorder import recorder

MAX_PLOTS_IN_A_CELL = 60
MAX_VALUES = 4096
MAX_VECTORS = 4

SEABORN = {
    "relational": {"scatterplot": "scatter", "lineplot": "line", "relplot": "scatter"},
    "regression": {"regplot": "scatter", "lmplot": "scatter", "residplot": "scatter"},
    "categorical": {
        "boxplot": "box",
        "boxenplot": "box",
        "violinplot": "violin",
        "barplot": "bar",
        "countplot": "bar",
        "stripplot": "strip",
        "swarmplot": "strip",
        "pointplot": "line",
        "catplot": "strip",
        "factorplot": "line",
    },
    "distributions": {
        "histplot": "histogram",
        "distplot": "histogram",
        "displot": "histogram",
        "kdeplot": "density",
    },
    "matrix": {"heatmap": "heatmap", "clustermap": "heatmap"},
    "axisgrid": {"pairplot": "pair", "jointplot": "scatter"},
}
# The `kind=` of seaborn's and pandas' general functions, and plotly's trace types.
KINDS = {
    **dict.fromkeys(["scatter", "reg", "resid", "scattergl", "scatter3d"], "scatter"),
    **dict.fromkeys(["bar", "barh", "count"], "bar"),
    **dict.fromkeys(["box", "boxen"], "box"),
    **dict.fromkeys(["hist", "histogram"], "histogram"),
    **dict.fromkeys(["strip", "swarm"], "strip"),
    **dict.fromkeys(["line", "point", "area"], "line"),
    **dict.fromkeys(["kde", "density"], "density"),
    "violin": "violin",
    "pie": "pie",
    "heatmap": "heatmap",
    "splom": "pair",
}

_drawn: Counter[tuple[int, str]] = Counter()


def _emit(kind: str, vectors: list[Any]) -> None:
    import numpy as np

    _drawn[recorder.cell, kind] += 1
    vectors = [vector for vector in vectors if capture.is_table(vector)][:MAX_VECTORS]
    if not vectors or _drawn[recorder.cell, kind] > MAX_PLOTS_IN_A_CELL:
        return
    if kind == "box" and isinstance(vectors[0], (list, tuple)) and np.ndim(vectors[0][0]):
        vectors = [group for group in vectors[0] if capture.is_table(group)][:MAX_VECTORS]
    small = [vector for vector in vectors if kind == "heatmap" or len(vector) <= 30]
    shown = [values for values in map(capture.numbers, small) if values.size <= MAX_VALUES]
    recorder.emit_once(
        "plot",
        kind=kind,
        tables=[capture.glance(vector) for vector in vectors],
        values=[recorder.array(values) for values in shown],
    )
    if kind in ("bar", "histogram", "pie"):
        for vector in vectors:
            if np.ndim(vector) == 1 and len(vector) > 30:
                counts = capture.class_counts(vector)
                if counts:
                    recorder.emit_once("counts", **counts)


def _from(data: Any, value: Any) -> Any:
    """A plotting argument as data: the column that it names, or itself."""
    if hasattr(data, "keys"):
        if isinstance(value, (str, int)) and value in data:
            return data[value]
        if isinstance(value, list) and all(isinstance(v, str) and v in data for v in value):
            return data[value] if capture.is_pandas(data) else None
    return list(value) if type(value).__name__ in ("dict_keys", "dict_values") else value


def _seaborn(kind: str) -> Observer:
    def observe(call: Call) -> Observation:
        yield
        if call.outer:
            return
        data = call.named("data", call.kwargs.get("a"))
        given = [*call.args[:2], call.kwargs.get("x"), call.kwargs.get("y")]
        vectors = [_from(data, value) for value in given if value is not data]
        vectors = [vector for vector in vectors if capture.is_table(vector)] or [data]
        chosen = call.kwargs.get("kind") if kind != "pair" else None
        _emit(KINDS.get(chosen, "other") if chosen else kind, vectors)

    return observe


def _pair_grid(call: Call) -> Observation:
    yield
    if not call.outer:
        _emit("pair", [call.args[0].data])


def _matplotlib(kind: str, arguments: int) -> Observer:
    def observe(call: Call) -> Observation:
        if call.outer or call.caller.endswith("colorbar.py"):
            return
        result = yield
        data = call.kwargs.get("data")
        vectors = [_from(data, call.at(position + 1)) for position in range(arguments)]
        if kind == "line":
            dots = all(line.get_linestyle() == "None" for line in result)
            _emit("scatter" if dots else "line", vectors)
        elif kind == "bar":  # One bar at a time is passed as a plain number.
            _emit(kind, [[v] if isinstance(v, (int, float)) else v for v in vectors])
        elif kind != "heatmap" or getattr(vectors[0], "ndim", 2) == 2:
            _emit(kind, vectors)

    return observe


def _pandas(kind: str | None) -> Observer:
    def observe(call: Call) -> Observation:
        yield
        if call.outer:
            return
        data = call.at(0)
        for holder in ("_parent", "obj", "data"):  # `.plot`, a group-by, a Styler
            if not capture.is_pandas(data):
                data = getattr(data, holder, data)
        named = [call.named(name) for name in ("x", "y", "column")]
        vectors = [_from(data, name) for name in named if name is not None]
        if (named[1] is None and named[2] is None) or not capture.is_pandas(vectors[-1]):
            vectors = [data]
        chosen = kind or KINDS.get(call.kwargs.get("kind", "line"), "other")
        if chosen == "line" and call.kwargs.get("style") in ("o", ".", "x", "+"):
            chosen = "scatter"
        _emit(chosen, vectors)

    return observe


def _plotly(call: Call) -> Observation:
    """A plotly figure counts when it is shown."""
    yield
    if call.outer:
        return
    for trace in getattr(call.at(0), "data", ()):
        kind = KINDS.get(trace.type, "other")
        if kind == "scatter" and "lines" in (trace.mode or "lines"):
            kind = "line"
        if kind == "pair":
            vectors = [dimension.values for dimension in trace.dimensions]
        else:
            axes = ["z"] if kind == "heatmap" else ["x", "y", "values", "labels"]
            vectors = [trace[axis] for axis in axes if axis in trace]
        _emit(kind, [*map(_array, vectors)])


def _array(value: Any) -> Any:
    """Plotly may hold an array as base64."""
    import numpy as np

    if isinstance(value, dict) and "bdata" in value:
        return np.frombuffer(base64.b64decode(value["bdata"]), dtype=value["dtype"])
    return value


WATCHED: dict[str, dict[str, Observer]] = {
    **{
        f"seaborn.{module}": {name: _seaborn(kind) for name, kind in functions.items()}
        for module, functions in SEABORN.items()
    },
    "matplotlib.axes._axes": {
        "Axes.scatter": _matplotlib("scatter", 2),
        "Axes.plot": _matplotlib("line", 2),
        "Axes.bar": _matplotlib("bar", 2),
        "Axes.barh": _matplotlib("bar", 2),
        "Axes.boxplot": _matplotlib("box", 1),
        "Axes.violinplot": _matplotlib("violin", 1),
        "Axes.hist": _matplotlib("histogram", 1),
        "Axes.pie": _matplotlib("pie", 1),
        "Axes.imshow": _matplotlib("heatmap", 1),
        "Axes.pcolor": _matplotlib("heatmap", 1),
        "Axes.pcolormesh": _matplotlib("heatmap", 1),
    },
    "pandas.plotting._core": {
        "PlotAccessor.__call__": _pandas(None),
        "hist_frame": _pandas("histogram"),
        "hist_series": _pandas("histogram"),
        "boxplot": _pandas("box"),
        "boxplot_frame": _pandas("box"),
        "boxplot_frame_groupby": _pandas("box"),
    },
    "pandas.plotting._misc": {"scatter_matrix": _pandas("pair")},
    "pandas.io.formats.style": {"Styler.background_gradient": _pandas("heatmap")},
    "plotly.basedatatypes": {"BaseFigure._ipython_display_": _plotly, "BaseFigure.show": _plotly},
    "plotly.io._renderers": {"show": _plotly},
    "plotly.offline.offline": {"iplot": _plotly, "plot": _plotly},
    "sklearn.tree._export": {"plot_tree": silent},
}
WATCHED["seaborn.axisgrid"].update(
    {f"PairGrid.map{part}": _pair_grid for part in ["", "_offdiag", "_lower", "_upper"]}
)
