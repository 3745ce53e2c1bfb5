"""pmdarima: its ARIMA, however the order was chosen."""

from __future__ import annotations

from typing import Any

from ..adapter import Adapter
from ..calls import Call, Observation
from ..observers import forecasts


def _series(model: Any) -> Any:
    return model.arima_res_.model.data.orig_endog


def _fit(call: Call) -> Observation:
    """The observer of `fit` and of `auto_arima`, which both return the model."""
    if call.by_student:
        fitted = yield
        model: Any = getattr(fitted, "model_", fitted)
        if hasattr(model, "arima_res_"):
            settings = {"order": model.order, "seasonal_order": model.seasonal_order}
            forecasts.note_fit(fitted, "ARIMA", settings, _series(model))


def _update(call: Call) -> Observation:
    if call.by_student:
        yield
        model = call.args[0]
        forecasts.note_update(model, model, _series(getattr(model, "model_", model)))


def _predict(call: Call) -> Observation:
    if call.by_student:
        result = yield
        forecasts.note_forecast(call.args[0], result[0] if isinstance(result, tuple) else result)


METHODS = {"fit": _fit, "update": _update, "predict": _predict}

ADAPTER = Adapter(
    "pmdarima",
    observers={
        "pmdarima": {
            "auto_arima": _fit,
            **{
                f"{c}.{name}": each
                for c in ("ARIMA", "AutoARIMA")
                for name, each in METHODS.items()
            },
        }
    },
    imports="import pmdarima",
    examples={
        "pmdarima.auto_arima(y, start_p=0, max_p=1, start_q=0, max_q=0).predict(3)": "fit forecast",
        "pmdarima.ARIMA((1, 0, 0)).fit(y[:30]).update(y[30:]).predict(3)": "fit forecast",
    },
)
