"""One drawer for each kind of Plotly trace. Each draws all of a panel's traces of its kind."""

import base64
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import __version_info__
from matplotlib.colors import LinearSegmentedColormap, is_color_like
from matplotlib.patches import Wedge
from matplotlib.ticker import MaxNLocator

Trace = dict[str, Any]
Layout = dict[str, Any]

_MAX_BINS = 200
_MAX_LABELLED_CELLS = 225
_SIDEWAYS = {"orientation": "horizontal"} if __version_info__ >= (3, 10) else {"vert": False}
_AGGREGATES = {"avg": "mean", "count": "count", "sum": "sum", "min": "min", "max": "max"}


def _values(holder: dict[str, Any], key: str) -> Any:
    """An array of numbers, dates or names; None if there is none."""
    value = holder.get(key)
    if isinstance(value, dict):
        shape = [int(size) for size in str(value.get("shape", -1)).split(",")]
        return np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"]).reshape(shape)
    if not isinstance(value, list):
        return None
    if not any(isinstance(each, str) for each in value):
        return np.array(value, dtype=float)
    if all(re.match(r"\d{4}-\d\d-\d\d", each or "0000-00-00") for each in value):
        return pd.to_datetime(value, format="ISO8601").to_numpy()
    return np.array(value, dtype=str)


def _colour(value: object) -> Any:
    if isinstance(value, str) and value.startswith("rgb"):
        return tuple(float(part) / 255 for part in re.findall(r"[\d.]+", value)[:3])
    return value if isinstance(value, str) and is_color_like(value) else None


def _style(trace: Trace, part: str = "marker") -> dict[str, Any]:
    colour = _colour(trace.get(part, {}).get("color"))
    name = str(trace.get("name", ""))[:60] if trace.get("showlegend", True) else ""
    return {"label": name} | ({"color": colour} if colour else {})


def _scale(holder: dict[str, Any], layout: Layout) -> Any:
    stops = holder.get("colorscale") or layout.get("coloraxis", {}).get("colorscale")
    if not isinstance(stops, list):
        return "plasma"
    return LinearSegmentedColormap.from_list("", [(at, _colour(colour)) for at, colour in stops])


def _points(trace: Trace) -> tuple[Any, Any]:
    x, y = _values(trace, "x"), _values(trace, "y")
    return (np.arange(len(y)) if x is None else x), (np.arange(len(x)) if y is None else y)


def _scatter(axes: Any, traces: list[Trace], layout: Layout) -> None:
    axes.grid(alpha=0.3)
    stacked = pd.Series(dtype=float)
    for trace in traces:
        place = [*_points(trace), *([_values(trace, "z")] if "z" in trace else [])]
        mode, marker = trace.get("mode", "lines+markers"), trace.get("marker", {})
        shades, sizes = _values(marker, "color"), _values(marker, "size")
        areas = 14 if sizes is None else 200.0 * sizes / np.nanmax(sizes)
        if "stackgroup" in trace or trace.get("fill") == "tozeroy":
            heights = pd.Series(place[1], dtype=float).groupby(place[0], sort=False).sum()
            base = stacked.reindex(heights.index, fill_value=0)
            axes.fill_between(base.index, base, base + heights, alpha=0.6, **_style(trace, "line"))
            stacked = stacked.add(heights * ("stackgroup" in trace), fill_value=0)
        elif "lines" in mode:
            axes.plot(*place, marker="." if "markers" in mode else "", **_style(trace, "line"))
        elif shades is not None and shades.dtype.kind in "fiu":
            dots = axes.scatter(*place, s=areas, c=shades, cmap=_scale(marker, layout))
            axes.figure.colorbar(dots, ax=axes)
        else:
            axes.scatter(*place, s=areas, alpha=0.8, **_style(trace))


