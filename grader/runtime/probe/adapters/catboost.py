"""CatBoost: its estimators, which take a `Pool` as well as a matrix."""

from __future__ import annotations

from ..adapter import Adapter
from ..observers import boosters
from ..observers.estimators import importances_of

ADAPTER = Adapter(
    "catboost",
    observers={
        "catboost": {
            "Pool.__init__": boosters.container,
            "Pool.set_label": boosters.container,
            "CatBoost.get_feature_importance": importances_of,
            "cv": boosters.cross_validate,
        }
    },
    estimators=["catboost.core"],
    imports="""
from catboost import CatBoostClassifier, CatBoostRegressor, Pool
quiet = {"iterations": 2, "verbose": False, "allow_writing_files": False}
""",
    examples={
        "CatBoostRegressor(**quiet).fit(X, y).score(X, y)": "fit predict metric r2",
        "CatBoostClassifier(**quiet).fit(Pool(X, labels)).predict_proba(Pool(X))": "fit predict",
    },
)
