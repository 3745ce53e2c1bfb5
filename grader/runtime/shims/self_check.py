"""A notebook's check of itself does nothing while it is graded, with or without a grader here."""

from __future__ import annotations

import re
from importlib.machinery import PathFinder
from typing import Any

from ..patching import Function, nothing, provide, replace, when_imported
from .paths import resolver

SCRIPT = re.compile(r"""\.grader[/\\]+check(?:\.py)?(?:$|[\s"'])""")


def install() -> None:
    when_imported(
        "IPython.core.magics.execution", lambda module: replace(module.ExecutionMagics, "run", _run)
    )
    members = {"self_check": nothing, "check": Nothing(), "Checker": Nothing()}
    provide("grader", members, unless=_has_own_grader)


def _run(original: Function, magics: Any, line: str = "", *args: Any, **kwargs: Any) -> Any:
    return None if SCRIPT.search(line) else original(magics, line, *args, **kwargs)


class Nothing:
    """Stands for a result, and for whatever is then asked of it."""

    def __call__(self, *args: Any, **kwargs: Any) -> Nothing:
        return self

    def __getattr__(self, name: str) -> Nothing:
        if name.startswith("_"):  # IPython asks for ways to display it.
            raise AttributeError(name)
        return self

    def __iter__(self) -> Any:
        return iter(())

    def __format__(self, spec: str) -> str:
        return ""

    def __repr__(self) -> str:
        return ""

    __getitem__ = __enter__ = __call__
    __exit__ = nothing


def _has_own_grader() -> bool:
    """Whether the student handed in a `grader.py` of their own."""
    own = PathFinder.find_spec("grader", [str(resolver.work)])
    return bool(own and own.origin and not own.origin.endswith("__init__.py"))
