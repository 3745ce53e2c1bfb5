"""Draws a scatter plot of a few colours as matplotlib draws one of a single colour.

That way renders the marker once and copies it, which is several times as fast.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

MIN_POINTS, MAX_COLOURS, MAX_MARKER_PIXELS = 500, 8, 50
# The points are drawn in small parts, each colour by colour, so that none hides the others.
MIN_PARTS, MAX_IN_A_PART = 40, 250


def draw_points(
    renderer: Any,
    gc: Any,
    transform: Any,
    paths: Any,
    sizes: Any,
    offsets: Any,
    offset_transform: Any,
    faces: Any,
    edges: Any,
    widths: Any,
    dashes: Any,
    antialiased: Any,
    *others: Any,
) -> bool:
    """Draw a collection if it is such a plot, and say so. See `draw_path_collection`."""
    count = len(offsets)
    is_uniform = all(len(each) == 1 for each in (paths, sizes, widths, dashes, antialiased))
    if not is_uniform or count < MIN_POINTS or len(faces) != count or gc.get_hatch():
        return False
    marker = (Affine2D(sizes[0]) + transform).frozen()
    if len(edges) not in (1, count) or max(paths[0].get_extents(marker).size) > MAX_MARKER_PIXELS:
        return False
    colours = np.hstack([faces, np.broadcast_to(edges, (count, 4))])
    groups: list[tuple[Any, Any]] = []
    left = np.ones(count, bool)
    while left.any():
        if len(groups) == MAX_COLOURS:
            return False
        colour = colours[left.argmax()]
        groups.append((colour, (colours == colour).all(axis=1)))
        left &= ~groups[-1][1]
    gc.set_linewidth(widths[0])
    gc.set_dashes(*dashes[0])
    gc.set_antialiased(antialiased[0])
    points = np.ma.filled(offsets, np.nan)
    for part in np.array_split(np.arange(count), max(MIN_PARTS, count // MAX_IN_A_PART)):
        for colour, members in groups:
            if len(chosen := part[members[part]]):
                gc.set_foreground(tuple(colour[4:]), isRGBA=True)
                place = Path(points[chosen])
                renderer.draw_markers(
                    gc, paths[0], marker, place, offset_transform, tuple(colour[:4])
                )
    return True
