"""A task's true values, and the scores of predictions against them."""

import math

import numpy as np
from numpy.typing import NDArray

from grader.assignment.dataset import Dataset
from grader.definitions import Metric, Predictions, Task, metrics_for

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

MIN_SKILL = 0.15
"""The least correlation, or gain in recall over guessing, that shows a model has learned."""


def target_values(dataset: Dataset, task: Task) -> Floats:
    """The target as numbers, with NaN for gaps. The rarest class is numbered last."""
    if dataset.target is None:
        return np.full(len(dataset.table), np.nan)
    column = dataset.table[dataset.target]
    if task.has_numeric_target:
        return np.asarray(column, dtype=float)
    return np.asarray(
        column.map({label: i for i, label in enumerate(class_labels(dataset))}), dtype=float
    )


def class_labels(dataset: Dataset) -> list[object]:
    """The target's classes, the rarest last."""
    counts = dataset.table[dataset.target].value_counts().sort_index()
    return list(counts.sort_values(ascending=False, kind="stable").index)


def score_of(metric: Metric, truth: Floats, predicted: Predictions, classes: int) -> float | None:
    """The metric's value, or None if it has no finite one for these predictions."""
    if metric.compute is None or (metric.needs == "scores" and predicted.scores is None):
        return None
    with np.errstate(all="ignore"):
        score = metric.compute(truth, predicted, classes)
    return float(score) if score is not None and math.isfinite(score) else None


def has_skill(truth: Floats, predicted: Floats, has_classes: bool) -> bool:
    """Whether predictions go with the true values, by far more than chance does."""
    if has_classes:
        recalls = [np.mean(predicted[truth == label] == label) for label in np.unique(truth)]
        skill = (sum(recalls) - 1) / max(len(recalls) - 1, 1)
    else:
        with np.errstate(all="ignore"):
            skill = np.corrcoef(truth, predicted)[0, 1] if len(truth) > 1 else 0
    return bool(skill > max(MIN_SKILL, 2 / math.sqrt(len(truth))))


def all_scores(
    task: Task, truth: Floats, predicted: Predictions, classes: int = 0
) -> dict[str, float]:
    """Every metric of the task that has a value for these predictions."""
    scores = {m.name: score_of(m, truth, predicted, classes) for m in metrics_for(task.name)}
    return {name: score for name, score in scores.items() if score is not None}
