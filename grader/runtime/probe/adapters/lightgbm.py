"""LightGBM: its scikit-learn estimators, and its plot of importances."""

from ..adapter import Adapter
from ..observers.estimators import importances_of

ADAPTER = Adapter(
    "lightgbm",
    observers={"lightgbm.plotting": {"plot_importance": importances_of}},
    estimators=["lightgbm.sklearn"],
    imports="from lightgbm import LGBMRegressor",
    examples={"LGBMRegressor(n_estimators=1).fit(X, y).predict(X)": "fit predict"},
)
