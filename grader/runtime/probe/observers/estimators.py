"""Observes estimators. Only the outermost call is an event; inner calls add notes to it."""

from __future__ import annotations

import contextlib
import itertools
import weakref
from collections.abc import Hashable
from types import ModuleType
from typing import Any

from .. import capture, structure
from ..calls import Call, Observation, watch
from ..recorder import recorder

_numbers = itertools.count()
_fit_of: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


def watch_classes(module: ModuleType) -> None:
    """Observe the estimators that a module defines."""
    for cls in list(vars(module).values()):
        if isinstance(cls, type) and cls.__module__ == module.__name__:
            if any(hasattr(cls, name) for name in OBSERVERS):
                structure.library_classes.add(cls)
            for name, observer in OBSERVERS.items():
                watch(cls, name, observer)


def remember(estimators: list[Any]) -> int:
    """Number a fit, so that later calls on these objects can name it."""
    number = next(_numbers)
    for estimator in estimators:
        with contextlib.suppress(TypeError):  # a subclass that cannot be hashed
            _fit_of[estimator] = number
    return number


def fit_of(estimator: Any) -> int | None:
    return _fit_of.get(estimator) if isinstance(estimator, Hashable) else None


def inner_data(estimator: Any, inputs: dict[type, tuple[Any, Any]]) -> dict[str, Any]:
    """What reached the model inside a Pipeline, and what a target transformer made of y."""
    *wrappers, core = structure.chain(estimator)
    if not wrappers or type(core) not in inputs:
        return {}
    x, y = inputs[type(core)]
    found: dict[str, Any] = {"x": capture.matrix(x)}
    for wrapper in wrappers:
        if "TransformedTargetRegressor" in structure.ancestry(wrapper):
            found.update(given_y=capture.matrix(inputs[type(wrapper)][1]), y=capture.matrix(y))
    return found


def predictions_of(estimator: Any, x: Any, call: Call) -> Any:
    """The predictions behind a score. Some scorers use probabilities and make none."""
    made = call.notes["predictions"]
    for link in structure.chain(estimator):
        if id(link) in made:
            return made[id(link)]
    return estimator.predict(x)


def _admits(call: Call) -> bool:
    """Whether to record this call. Each kind of model in a loop has its own share of the trace."""
    model = structure.chain(call.args[0])[-1]
    template = vars(model).get("regressor", vars(model).get("estimator", model))
    return recorder.admits(call.name, type(model), type(structure.chain(template)[-1]))


def _fit(call: Call) -> Observation:
    estimator, x, y = call.args[0], call.at(1), call.at(2)
    if call.outer:
        call.outer[0].notes.setdefault("inputs", {})[type(estimator)] = (x, y)
        return
    if not capture.is_table(x):
        return
    if not _admits(call):
        yield
        remember(structure.parts(estimator))  # Its predictions belong to no earlier fit.
        return
    call.notes["inputs"] = {type(estimator): (x, y)}
    # Captured first: with copy=False the call overwrites its input.
    data: dict[str, Any] = {"x": capture.matrix(x), "y": capture.matrix(y)}
    result = yield
    number = remember(structure.parts(estimator))
    described = structure.describe(estimator)
    core = structure.chain(estimator)[-1]
    if "labels_" in vars(core):
        data["labels"] = capture.matrix(core.labels_)
        data["inertia"] = float(core.inertia_) if "inertia_" in vars(core) else None
    if "SelectorMixin" in described["classes"]:
        data["kept"] = recorder.array(core.get_support(indices=True).astype("int64"))
    for tried in call.notes.get("candidates", {}).values():
        tried.emit(data["x"], data["y"], call, search=True)
    if "BaseSearchCV" in described["classes"]:  # refit=False leaves no model
        return
    inner = inner_data(estimator, call.notes["inputs"])
    recorder.emit("fit", id=number, estimator=described, inner=inner, **data)
    if call.name == "fit_transform":
        _emit_transform(call, data["x"], result, fit=number, estimator=described)
    elif call.name == "fit_resample":
        out, out_y = capture.matrix(result[0]), capture.matrix(result[1])
        recorder.emit("resample", fit=number, x=data["x"], out=out, out_y=out_y)


def _transform(call: Call) -> Observation:
    estimator = call.args[0]
    if call.outer or not capture.is_table(call.at(1)):
        return
    if not _admits(call):
        yield
        return
    x = capture.matrix(call.at(1))
    result = yield
    _emit_transform(call, x, result, fit=fit_of(estimator), estimator=structure.describe(estimator))


def _emit_transform(call: Call, x: Any, result: Any, **fields: Any) -> None:
    """Record a transform, if each row of its result comes from one row of its input."""
    if capture.is_table(result) and capture.rows(result) == capture.rows(call.at(1)):
        recorder.emit("transform", **fields, x=x, out=capture.matrix(result))


def _predict(call: Call) -> Observation:
    estimator = call.args[0]
    if call.outer:
        scoring = [outer for outer in call.outer if "predictions" in outer.notes]
        if scoring and call.name == "predict":
            scoring[-1].notes["predictions"][id(estimator)] = yield
        return
    if not capture.is_table(call.at(1)):
        return
    if not _admits(call):
        yield
        return
    x = capture.matrix(call.at(1))
    result = yield
    chances = None
    if call.name == "predict_proba":
        result, chances = estimator.classes_[result.argmax(axis=1)], result[:, -1]
    _emit_prediction(estimator, x, result, chances=capture.matrix(chances))


def _score(call: Call) -> Observation:
    estimator, x, y = call.args[0], call.at(1), call.at(2)
    # A student's own class may inherit `score` and keep the real model inside.
    is_model = hasattr(estimator, "fit") and len(structure.ancestry(estimator)) > 1
    if call.outer or not is_model or not capture.is_table(y):
        return
    if not _admits(call):
        yield
        return
    call.notes["predictions"] = {}
    given, truth = capture.matrix(x), capture.matrix(y)
    yield
    out = _emit_prediction(estimator, given, predictions_of(estimator, x, call))
    recorder.emit("metric", names=sorted(call.notes.get("metrics", ())), first=truth, second=out)


def _emit_prediction(estimator: Any, x: Any, result: Any, **more: Any) -> dict[str, Any] | None:
    out = capture.matrix(result)
    fit = fit_of(estimator)
    # A copy or an unpickled model has no fit of its own, and is known by its description.
    described = structure.describe(estimator) if fit is None else None
    recorder.emit("predict", fit=fit, estimator=described, x=x, out=out, **more)
    return out


def _importances(call: Call) -> Observation:
    if call.by_student:
        yield
        recorder.emit_once("importances", fit=fit_of(call.args[0]))


def importances_of(call: Call) -> Observation:
    """The observer of a function that computes or plots its first argument's importances."""
    yield
    if not call.outer:
        recorder.emit_once("importances", fit=fit_of(call.at(0)))


OBSERVERS = {
    "fit": _fit,
    "partial_fit": _fit,
    "fit_transform": _fit,
    "fit_predict": _fit,
    "fit_resample": _fit,
    "transform": _transform,
    "apply": _transform,  # a forest's leaves, as features for another model
    "predict": _predict,
    "predict_proba": _predict,
    "score": _score,
    "feature_importances_": _importances,
}
