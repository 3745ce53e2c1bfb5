"""Records a model's predictions, with its class scores where the call gives those."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import capture, specification, structure, wide
from ..fits import fit_of
from ..recorder import recorder

SCORE_METHODS = ("predict_proba", "decision_function")


class ClassScores(NamedTuple):
    scores: Any
    """A column for each class."""
    classes: list[float]
    labels: Any
    """The class with the highest score in each row."""


def scores_for(classes: Any, result: Any, *, probabilities: bool = False) -> ClassScores | None:
    """Read a result as scores of these classes, if it is that. One column is the second class's."""
    import numpy as np

    if isinstance(result, list) or not (capture.is_table(result) and capture.is_table(classes)):
        return None
    scores, codes = capture.numbers(result), capture.numbers(classes)
    if scores.shape[1] == 1 and len(codes) == 2:
        scores = np.hstack([1 - scores if probabilities else -scores, scores])
    if codes.shape != (scores.shape[1], 1) or len(codes) >= wide.MAX_COLUMNS:
        return None
    return ClassScores(scores, codes[:, 0].tolist(), codes[scores.argmax(axis=1)])


def class_scores(estimator: Any, result: Any) -> ClassScores | None:
    return scores_for(getattr(estimator, "classes_", None), result)


def score_fields(found: ClassScores) -> dict[str, Any]:
    """The fields of a `predict` event for these class scores."""
    return {
        "out": capture.matrix(found.labels),
        "chances": capture.matrix(found.scores[:, -1]),
        "scores": capture.matrix(found.scores),
        "classes": found.classes,
    }


def output_fields(result: Any, classes: Any = None) -> dict[str, Any]:
    """The fields of a `predict` event for a model's one output: numbers, or probabilities."""
    found = scores_for(classes, result, probabilities=True)
    if found is None:
        return {"out": capture.matrix(result)}
    return {**score_fields(found), "method": "predict_proba"}


def described(name: str, settings: Any, *, classifies: bool, base: str = "") -> dict[str, Any]:
    """The `estimator` of a `fit` event, for a model that lacks scikit-learn's interface."""
    classes = [*filter(None, (name, base)), "ClassifierMixin" if classifies else "RegressorMixin"]
    plain = {str(key): structure.plain(value) for key, value in list(settings.items())[:80]}
    return {"classes": classes, "steps": classes, "settings": plain}


def emit_prediction(
    estimator: Any, x: Any, rows: int, result: Any, method: str, **more: Any
) -> dict[str, Any] | None:
    """Record what a scikit-learn method gave for `x`. Returns the matrix that a metric is given."""
    if not capture.is_table(result) or capture.rows(result) != rows:
        return None
    if method == "predict":
        fields = {"out": capture.matrix(result)}
    elif found := class_scores(estimator, result):
        fields = score_fields(found)
    else:  # Such as an outlier detector's scores.
        return None
    if "fit" not in more and (reached := specification.model_input(estimator, x)):
        more["model_x"] = None if "width" in reached or method == "decision_function" else reached
    fit = more.pop("fit", fit_of(estimator))
    # A model from a file has no fit of its own, and is known by its description.
    known = structure.describe(estimator) if fit is None else None
    recorder.emit("predict", fit=fit, estimator=known, x=x, method=method, **fields, **more)
    return fields.get("chances", fields["out"])
