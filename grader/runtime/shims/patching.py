"""Replacing a library's functions, now or when the library is imported."""

from __future__ import annotations

import functools
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

Function = Callable[..., Any]


def replace(owner: Any, name: str, replacement: Function) -> None:
    """Send calls of `owner.name` to `replacement`, with the original as first argument."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    setattr(owner, name, wrapper)


def redirect(owner: Any, name: str, find: Function, keyword: str, position: int = 0) -> None:
    """Pass one argument of `owner.name` through `find`."""

    def redirected(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        if len(args) > position:
            args = (*args[:position], find(args[position]), *args[position + 1 :])
        elif keyword in kwargs:
            kwargs[keyword] = find(kwargs[keyword])
        return original(*args, **kwargs)

    replace(owner, name, redirected)


def nothing(*args: Any, **kwargs: Any) -> None:
    pass


def called_by_student() -> bool:
    """Whether the shim that asks was called by the notebook itself, not by a library."""
    frame: Any = sys._getframe(1)
    while frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return bool(frame.f_globals.get("__name__") == "__main__")


def when_imported(name: str, patch: Callable[[Any], None]) -> None:
    if name in sys.modules:
        patch(sys.modules[name])
    else:
        _finder.patches[name] = patch


def watch_imports() -> None:
    """Begin to apply the waiting patches. Call it last: ours asks the other finders in turn."""
    sys.meta_path.insert(0, _finder)


class _Finder:
    def __init__(self) -> None:
        self.patches: dict[str, Callable[[Any], None]] = {}
        self._looking: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.patches or name in self._looking:
            return None
        self._looking.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._looking.remove(name)

        def execute(original: Function, module: Any) -> None:
            original(module)
            self.patches[name](module)

        if spec:
            replace(spec.loader, "exec_module", execute)
        return spec


_finder = _Finder()
