"""Prophet: its fits and forecasts."""

from __future__ import annotations

from ..adapter import Adapter
from ..calls import Call, Observation
from ..observers import forecasts

SETTINGS = ("growth", "seasonality_mode", "changepoint_prior_scale", "seasonality_prior_scale")


def _fit(call: Call) -> Observation:
    if call.by_student:
        model = yield
        settings = {name: getattr(model, name) for name in SETTINGS}
        forecasts.note_fit(model, "Prophet", settings, model.history["y"].to_numpy())


def _predict(call: Call) -> Observation:
    if call.by_student:
        result = yield
        known, first = call.args[0].history["ds"], result["ds"].iloc[0]
        start = int((known < first).sum())
        if start == len(known) > 1:  # It may leave a gap after the series.
            start += max(0, round((first - known.iloc[-1]) / known.diff().mean()) - 1)
        forecasts.note_forecast(call.args[0], result["yhat"], start, one_step=False)


ADAPTER = Adapter(
    "prophet",
    observers={"prophet": {"Prophet.fit": _fit, "Prophet.predict": _predict}},
    imports="""
import pandas, prophet
series = pandas.DataFrame({"ds": pandas.date_range("2020-01-01", periods=40), "y": y})
""",
    examples={"prophet.Prophet().fit(series[:30]).predict(series[30:])": "fit forecast"},
)
