"""Par for a series: a forecast that knows no more of the future than the student's does."""

from itertools import pairwise

import numpy as np
import pandas as pd

from grader.assignment.dataset import Dataset
from grader.assignment.predicting import FOLDS, Features, fit_and_predict, unknown
from grader.assignment.scores import Floats, Ints
from grader.definitions import Family, Task

LAGS = 3
SEASONAL_LAGS = 25
"""Enough to take in a day of hours, or two years of months."""
FORECASTER = "forecaster"
"""The family whose models see only the series, and none of the other columns."""


def forecast(
    dataset: Dataset,
    task: Task,
    family: Family,
    target: Floats,
    train: Ints | None,
    horizon: int | None,
    seasonal: bool,
) -> Floats:
    """Predict as `predicting.predict` does. Without `train`, each span follows from those before.

    The first span, which has none before it, is predicted from the second.
    """
    periods = dataset.periods
    assert periods is not None and dataset.time is not None
    is_one_series = periods.max() + 1 == len(periods)  # not, say, a row for each shop and day
    names = [] if family.name == FORECASTER and is_one_series else list(dataset.features)
    names = [name for name in names if name != dataset.time]
    rows = np.flatnonzero(np.isfinite(target))
    rows = rows[np.argsort(periods[rows], kind="stable")]
    learnable = rows
    if horizon is not None and is_one_series:
        count = min(SEASONAL_LAGS, len(rows) // 8) if seasonal else LAGS
        lags = _lags(target, periods, horizon, max(count, 1))
        features = Features.of(dataset, [*names, dataset.time] if seasonal else names, lags)
        learnable = rows[np.isfinite(lags[rows]).all(axis=1)]
    else:
        features = Features.of(dataset, [*names, dataset.time])

    if train is None:
        spans = np.array_split(rows, FOLDS + 1)
        parts = [(spans[1], spans[0])]
        parts += [(np.concatenate(spans[:n]), spans[n]) for n in range(1, len(spans))]
    else:
        parts = [(rows[np.isin(rows, train)], rows[~np.isin(rows, train)])]
    predictions = unknown(task, target)
    for known, held in parts:
        complete = known[np.isin(known, learnable)]
        fitted = complete if len(complete) >= FOLDS else known
        predictions[held] = fit_and_predict(features, task, family, target, fitted, held)
        is_ahead = len(known) and len(held) and periods[known[-1]] < periods[held[0]]
        can_stay = horizon is None and is_ahead and is_one_series and task.has_numeric_target
        if can_stay and _last_value_is_better(features, task, family, target, known, len(held)):
            predictions[held, 0] = target[known[-1]]
    return predictions


def _lags(target: Floats, periods: Ints, horizon: int, count: int) -> Floats:
    """For each row, the `count` latest values that were known `horizon` periods before it."""
    series = pd.Series(target, index=periods).sort_index().ffill()
    shifted = [series.shift(max(horizon, 1) + lag).to_numpy() for lag in range(count)]
    return np.asarray(np.column_stack(shifted)[periods], dtype=float)


def _last_value_is_better(
    features: Features, task: Task, family: Family, target: Floats, known: Ints, ahead: int
) -> bool:
    """Whether the last value beat the model late in the training rows, as it does for prices."""
    step = min(ahead, len(known) // 4)
    if not step:
        return False
    lead = 0.0
    for start, end in pairwise(len(known) - step * np.arange(2, -1, -1)):
        earlier, later = known[:start], known[start:end]
        model = fit_and_predict(features, task, family, target, earlier, later)[:, 0]
        errors = [np.abs(target[later] - guess).sum() for guess in (model, target[earlier[-1]])]
        lead += errors[0] - errors[1]
    return lead > 0
