"""LightGBM: its scikit-learn estimators, its own `train`, and its importances."""

from ..adapter import Adapter
from ..observers import boosters
from ..observers.estimators import importances_of

ADAPTER = Adapter(
    "lightgbm",
    observers={
        "lightgbm.plotting": {"plot_importance": importances_of},
        "lightgbm.engine": {"train": boosters.train, "cv": boosters.cross_validate},
        "lightgbm.basic": {
            "Dataset.__init__": boosters.container,
            "Dataset.set_label": boosters.container,
            "Booster.predict": boosters.predict,
        },
    },
    estimators=["lightgbm.sklearn"],
    imports="from lightgbm import Dataset, LGBMRegressor, train",
    examples={
        "LGBMRegressor(n_estimators=1).fit(X, y).predict(X)": "fit predict",
        "train({'objective': 'binary'}, Dataset(X, labels), 1).predict(X)": "fit predict",
    },
)
