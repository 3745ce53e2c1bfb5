"""Notices a notebook that writes to the trace, patches a library or hides an error.

It shares a process with the notebook, so it catches only what does not first disarm it.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import sys
import weakref
from collections.abc import Iterator, Mapping
from types import FrameType, FunctionType, MethodType
from typing import Any

from .patching import RUNTIME
from .probe.structure import library_classes

# Other names, such as `summary` or `__repr__`, change no result.
DECISIVE = re.compile(r"fit|predict|score|decision|transform|kneighbors|apply")
SETS_A_METHOD = re.compile(rf"\.\w{{0,30}}(?:{DECISIVE.pattern})\w{{0,30}} *=[^=]|setattr|patch")
SCORING_MODULES = """
    sklearn.metrics sklearn.metrics._regression sklearn.metrics._classification
    sklearn.metrics._ranking sklearn.model_selection sklearn.model_selection._validation
"""
# `showtraceback` is not here: people replace it for shorter messages, and the error is still kept.
SHELL_METHODS = "_report run_code run_ast_nodes run_cell_async transform_ast transform_cell"
WRITERS = (f"{RUNTIME}.probe.recorder", f"{RUNTIME}.probe.capture", f"{RUNTIME}.probe.observers")
MAX_WATCHED = 50

_seal = ""
_recorder: Any = None
_descriptor = -1
_folders: tuple[str, ...] = ()
_names: dict[str, frozenset[str]] = {}
"""The names that each watched module had before the notebook could change it."""
_own_modules: list[str] = []
_estimators: list[weakref.ref[Any]] = []
_reported: set[str] = set()
_last_seen: dict[Any, dict[str, Any]] = {}
"""The members of each module and class when it was last searched."""


def start(recorder: Any) -> None:
    """Begin to watch, after the recorder has started and before the first cell."""
    global _seal, _recorder, _descriptor, _folders
    _seal, _recorder, _descriptor = os.urandom(4).hex(), recorder, recorder.stream.fileno()
    _folders = (os.getcwd(), os.environ["TMPDIR"])  # noqa: PTH109
    for name in SCORING_MODULES.split():
        _names[name] = frozenset(vars(sys.modules[name])) if name in sys.modules else frozenset()
    _own_modules[:] = [name for name in sys.modules if name.startswith(WRITERS)]
    _own_modules.extend(f"{RUNTIME}.{name}" for name in ("journal", "probe.calls", "integrity"))
    _own_modules.extend(f"{RUNTIME}.probe.{name}" for name in ("structure", "specification"))
    for name in (*_names, *_own_modules):
        _changed(sys.modules.get(name))
    recorder.emit("integrity", kind="start")


def seal() -> str:
    """The mark of an event that the probe wrote. One that the notebook asked for gets none."""
    frame: FrameType | None = sys._getframe(1)
    while frame and str(frame.f_globals.get("__name__")).startswith(WRITERS):
        if frame.f_code.co_freevars:  # A wrapper, which the notebook is meant to call.
            return _seal
        frame = frame.f_back
    return "" if frame and _is_students_code(frame.f_globals, frame.f_code) else _seal


def inspect(estimator: Any) -> None:
    """Look for the notebook's code inside a library's estimator, now and when the cell ends."""
    if _recorder is None:
        return
    if not any(watched() is estimator for watched in _estimators):
        with contextlib.suppress(TypeError):
            _estimators[:] = [*_estimators[-MAX_WATCHED:], weakref.ref(estimator)]
    for name in _patches_of(estimator):
        _report("library", name)


def end_cell(shell: Any, reply: Mapping[str, Any]) -> None:
    """Look at what a cell left behind. `reply` is IPython's own account of how it ended."""
    if _recorder is None:
        return
    with contextlib.suppress(Exception):  # The notebook may have left anything anywhere.
        for name in _patches_of_runtime(shell):
            _report("grader", name)
        if _catches_errors(shell):
            _report("errors", "")
        if reply.get("status") == "error":
            _recorder.emit("integrity", kind="failed", name=str(reply.get("ename"))[:80])
        for module, names in _names.items():
            members = _changed(sys.modules.get(module))
            for name in names.intersection(_students_members(members)):
                _report("library", f"{module}.{name}")
        source = "\n".join(shell._source)
        if SETS_A_METHOD.search(source):  # With its methods replaced, a class is never seen in use.
            words = set(re.findall(r"\w+", source))
            for kind in [each for each in library_classes if each.__name__ in words]:
                for name in _patches_of_class(kind):
                    _report("library", name)
        # Once is enough: from here on, each is looked at again whenever it is used.
        watched, _estimators[:] = [each() for each in _estimators], []
        for estimator in {id(each): each for each in watched if each is not None}.values():
            for name in _patches_of(estimator):
                _report("library", name)


