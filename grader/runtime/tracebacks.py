"""The way from a cell's statement to the line that failed, through the student's own functions."""

from __future__ import annotations

import linecache
import traceback
from pathlib import Path
from types import FrameType

from .patching import RUNTIME, is_students

MAX_LINES, MAX_LENGTH = 10, 200

cells: dict[str, tuple[int, tuple[str, ...]]] = {}
"""By the file name of its code: a cell's number, and its lines as the student wrote them."""


def inner_lines(error: BaseException) -> list[str]:
    """Each line below the cell's own, outermost first. One that repeats is given once."""
    lines = (_describe(frame, line) for frame, line in traceback.walk_tb(error.__traceback__))
    shown = [*dict.fromkeys(filter(None, lines))]
    half = MAX_LINES // 2
    return shown if len(shown) <= MAX_LINES else [*shown[:half], "...", *shown[-half:]]


def _describe(frame: FrameType, line: int | None) -> str:
    file, function = frame.f_code.co_filename, frame.f_code.co_name
    if not line or not is_students(frame) or _is_runtime(frame):
        return ""
    if file in cells:
        number, source = cells[file]
        if function.startswith("<") or line > len(source):  # Part of the statement above it.
            return ""
        place, code = f"Cell {number}", source[line - 1]
    elif frame.f_globals.get("__file__") == file:
        place, code = Path(file).name, linecache.getline(file, line)
    else:
        return ""
    inside = "" if function.startswith("<") else f", in {function}"
    return f"{place}, line {line}{inside}: {code.strip()[:MAX_LENGTH]}"


def in_library(error: BaseException) -> bool:
    """Whether an error passed through an installed library, other than the kernel's own."""
    return any(
        "-packages" in frame.f_code.co_filename and not _is_runtime(frame)
        for frame, _ in traceback.walk_tb(error.__traceback__)
    )


def _is_runtime(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith((RUNTIME, "IPython", "ipykernel"))
