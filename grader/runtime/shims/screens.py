"""Windows and browsers: nothing opens and nothing waits, with or without a screen."""

from __future__ import annotations

from typing import Any, NoReturn

from ..patching import nothing, replace, when_imported


def install() -> None:
    when_imported("matplotlib", lambda matplotlib: replace(matplotlib, "use", nothing))
    when_imported("webbrowser", lambda webbrowser: replace(webbrowser, "open", nothing))
    when_imported("tkinter", _patch_tkinter)
    when_imported("plotly.io._renderers", _patch_plotly)


def _patch_tkinter(tkinter: Any) -> None:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise tkinter.TclError("There is no display for a window while a notebook is graded.")

    replace(tkinter.Tk, "__init__", refuse)


def _patch_plotly(module: Any) -> None:
    renderers = type(module.renderers)
    renderers._build_mime_bundle = _show_caption
    renderers._perform_external_rendering = nothing
    renderers._activate_pending_renderers = nothing


def _show_caption(renderers: Any, figure: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
    """Show a caption for a Plotly figure, whose megabytes of script a report would not run."""
    from IPython.display import display

    kinds = sorted({str(trace.get("type", "scatter")) for trace in figure.get("data", ())})
    caption = f"[Interactive Plotly figure: {', '.join(kinds)}]"
    display({"text/plain": caption}, raw=True)  # type: ignore[no-untyped-call]
    return {}
