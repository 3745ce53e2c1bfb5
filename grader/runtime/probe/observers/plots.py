"""Records plots. The outermost call names the kind, so a pair plot is not also a scatter plot."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from .. import capture
from ..calls import Call, Observation
from ..recorder import recorder

MAX_PLOTS_IN_A_CELL = 60
MAX_VALUES = 4096
MAX_VECTORS = 4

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

_DIGIT = re.compile(r"\d")
_drawn: Counter[tuple[int, str]] = Counter()


def emit_plot(kind: str, vectors: list[Any]) -> None:
    """Record one plot of this kind, with the columns or tables that it shows."""
    import numpy as np

    _drawn[recorder.cell, kind] += 1
    vectors = [vector for vector in vectors if capture.is_table(vector)][:MAX_VECTORS]
    if not vectors or _drawn[recorder.cell, kind] > MAX_PLOTS_IN_A_CELL:
        return
    takes_groups = kind in ("box", "violin", "histogram")
    if takes_groups and isinstance(vectors[0], (list, tuple)) and np.ndim(vectors[0][0]):
        vectors = [group for group in vectors[0] if capture.is_table(group)][:MAX_VECTORS]
    if not vectors:  # Every group was empty.
        return
    small = [vector for vector in vectors if kind == "heatmap" or len(vector) <= 30]
    shown = [values for values in map(capture.numbers, small) if values.size <= MAX_VALUES]
    recorder.emit_once(
        "plot",
        kind=kind,
        tables=[capture.sample(vector) for vector in vectors],
        values=[recorder.array(values) for values in shown],
    )
    if kind in ("bar", "histogram", "pie"):
        for vector in vectors:
            if np.ndim(vector) == 1 and len(vector) > 30:
                counts = capture.class_counts(vector)
                if counts:
                    recorder.emit_once("counts", **counts)


def caption(call: Call) -> Observation:
    """The observer of a title, a note or a legend, which may be the only place a score is shown."""
    _drawn[recorder.cell, "caption"] += not call.outer
    if not call.outer and _drawn[recorder.cell, "caption"] <= MAX_PLOTS_IN_A_CELL:
        result = yield
        emit_captions([each.get_text() for each in getattr(result, "texts", [result])])


def emit_table(headers: Any, rows: Any) -> None:
    """Record a table that is drawn as a figure, each cell beside its column's header."""
    emit_captions(
        f"{headers[place] if place < len(headers) else ''} {cell}"
        for row in islice(rows, MAX_PLOTS_IN_A_CELL)
        for place, cell in enumerate(row)
    )


def emit_captions(texts: Iterable[str]) -> None:
    if shown := [t[:200].encode(errors="replace").decode() for t in texts if _DIGIT.search(t)]:
        recorder.emit_once("variables", numbers={}, captions=shown[:MAX_PLOTS_IN_A_CELL])


def plotted(data: Any, value: Any) -> Any:
    """A plotting argument as data: the column that it names, or itself."""
    if capture.is_polars(data) and isinstance(value, str):
        return data[value] if value in getattr(data, "columns", ()) else value
    if hasattr(data, "keys"):
        if isinstance(value, (str, int)) and value in data:
            return data[value]
        if isinstance(value, list) and all(isinstance(v, str) and v in data for v in value):
            return data[value] if capture.is_pandas(data) else None
    return list(value) if type(value).__name__ in ("dict_keys", "dict_values") else value
