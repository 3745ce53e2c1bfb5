"""The standard pipelines, which set par and calibrate margins. This imports scikit-learn."""

import contextlib
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from grader.assignment.dataset import Dataset
from grader.assignment.scores import Floats, Ints
from grader.definitions import COLUMN_KINDS, Family, Lazy, Task, column_kind

FOLDS = 5
# The products of more columns than this are too many to fit in seconds.
MAX_POLYNOMIAL_COLUMNS = 40

Scaler = Literal["standard", "min-max"]
_SCALERS = {"standard": StandardScaler, "min-max": MinMaxScaler}
# Warning filters belong to the process: two threads would restore each other's.
_FITTING = threading.RLock()


@dataclass(frozen=True)
class Pipeline:
    """An estimator, and how the data is prepared for it."""

    family: Family
    estimator: Lazy
    scaler: Scaler | None = "standard"
    scaled_target: bool = False
    codes: bool = False
    """Categories come as integer codes, not one-hot."""
    polynomial: bool = False
    label: str = field(default="", compare=False)

    def build(self, columns: int, seed: int | None = None) -> Any:
        """An unfitted model for features with no gaps. `seed` replaces the estimator's own."""
        model = self.estimator()
        if seed is not None and "random_state" in model.get_params():
            model.set_params(random_state=seed)
        steps = [_SCALERS[self.scaler]()] if self.scaler else []
        if self.polynomial and columns <= MAX_POLYNOMIAL_COLUMNS:
            steps.append(PolynomialFeatures(include_bias=False))
        whole = make_pipeline(*steps, model)
        if self.scaled_target:
            return TransformedTargetRegressor(whole, transformer=StandardScaler())
        return whole


def standard_pipeline(family: Family, task: Task) -> Pipeline:
    """The pipeline that sets the family's par."""
    return Pipeline(
        family,
        family.par[task.name],
        scaled_target=task.has_numeric_target,
        polynomial=PolynomialFeatures.__name__ in family.steps,
    )


@contextlib.contextmanager
def reproducibly() -> Iterator[None]:
    """Fit on one thread, so that every machine finds the same numbers, and with no warnings."""
    with _FITTING, warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        yield


def encode(dataset: Dataset, *, codes: bool = False) -> Floats:
    """The features as numbers, by each column's kind. `codes` gives a label one column."""
    kinds = {name: column_kind(dataset.table[name]) for name in dataset.features}
    parts = []
    for kind in COLUMN_KINDS.values():
        if names := [name for name in kinds if kinds[name] is kind]:
            columns = dataset.table[names]
            coded = codes and kind.is_label
            parts.append(columns.apply(kind.row_key) if coded else kind.encode(columns))
    encoded = np.asarray(pd.concat(parts, axis=1), dtype=float)
    return np.where(np.isfinite(encoded), encoded, np.nan)


def filled(features: Floats) -> Floats:
    return np.asarray(SimpleImputer(strategy="median").fit_transform(features), dtype=float)


def standardised(dataset: Dataset) -> Floats:
    return np.asarray(StandardScaler().fit_transform(filled(encode(dataset))), dtype=float)


def clusters(dataset: Dataset, estimator: Lazy, count: int) -> Floats:
    with reproducibly():
        labels = estimator(n_clusters=count).fit_predict(standardised(dataset))
    return np.asarray(labels, dtype=float)


def predict(
    dataset: Dataset, task: Task, family: Family, target: Floats, train: Ints | None
) -> Floats:
    """Predict each row that has a target: from `train` if given, otherwise out of fold."""
    features, pipeline = encode(dataset), standard_pipeline(family, task)
    rows = np.flatnonzero(np.isfinite(target))
    if train is None:
        folds = KFold(min(FOLDS, len(rows)), shuffle=True, random_state=0).split(rows)
        parts = [(rows[fitted], rows[held]) for fitted, held in folds]
    else:
        parts = [(np.intersect1d(rows, train), np.setdiff1d(rows, train))]
    predictions = np.full(len(target), np.nan)
    with reproducibly():
        for fitted, held in parts:
            fitted = np.random.default_rng(0).permutation(fitted)[: family.max_training_rows]
            if len(np.unique(target[fitted])) < 2 or len(fitted) < FOLDS:
                predictions[held] = target[fitted[0]]  # too little to learn from
                continue
            imputer = SimpleImputer(strategy="median")
            model = make_pipeline(imputer, pipeline.build(features.shape[1]))
            predictions[held] = model.fit(features[fitted], target[fitted]).predict(features[held])
    return predictions
