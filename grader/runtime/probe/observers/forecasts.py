"""Records forecasters. The turns of a walk forward in time become one fit and one forecast."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import capture
from ..fits import Notes
from ..recorder import recorder
from .predictions import described


class History(NamedTuple):
    """The true values that a forecaster knows. Periods count from the start of its fit's series."""

    fit: int
    fitted: int
    """The length of the fit's series."""
    start: int
    values: Any

    @property
    def end(self) -> int:
        return self.start + len(self.values)


class Walk:
    """Forecasts from one statement, each of which begins where the one before ended."""

    def __init__(self, history: History) -> None:
        self.history, self.start, self.end = history, history.end, history.end
        self._parts: list[Any] = []
        self._place = recorder.place()

    def add(self, history: History, values: Any) -> None:
        self.history, self.end = history, self.end + len(values)
        self._parts.append(values)

    def __call__(self) -> None:
        import numpy as np

        at_once = len(self._parts) == 1 and self.start == self.history.fitted
        horizon = None if at_once else max(map(len, self._parts))
        _emit(self.history.fit, self.start, np.vstack(self._parts), horizon, self._place)


_histories: Notes[History] = Notes()
_latest: dict[Any, History] = {}
"""By statement and settings: what the forecaster that it last fitted knows."""


def note_fit(model: Any, name: str, settings: Mapping[str, Any], series: Any) -> None:
    values = capture.numbers(series)
    if values.shape[1] != 1:
        return
    estimator = described(name, settings, classifies=False, base="Forecaster")
    key = (*recorder.place().values(), repr(estimator))
    history = _next_turn(_latest.get(key), values)
    if history is None:
        if not recorder.admits("fit", name):
            return
        history = History(recorder.number_fit(), len(values), 0, values)
        given = capture.matrix(series)
        recorder.emit("fit", id=history.fit, estimator=estimator, x=given, y=given)
    _latest[key] = _histories.set(model, history)


def _next_turn(before: History | None, values: Any) -> History | None:
    """The history of a refit whose window has moved on by just the periods last forecast."""
    import numpy as np

    for walk in list(recorder.pending.values()) if before else ():
        if before and isinstance(walk, Walk) and walk.history is before:
            start = walk.end - len(values)
            shared = before.values[start - before.start :] if start >= before.start else []
            if len(shared) and np.array_equal(shared, values[: len(shared)], equal_nan=True):
                return before._replace(start=start, values=values)
    return None


def note_update(model: Any, updated: Any, series: Any) -> None:
    """Note that a forecaster was given later true values: with its earlier ones, or alone."""
    import numpy as np

    if before := _histories.get(model):
        values = capture.numbers(series)
        repeats = np.array_equal(values[: len(before.values)], before.values, equal_nan=True)
        start = before.start if repeats else before.end
        _histories.set(updated, before._replace(start=start, values=values))


def note_forecast(model: Any, result: Any, start: int | None = None, one_step: bool = True) -> None:
    """Record values from period `start` of the model's own series, or from just after its end."""
    history = _histories.get(model)
    if history is None or not capture.is_table(result):
        return
    values = capture.numbers(result)
    start = history.end if start is None else history.start + int(start)
    if start != history.end:
        horizon = 1 if one_step and start + len(values) <= history.end else None
        _emit(history.fit, max(start, 0), values, horizon, recorder.place())
        return
    key = ("walk", history.fit)
    walk = recorder.pending.get(key)
    if not (isinstance(walk, Walk) and walk.end == start):
        if isinstance(walk, Walk) and walk.history is history and walk.end == start + len(values):
            return  # The same periods again, as for their intervals.
        if walk:
            walk()
        walk = recorder.pending[key] = Walk(history)
    walk.add(history, values)


def _emit(fit: int, start: int, values: Any, horizon: int | None, place: dict[str, int]) -> None:
    if recorder.admits("forecast", *place.values()):
        out = capture.matrix(values)
        recorder.emit("forecast", fit=fit, start=start, out=out, horizon=horizon, **place)
