"""Observes splits, cross-validation and the folds of a search."""

from __future__ import annotations

import math
from typing import Any

from . import capture, structure
from .estimators import fit_of, inner_data, predictions_of
from .patching import Call, Observation, silent
from .recorder import recorder


class Candidate:
    """One model's out-of-fold predictions."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings
        self.tests: list[Any] = []
        self.predictions: list[Any] = []
        self.scores: list[float] = []
        self.last: tuple[Any, Any, dict[type, tuple[Any, Any]]] = (None, None, {})

    @property
    def score(self) -> float:
        mean = sum(self.scores) / len(self.scores)
        return -math.inf if math.isnan(mean) else mean

    def emit(self, x: Any, y: Any, call: Call, search: bool = False, out: Any = None) -> None:
        import numpy as np

        estimator, train, inputs = self.last
        recorder.emit(
            "cv",
            estimator=structure.describe(estimator),
            x=x,
            y=y,
            search=search,
            searched=_searched(call.args[0]) if search else {},
            fold_sizes=[len(test) for test in self.tests],
            tested=recorder.array(np.concatenate(self.tests).astype("int64")),
            predictions=recorder.array(np.concatenate([*map(capture.numbers, self.predictions)])),
            last_trained=recorder.array(np.asarray(train, dtype="int64")),
            inner=inner_data(estimator, inputs),
            metrics=sorted(call.notes.get("metrics", ())),
            out=out,
        )


def _searched(search: Any) -> dict[str, list[Any]]:
    values: dict[str, dict[Any, None]] = {}
    for settings in search.cv_results_["params"][:5000]:
        for name, value in settings.items():
            values.setdefault(name.rpartition("__")[2], {})[structure.plain(value)] = None
    return {name: list(tried)[:200] for name, tried in values.items()}


def _split(call: Call) -> Observation:
    import numpy as np

    arrays = call.args
    if call.outer or not arrays or not all(map(capture.is_table, arrays)):
        return
    if not recorder.admits(call.name):
        return
    tables = [capture.numbers(array) for array in arrays]
    if len({len(table) for table in tables}) != 1:
        return
    # Splitting the row numbers along with the data tells exactly where each row went.
    call.args = (*arrays, np.arange(len(tables[0]), dtype="int64"))
    result = yield
    test, train = result.pop(), result.pop()
    positions = recorder.array(train), recorder.array(test)
    pieces = []
    for array, table in zip(arrays, tables):  # noqa: B905 - a course's Python may be 3.9
        whole = recorder.array(table)
        pieces.append(
            {
                "whole": capture.matrix(array, whole),
                "train": recorder.array(table[train], (whole, positions[0])),
                "test": recorder.array(table[test], (whole, positions[1])),
            }
        )
    seeded = call.kwargs.get("random_state") is not None or not call.kwargs.get("shuffle", True)
    recorder.emit("split", pieces=pieces, train=positions[0], test=positions[1], seeded=seeded)


def _folds(call: Call) -> Observation:
    """A splitter that the notebook loops over by itself."""
    if call.by_student and capture.is_table(call.at(1)):
        rows = len(capture.numbers(call.at(1)))
        recorder.emit("folds", count=int(getattr(call.args[0], "n_splits", rows)), rows=rows)
        yield


def _cross_validate(call: Call) -> Observation:
    if call.outer:
        yield  # Its folds belong to it, not to the outermost call.
        return
    x, y = capture.matrix(call.named("X")), capture.matrix(call.named("y"))
    result = yield
    out = capture.matrix(result) if call.name == "cross_val_predict" else None
    for candidate in call.notes.get("candidates", {}).values():
        candidate.emit(x, y, call, out=out)


def _is_students_fold(call: Call) -> bool:
    """A fold of the student's own cross-validation or search, not of one nested inside it."""
    names = [outer.name for outer in call.outer]
    if names == ["fit"]:
        kinds = structure.ancestry(call.outer[0].args[0])
        return "BaseSearchCV" in kinds and "BaseSuccessiveHalving" not in kinds
    return names in (
        ["cross_validate"],
        ["cross_val_predict"],
        ["cross_val_score"],
        ["cross_val_score", "cross_validate"],
    )


def _fold(call: Call) -> Observation:
    if not _is_students_fold(call):
        yield
        return
    result = yield
    estimator, predictions = call.notes.get("scored", (call.args[0], None))
    score = 0.0
    if call.name == "_fit_and_score":
        scores = result["test_scores"]
        if isinstance(scores, dict):
            refit = getattr(call.outer[0].at(0), "refit", None)
            scores = scores.get(refit, next(iter(scores.values())))
        score = float(scores)
    elif call.named("method") == "predict":
        predictions = result
    elif call.named("method") == "predict_proba":
        predictions = estimator.classes_[result.argmax(axis=1)]
    if predictions is not None:
        _add_fold(call, estimator, predictions, score)


def _add_fold(call: Call, estimator: Any, predictions: Any, score: float) -> None:
    """Keep the best candidate of each class of model: a search may try thousands."""
    notes = call.outer[0].notes
    settings = call.named("parameters")
    current = notes.get("current")
    if current is None or current.settings is not settings:
        current = notes["current"] = Candidate(settings)
    current.tests.append(call.named("test"))
    current.predictions.append(predictions)
    current.scores.append(score)
    current.last = (estimator, call.named("train"), dict(notes.get("inputs", {})))
    _, folds = call.named("split_progress") or (0, len(current.tests))
    if len(current.tests) == folds:
        best = notes.setdefault("candidates", {})
        kind = type(structure.chain(estimator)[-1])
        if kind not in best or current.score > best[kind].score:
            best[kind] = current


def _score_fold(call: Call) -> Observation:
    fold = call.outer[-1] if call.outer else None
    # A second score of the same fold is on its training rows.
    if fold is None or "scored" in fold.notes or not _is_students_fold(fold):
        return
    call.notes["predictions"] = {}
    yield
    estimator = call.args[0]
    if hasattr(estimator, "predict"):
        fold.notes["scored"] = (estimator, predictions_of(estimator, call.args[1], call))


def _permutation_importance(call: Call) -> Observation:
    yield
    if not call.outer:
        recorder.emit_once("importances", fit=fit_of(call.at(0)))


WATCHED = {
    "sklearn.model_selection._split": {
        "train_test_split": _split,
        "BaseCrossValidator.split": _folds,
        "BaseShuffleSplit.split": _folds,
        "StratifiedShuffleSplit.split": _folds,
        "_BaseKFold.split": _folds,
        "_UnsupportedGroupCVMixin.split": _folds,
        "StratifiedKFold.split": _folds,
        "_RepeatedSplits.split": _folds,
    },
    "sklearn.model_selection._validation": {
        "cross_validate": _cross_validate,
        "cross_val_score": _cross_validate,
        "cross_val_predict": _cross_validate,
        "_fit_and_score": _fold,
        "_fit_and_predict": _fold,
        "_score": _score_fold,
        "learning_curve": silent,
        "validation_curve": silent,
        "permutation_test_score": silent,
    },
    "sklearn.inspection._permutation_importance": {
        "permutation_importance": _permutation_importance
    },
    "sklearn.inspection._partial_dependence": {"partial_dependence": silent},
    "xgboost.plotting": {"plot_importance": _permutation_importance},
    "lightgbm.plotting": {"plot_importance": _permutation_importance},
}
