"""Turns a figure into a PNG in one pass.

IPython lays a figure out, measures it, and then draws it: over a third of a typical notebook's
time. Drawing once on a larger sheet and trimming the blank edge gives the same picture.
"""

from __future__ import annotations

import base64
import contextlib
import io
from typing import Any

from .shims.patching import Function, replace, when_imported

# In inches. Long labels and legends beside the axes reach past the figure's own edge.
LEFT, BOTTOM, RIGHT, TOP = 1.0, 1.0, 1.5, 0.5
BORDER_PIXELS = 10
COMPRESSION = 2
MAX_PIXELS = 20_000_000


def install() -> None:
    from IPython.core import pylabtools

    replace(pylabtools, "print_figure", _print_figure)
    when_imported("seaborn.matrix", lambda matrix: replace(matrix, "_draw_figure", _lay_out))


def _lay_out(original: Function, figure: Any) -> None:
    """A heat map is drawn in full just to see whether its labels overlap."""
    figure.draw_without_rendering()


def _print_figure(original: Function, figure: Any, *args: Any, **options: Any) -> Any:
    # Anything but the inline backend's usual call goes IPython's way, as does any error.
    if not args and options == {"fmt": "png", "base64": True, "bbox_inches": "tight"}:
        with contextlib.suppress(Exception):
            if picture := _trimmed(figure):
                return base64.b64encode(picture).decode("ascii")
    return original(figure, *args, **options)


def _trimmed(figure: Any) -> bytes | None:
    import numpy as np
    from matplotlib import rcParams
    from matplotlib.transforms import Bbox
    from PIL import Image

    width, height = figure.get_size_inches()
    sheet = Bbox([[-LEFT, -BOTTOM], [width + RIGHT, height + TOP]])
    if not figure.axes or sheet.width * sheet.height * figure.dpi**2 > MAX_PIXELS:
        return None
    raw = io.BytesIO()
    hinting = rcParams["text.hinting"]
    try:
        rcParams["text.hinting"] = "no_hinting"  # Fitting letters to pixels is most of their cost.
        figure.savefig(raw, format="raw", bbox_inches=sheet, dpi=figure.dpi, transparent=False)
    finally:
        rcParams["text.hinting"] = hinting
    pixels = np.frombuffer(raw.getbuffer(), np.uint32).reshape(-1, int(sheet.width * figure.dpi))
    ink = pixels != pixels[0, 0]
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    top, left = rows[0] - BORDER_PIXELS, columns[0] - BORDER_PIXELS
    bottom, right = rows[-1] + BORDER_PIXELS, columns[-1] + BORDER_PIXELS
    if min(top, left) < 0 or bottom > len(pixels) or right > pixels.shape[1]:
        return None  # Something reaches past even this sheet.
    part = np.ascontiguousarray(pixels[top:bottom, left:right])
    saved = io.BytesIO()
    image = Image.frombuffer("RGBA", part.shape[::-1], part, "raw", "RGBA", 0, 1)
    opaque = image.getpixel((0, 0))[3] == 255  # type: ignore[index]
    (image.convert("RGB") if opaque else image).save(saved, "png", compress_level=COMPRESSION)
    return saved.getvalue()
