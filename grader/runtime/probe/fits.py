"""Which fit each fitted object comes from, so that its later calls can name it."""

from __future__ import annotations

import contextlib
import weakref
from typing import Any, Generic, TypeVar

from ..patching import Function, replace
from .recorder import recorder

STATE_KEY = "fit number"

T = TypeVar("T")


class Notes(Generic[T]):
    """A note on each of some objects, for as long as it lives. They need not be hashable."""

    def __init__(self) -> None:
        self._notes: dict[int, tuple[weakref.ref[Any], T]] = {}

    def set(self, owner: Any, note: T) -> T:
        key = id(owner)
        with contextlib.suppress(TypeError):  # Not every object can be referred to weakly.
            self._notes[key] = (weakref.ref(owner, lambda _: self._notes.pop(key, None)), note)
        return note

    def get(self, owner: Any) -> T | None:
        found = self._notes.get(id(owner))
        return found[1] if found else None


_numbers: Notes[int] = Notes()
fit_of = _numbers.get


def remember(fitted: list[Any], number: int | None = None) -> int:
    """Note that these objects come from this fit, or from a new one. Returns its number."""
    number = recorder.number_fit() if number is None else number
    for each in fitted:
        _numbers.set(each, number)
    return number


def follow_copies(base: type) -> None:
    """Let a fit's number travel in a pickle, as when a worker sends back its model."""

    def get_state(original: Function, self: Any) -> Any:
        state, number = original(self), fit_of(self)
        is_known = number is not None and isinstance(state, dict)
        return {**state, STATE_KEY: number} if is_known else state

    def set_state(original: Function, self: Any, state: Any) -> None:
        if isinstance(state, dict) and STATE_KEY in state:
            remember([self], state.pop(STATE_KEY))
        original(self, state)

    replace(base, "__getstate__", get_state)
    replace(base, "__setstate__", set_state)
