"""Turns a figure into a PNG in one pass.

IPython lays a figure out, measures it, and then draws it: over a third of a typical notebook's
time. Drawing once on a larger canvas and trimming the blank edge gives the same picture.
"""

from __future__ import annotations

import base64
import contextlib
import io
from typing import Any

from ..patching import Function, replace, when_imported

# In inches. Long labels and legends beside the axes reach past the figure's own edge.
LEFT, BOTTOM, RIGHT, TOP = 1.0, 1.0, 1.5, 0.5
MAX_PIXELS = 20_000_000


def install() -> None:
    from IPython.core import pylabtools

    replace(pylabtools, "print_figure", _print_figure)
    when_imported("matplotlib.text", lambda text: replace(text.Text, "_get_layout", _text_layout))
    when_imported("seaborn.matrix", lambda matrix: replace(matrix, "_draw_figure", _lay_out))


def _text_layout(original: Function, text: Any, renderer: Any) -> Any:
    """Lay a label out once in a picture. An axis measures its labels twice before drawing them."""
    layouts = getattr(renderer, "text_layouts", None)
    if layouts is None or text.get_wrap():
        return original(text, renderer)
    alignment = text.get_horizontalalignment(), text.get_verticalalignment()
    key = (text, text.get_text(), text.get_rotation(), alignment)
    if key not in layouts:
        layouts[key] = original(text, renderer)
    return layouts[key]


def _lay_out(original: Function, figure: Any) -> None:
    """Place a heat map's axes. seaborn draws it in full, just to see whether labels overlap."""
    if not _is_laid_out(figure):
        original(figure)
        return
    for axes in figure.axes:
        axes.get_position()  # Shrinks an axes with square cells, which moves its labels.


def _is_laid_out(figure: Any) -> bool:
    """Whether a figure has no layout engine, or the idle one that `tight_layout` leaves."""
    engine = vars(figure).get("_layout_engine", "unknown")
    return engine is None or type(engine).__name__ == "PlaceHolderLayoutEngine"


def _print_figure(original: Function, figure: Any, *args: Any, **options: Any) -> Any:
    # Anything but the inline backend's usual call goes IPython's way, as does any error.
    if not args and options == {"fmt": "png", "base64": True, "bbox_inches": "tight"}:
        with contextlib.suppress(Exception):
            if picture := trimmed(figure):
                return base64.b64encode(picture).decode("ascii")
    return original(figure, *args, **options)


def trimmed(figure: Any) -> bytes:
    """A figure as a PNG without its blank edge; empty where it does not fit the canvas."""
    from matplotlib import rcParams
    from matplotlib.transforms import Bbox

    width, height = figure.get_size_inches()
    canvas = Bbox([[-LEFT, -BOTTOM], [width + RIGHT, height + TOP]])
    if not figure.axes or canvas.width * canvas.height * figure.dpi**2 > MAX_PIXELS:
        return b""
    saved = io.BytesIO()
    options = {"bbox_inches": canvas, "dpi": figure.dpi, "transparent": False}
    with contextlib.ExitStack() as undo:
        if _is_laid_out(figure):  # Any engine makes `savefig` go over the figure twice.
            undo.callback(setattr, figure, "_layout_engine", figure._layout_engine)
            figure._layout_engine = None
        for legend in figure.legends:  # It would keep to the edge of the larger canvas.
            if legend.get_bbox_to_anchor() is figure.bbox:
                undo.callback(legend.set_bbox_to_anchor, None)
                legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
        undo.callback(rcParams.__setitem__, "text.hinting", rcParams["text.hinting"])
        rcParams["text.hinting"] = "no_hinting"  # Fitting letters to pixels is most of their cost.
        figure.savefig(
            saved, format="png", backend=f"module://{__package__}.png_backend", **options
        )
    return saved.getvalue()
