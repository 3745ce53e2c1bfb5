"""Wraps library functions so that observing them never changes what they do.

An observer is a generator. It looks at the call, yields, and is resumed with the result. One that
returns before it yields has no interest in the call, and does not hide the calls made inside it.
"""

from __future__ import annotations

import functools
import inspect
import threading
from typing import Any, Callable, Generator

from ..patching import Function, called_by_student, wrap
from .recorder import recorder

Observation = Generator[None, Any, None]
Observer = Callable[["Call"], Observation]


class Call:
    """One call of a watched function."""

    __slots__ = ("args", "function", "kwargs", "name", "notes", "outer")

    def __init__(
        self, name: str, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self.name, self.function, self.args, self.kwargs = name, function, args, kwargs
        self.outer: tuple[Call, ...] = ()
        """The observed calls that this one is inside, outermost first."""
        self.notes: dict[str, Any] = {}
        """What the observers of inner calls leave for this call's observer."""

    @property
    def by_student(self) -> bool:
        """Whether the student's code made the call, and not from inside another observed one."""
        return not self.outer and called_by_student()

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


@functools.lru_cache(maxsize=None)
def _parameters(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


class _Stack(threading.local):
    calls: tuple[Call, ...] = ()
    observing = False


_stack = _Stack()
_wrappers: dict[int, Any] = {}


def _advance(observation: Observation, value: Any) -> bool:
    """Run an observer to its next yield. Says whether it wants to go on."""
    _stack.observing = True
    try:
        observation.send(value)
    except StopIteration:
        return False
    except Exception as error:
        recorder.fault(error)
        return False
    finally:
        _stack.observing = False
    return True


def is_inside_call() -> bool:
    """Whether an observed call, or an observer, is running."""
    return bool(_stack.calls) or _stack.observing


def outermost() -> Call | None:
    """The observed call that all others which are running now are inside."""
    return _stack.calls[0] if _stack.calls else None


def quietly(work: Callable[[], object]) -> None:
    """Do the probe's own work: its calls are not observed, and its errors are faults."""

    def observation() -> Observation:
        work()
        yield

    _advance(observation(), None)


def _observed(name: str, observer: Observer, function: Function) -> Function:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        if recorder.stream is None or _stack.observing:
            return function(*args, **kwargs)
        call = Call(name, function, args, kwargs)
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


def watch(owner: Any, name: str, observer: Observer) -> bool:
    """Observe a function, method or property that `owner` defines. Says whether it is observed."""
    if id(vars(owner).get(name)) in _wrappers:  # Two classes may inherit one method.
        return True
    if not wrap(owner, name, functools.partial(_observed, name, observer)):
        return False
    _wrappers[id(vars(owner)[name])] = vars(owner)[name]
    return True


def silent(call: Call) -> Observation:
    """The observer of a function whose inner fits and predictions are not the student's."""
    yield
