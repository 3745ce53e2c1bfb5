"""category_encoders: its encoders, some of which learn from the target."""

from ..adapter import Adapter

ADAPTER = Adapter(
    "category_encoders",
    estimators=["category_encoders"],
    imports="from category_encoders import TargetEncoder",
    examples={"TargetEncoder(cols=[0]).fit(X, y).transform(X)": "fit transform"},
)
