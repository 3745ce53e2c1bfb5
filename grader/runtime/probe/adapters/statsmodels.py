"""statsmodels: its regressions, as the same events as scikit-learn's, and its forecasters."""

from __future__ import annotations

from typing import Any

from ...patching import definer
from .. import capture
from ..adapter import Adapter
from ..calls import Call, Observation, Observer, watch
from ..fits import Notes, fit_of, remember
from ..observers import forecasts
from ..observers.inspections import inspection
from ..observers.predictions import output_fields
from ..recorder import recorder

FORECASTS = ("forecast", "get_forecast", "predict", "get_prediction")
UPDATES = ("append", "extend", "apply")
SETTINGS = ("order", "seasonal_order", "trend", "seasonal", "seasonal_periods", "damped_trend")

_series = inspection("series")
_composites: Notes[Any] = Notes()
"""The series that each was given."""


def _classifies(model: Any) -> bool:
    """Whether a model gives the probability of a class, as Logit and a binomial GLM do."""
    is_binomial = type(getattr(model, "family", None)).__name__ == "Binomial"
    return is_binomial or type(model).__module__.endswith("discrete_model")


def _fit(call: Call) -> Observation:
    model = call.args[0]
    yield
    if call.by_student:
        name = "Logit" if _classifies(model) else "OLS"
        recorder.emit(
            "fit",
            id=remember([model]),
            estimator={"classes": [name], "steps": [name], "settings": {}},
            x=capture.matrix(model.data.orig_exog),
            y=capture.matrix(model.endog),
        )


def _predict(call: Call) -> Observation:
    model = call.args[0].model
    result = yield
    if call.by_student and fit_of(model) is not None:
        given = model.data.orig_exog if call.at(1) is None else call.at(1)
        x = capture.matrix(given)
        classes = [0, 1] if _classifies(model) else None
        if x and capture.rows(result) == capture.rows(given):
            recorder.emit("predict", fit=fit_of(model), x=x, **output_fields(result, classes))


def _new_forecaster(call: Call) -> Observation:
    """The observer of making any model of a series, whose class then has its `fit` watched."""
    watch(definer(type(call.args[0]), "fit"), "fit", _fit_forecaster)
    yield from ()


def _fit_forecaster(call: Call) -> Observation:
    if call.by_student:
        results = yield
        _note_fit(results)
        # The class of the results, and that of their wrapper, depend on the model and its options.
        for cls in (type(results), type(getattr(results, "_results", results))):
            for name in (*FORECASTS, *UPDATES):
                watch(definer(cls, name), name, _forecast if name in FORECASTS else _update)
        watch(definer(type(results), "__getattribute__"), "__getattribute__", _fitted_values)


def _note_fit(results: Any) -> None:
    model = results.model
    settings = {name: getattr(model, name) for name in SETTINGS if hasattr(model, name)}
    lags = getattr(model, "ar_lags", None)  # A list, an array or None.
    if lags is not None and len(lags):
        settings["lags"] = int(max(lags))
    forecasts.note_fit(model, type(model).__name__, settings, model.data.orig_endog)


def _fitted_values(call: Call) -> Observation:
    """The observer of every attribute of a wrapper: `fittedvalues` is no property to be watched."""
    if call.args[1] == "fittedvalues" and call.by_student:
        results, values = call.args[0], (yield)
        if _is_legacy(results.model) and getattr(results.model, "k_diff", 0) > 0:
            values = results.predict(typ="levels")
        forecasts.note_forecast(
            results.model, values, len(results.model.data.orig_endog) - len(values)
        )


def _is_legacy(model: Any) -> bool:
    """Whether statsmodels 0.13 removed it. Such an ARIMA predicts differences, and counts them."""
    return type(model).__module__.endswith("arima_model") or type(model).__name__ == "AR"


def _update(call: Call) -> Observation:
    if call.by_student:
        results = yield
        if call.named("refit") and call.name != "extend":
            _note_fit(results)
        else:
            forecasts.note_update(call.args[0].model, results.model, results.model.data.orig_endog)


def _forecast(call: Call) -> Observation:
    if not call.by_student:
        return
    model, result = call.args[0].model, (yield)
    values: Any = getattr(
        result, "predicted_mean", result[0] if isinstance(result, tuple) else result
    )
    if "forecast" in call.name:
        forecasts.note_forecast(model, values)
        return
    first, last, dynamic = (call.named(name) for name in ("start", "end", "dynamic"))
    if _is_legacy(model):
        differences = getattr(model, "k_diff", 0)
        start = model._get_prediction_index(first, last, dynamic)[0] + differences
        if differences and call.named("typ") != "levels":
            values = call.args[0].predict(first, last, call.named("exog"), "levels", dynamic)
    else:
        # Dates and labels as positions: the last one in the series, and how many follow it.
        _, end, beyond, *_ = model._get_prediction_index(0 if first is None else first, last)
        start = end + beyond + 1 - len(values)
    forecasts.note_forecast(model, values, start, one_step=not dynamic)


def _new_composite(call: Call) -> Observation:
    """The observer of making a forecaster that removes the season, and has no common base class."""
    yield
    _composites.set(call.args[0], call.at(1))


def _fit_composite(call: Call) -> Observation:
    if call.by_student:
        model, results = call.args[0], (yield)
        forecasts.note_fit(results, type(model).__name__, {}, _composites.get(model))


def _composite_forecast(call: Call) -> Observation:
    if call.by_student:
        forecasts.note_forecast(call.args[0], (yield))


def _composite(name: str) -> dict[str, Observer]:
    return {
        f"{name}.__init__": _new_composite,
        f"{name}.fit": _fit_composite,
        f"{name}Results.forecast": _composite_forecast,
    }


ADAPTER = Adapter(
    "statsmodels",
    observers={
        "statsmodels.regression.linear_model": {"RegressionModel.fit": _fit},
        "statsmodels.discrete.discrete_model": {"Logit.fit": _fit},
        "statsmodels.genmod.generalized_linear_model": {"GLM.fit": _fit},
        "statsmodels.base.model": {"Results.predict": _predict},
        "statsmodels.tsa.stattools": dict.fromkeys(["acf", "pacf", "adfuller", "kpss"], _series),
        "statsmodels.tsa.seasonal": {"seasonal_decompose": _series},
        "statsmodels.graphics.tsaplots": dict.fromkeys(["plot_acf", "plot_pacf"], _series),
        "statsmodels.tsa.base.tsa_model": {"TimeSeriesModel.__init__": _new_forecaster},
        "statsmodels.tsa.forecasting.stl": _composite("STLForecast"),
        "statsmodels.tsa.forecasting.theta": _composite("ThetaModel"),
    },
    imports="""
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.api import ARIMA, AutoReg, Holt, adfuller, seasonal_decompose
""",
    examples={
        "adfuller(y)": "look series",
        "seasonal_decompose(y, period=4)": "look series",
        "OLS(y, X).fit().predict(X)": "fit predict",
        "ARIMA(y, order=(1, 0, 0)).fit().get_forecast(3)": "fit forecast",
        "ARIMA(y, order=(1, 0, 0)).fit().fittedvalues": "fit forecast",
        "AutoReg(y, 2).fit().predict(40, 45)": "fit forecast",
        "Holt(y, initialization_method='estimated').fit().forecast(3)": "fit forecast",
    },
)
