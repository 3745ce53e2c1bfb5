"""Wraps library functions so that observing them never changes what they do.

An observer is a generator. It looks at the call, yields, and is resumed with the result. One that
returns before it yields has no interest in the call, and does not hide the calls made inside it.
"""

from __future__ import annotations

import functools
import inspect
import sys
import sysconfig
import threading
from collections.abc import Callable, Generator, Iterable
from types import FunctionType, ModuleType
from typing import Any

from .recorder import recorder

Observation = Generator[None, Any, None]
Observer = Callable[["Call"], Observation]

STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Call:
    """One call of a watched function."""

    __slots__ = ("args", "caller", "function", "kwargs", "name", "notes", "outer")

    def __init__(
        self, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], caller: str
    ) -> None:
        self.name, self.function, self.args, self.kwargs = name, function, args, kwargs
        self.caller = caller
        """The file that made the call."""
        self.outer: tuple[Call, ...] = ()
        """The observed calls that this one is inside, outermost first."""
        self.notes: dict[str, Any] = {}
        """What the observers of inner calls leave for this call's observer."""

    @property
    def by_student(self) -> bool:
        """Written in the notebook or its own modules, as opposed to a library's inner working."""
        installed = "site-packages" in self.caller or "dist-packages" in self.caller
        return not (self.outer or installed or self.caller.startswith(STANDARD_LIBRARY))

    def at(self, position: int) -> Any:
        """The argument for the parameter at this position, however it was passed."""
        if position < len(self.args):
            return self.args[position]
        names = _parameters(self.function)
        return self.kwargs.get(names[position]) if position < len(names) else None

    def named(self, name: str, default: Any = None) -> Any:
        names = _parameters(self.function)
        if name in names[: len(self.args)]:
            return self.args[names.index(name)]
        return self.kwargs.get(name, default)


@functools.cache
def _parameters(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


class _Stack(threading.local):
    calls: tuple[Call, ...] = ()
    observing = False


_stack = _Stack()


def _advance(observation: Observation, value: Any) -> bool:
    """Run an observer to its next yield. Says whether it wants to go on."""
    _stack.observing = True
    try:
        observation.send(value)
    except StopIteration:
        return False
    except Exception as error:
        recorder.emit_once("fault", message=f"{type(error).__name__}: {error}"[:300])
        return False
    finally:
        _stack.observing = False
    return True


def _wrap(function: Any, name: str, observer: Observer) -> Any:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if recorder.stream is None or _stack.observing:
            return function(*args, **kwargs)
        call = Call(name, function, args, kwargs, sys._getframe(1).f_code.co_filename)
        call.outer = _stack.calls
        observation = observer(call)
        if not _advance(observation, None):
            return function(*args, **kwargs)
        _stack.calls = (*call.outer, call)
        try:
            result = function(*call.args, **kwargs)
        finally:
            _stack.calls = call.outer
        _advance(observation, result)
        return result

    return wrapper


class Patches:
    def __init__(self) -> None:
        self.undo_steps: list[Callable[[], None]] = []
        self._wrappers: dict[int, Any] = {}

    def watch(self, owner: Any, name: str, observer: Observer) -> None:
        """Observe a function, method or property that `owner` itself defines, if it does."""
        raw = vars(owner).get(name)
        if isinstance(raw, FunctionType):
            wrapper = _wrap(raw, name, observer)
            self._set(owner, name, wrapper)
            if isinstance(owner, ModuleType):
                self._wrappers[id(raw)] = wrapper
        elif isinstance(raw, property):
            self._set(owner, name, raw.getter(_wrap(raw.fget, name, observer)))
        elif isinstance(getattr(raw, "fn", None), FunctionType):
            # scikit-learn's `available_if` must stay in place, or `hasattr` is always true.
            self._set(raw, "fn", _wrap(vars(raw)["fn"], name, observer))

    def watch_path(self, module: ModuleType, path: str, observer: Observer) -> None:
        """Observe `function` or `Class.method`, where this version of the library has it."""
        holder, _, name = path.rpartition(".")
        owner = vars(module).get(holder) if holder else module
        if owner is not None:
            self.watch(owner, name, observer)

    def rebind(self, holders: Iterable[Any]) -> None:
        """Point other names for a patched function at its wrapper.

        Functions pickle by name, so everything that holds one must agree.
        """
        for holder in holders:
            for name, value in list(vars(holder).items()):
                if id(value) in self._wrappers:
                    self._set(holder, name, self._wrappers[id(value)])

    def undo(self) -> None:
        while self.undo_steps:
            self.undo_steps.pop()()

    def _set(self, owner: Any, name: str, value: Any) -> None:
        self.undo_steps.append(functools.partial(setattr, owner, name, vars(owner)[name]))
        setattr(owner, name, value)


def silent(call: Call) -> Observation:
    """For a function whose inner fits and predictions are not the student's."""
    yield
