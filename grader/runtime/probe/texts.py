"""Turns text into codes, and writes each text into the trace once."""

from __future__ import annotations

import zlib
from typing import Any

from .recorder import recorder

MAX_LENGTH, MIN_LENGTH = 1000, 40
# All texts together. Those of one column take at most half of what is left, cut short if need be.
MAX_CHARACTERS = 40_000_000
# Even with every character escaped, an event stays within the length of a line.
CHARACTERS_IN_AN_EVENT, CHARACTERS_OF_A_CODE = 75_000, 16

_codes: dict[str, float] = {}
_room = MAX_CHARACTERS


def coded(column: Any) -> Any:
    """A column as floats. A text has the same code wherever it appears, and a gap is NaN."""
    import numpy as np
    import pandas as pd

    try:
        return column.astype(float)
    except (TypeError, ValueError):
        column = column.astype(object)
    try:
        positions, labels = pd.factorize(column)
    except TypeError:  # Lists of words cannot be hashed.
        positions, labels = pd.factorize(np.array([*map(_text, column)], dtype=object))
    new: dict[int, str] = {}
    codes = np.array([*(_code(label, new) for label in labels), np.nan])
    if new:
        _emit(new)
    return codes[positions]


def _text(cell: Any) -> str:
    is_words = isinstance(cell, (list, tuple)) or getattr(cell, "ndim", 0) == 1
    return " ".join(map(str, cell)) if is_words else str(cell)


def _code(label: Any, new: dict[int, str]) -> float:
    if isinstance(label, str) and label in _codes:
        return _codes[label]
    try:
        return float(label)
    except (TypeError, ValueError):
        text = _text(label)
    if text not in _codes:
        encoded = text.encode("utf-8", "replace")
        _codes[text] = float(zlib.crc32(encoded))
        new[int(_codes[text])] = encoded.decode()
    return _codes[text]


def _emit(new: dict[int, str]) -> None:
    global _room
    length = min(MAX_LENGTH, _room // 2 // len(new))
    if length < MIN_LENGTH:
        return
    texts: dict[int, str] = {}
    size = 0
    for count, (code, text) in enumerate(new.items(), 1):
        texts[code] = text[:length]
        size += len(texts[code]) + CHARACTERS_OF_A_CODE
        if size > CHARACTERS_IN_AN_EVENT or count == len(new):
            recorder.emit("labels", texts=texts)
            _room -= size
            texts, size = {}, 0
