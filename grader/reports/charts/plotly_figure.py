"""A Plotly figure's panels, titles and legend, drawn with matplotlib."""

import io
import re
from collections import defaultdict
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from grader.reports.charts.plotly_traces import DRAWERS, Trace

_MAX_LEGEND = 20


def draw(chart: dict[str, Any]) -> bytes:
    """A PNG. Raises for a kind of trace that has no drawer, as half a chart would mislead."""
    matplotlib.rcParams.update({"text.parse_math": False, "font.size": 9, "axes.axisbelow": True})
    layout = chart.get("layout", {})
    panels: defaultdict[tuple[str, ...], list[Trace]] = defaultdict(list)
    for trace in chart["data"]:
        if trace.get("visible", True) is True:
            place = trace.get("xaxis", "x"), trace.get("yaxis", "y"), str(trace.get("domain"))
            panels[place].append(trace)
    height = min(max(layout.get("height") or 450, 300), 1500)
    figure = Figure(figsize=(7, height / 110), dpi=100)
    legend: dict[str, Any] = {}
    scales: defaultdict[str, list[Any]] = defaultdict(list)
    for (x, y, _), traces in panels.items():
        axes = _panel(figure, layout, x, y, traces, scales)
        handles, names = axes.get_legend_handles_labels()
        legend.update(zip(names, handles, strict=True))
    for name, sharing in scales.items():
        limits = [getattr(axes, f"get_{name[0]}lim")() for axes in sharing]
        for axes in sharing if len(sharing) > 1 else ():
            axes.set(**{f"{name[0]}lim": (min(map(min, limits)), max(map(max, limits)))})
    for note in layout.get("annotations", ()):
        if note.get("xref") == note.get("yref") == "paper":
            figure.text(
                note["x"], note["y"], _plain(note.get("text", "")), ha="center", va="bottom"
            )
    figure.suptitle(_title(layout), x=0, y=1.1, ha="left", fontsize=12)
    if len(legend) > 1:
        shown = list(legend)[:_MAX_LEGEND]
        title = _title(layout.get("legend", {}))
        handles = [legend[name] for name in shown]
        figure.legend(handles, shown, title=title, loc="upper left", bbox_to_anchor=(1.02, 1))
    png = io.BytesIO()
    figure.savefig(png, format="png", bbox_inches="tight")
    return png.getvalue()


def _panel(
    figure: Figure,
    layout: dict[str, Any],
    x: str,
    y: str,
    traces: list[Trace],
    scales: dict[str, list[Any]],
) -> Any:
    """Draw one panel. `scales` collects the panels that share each axis."""
    across, up = (layout.get(f"{name[0]}axis{name[1:]}", {}) for name in (x, y))
    domain = traces[0].get("domain", {})
    left, right = domain.get("x") or across.get("domain", (0, 1))
    bottom, top = domain.get("y") or up.get("domain", (0, 1))
    solid = traces[0].get("type") == "scatter3d"
    box = left, bottom, right - left, top - bottom
    axes: Any = figure.add_axes(box, projection="3d" if solid else None)
    if "overlaying" in up:
        axes.set_facecolor("none")
        axes.yaxis.tick_right()
        axes.yaxis.set_label_position("right")
    if solid:
        scene = layout.get("scene", {})
        across, up = scene.get("xaxis", {}), scene.get("yaxis", {})
        axes.set_zlabel(_title(scene.get("zaxis", {})))
    axes.set_prop_cycle(color=["#636efa", "#ef553b", "#00cc96", "#ab63fa", "#ffa15a", "#19d3f3"])
    for kind in dict.fromkeys(trace.get("type", "scatter") for trace in traces):
        DRAWERS[kind](axes, [t for t in traces if t.get("type", "scatter") == kind], layout)
    for name, axis in (("x", across), ("y", up)):
        scales[axis.get("matches", x if name == "x" else y)].append(axes)
        axes.set(**{f"{name}label": _title(axis)})
        if axis.get("type") == "log":
            axes.set(**{f"{name}scale": "log"})
        if axis.get("autorange") == "reversed":
            getattr(axes, f"invert_{name}axis")()
        if axis.get("showticklabels") is False:
            axes.tick_params(axis=name, labelbottom=False, labelleft=False)
    if sum(len(label.get_text()) for label in axes.get_xticklabels()) > 70 * (right - left):
        axes.tick_params(axis="x", labelrotation=90)
    return axes


def _title(part: dict[str, Any]) -> str:
    title = part.get("title", "")
    return _plain(title.get("text", "") if isinstance(title, dict) else title)


def _plain(text: object) -> str:
    return re.sub("<[^>]*>", " ", str(text or "")[:200]).strip()
