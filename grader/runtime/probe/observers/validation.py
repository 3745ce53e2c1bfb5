"""Observes splits, cross-validation and the folds of a search."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from .. import capture, specification, structure
from ..calls import Call, Observation
from ..recorder import recorder
from .estimators import emit_inner_fit, inner_data, predictions_of
from .predictions import SCORE_METHODS, class_scores


class Fold(NamedTuple):
    """One candidate's fit and predictions on one fold."""

    settings: Any
    progress: tuple[int, int] | None
    """In a search, the fold's position and the number of folds."""
    train: Any
    test: Any
    estimator: Any
    predictions: Any
    by_class: Any
    score: float

    @property
    def is_last(self) -> bool:
        """Whether it may be the candidate's last."""
        return self.progress is None or self.progress[0] + 1 == self.progress[1]


class OutOfFold:
    """One model's out-of-fold predictions."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings
        self.trains: list[Any] = []
        self.tests: list[Any] = []
        self.predictions: list[Any] = []
        self.scores: list[float] = []
        self.class_scores: list[Any] = []
        self.last: tuple[Any, Any, dict[type, tuple[Any, Any]]] = (None, None, {})

    @property
    def score(self) -> float:
        mean = sum(self.scores) / len(self.scores)
        return -math.inf if math.isnan(mean) else mean

    def emit(self, x: Any, y: Any, call: Call, search: bool = False, out: Any = None) -> None:
        import numpy as np

        if not (x and y):  # Without a target, as for clusters, there is nothing to score.
            return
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
            specification=None if "width" in x else specification.of(estimator),
            **self._class_scores(),
        )

    def _class_scores(self) -> dict[str, Any]:
        """The scores of all folds, if each has some and all have seen the same classes."""
        import numpy as np

        if not all(self.class_scores) or len({tuple(s.classes) for s in self.class_scores}) != 1:
            return {}
        joined = np.concatenate([fold.scores for fold in self.class_scores])
        return {"scores": recorder.array(joined), "classes": self.class_scores[0].classes}


def _searched(search: Any) -> dict[str, list[Any]]:
    values: dict[str, dict[Any, None]] = {}
    for settings in search.cv_results_["params"][:5000]:
        for name, value in settings.items():
            values.setdefault(name.rpartition("__")[2], {})[structure.plain(value)] = None
    return {name: list(tried)[:200] for name, tried in values.items()}


def split(call: Call) -> Observation:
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
    pieces: list[dict[str, Any]] = []
    for number, (array, table) in enumerate(zip(arrays, tables)):
        whole = recorder.array(table)
        pieces.append(
            {
                "whole": capture.matrix(array, whole),
                "train": recorder.array(table[train], (whole, positions[0])),
                "test": recorder.array(table[test], (whole, positions[1])),
            }
        )
        for side, name in enumerate(("train", "test") if capture.is_summed(array) else ()):
            capture.note_summed_part(result[2 * number + side], pieces[-1][name])
    seeded = call.kwargs.get("random_state") is not None or not call.kwargs.get("shuffle", True)
    recorder.emit("split", pieces=pieces, train=positions[0], test=positions[1], seeded=seeded)


def folds(call: Call) -> Observation:
    """The observer of a splitter that the notebook loops over by itself."""
    if call.by_student and capture.is_table(call.at(1)):
        rows = capture.rows(call.at(1))
        recorder.emit("folds", count=int(getattr(call.args[0], "n_splits", rows)), rows=rows)
        yield


def cross_validate(call: Call) -> Observation:
    if call.outer:
        yield  # Its folds belong to it, not to the outermost call.
        return
    x, y = capture.matrix(call.named("X")), capture.matrix(call.named("y"))
    result = yield
    out = capture.matrix(result) if call.name == "cross_val_predict" else None
    for candidate in call.notes.get("candidates", {}).values():
        candidate.emit(x, y, call, out=out)
        models = result.get("estimator", ()) if call.name == "cross_validate" else ()
        if y and len(models) == len(candidate.trains):
            table, target = (capture.numbers(call.named(name)) for name in ("X", "y"))
            for model, rows in zip(models, candidate.trains):
                emit_inner_fit(model, capture.matrix(table[rows]), capture.matrix(target[rows]), {})


def _is_students_fold(call: Call) -> bool:
    """Whether a fold is of the student's own cross-validation or search, not of a nested one."""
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


def fold(call: Call) -> Observation:
    if not _is_students_fold(call):
        yield
        return
    result = yield
    estimator, predictions, by_class = call.notes.get("scored", (call.args[0], None, None))
    score = 0.0
    if call.name == "_fit_and_score":
        # Before scikit-learn 0.24 the result is a list.
        position = int(bool(call.named("return_train_score")))
        scores = result["test_scores" if isinstance(result, dict) else position]
        if isinstance(scores, dict):
            refit = getattr(call.outer[0].at(0), "refit", None)
            scores = scores.get(refit, next(iter(scores.values())))
        score = float(scores)
    elif call.named("method") == "predict":
        predictions = result
    elif call.named("method") in SCORE_METHODS:
        by_class = class_scores(estimator, result)
        predictions = by_class.labels if by_class else None
    if predictions is not None:
        rows, progress = (call.named("train"), call.named("test")), call.named("split_progress")
        settings = call.named("parameters")
        made = Fold(settings, progress, *rows, estimator, predictions, by_class, score)
        add_fold(call.outer[0].notes, made)


def add_fold(notes: dict[str, Any], fold: Fold) -> None:
    """Keep the best candidate of each class of model: a search may try thousands."""
    if "handed_over" in notes:  # A worker has only some of a candidate's folds.
        notes["handed_over"].append(fold)
        return
    current = notes.get("current")
    if current is None or current.settings is not fold.settings:
        current = notes["current"] = OutOfFold(fold.settings)
        notes["earlier"] = dict(notes.get("candidates", {}))
    current.trains.append(fold.train)
    current.tests.append(fold.test)
    current.predictions.append(fold.predictions)
    current.scores.append(fold.score)
    current.class_scores.append(fold.by_class)
    current.last = (fold.estimator, fold.train, dict(notes.get("inputs", {})))
    if fold.progress is None or (fold.is_last and len(current.tests) == fold.progress[1]):
        # Without `progress` any fold may be the last, so a lead can be lost again.
        kind = type(structure.chain(fold.estimator)[-1])
        best = notes["earlier"].get(kind, current)
        notes.setdefault("candidates", {})[kind] = current if current.score > best.score else best


def score_fold(call: Call) -> Observation:
    outer = call.outer[-1] if call.outer else None
    # A second score of the same fold is on its training rows.
    if outer is None or "scored" in outer.notes or not _is_students_fold(outer):
        return
    call.notes["predictions"] = {}
    yield
    estimator = call.args[0]
    if hasattr(estimator, "predict"):
        made = call.notes.get("scores", {})
        scores = next((made[method] for method in SCORE_METHODS if method in made), None)
        by_class = class_scores(estimator, scores)
        if by_class and not call.notes["predictions"]:
            outer.notes["scored"] = (estimator, by_class.labels, by_class)
        else:
            predictions = predictions_of(estimator, call.args[1], call)
            outer.notes["scored"] = (estimator, predictions, by_class)
