"""Windows, browsers and Graphviz: nothing opens, waits or fails for the lack of them."""

from __future__ import annotations

import base64
import contextlib
import importlib
from importlib.machinery import PathFinder
from typing import Any, NoReturn

from ..patching import Function, nothing, provide, replace, when_imported
from .commands import lacks_graphviz
from .paths import GREY_PIXEL

MAX_CHART = 2 * 2**20
JUPYTER_COLUMNS = 20
BLANK_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


def install() -> None:
    when_imported("matplotlib", lambda matplotlib: replace(matplotlib, "use", nothing))
    when_imported("webbrowser", lambda webbrowser: replace(webbrowser, "open", nothing))
    when_imported("tkinter", _patch_tkinter)
    when_imported("plotly.io._renderers", _patch_plotly)
    when_imported("altair", _patch_altair)
    when_imported("graphviz.piping", lambda module: replace(module.Pipe, "pipe", _pipe))
    when_imported("graphviz.rendering", lambda module: replace(module.Render, "_view", nothing))
    when_imported("pydot", lambda pydot: replace(pydot.Dot, "create", _create))
    provide("pydotplus", {"__getattr__": _from_pydot}, lambda: not PathFinder.find_spec("pydot"))
    # Imported before the kernel starts, pandas would cut tables to a terminal's width.
    when_imported(
        "pandas", lambda pandas: pandas.set_option("display.max_columns", JUPYTER_COLUMNS)
    )


def _patch_tkinter(tkinter: Any) -> None:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise tkinter.TclError("There is no display for a window while a notebook is graded.")

    replace(tkinter.Tk, "__init__", refuse)


def _patch_plotly(module: Any) -> None:
    renderers = type(module.renderers)
    renderers._build_mime_bundle = _show_plotly
    renderers._perform_external_rendering = nothing
    renderers._activate_pending_renderers = nothing


def _show_plotly(renderers: Any, figure: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """Show a Plotly figure as its JSON, without the megabytes of script that would draw it."""
    from IPython.display import display
    from plotly.io import to_json

    kinds = sorted({str(trace.get("type", "scatter")) for trace in figure.get("data", ())})
    layout = {key: value for key, value in figure.get("layout", {}).items() if key != "template"}
    source = ""
    with contextlib.suppress(Exception):  # A picture for the report must never cost a mark.
        source = to_json({"data": figure.get("data", []), "layout": layout}, validate=False)
    caption = f"[Interactive Plotly figure: {', '.join(kinds)}]"
    bundle = _bundle(caption, "application/vnd.plotly.v1+json", source)
    display(bundle, raw=True)  # type: ignore[no-untyped-call]
    return {}


def _patch_altair(altair: Any) -> None:
    def as_json(chart: Any, *args: Any, **kwargs: Any) -> dict[str, str]:
        kind = "application/vnd.vegalite.v5+json"
        return _bundle("[Interactive Altair chart]", kind, chart.to_json(indent=None))

    altair.TopLevelMixin._repr_mimebundle_ = as_json


def _bundle(caption: str, kind: str, source: str) -> dict[str, str]:
    """A chart's caption and, unless it is too long to keep, its JSON."""
    return {"text/plain": caption, **({kind: source} if 0 < len(source) <= MAX_CHART else {})}


def _pipe(original: Function, graph: Any, format: Any = None, *args: Any, **kwargs: Any) -> Any:
    if not lacks_graphviz():
        return original(graph, format, *args, **kwargs)
    return BLANK_SVG.decode() if kwargs.get("encoding") else _blank(format)


def _create(
    original: Function, graph: Any, prog: Any = None, format: str = "ps", *args: Any, **kwargs: Any
) -> Any:
    return _blank(format) if lacks_graphviz() else original(graph, prog, format, *args, **kwargs)


def _blank(format: str | None) -> bytes:
    return BLANK_SVG if format == "svg" else base64.b64decode(GREY_PIXEL)


def _from_pydot(name: str) -> Any:
    """A name of pydotplus, which is an old copy of pydot that reads one graph and not a list."""
    pydot = importlib.import_module("pydot")
    if name.startswith("graph_from_dot_"):
        return lambda source: getattr(pydot, name)(source)[0]
    return importlib.import_module("pydotplus") if name == "graphviz" else getattr(pydot, name)
