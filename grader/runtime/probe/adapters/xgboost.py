"""XGBoost: its scikit-learn estimators, and its plot of importances."""

from ..adapter import Adapter
from ..observers.estimators import importances_of

ADAPTER = Adapter(
    "xgboost",
    distributions=["xgboost", "xgboost-cpu"],
    observers={"xgboost.plotting": {"plot_importance": importances_of}},
    estimators=["xgboost.sklearn"],
    imports="from xgboost import XGBRegressor",
    examples={"XGBRegressor(n_estimators=1).fit(X, y).predict(X)": "fit predict"},
)