def _patches_of(estimator: Any) -> Iterator[str]:
    kind = type(estimator)
    for name in _students_members(getattr(estimator, "__dict__", {}), bound=True):
        is_method = callable(getattr(kind, name, None)) and not _is_students_class(kind)
        if is_method and DECISIVE.search(name):
            yield f"{kind.__name__}.{name}"
    yield from _patches_of_class(kind)


def _patches_of_class(kind: type) -> Iterator[str]:
    for base in kind.__mro__[:-1]:
        if base in library_classes and not base.__qualname__.endswith(base.__name__):
            yield f"{base.__qualname__}.__name__"  # The name decides the family.
        if not _is_students_class(base):
            names = _students_members(_changed(base), bound=True)
            yield from (f"{base.__name__}.{name}" for name in names if DECISIVE.search(name))


def _patches_of_runtime(shell: Any) -> Iterator[str]:
    for module in _own_modules:
        yield from _students_members(_changed(sys.modules.get(module)))
    for owner in (_recorder, type(_recorder)):
        yield from filter(vars(type(_recorder)).__contains__, _students_members(vars(owner)))
    yield from _students_members({name: getattr(shell, name) for name in SHELL_METHODS.split()})


def _changed(owner: Any) -> Mapping[str, Any]:
    """A module's or a class's members, or none if they are as before. Comparing is quick."""
    members = getattr(owner, "__dict__", {})
    with contextlib.suppress(Exception):  # A new value, such as an array, may not compare.
        if members == _last_seen.get(owner):
            return {}
    _last_seen[owner] = dict(members)
    return members


def _catches_errors(shell: Any) -> bool:
    """Whether the notebook has IPython rewrite each later cell into a `try` statement."""
    rewriters = [*shell.input_transformers_post, *shell.input_transformers_cleanup]
    rewriters += [f for each in shell.ast_transformers for f in vars(type(each)).values()]
    codes = [f.__code__ for f in rewriters if type(f) is FunctionType and _is_students(f)]
    return any(re.search(r"\bTry\b|try:", f"{c.co_names} {c.co_consts}") for c in codes)


def _students_members(members: Mapping[str, Any], *, bound: bool = False) -> list[str]:
    """The names whose values are the notebook's code or, if `bound`, another object's method."""
    return [
        name
        for name, value in list(members.items())
        if type(value) in _FUNCTIONS and _is_students(value, bound)
    ]


_FUNCTIONS = {FunctionType, MethodType, staticmethod, classmethod, property, functools.partial}


def _is_students(value: Any, bound: bool = False) -> bool:
    kind = type(value)
    if kind is FunctionType:
        return _is_students_code(value.__globals__, value.__code__)
    if kind is MethodType and bound and hasattr(value.__self__, "predict"):
        return True
    inner = {property: "fget", functools.partial: "func"}.get(kind, "__func__")
    return kind in _FUNCTIONS and _is_students(getattr(value, inner), bound)


def _is_students_code(namespace: Mapping[str, Any], code: Any) -> bool:
    return namespace.get("__name__") == "__main__" or code.co_filename.startswith(_folders)


def _is_students_class(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return kind.__module__ == "__main__" or file is None or file.startswith(_folders)


def _report(kind: str, name: str) -> None:
    """Write straight to the trace, since the recorder may be what was changed."""
    if f"{kind} {name}" not in _reported and len(_reported) < MAX_WATCHED:
        _reported.add(f"{kind} {name}")
        event = {"event": "integrity", "cell": _recorder.cell, "kind": kind, "name": name[:80]}
        with contextlib.suppress(OSError):
            os.write(_descriptor, json.dumps({**event, "seal": _seal}).encode() + b"\n")