def _draw_bars(axes: Any, traces: list[Trace], heights: list[Any], mode: str, room: float) -> None:
    """Draw a series of heights for each trace. `room` is the share of a step that bars fill."""
    table = pd.concat(heights, axis=1, ignore_index=True).fillna(0)
    flat = traces[0].get("orientation") == "h"
    if table.index.dtype.kind in "fiu":
        places = table.index.to_numpy(dtype=float)
        room *= np.diff(np.sort(places)).min() if len(places) > 1 else 1
    else:
        places = np.arange(len(table), dtype=float)
        every = slice(None, None, len(table) // 40 + 1)
        names = table.index.astype(str)[every]
        (axes.set_yticks if flat else axes.set_xticks)(places[every], names)
    base = np.zeros(len(table))
    for at, trace in enumerate(traces):
        width = room / len(traces) if mode == "group" else room
        shift = (at + 0.5) * width - room / 2 if mode == "group" else 0
        style = _style(trace) | {"alpha": 0.6 if mode == "overlay" else 1}
        (axes.barh if flat else axes.bar)(places + shift, table[at], width, base, **style)
        if mode in ("stack", "relative"):
            base = base + table[at].to_numpy()


def _bar(axes: Any, traces: list[Trace], layout: Layout) -> None:
    heights = []
    for trace in traces:
        names, sizes = _points(trace)[:: -1 if trace.get("orientation") == "h" else 1]
        heights.append(pd.Series(sizes, dtype=float).groupby(names, sort=False).sum())
    _draw_bars(axes, traces, heights, layout.get("barmode", "group"), 0.8)


def _bin_edges(sample: Any, wanted: int | None) -> Any:
    """Round edges, for about as many bins as Plotly takes. A whole number is never on one."""
    sample = sample[np.isfinite(sample)].astype(float)
    low, high = sample.min(), sample.max()
    usual = (high - low) / (2 * sample.std() or 1) * len(sample) ** 0.4
    bins, whole = min(wanted or int(usual) + 1, _MAX_BINS), (sample % 1 == 0).all()
    locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole)
    return np.array(locator.tick_values(low, high + whole)) - whole / 2


