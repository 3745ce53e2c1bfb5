"""The standard pipelines, which set par and calibrate margins. This imports scikit-learn."""

import contextlib
import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from grader.assignment.dataset import Dataset
from grader.assignment.scores import Floats
from grader.definitions import COLUMN_KINDS, Family, Lazy, Task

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
    vectoriser: Lazy | None = None
    """Encodes text in place of par's own step."""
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


def encode(dataset: Dataset, *, codes: bool = False, names: Sequence[str] | None = None) -> Floats:
    """The features, or these columns, as numbers. `codes` gives a label one column."""
    names = dataset.features if names is None else names
    parts = [np.empty((len(dataset.table), 0))]
    for kind in COLUMN_KINDS.values():
        if chosen := [name for name in names if dataset.kinds[name] is kind]:
            columns = dataset.table[chosen]
            coded = codes and kind.is_label and not kind.learner
            encoded = columns.apply(kind.row_key) if coded else kind.encode(columns)
            parts.append(np.asarray(encoded, dtype=float))
    features = np.column_stack(parts)
    return np.where(np.isfinite(features), features, np.nan)


def filled(features: Floats) -> Floats:
    return np.asarray(SimpleImputer(strategy="median").fit_transform(features), dtype=float)


def standardised(dataset: Dataset) -> Floats:
    return np.asarray(StandardScaler().fit_transform(filled(encode(dataset))), dtype=float)


def clusters(dataset: Dataset, estimator: Lazy, count: int) -> Floats:
    with reproducibly():
        labels = estimator(n_clusters=count).fit_predict(standardised(dataset))
    return np.asarray(labels, dtype=float)
