"""The metrics, computed from true and predicted values. Classes are numbered from 0."""

import numpy as np
from numpy.typing import NDArray

from grader.assignment.dataset import Dataset
from grader.assignment.families import Task

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


def target_values(dataset: Dataset, task: Task) -> Floats:
    """The target as numbers, with NaN for gaps. The rarest class is numbered last."""
    if dataset.target is None:
        return np.full(len(dataset.table), np.nan)
    column = dataset.table[dataset.target]
    if task == "regression":
        return np.asarray(column, dtype=float)
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return np.asarray(column.map({label: i for i, label in enumerate(counts.index)}), dtype=float)


def regression_scores(truth: Floats, predicted: Floats) -> dict[str, float]:
    with np.errstate(all="ignore"):
        errors = truth - predicted
        mse = np.mean(errors**2)
        scores = {
            "r2": 1 - mse / np.var(truth),
            "mae": np.mean(np.abs(errors)),
            "mse": mse,
            "rmse": np.sqrt(mse),
        }
    return {name: float(score) for name, score in scores.items() if np.isfinite(score)}


def silhouette(points: Floats, labels: Floats) -> float | None:
    """None with fewer than two clusters. Time and memory grow with the square of the points."""
    clusters, which, sizes = np.unique(labels, return_inverse=True, return_counts=True)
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


def classification_scores(truth: Floats, predicted: Floats, classes: int) -> dict[str, float]:
    """With two classes, precision, recall and F1 are the rarer one's; with more, their mean."""
    counts = confusion(truth, predicted, classes)
    by_class = scores_by_class(counts)
    present = counts.sum(axis=1) > 0
    return {
        "accuracy": float(np.trace(counts) / len(truth)),
        "balanced_accuracy": float(by_class["recall"][present].mean()),
        **{
            name: float(values[-1] if classes == 2 else values[present].mean())
            for name, values in by_class.items()
        },
    }