def _histogram(axes: Any, traces: list[Trace], layout: Layout) -> None:
    flat = traces[0].get("orientation") == "h" or "x" not in traces[0]
    along, other = "yx" if flat else "xy"
    samples = [_values(trace, along) for trace in traces]
    whole, step, room = np.concatenate(samples), 1.0, 0.8
    if whole.dtype.kind in "fiu":
        low, second, *_ = _bin_edges(whole, traces[0].get(f"nbins{along}"))
        step, room = second - low, 0.95
        samples = [low + ((each - low) // step + 0.5) * step for each in samples]
    heights = []
    for trace, sample in zip(traces, samples, strict=True):
        weights = _values(trace, other)
        series = pd.Series(np.ones(len(sample)) if weights is None else weights)
        height = series.groupby(sample, sort=False).agg(_AGGREGATES[trace.get("histfunc", "count")])
        norm = trace.get("histnorm") or ""
        if "percent" in norm or "probability" in norm:
            height = height / height.sum() * (100 if "percent" in norm else 1)
        heights.append(height / step if "density" in norm else height)
    turned = [trace | {"orientation": "h" if flat else "v"} for trace in traces]
    _draw_bars(axes, turned, heights, layout.get("barmode", "group"), room)


def _box(axes: Any, traces: list[Trace], layout: Layout) -> None:
    flat = traces[0].get("orientation") == "h" or "y" not in traces[0]
    turn = _SIDEWAYS if flat else {}
    names: list[str] = []
    for trace in traces:
        sample, groups = (_values(trace, key) for key in ("xy" if flat else "yx"))
        series = pd.Series(sample, dtype=float)
        name = str(trace.get("name", ""))
        for group, part in series.groupby(np.full(len(series), "") if groups is None else groups):
            at, colour = len(names), _style(trace).get("color", "#636efa")
            if trace.get("hoveron") == "points":  # A strip plot: all the points, and no box.
                spread = at + np.random.default_rng(0).uniform(-0.25, 0.25, len(part))
                axes.scatter(*(spread, part)[:: -1 if flat else 1], s=10, color=colour)
            else:
                look = {"patch_artist": True, "boxprops": {"facecolor": colour, "alpha": 0.6}}
                axes.boxplot(part.dropna(), positions=[at], widths=0.6, **look, **turn)
            names.append(", ".join(dict.fromkeys(filter(None, [str(group), name]))))
    (axes.set_yticks if flat else axes.set_xticks)(range(len(names)), names)


def _heatmap(axes: Any, traces: list[Trace], layout: Layout) -> None:
    trace = traces[0]
    grid = _values(trace, "z")
    shown = axes.imshow(grid, cmap=_scale(trace, layout), origin="lower", aspect="auto")
    axes.figure.colorbar(shown, ax=axes)
    for key, set_ticks in (("x", axes.set_xticks), ("y", axes.set_yticks)):
        if (names := _values(trace, key)) is not None and len(names) <= 40:
            set_ticks(range(len(names)), names.astype(str))
    if grid.size <= _MAX_LABELLED_CELLS:
        for (row, column), value in np.ndenumerate(grid):
            ink = "black" if sum(shown.to_rgba(value)[:3]) > 1.5 else "white"
            text = f"{value:.0f}" if abs(value) >= 100 else f"{value:.2g}"
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=7)


def _density(axes: Any, traces: list[Trace], layout: Layout) -> None:
    (trace,) = traces
    if "z" in trace or "histnorm" in trace:
        raise ValueError("Only counts are drawn.")
    edges = [_bin_edges(_values(trace, key), trace.get(f"nbins{key}")) for key in "xy"]
    *_, shown = axes.hist2d(*_points(trace), bins=edges, cmap=_scale(trace, layout))
    axes.figure.colorbar(shown, ax=axes)


def _sunburst(axes: Any, traces: list[Trace], layout: Layout) -> None:
    (trace,) = traces
    if trace.get("branchvalues") != "total":
        raise ValueError("Only parts that add up to their parent are drawn.")
    parts = pd.DataFrame({key: trace[key] for key in ("ids", "parents", "labels")})
    parts["values"] = _values(trace, "values").astype(float)
    parts = parts[parts.ids != ""].drop_duplicates("ids")  # Then no part can lead back to itself.
    degrees = 360 / parts["values"][parts.parents == ""].sum()
    axes.set(aspect="equal", frame_on=False, xticks=[], yticks=[])
    waiting = [("", 0.0, 1, "")]
    for parent, start, ring, colour in waiting:
        for at, (id, _, label, size) in enumerate(parts[parts.parents == parent].to_numpy()):
            end, own = start + size * degrees, colour or f"C{at}"
            axes.add_patch(Wedge((0, 0), ring, start, end, width=1, fc=own, ec="white", alpha=0.7))
            if (end - start) * ring > 25:
                middle = (ring - 0.5) * np.exp(1j * np.radians((start + end) / 2))
                axes.text(middle.real, middle.imag, label, ha="center", va="center", fontsize=7)
            waiting.append((id, start, ring + 1, own))
            start = end
    axes.autoscale()


def _pie(axes: Any, traces: list[Trace], layout: Layout) -> None:
    names, sizes = _values(traces[0], "labels"), _values(traces[0], "values")
    series = pd.Series(np.ones(len(names)) if sizes is None else sizes, dtype=float)
    shares = series.groupby(names, sort=False).sum()
    axes.pie(shares, labels=shares.index.astype(str), autopct="%.1f%%")


def _scatter_matrix(axes: Any, traces: list[Trace], layout: Layout) -> None:
    axes.set_axis_off()
    names = [each.get("label", "") for each in traces[0]["dimensions"]]
    size = len(names)
    for row, column in np.ndindex(size, size):
        box = column / size, 1 - (row + 1) / size, 0.93 / size, 0.93 / size
        panel = axes.inset_axes(box, xticks=[], yticks=[])
        panel.set(xlabel=names[column] * (row == size - 1), ylabel=names[row] * (column == 0))
        for trace in traces:
            x, y = (_values(trace["dimensions"][at], "values") for at in (column, row))
            panel.scatter(x, y, s=4, **_style(trace))


DRAWERS: dict[str, Callable[[Any, list[Trace], Layout], None]] = {
    "scatter": _scatter,
    "scattergl": _scatter,
    "scatter3d": _scatter,
    "bar": _bar,
    "histogram": _histogram,
    "box": _box,
    "violin": _box,
    "heatmap": _heatmap,
    "histogram2d": _density,
    "pie": _pie,
    "sunburst": _sunburst,
    "splom": _scatter_matrix,
}
