"""A notebook's check of itself does nothing while it is graded, with or without a grader here."""

from __future__ import annotations

import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from .patching import Function, nothing, replace, when_imported
from .places import places

SCRIPT = re.compile(r"""\.grader[/\\]+check(?:\.py)?(?:$|[\s"'])""")


def install() -> None:
    when_imported(
        "IPython.core.magics.execution", lambda module: replace(module.ExecutionMagics, "run", _run)
    )
    sys.meta_path.insert(0, _Importer())


def _run(original: Function, magics: Any, line: str = "", *args: Any, **kwargs: Any) -> Any:
    return None if SCRIPT.search(line) else original(magics, line, *args, **kwargs)


class _Nothing:
    """Stands for a result, and for whatever is then asked of it."""

    def __call__(self, *args: Any, **kwargs: Any) -> _Nothing:
        return self

    def __getattr__(self, name: str) -> _Nothing:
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


class _Importer:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "grader":
            return None
        own = PathFinder.find_spec(name, [str(places.work)])
        if own and own.origin and not own.origin.endswith("__init__.py"):
            return None  # The student's own grader.py.
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self_check=nothing, check=_Nothing(), Checker=_Nothing())
