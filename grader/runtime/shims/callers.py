"""Whether a path is one that the student named, or one that a library thought of by itself."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from itertools import islice
from types import FrameType
from typing import Any
from urllib.request import Request

from ..patching import RUNTIME, caller
from .names import as_text, name_of

MAX_ARGUMENTS = 50


def named_by_student(text: str, home: str) -> bool:
    """Whether the student's code, in the notebook or under `home`, passed this file's name."""
    frame: FrameType | None = caller()
    entered = None
    while frame and not _is_students(frame, home):
        if not str(frame.f_globals.get("__name__")).startswith(RUNTIME):
            entered = frame
        frame = frame.f_back
    if entered is None:
        return True
    passed = (as_text(value) for value in _arguments(entered))
    return any(name_of(each) == name_of(text) for each in passed if each)


def _is_students(frame: FrameType, home: str) -> bool:
    is_own_module = frame.f_code.co_filename.startswith(home)
    return frame.f_globals.get("__name__") == "__main__" or is_own_module


def _arguments(frame: FrameType) -> Iterator[Any]:
    names, rest, keywords, values = inspect.getargvalues(frame)
    for name in (*names, rest, keywords):
        value = values.get(name or "")
        if isinstance(value, Request):
            yield value.full_url
        elif isinstance(value, (tuple, list)):
            yield from value[:MAX_ARGUMENTS]
        elif isinstance(value, dict):
            yield from islice(value.values(), MAX_ARGUMENTS)
        else:
            yield value
