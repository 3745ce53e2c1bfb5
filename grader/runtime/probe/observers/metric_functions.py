"""Observes metric functions: which metrics were asked for, and on what."""

from __future__ import annotations

from collections.abc import Sequence

from .. import capture, structure
from ..calls import Call, Observation, Observer
from ..recorder import recorder
from . import loops


def metric(names: Sequence[str]) -> Observer:
    """The observer of a function `f(true, predicted)` that computes the metrics of these names."""

    def observe(call: Call) -> Observation:
        if any("is_metric" in outer.notes for outer in call.outer):
            return
        call.notes["is_metric"] = True
        # Before scikit-learn 1.6, this was the way to ask for the root.
        computed = ["rmse"] if "mse" in names and not call.named("squared", True) else names
        if not call.outer:
            yield from _record(call, computed)
            return
        yield
        # Inside a model's own `fit` (an out-of-bag score, early stopping) nobody asked for it.
        if any("predictions" in outer.notes for outer in call.outer):
            call.outer[0].notes.setdefault("metrics", set()).update(computed)

    return observe


def _record(call: Call, names: Sequence[str]) -> Observation:
    true, predicted = call.at(0), call.at(1)
    if predicted is None:  # A version may have renamed the parameter.
        predicted = next((v for k, v in call.kwargs.items() if k.startswith(("y_p", "y_s"))), None)
    value = yield
    if not (capture.is_table(true) and capture.is_table(predicted)):
        return
    loops.note_metrics(names, capture.rows(true))
    if capture.rows(true) > 1:
        recorder.settle()
    if recorder.admits(call.name) or recorder.holds(capture.numbers(predicted)):
        recorder.emit(
            "metric",
            names=names,
            first=capture.matrix(true),
            second=capture.matrix(predicted),
            value=value if isinstance(value, float) else None,
            settings={
                name: structure.plain(setting)
                for name, setting in call.kwargs.items()
                if setting is not true and setting is not predicted
            },
        )


def cluster_metric(names: Sequence[str]) -> Observer:
    """The observer of a function `f(points, labels)` that computes the metrics of these names."""

    def observe(call: Call) -> Observation:
        yield
        if not call.outer and (labels := capture.matrix(call.at(1))):
            recorder.emit("metric", names=names, first=labels, second=labels)

    return observe
