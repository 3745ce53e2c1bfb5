"""The built-in metrics in numpy, since importing scikit-learn would slow every run."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from grader.definitions.metrics import Predictions

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def mae(truth: Floats, predicted: Predictions, classes: int) -> float:
    return float(np.mean(np.abs(truth - predicted.labels)))


def mse(truth: Floats, predicted: Predictions, classes: int) -> float:
    return float(np.mean((truth - predicted.labels) ** 2))


def rmse(truth: Floats, predicted: Predictions, classes: int) -> float:
    return float(np.sqrt(mse(truth, predicted, classes)))


def rmsle(truth: Floats, predicted: Predictions, classes: int) -> float | None:
    """A negative prediction counts as 0, so that one stray row leaves the score defined."""
    if truth.min() < 0:
        return None
    return rmse(np.log1p(truth), Predictions(np.log1p(np.maximum(predicted.labels, 0))), classes)


def mape(truth: Floats, predicted: Predictions, classes: int) -> float:
    return float(np.mean(np.abs((truth - predicted.labels) / truth)))


def r2(truth: Floats, predicted: Predictions, classes: int) -> float:
    return float(1 - mse(truth, predicted, classes) / np.var(truth))


def confusion(truth: Floats, predicted: Floats, classes: int) -> Ints:
    """Counts by true class (row) and prediction (column). A last column holds other answers."""
    answers = np.where((predicted >= 0) & (predicted < classes), predicted, classes)
    cells = truth.astype(np.int64) * (classes + 1) + answers.astype(np.int64)
    counts = np.bincount(cells, minlength=classes * (classes + 1))
    return counts.reshape(classes, classes + 1).astype(np.int64)


def scores_by_class(counts: Ints) -> dict[str, Floats]:
    right, actual, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)[:-1]
    return {
        "precision": right / np.maximum(called, 1),
        "recall": right / np.maximum(actual, 1),
        "f1": 2 * right / np.maximum(actual + called, 1),
    }


def accuracy(truth: Floats, predicted: Predictions, classes: int) -> float:
    return float(np.trace(confusion(truth, predicted.labels, classes)) / len(truth))


def balanced_accuracy(truth: Floats, predicted: Predictions, classes: int) -> float:
    counts = confusion(truth, predicted.labels, classes)
    return float(scores_by_class(counts)["recall"][counts.sum(axis=1) > 0].mean())


def precision(truth: Floats, predicted: Predictions, classes: int) -> float:
    return _over_classes("precision", confusion(truth, predicted.labels, classes))


def recall(truth: Floats, predicted: Predictions, classes: int) -> float:
    return _over_classes("recall", confusion(truth, predicted.labels, classes))


def f1(truth: Floats, predicted: Predictions, classes: int) -> float:
    return _over_classes("f1", confusion(truth, predicted.labels, classes))


def _over_classes(name: str, counts: Ints) -> float:
    """The score of the rarer of two classes, or the mean over more."""
    values = scores_by_class(counts)[name]
    return float(values[-1] if len(counts) == 2 else values[counts.sum(axis=1) > 0].mean())


def roc_auc(truth: Floats, predicted: Predictions, classes: int) -> float | None:
    return _one_against_rest(_area_under_roc, truth, predicted)


def pr_auc(truth: Floats, predicted: Predictions, classes: int) -> float | None:
    return _one_against_rest(_average_precision, truth, predicted)


def log_loss(truth: Floats, predicted: Predictions, classes: int) -> float | None:
    """None for decision values, which are no probabilities."""
    scores = predicted.scores
    if scores is None or scores.min() < 0 or not np.allclose(scores.sum(axis=1), 1, atol=1e-3):
        return None
    given = scores[np.arange(len(truth)), truth.astype(np.int64)]
    return float(-np.mean(np.log(np.maximum(given, np.finfo(float).eps))))


def _one_against_rest(
    area: Callable[[Floats, Floats], float], truth: Floats, predicted: Predictions
) -> float | None:
    """The area for the rarer of two classes, or the mean over more."""
    scores, present = predicted.scores, np.unique(truth).astype(np.int64)
    if scores is None or len(present) < 2 or not np.isfinite(scores).all():
        return None
    chosen = present[-1:] if scores.shape[1] == 2 else present
    return float(np.mean([area(*_counts_above(truth == k, scores[:, k])) for k in chosen]))


def _counts_above(positive: NDArray[np.bool_], score: Floats) -> tuple[Floats, Floats]:
    """How many positive and negative rows reach each threshold, from the highest down."""
    _, level = np.unique(-score, return_inverse=True)
    return np.cumsum(np.bincount(level, positive)), np.cumsum(np.bincount(level, ~positive))


def _area_under_roc(hits: Floats, misses: Floats) -> float:
    heights = hits - np.diff(hits, prepend=0) / 2
    return float(np.diff(misses, prepend=0) @ heights / (hits[-1] * misses[-1]))


def _average_precision(hits: Floats, misses: Floats) -> float:
    return float(np.diff(hits, prepend=0) @ (hits / (hits + misses)) / hits[-1])


def silhouette(points: Floats, predicted: Predictions, classes: int = 0) -> float | None:
    """The mean silhouette width, or None with fewer than two clusters.

    Time and memory grow with the square of the points.
    """
    clusters, which, sizes = np.unique(predicted.labels, return_inverse=True, return_counts=True)
    if not 2 <= len(clusters) < len(points):
        return None
    squares = (points**2).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, np.newaxis] + squares - 2 * points @ points.T, 0))
    own = which[:, np.newaxis] == np.arange(len(clusters))
    totals = distances @ own
    within = totals[own] / np.maximum(sizes[which] - 1, 1)
    nearest = np.where(own, np.inf, totals / sizes).min(axis=1)
    widths = (nearest - within) / np.maximum(np.maximum(nearest, within), 1e-300)
    return float(np.where(sizes[which] > 1, widths, 0).mean())
