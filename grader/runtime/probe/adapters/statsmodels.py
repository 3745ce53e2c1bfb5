"""statsmodels: its linear and logistic regressions, as the same events as scikit-learn's."""

from __future__ import annotations

from .. import capture
from ..adapter import Adapter
from ..calls import Call, Observation
from ..fits import fit_of, remember
from ..recorder import recorder


def _fit(call: Call) -> Observation:
    model = call.args[0]
    yield
    if call.by_student:
        name = "Logit" if type(model).__module__.endswith("discrete_model") else "OLS"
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
        x = capture.matrix(model.data.orig_exog if call.at(1) is None else call.at(1))
        out, chances = capture.matrix(result), None
        if type(model).__module__.endswith("discrete_model"):
            out, chances = capture.matrix(result > 0.5), out
        if x:
            recorder.emit("predict", fit=fit_of(model), x=x, out=out, chances=chances)


ADAPTER = Adapter(
    "statsmodels",
    observers={
        "statsmodels.regression.linear_model": {"RegressionModel.fit": _fit},
        "statsmodels.discrete.discrete_model": {"Logit.fit": _fit},
        "statsmodels.base.model": {"Results.predict": _predict},
    },
    imports="from statsmodels.regression.linear_model import OLS",
    examples={"OLS(y, X).fit().predict(X)": "fit predict"},
)
