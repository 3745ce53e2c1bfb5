"""A matplotlib backend for the pictures in a report. A notebook's own `savefig` never uses it."""

# mypy: allow-untyped-calls
from __future__ import annotations

import functools
import struct
import zlib
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg, get_hinting_flag

from .points import draw_points

BORDER_PIXELS = 10
FILTER_UP, RGBA = 2, 6  # As PNG numbers them.
MINUS = "\N{MINUS SIGN}"
MAX_LABEL_PIXELS = 50_000
"""Roughly. It keeps the cache a small part of the notebook's memory."""


class Label(NamedTuple):
    """A line of text, rendered. Lengths are in pixels."""

    width: float
    height: float
    descent: float
    left: float
    ink: Any


@functools.lru_cache(maxsize=1024)
def _render(text: str, file: str, points: float, dpi: float) -> Label:
    font: Any = font_manager.get_font(file)
    font.clear()
    font.set_size(points, dpi)
    font.set_text(text, 0, flags=get_hinting_flag())
    font.draw_glyphs_to_bitmap()
    lengths = (*font.get_width_height(), font.get_descent(), font.get_bitmap_offset()[0])
    return Label._make([*(length / 64 for length in lengths), np.array(font.get_image())])


class Renderer(RendererAgg):
    """Lays a plain label out once. Agg does so to measure it, to draw it, and in every figure."""

    _renderer: Any

    def begin_picture(self) -> None:
        self.lost_text = False
        """Whether a title or a legend, say, lies off the canvas."""
        self.text_layouts: dict[Any, Any] = {}
        self._font_files: dict[int, str] = {}
        vars(self)["draw_path_collection"] = self._draw_collection  # Agg's is on the instance.

    def _draw_collection(self, *args: Any, **kwargs: Any) -> None:
        if not draw_points(self, *args):
            self._renderer.draw_path_collection(*args, **kwargs)

    def _label(self, text: str, prop: Any, ismath: Any) -> Label | None:
        points = prop.get_size_in_points()
        pixels = len(text) * self.points_to_pixels(points) ** 2
        # Other letters may need a second font.
        if ismath or not 0 < pixels <= MAX_LABEL_PIXELS or not text.replace(MINUS, "").isascii():
            return None
        if (font := hash(prop)) not in self._font_files:
            self._font_files[font] = font_manager.findfont(prop)
        return _render(text, self._font_files[font], points, self.dpi)

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        label = self._label(s, prop, ismath)
        return label[:3] if label else super().get_text_width_height_descent(s, prop, ismath)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if not (self.bbox.contains(x, y) or gc.get_clip_rectangle()):
            self.lost_text = True
        label = self._label(s, prop, ismath) if angle in (0, 90) else None
        if label is None:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        ascent = int(label.height - label.descent) + 1  # The rows of `ink` above its baseline.
        if angle:
            ink = np.rot90(label.ink).copy()
            left, bottom = round(x) - ascent, round(y - label.left)
        else:
            ink = label.ink
            left, bottom = round(x + label.left), round(y) - ascent + len(ink)
        self._renderer.draw_text_image(ink, left, bottom, 0, gc)


@functools.lru_cache(maxsize=1)
def _renderer_for(width: int, height: int, dpi: float, font_file: str) -> Renderer:
    """One serves the next figure too, with its pixels and what it has measured in that font."""
    renderer = Renderer(width, height, dpi)
    renderer.begin_picture()
    return renderer


class FigureCanvas(FigureCanvasAgg):
    def __init__(self, figure: Any) -> None:
        super().__init__(figure)
        self._font_file = font_manager.findfont(font_manager.FontProperties())

    def get_renderer(self, cleared: bool = False) -> Renderer:
        return _renderer_for(*self.get_width_height(), self.figure.dpi, self._font_file)

    def print_png(self, file: BinaryIO, **ignored: Any) -> None:  # type: ignore[override]
        """Write the part that has ink, or nothing if the figure does not fit."""
        try:
            self.get_renderer().begin_picture()
            self.draw()
        except BaseException:
            _renderer_for.cache_clear()  # It may be in the middle of a filter.
            raise
        pixels = np.asarray(self.buffer_rgba())
        colours = pixels.view(np.uint32)[..., 0]
        ink = colours != colours[0, 0]
        rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
        top, left = rows[0] - BORDER_PIXELS, columns[0] - BORDER_PIXELS
        bottom, right = rows[-1] + BORDER_PIXELS, columns[-1] + BORDER_PIXELS
        height, width = colours.shape
        if min(top, left) < 0 or bottom >= height or right > width or self.get_renderer().lost_text:
            return
        file.write(_png(pixels[top:bottom, left:right]))


def _png(pixels: Any) -> bytes:
    """RGBA pixels as a file. Pillow would try five filters on each row, and take twice as long."""
    height, width, _ = pixels.shape
    rows = pixels.reshape(height, -1)
    filtered = np.full((height, 1 + 4 * width), FILTER_UP, np.uint8)
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, RGBA, 0, 0, 0),
        b"IDAT" + zlib.compress(filtered.data, 1),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
