"""Observes metric functions: which metrics were asked for, and on what."""

from __future__ import annotations

from collections.abc import Sequence

from .. import capture
from ..calls import Call, Observation, Observer
from ..recorder import recorder


def metric(names: Sequence[str]) -> Observer:
    """The observer of a function `f(true, predicted)` that computes the metrics of these names."""

    def observe(call: Call) -> Observation:
        if any("is_metric" in outer.notes for outer in call.outer):
            return
        call.notes["is_metric"] = True
        # Before scikit-learn 1.6, this was the way to ask for the root.
        computed = ["rmse"] if "mse" in names and not call.named("squared", True) else names
        if not call.outer:
            first, second = capture.matrix(call.at(0)), capture.matrix(call.at(1))
            yield
            if first and second:
                recorder.emit("metric", names=computed, first=first, second=second)
            return
        yield
        # Inside a model's own `fit` (an out-of-bag score, early stopping) nobody asked for it.
        if any("predictions" in outer.notes for outer in call.outer):
            call.outer[0].notes.setdefault("metrics", set()).update(computed)

    return observe


def cluster_metric(names: Sequence[str]) -> Observer:
    """The observer of a function `f(points, labels)` that computes the metrics of these names."""

    def observe(call: Call) -> Observation:
        yield
        if not call.outer and (labels := capture.matrix(call.at(1))):
            recorder.emit("metric", names=names, first=labels, second=labels)

    return observe
