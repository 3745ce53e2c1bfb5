"""Tells rows apart by hashes of their values."""

from __future__ import annotations

from collections import defaultdict, deque
from typing import Any

from . import capture


def hash_rows(*tables: Any) -> Any:
    """A 64-bit hash of each row of these tables, side by side. Sums of hashes may wrap round."""
    import numpy as np

    columns = [capture.numbers(table) for table in tables]
    # The last two columns of a narrowed matrix are enough, and the others vary with its rows.
    columns = [
        values[:, -2:] if capture.is_summed(table) else values
        for table, values in zip(tables, columns)
    ]
    bits = np.ascontiguousarray(np.hstack(columns) + 0.0).view("uint64")
    factors = np.arange(1, 2 * bits.shape[1], 2, dtype="uint64") * np.uint64(0x9E3779B97F4A7C15)
    return _mixed(_mixed(bits + factors).sum(axis=1))


def _mixed(bits: Any) -> Any:
    import numpy as np

    for factor in (0xD6E8FEB86659FD93, 0xA0761D6478BD642F):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(factor)
    return bits


def positions_in(whole: Any, part: Any) -> Any:
    """Where each hash of `part` is in `whole`, or -1. Equal rows take their places in turn."""
    import numpy as np

    places: dict[int, deque[int]] = defaultdict(deque)
    for position, row in enumerate(whole.tolist()):
        places[row].append(position)
    found = np.full(len(part), -1, dtype="int64")
    for position, row in enumerate(part.tolist()):
        if row in places:
            found[position] = places[row][0]
            places[row].rotate(-1)
    return found
