"""Altair: its charts."""

from __future__ import annotations

import re
from typing import Any

from .. import capture
from ..adapter import Adapter
from ..calls import Call, Observation
from ..observers.plots import emit_plot, plotted

MARKS = {
    **dict.fromkeys(["point", "circle", "square"], "scatter"),
    **dict.fromkeys(["line", "area", "trail"], "line"),
    "bar": "bar",
    "boxplot": "box",
    "tick": "strip",
    "rect": "heatmap",
    "arc": "pie",
}
COMPOUNDS = ("layer", "hconcat", "vconcat", "concat")
# A shorthand such as `mean(price):Q`.
FIELD = re.compile(r"(?:\w+\((.*)\)|(.*?))(?::\w+)?")


def _show(call: Call) -> Observation:
    """The observer of showing a chart, which is when it counts."""
    yield
    if not call.outer:
        _record(call.args[0], None, {}, paired=False)


def _set(part: Any) -> dict[str, Any]:
    """What has been set on a part of a chart."""
    held = part if isinstance(part, dict) else getattr(part, "_kwds", {})
    return {name: value for name, value in held.items() if type(value).__name__ != "UndefinedType"}


def _record(chart: Any, data: Any, channels: dict[str, Any], *, paired: bool) -> None:
    """Record each chart in a compound one. Parts inherit their data and channels."""
    own = _set(chart)
    data, channels = own.get("data", data), {**channels, **_set(own.get("encoding"))}
    paired = paired or {"row", "column"} <= _set(own.get("repeat")).keys()
    parts = [part for name in COMPOUNDS for part in own.get(name, ())]
    for part in [*parts, *([own["spec"]] if "spec" in own else [])]:
        _record(part, data, channels, paired=paired)
    mark = own.get("mark")
    kind = MARKS.get(mark if isinstance(mark, str) else _set(mark).get("type", ""))
    if kind and capture.is_table(data):
        if kind == "bar" and any(_is_binned(channel) for channel in channels.values()):
            kind = "histogram"
        shown = ["color"] if kind == "heatmap" else ["x", "y", "theta", "color"]
        columns = [plotted(data, _field(channels.get(name))) for name in shown]
        columns = [column for column in columns if capture.is_table(column)][:2]
        emit_plot("pair" if paired and kind == "scatter" else kind, columns or [data])


def _is_binned(channel: Any) -> bool:
    return _set(channel).get("bin") not in (None, False)


def _field(channel: Any) -> str | None:
    own = _set(channel)
    name = channel if isinstance(channel, str) else own.get("field", own.get("shorthand"))
    found = FIELD.fullmatch(name) if isinstance(name, str) else None
    return found[1] or found[2] if found else None


ADAPTER = Adapter(
    "altair",
    observers={"altair": {"TopLevelMixin._repr_mimebundle_": _show, "TopLevelMixin.save": _show}},
    imports="""
import altair, pandas
chart = altair.Chart(pandas.DataFrame({'y': y, 'label': labels}))
bins = chart.mark_bar().encode(altair.X('y', bin={}))
box = chart.mark_boxplot().encode(x='label:N', y='y')
""",
    examples={
        "chart.mark_circle().encode(x='label', y='y:Q')._repr_mimebundle_()": "plot scatter",
        "(box | bins)._repr_mimebundle_()": "box histogram",
    },
)
