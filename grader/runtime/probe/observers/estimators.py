"""Observes estimators. Only the outermost call is an event; inner calls add notes to it."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from .. import capture, specification, structure
from ..calls import Call, Observation, watch
from ..fits import fit_of, remember
from ..recorder import recorder
from ..rows import hash_rows, positions_in
from . import loops
from .boosters import unpacked
from .predictions import SCORE_METHODS, emit_prediction

# What `score` computes, where it calls no metric's function.
SCORES = {"CatBoostClassifier": "accuracy", "CatBoostRegressor": "r2"}
MEMBERS_SEE_ALL_ROWS = {
    "VotingRegressor",
    "VotingClassifier",
    "StackingRegressor",
    "StackingClassifier",
}


def watch_classes(module: ModuleType) -> None:
    """Observe the estimators that a module defines."""
    for cls in list(vars(module).values()):
        if isinstance(cls, type) and cls.__module__ == module.__name__:
            if any(hasattr(cls, name) for name in OBSERVERS):
                structure.library_classes.add(cls)
            for name, observer in OBSERVERS.items():
                watch(cls, name, observer)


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
        if structure.held_model(link) is not None:  # It may change what its model predicts.
            break
    return estimator.predict(x)


def _admits(call: Call) -> bool:
    """Whether to record this call. Each kind of model in a loop has its own share of the trace."""
    model = structure.chain(call.args[0])[-1]
    template = vars(model).get("regressor", vars(model).get("estimator", model))
    return recorder.admits(call.name, type(model), type(structure.chain(template)[-1]))


def _fit(call: Call) -> Observation:
    specification.note_fit(call)
    estimator, (x, y) = call.args[0], unpacked(call.at(1), call.at(2))
    if call.outer:
        call.outer[0].notes.setdefault("inputs", {})[type(estimator)] = (x, y)
        return
    if not capture.is_table(x):
        return
    if not _admits(call):
        result = yield
        remember(structure.parts(estimator))  # Its predictions belong to no earlier fit.
        loops.note_fit(call, result, recorded=False)
        return
    call.notes["inputs"] = {type(estimator): (x, y)}
    # Captured first: with copy=False the call overwrites its input.
    data: dict[str, Any] = {"x": capture.matrix(x), "y": capture.matrix(y)}
    result = yield
    number = remember(structure.parts(estimator))
    loops.note_fit(call, result, recorded=True)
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
    is_whole = "width" not in (inner.get("x") or data["x"])
    data["specification"] = specification.of(estimator) if is_whole else None
    recorder.emit("fit", id=number, estimator=described, inner=inner, **data)
    if not MEMBERS_SEE_ALL_ROWS.isdisjoint(described["classes"]) and core is estimator:
        for member in estimator.estimators_:
            emit_inner_fit(member, data["x"], data["y"], call.notes["inputs"])
    elif inner and any(
        structure.held_model(link) is not None for link in structure.chain(estimator)
    ):
        # The student's own `predict` is not watched, so it is this model that is seen to predict.
        given = [capture.matrix(each) for each in call.notes["inputs"][type(core)]]
        emit_inner_fit(core, given[0], given[1], {})
    elif call.name == "fit_transform":
        _emit_transform(call, data["x"], result, fit=number, estimator=described)
    elif call.name == "fit_resample" and capture.is_table(result[0]):
        out, out_y = capture.matrix(result[0]), capture.matrix(result[1])
        origins = recorder.array(_origins(estimator, x, result[0]))
        recorder.emit("resample", fit=number, x=data["x"], out=out, out_y=out_y, origins=origins)


def emit_inner_fit(model: Any, x: Any, y: Any, inputs: dict[type, tuple[Any, Any]]) -> None:
    """Record a fit that a library made, of a model that the notebook may go on to use."""
    number, inner = remember(structure.parts(model)), inner_data(model, inputs)
    recorder.emit("fit", id=number, estimator=structure.describe(model), inner=inner, x=x, y=y)


def _origins(resampler: Any, x: Any, out: Any) -> Any:
    """Where each resampled row is in `x`, or -1. Equal rows are told apart where they can be."""
    import numpy as np

    given, made = hash_rows(x), hash_rows(out)
    chosen = np.asarray(getattr(resampler, "sample_indices_", ()), dtype="int64")
    if len(chosen) == len(made) and chosen.max() < len(given) and (given[chosen] == made).all():
        return chosen
    if np.array_equal(made[: len(given)], given):  # An oversampler appends its new rows.
        return np.concatenate([np.arange(len(given)), np.full(len(made) - len(given), -1)])
    return positions_in(given, made)


def _transform(call: Call) -> Observation:
    estimator = call.args[0]
    if call.outer or not capture.is_table(call.at(1)):
        return
    x = capture.matrix(call.at(1)) if _admits(call) else None
    result = yield
    loops.note_transform(call, result)
    if x:
        described = structure.describe(estimator)
        _emit_transform(call, x, result, fit=fit_of(estimator), estimator=described)


def _emit_transform(call: Call, x: Any, result: Any, **fields: Any) -> None:
    """Record a transform, if each row of its result comes from one row of its input."""
    if capture.is_table(result) and capture.rows(result) == capture.rows(call.at(1)):
        recorder.emit("transform", **fields, x=x, out=capture.matrix(result))


def _predict(call: Call) -> Observation:
    specification.note_predict(call)
    estimator, given = call.args[0], unpacked(call.at(1))[0]
    if call.outer:
        scoring = [outer for outer in call.outer if "predictions" in outer.notes]
        if scoring and call.name == "predict":
            scoring[-1].notes["predictions"][id(estimator)] = yield
        elif scoring and scoring[-1] is call.outer[-1]:
            scoring[-1].notes.setdefault("scores", {})[call.name] = yield
        return
    if not capture.is_table(given):
        return
    x = capture.matrix(given) if _admits(call) else None
    result = yield
    if isinstance(result, tuple):  # The predictions, and their deviations or covariance.
        result = result[0]
    if x:
        emit_prediction(estimator, x, capture.rows(given), result, call.name)
    loops.note_prediction(estimator, given, result, call.name)


def _score(call: Call) -> Observation:
    estimator, (x, y) = call.args[0], unpacked(call.at(1), call.at(2))
    # A student's own class may inherit `score` and keep the real model inside.
    is_model = hasattr(estimator, "fit") and len(structure.ancestry(estimator)) > 1
    if call.outer or not is_model or not capture.is_table(y):
        return
    call.notes["predictions"] = {}
    given, truth = (capture.matrix(x), capture.matrix(y)) if _admits(call) else ({}, {})
    value = yield
    own = [SCORES[kind] for kind in structure.ancestry(estimator) if kind in SCORES]
    names, predicted = sorted(call.notes.get("metrics", own)), predictions_of(estimator, x, call)
    loops.note_prediction(estimator, x, predicted, "predict")
    loops.note_metrics(names, capture.rows(y))
    method, scores = next(iter(call.notes.get("scores", {}).items()), ("predict", None))
    if given and scores is not None and not call.notes["predictions"]:  # As in a search by AUC.
        predicted = scores
    else:
        method = "predict"
    if given and (out := emit_prediction(estimator, given, capture.rows(y), predicted, method)):
        number = value if isinstance(value, float) else None
        recorder.emit("metric", names=names, first=truth, second=out, value=number)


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
    **dict.fromkeys(SCORE_METHODS, _predict),
    "score": _score,
    "feature_importances_": _importances,
}
