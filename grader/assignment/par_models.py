"""The standard pipeline of each model family. Imported only when par is not yet cached."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import (
    cluster,
    ensemble,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from grader.assignment.dataset import Dataset
from grader.assignment.families import Task
from grader.assignment.scores import Floats, Ints

FOLDS = 5
MAX_CATEGORIES = 30
# These learn from a sample of large data, so that par takes seconds. That only makes it kinder.
MAX_TRAINING_ROWS = {
    "svm": 5200,
    "forest": 5200,
    "mlp": 5200,
    "knn": 10_000,
    "polynomial": 20_000,
}
MAX_POLYNOMIAL_COLUMNS = 40

_FOREST = {"n_estimators": 101, "min_samples_leaf": 5, "random_state": 0}
_NETWORK = {"hidden_layer_sizes": (32,), "learning_rate_init": 0.01, "max_iter": 100}

REGRESSORS: dict[str, Callable[[], Any]] = {
    "linear": linear_model.LinearRegression,
    "regularised": linear_model.RidgeCV,
    "polynomial": lambda: linear_model.RidgeCV(alphas=np.logspace(-1, 4, 6)),
    "tree": lambda: tree.DecisionTreeRegressor(max_depth=4, random_state=0),
    "forest": lambda: ensemble.RandomForestRegressor(**_FOREST),
    "boosting": lambda: ensemble.HistGradientBoostingRegressor(max_depth=3, random_state=0),
    "svm": svm.SVR,
    "knn": neighbors.KNeighborsRegressor,
    "mlp": lambda: neural_network.MLPRegressor(**_NETWORK, random_state=0),
}
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "logistic": lambda: linear_model.LogisticRegression(max_iter=1000),
    "regularised": linear_model.RidgeClassifierCV,
    "polynomial": lambda: linear_model.LogisticRegression(max_iter=300),
    "tree": lambda: tree.DecisionTreeClassifier(max_depth=4, random_state=0),
    "forest": lambda: ensemble.RandomForestClassifier(**_FOREST),
    "boosting": lambda: ensemble.HistGradientBoostingClassifier(max_depth=3, random_state=0),
    "svm": svm.SVC,
    "knn": neighbors.KNeighborsClassifier,
    "bayes": naive_bayes.GaussianNB,
    "mlp": lambda: neural_network.MLPClassifier(**_NETWORK, random_state=0),
}


def encode(dataset: Dataset) -> Floats:
    """The features as numbers: text is one-hot encoded, by its commonest values."""
    features = dataset.table[list(dataset.features)].copy()
    text = list(features.select_dtypes(exclude=["number", "bool"]))
    for name in text:
        common = features[name].value_counts().index[:MAX_CATEGORIES]
        features[name] = features[name].where(features[name].isin(common))
    encoded = np.asarray(pd.get_dummies(features, columns=text, drop_first=True), dtype=float)
    return np.where(np.isfinite(encoded), encoded, np.nan)


def pipeline(task: Task, family: str, columns: int) -> Any:
    steps = [SimpleImputer(strategy="median"), StandardScaler()]
    if family == "polynomial" and columns <= MAX_POLYNOMIAL_COLUMNS:
        steps.append(PolynomialFeatures(include_bias=False))
    if task == "classification":
        return make_pipeline(*steps, CLASSIFIERS[family]())
    model = make_pipeline(*steps, REGRESSORS[family]())
    return TransformedTargetRegressor(model, transformer=StandardScaler())


def standardised(dataset: Dataset) -> Floats:
    prepare = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return np.asarray(prepare.fit_transform(encode(dataset)), dtype=float)


def clusters(dataset: Dataset, count: int) -> Floats:
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        model = cluster.KMeans(count, n_init=10, random_state=0)
        return np.asarray(model.fit_predict(standardised(dataset)), dtype=float)


def predict(
    dataset: Dataset, task: Task, family: str, target: Floats, train: Ints | None
) -> Floats:
    """Predict each row that has a target: from `train` if given, otherwise out of fold."""
    features = encode(dataset)
    rows = np.flatnonzero(np.isfinite(target))
    if train is None:
        folds = KFold(min(FOLDS, len(rows)), shuffle=True, random_state=0).split(rows)
        parts = [(rows[fitted], rows[held]) for fitted, held in folds]
    else:
        parts = [(np.intersect1d(rows, train), np.setdiff1d(rows, train))]
    predictions = np.full(len(target), np.nan)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for fitted, held in parts:
            fitted = np.random.default_rng(0).permutation(fitted)[: MAX_TRAINING_ROWS.get(family)]
            if len(np.unique(target[fitted])) < 2 or len(fitted) < FOLDS:
                predictions[held] = target[fitted[0]]  # too little to learn from
                continue
            model = pipeline(task, family, features.shape[1]).fit(features[fitted], target[fitted])
            predictions[held] = model.predict(features[held])
    return predictions
