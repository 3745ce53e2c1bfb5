"""XGBoost: its scikit-learn estimators, its own `train`, and its importances."""

from ..adapter import Adapter
from ..observers import boosters
from ..observers.estimators import importances_of

ADAPTER = Adapter(
    "xgboost",
    distributions=["xgboost", "xgboost-cpu"],
    observers={
        "xgboost.plotting": {"plot_importance": importances_of},
        "xgboost.training": {"train": boosters.train, "cv": boosters.cross_validate},
        "xgboost.core": {
            "DMatrix.__init__": boosters.container,
            "DMatrix.set_label": boosters.container,
            "QuantileDMatrix.__init__": boosters.container,
            "Booster.predict": boosters.predict,
            "Booster.inplace_predict": boosters.predict,
        },
    },
    estimators=["xgboost.sklearn"],
    imports="from xgboost import DMatrix, XGBRegressor, train",
    examples={
        "XGBRegressor(n_estimators=1).fit(X, y).predict(X)": "fit predict",
        "train({}, DMatrix(X, label=y), 1).predict(DMatrix(X))": "fit predict",
    },
)
