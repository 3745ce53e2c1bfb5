"""scikit-learn: estimators, metrics, splits, cross-validation and the bundled data sets."""

from __future__ import annotations

import sys
from typing import Any

from ..adapter import Adapter
from ..calls import silent
from ..fits import follow_copies
from ..observers import estimators, inspections, validation

# Nothing from sklearn.experimental: importing it changes what other imports find.
PRELOAD = """
    cluster compose datasets decomposition ensemble feature_selection impute inspection linear_model
    metrics model_selection naive_bayes neighbors neural_network pipeline preprocessing svm tree
"""
# A call of any of these shows which true values the predictions were compared with.
OTHER_METRICS = """
    mean_absolute_percentage_error median_absolute_error explained_variance_score
    mean_squared_log_error root_mean_squared_log_error
    fbeta_score cohen_kappa_score matthews_corrcoef zero_one_loss
"""
SPLITTERS = """
    BaseCrossValidator KFold StratifiedKFold StratifiedGroupKFold RepeatedKFold
    GroupKFold BaseShuffleSplit ShuffleSplit StratifiedShuffleSplit
"""
DATA_SETS = "breast_cancer diabetes digits iris wine"


def _scorers() -> list[Any]:
    """The scorers behind `scoring="r2"`, each of which holds its metric's function."""
    module = sys.modules.get("sklearn.metrics._scorer")
    # The table was public before version 1.1.
    return list((getattr(module, "_SCORERS", None) or getattr(module, "SCORERS", {})).values())


ADAPTER = Adapter(
    "sklearn",
    distributions=["scikit-learn"],
    preload=[f"sklearn.{name}" for name in PRELOAD.split()],
    observers={
        "sklearn.datasets": {f"load_{name}": inspections.load for name in DATA_SETS.split()},
        "sklearn.inspection": {
            "permutation_importance": estimators.importances_of,
            "partial_dependence": silent,
        },
        "sklearn.model_selection": {
            **{f"{name}.split": validation.folds for name in SPLITTERS.split()},
            "train_test_split": validation.split,
            "cross_validate": validation.cross_validate,
            "cross_val_score": validation.cross_validate,
            "cross_val_predict": validation.cross_validate,
            "learning_curve": silent,
            "validation_curve": silent,
            "permutation_test_score": silent,
        },
        "sklearn.model_selection._validation": {
            "_fit_and_score": validation.fold,
            "_fit_and_predict": validation.fold,
            "_score": validation.score_fold,
        },
        "sklearn.tree": {"plot_tree": silent},
    },
    metric_functions=[f"sklearn.metrics.{name}" for name in OTHER_METRICS.split()],
    estimators=["sklearn"],
    holders=_scorers,
    patches={"sklearn.base": lambda base: follow_copies(base.BaseEstimator)},
    # A tree needs nothing of SciPy, which may be too new for an old scikit-learn. Folds must
    # raise their errors: a fold that failed in silence would pass for one that was missed.
    imports="""
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor as Tree
folds = {"cv": 2, "n_jobs": 2, "error_score": "raise"}
""",
    examples={
        "train_test_split(X, y)": "split",
        "KFold(2).split(X)": "folds",
        "StandardScaler().fit_transform(X)": "fit transform",
        "r2_score(y, Tree().fit(X, y).predict(X))": "fit predict metric r2",
        "make_pipeline(StandardScaler(), Tree()).fit(X, y).score(X, y)": "fit predict metric r2",
        "Tree().fit(X, y).feature_importances_": "importances",
        "cross_val_score(Tree(), X, y, scoring='neg_mean_absolute_error', **folds)": "cv mae",
        "cross_val_predict(Tree(), X, y, cv=2)": "cv",
        "GridSearchCV(Tree(), {'max_depth': [1, 2]}, **folds).fit(X, y)": "cv fit",
    },
)
