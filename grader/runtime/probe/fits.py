"""Which fit each fitted object comes from, so that its later calls can name it."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Hashable
from typing import Any

from ..patching import Function, replace
from .recorder import recorder

STATE_KEY = "_fit_number"

_fit_of: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


def remember(fitted: list[Any], number: int | None = None) -> int:
    """Note that these objects come from this fit, or from a new one. Returns its number."""
    number = recorder.number_fit() if number is None else number
    for each in fitted:
        with contextlib.suppress(TypeError):  # a subclass that cannot be hashed
            _fit_of[each] = number
    return number


def fit_of(fitted: Any) -> int | None:
    with contextlib.suppress(TypeError):  # Not every object can be referred to weakly.
        return _fit_of.get(fitted) if isinstance(fitted, Hashable) else None
    return None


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
