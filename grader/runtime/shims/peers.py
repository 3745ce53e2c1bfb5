"""Stands in for the libraries that otter-grader's and nbgrader's notebooks import."""

from __future__ import annotations

from importlib.machinery import PathFinder
from typing import Any

from ..patching import provide
from .self_check import Nothing


def install() -> None:
    # The instructor's copy of each test is run, so the notebook's own checks need do nothing.
    provide("otter", {"Notebook": Nothing(), "__version__": "0"}, unless=_has_own_otter)
    provide("nose", {}, unless=_has_nose)
    provide("nose.tools", {"__getattr__": _assertion}, unless=_has_nose)


def _has_own_otter() -> bool:
    own = PathFinder.find_spec("otter", ["."])
    return bool(own and own.origin and not own.origin.endswith("__init__.py"))


def _has_nose() -> bool:
    return PathFinder.find_spec("nose") is not None


def _assertion(name: str) -> Any:
    """nose's `assert_equal` is unittest's `assertEqual`. nose does not run on today's Python."""
    import re
    import unittest

    methods = {
        re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", method): method
        for method in dir(unittest.TestCase)
        if method.startswith("assert")
    }
    methods.update({f"{old}s": method for old, method in methods.items() if old.endswith("equal")})
    methods.update(eq_="assertEqual", ok_="assertTrue")
    if name == "__all__":
        return list(methods)
    if name not in methods:
        raise AttributeError(name)
    return getattr(unittest.TestCase(), methods[name])
