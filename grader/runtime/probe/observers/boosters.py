"""Observes the boosting libraries' own interfaces: their containers of data, and `train`."""

from __future__ import annotations

import re
from typing import Any

from .. import capture
from ..calls import Call, Observation
from ..fits import Notes, fit_of, remember
from ..recorder import recorder
from .predictions import described, output_fields

CLASSIFYING = re.compile(r"binary|multi|softmax|ova|ovr|cross_entropy$|xentropy|reg:logistic")
# What `predict` can give in place of predictions.
OTHER_OUTPUTS = ("pred_leaf", "pred_contrib", "pred_contribs", "pred_interactions")

_contents: Notes[tuple[Any, Any]] = Notes()
_classes: Notes[Any] = Notes()


def container(call: Call) -> Observation:
    """The observer of making a `DMatrix`, a `Dataset` or a `Pool`, or of setting its label."""
    if call.by_student:
        yield
        given = (call.at(1), call.named("label"))
        held = _contents.get(call.args[0]) or (None, None)
        _contents.set(call.args[0], given if call.name == "__init__" else (held[0], given[1]))


def unpacked(x: Any, y: Any = None) -> tuple[Any, Any]:
    """The features and the target in a container, or those given if `x` is none."""
    return _contents.get(x) or (x, y)


def train(call: Call) -> Observation:
    """The observer of `train(parameters, data)`."""
    if call.outer:
        return
    settings, (x, y) = dict(call.at(0) or {}), _contents.get(call.at(1)) or (None, None)
    booster = yield
    if not (capture.is_table(x) and capture.is_table(y)):
        recorder.missed("a booster was trained on data that could not be read")
    elif recorder.admits("train", type(booster)):
        objective = settings.get("objective", settings.get("application"))
        classifies = bool(CLASSIFYING.match(str(objective)))
        if classifies and not re.search("multi:softmax|hinge", str(objective)):
            _classes.set(booster, list(range(max(2, int(settings.get("num_class", 2))))))
        settings["n_estimators"] = call.named("num_boost_round")
        estimator = described("Booster", settings, classifies=classifies)
        x, y = capture.matrix(x), capture.matrix(y)
        recorder.emit("fit", id=remember([booster]), estimator=estimator, x=x, y=y)


def predict(call: Call) -> Observation:
    import numpy as np

    booster, x = call.args[0], unpacked(call.at(1))[0]
    if call.outer or fit_of(booster) is None or not capture.is_table(x):
        return
    result = yield
    if any(map(call.named, OTHER_OUTPUTS)) or not recorder.admits(call.name, type(booster)):
        return
    classes = _classes.get(booster)
    if classes and (call.named("output_margin") or call.named("raw_score")):
        result = 0.5 + np.tanh(result / 2) / 2
    recorder.emit(
        "predict", fit=fit_of(booster), x=capture.matrix(x), **output_fields(result, classes)
    )


def cross_validate(call: Call) -> Observation:
    yield
    if not call.outer:
        recorder.missed("a boosting library's own `cv` does not show its predictions")
