"""Par's predictions: a family's standard pipeline, fitted within bounds on data of any size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy import sparse
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import get_tags

from grader.assignment.dataset import Dataset
from grader.assignment.pipelines import encode, reproducibly, standard_pipeline
from grader.assignment.scores import Floats, Ints
from grader.definitions import Family, Lazy, Task

FOLDS = 5
# Past these bounds par learns from a sample of the rows, or from the columns that bear most on
# the target. That keeps a fit to seconds, and only makes par kinder.
MAX_CELLS = 5_000_000
MAX_TEXT_ROWS = 20_000
MAX_SLOW_TEXT_ROWS = 5000
WIDE = 300
CHOSEN_COLUMNS = 100
ROWS_AT_ONCE = ROWS_FOR_THREADS = 5000
# Word weights are mostly zero, and a bell curve fitted to them does worse than chance.
_FOR_WORDS = {"GaussianNB": Lazy("sklearn.naive_bayes.BernoulliNB")}
_QUICKER = {
    f"sklearn.svm.{name}": f"grader.assignment.kernel_machines.{name}" for name in ("SVR", "SVC")
}


@dataclass(frozen=True)
class Features:
    """What par's model learns from."""

    numbers: Floats
    texts: Sequence[tuple[pd.Series, Any]] = ()
    """The columns that a step of their own must learn to encode, each with the step's maker."""

    @staticmethod
    def of(dataset: Dataset, names: Sequence[str], *more: Floats) -> "Features":
        """These columns of the data, and `more` columns of numbers."""
        learners = {name: dataset.kinds[name].learner for name in names}
        numbers = encode(dataset, names=[name for name in names if not learners[name]])
        texts = [
            (dataset.table[name].fillna("").astype(str), learner)
            for name, learner in learners.items()
            if learner
        ]
        return Features(np.column_stack([numbers, *more]), texts)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.numbers).any())

    def most_rows(self, family: Family) -> int:
        """How many rows the family's par learns from."""
        bounds = [family.max_training_rows, MAX_CELLS // max(1, self.numbers.shape[1])]
        if self.texts or self.numbers.shape[1] > WIDE:
            is_slow = family.slow or family.max_training_rows
            bounds.append(MAX_SLOW_TEXT_ROWS if is_slow else MAX_TEXT_ROWS)
        return min(filter(None, bounds))


def predict(
    dataset: Dataset, task: Task, family: Family, target: Floats, train: Ints | None
) -> Floats:
    """Predict each row that has a target: from `train` if given, otherwise out of fold.

    Each row of the result has the prediction and then, for classes, a score for each.
    """
    features = Features.of(dataset, dataset.features)
    rows = np.flatnonzero(np.isfinite(target))
    if train is None:
        count = 2 if len(rows) > max(MAX_TEXT_ROWS, 2 * features.most_rows(family)) else FOLDS
        folds = KFold(min(count, len(rows)), shuffle=True, random_state=0).split(rows)
        parts = [(rows[fitted], rows[held]) for fitted, held in folds]
    else:
        parts = [(np.intersect1d(rows, train), np.setdiff1d(rows, train))]
    predictions = unknown(task, target)
    for fitted, held in parts:
        predictions[held] = fit_and_predict(features, task, family, target, fitted, held)
    return predictions


def unknown(task: Task, target: Floats) -> Floats:
    """Room for the predictions of every row."""
    classes = int(np.nanmax(target, initial=0)) + 1 if task.has_classes else 0
    return np.full((len(target), 1 + classes), np.nan)


def fit_and_predict(
    features: Features, task: Task, family: Family, target: Floats, fitted: Ints, held: Ints
) -> Floats:
    """The predictions for the rows `held`, by a model that saw only the rows `fitted`."""
    found = unknown(task, target)[: len(held)]
    fitted = np.random.default_rng(0).permutation(fitted)[: features.most_rows(family)]
    if not len(fitted):
        return found
    if len(np.unique(target[fitted])) < 2 or len(fitted) < FOLDS:  # too little to learn from
        found[:, 0] = target[fitted[0]]
        found[:, 1:] = np.arange(found.shape[1] - 1) == target[fitted[0]]
        return found
    with reproducibly():
        matrix, model = _prepared(features, task, family, fitted)
        # A forest's trees come out the same in any number of threads.
        with parallel_config("threading", n_jobs=-1 if len(fitted) >= ROWS_FOR_THREADS else 1):
            model.fit(matrix(fitted), target[fitted])
        for start in range(0, len(held), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            rows = matrix(held[part])
            found[part, 0] = model.predict(rows)
            if task.has_classes:
                found[part, 1:] = class_scores(model, rows, found.shape[1] - 1)
    return found


def _prepared(features: Features, task: Task, family: Family, fitted: Ints) -> tuple[Any, Any]:
    """A function from rows to the matrix that the model takes, and the unfitted model."""
    numbers, pipeline = features.numbers, standard_pipeline(family, task)
    imputer = SimpleImputer(strategy="median")
    best = SelectKBest(f_classif if task.has_classes else f_regression, k=CHOSEN_COLUMNS)
    if not features.texts:
        steps = [best] if family.slow and numbers.shape[1] > WIDE else []
        steps = [imputer, *steps] if features.has_gaps else steps
        path, settings = pipeline.estimator.path, pipeline.estimator.keywords
        pipeline = replace(pipeline, estimator=Lazy(_QUICKER.get(path, path), **settings))
        return numbers.__getitem__, make_pipeline(*steps, pipeline.build(numbers.shape[1]))

    # Scaling word weights would make rare words count most, so only the numbers are scaled.
    sources = [(column.to_numpy(), learner()) for column, learner in features.texts]
    if np.isfinite(numbers[fitted]).any():
        sources.append((numbers, make_pipeline(imputer, StandardScaler())))
    for values, step in sources:
        step.fit(values[fitted])

    def matrix(rows: Ints) -> Any:
        parts = [sparse.csr_matrix(step.transform(values[rows])) for values, step in sources]
        return sparse.hstack(parts, format="csr")

    estimator = _FOR_WORDS.get(pipeline.estimator.name, pipeline.estimator)
    pipeline = replace(pipeline, estimator=estimator, scaler=None, polynomial=False)
    if "cv" in pipeline.estimator().get_params():  # Leaving one out takes rows squared.
        estimator = Lazy(pipeline.estimator.path, **pipeline.estimator.keywords | {"cv": 3})
        pipeline = replace(pipeline, estimator=estimator)
    takes_sparse = get_tags(pipeline.estimator()).input_tags.sparse
    is_dear = not takes_sparse or (family.slow and task.has_numeric_target)
    steps = [best, FunctionTransformer(lambda rows: rows.toarray())] if is_dear else []
    return matrix, make_pipeline(*steps, pipeline.build(0))


def class_scores(model: Any, rows: Any, classes: int) -> Floats:
    """Probabilities if the model gives them, else decision values; NaN if it gives neither."""
    if hasattr(model, "predict_proba"):
        given, lowest = model.predict_proba(rows), 0.0
    elif hasattr(model, "decision_function"):
        given = model.decision_function(rows)
        given = np.column_stack([-given, given]) if given.ndim == 1 else given
        lowest = given.min()
    else:
        return np.full((rows.shape[0], classes), np.nan)
    scores = np.full((rows.shape[0], classes), lowest)
    scores[:, model.classes_.astype(int)] = given
    return scores
