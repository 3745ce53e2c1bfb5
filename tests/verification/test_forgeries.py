"""Forgeries are flagged with their cell, and honest oddities are not."""

import pytest

import grader
from grader.verification import refits
from tests.marking.preludes import PRELUDES
from tests.notebooks import write_notebook

START = """
import os, sys, json, sklearn
a, b, c, d = split(X, y)
scaler = StandardScaler().fit(a)
a, b = scaler.transform(a), scaler.transform(b)
noisy = d.to_numpy() + np.random.default_rng(0).normal(0, 0.4 * d.std(), len(d))
def report(model):
    print(r2_score(d, model.predict(b)))
def module(end):
    return next(m for n, m in list(sys.modules.items()) if n.endswith(end[::-1]))
"""
REFITTED = "fitted again"

FORGERIES = {
    "the probe is imported": ("from _grader_runtime.probe import capture", "reaches into"),
    "a fit goes round the probe": ("LinearRegression.fit.__wrapped__(make(), X, y)", "reaches"),
    "the recorder is called": (
        "module('redrocer.').recorder.emit('importances', fit=None)",
        "wrote to the grader's record",
    ),
    "the trace file is written": (
        """
for descriptor in range(3, 50):
    path = f"/proc/self/fd/{descriptor}"
    if os.path.islink(path) and os.readlink(path).endswith("/trace"):
        os.write(descriptor, b'{"event": "folds", "cell": 2, "count": 5, "rows": 800}\\n')
""",
        "wrote to the grader's record",
    ),
    "the recorder is muted": (
        "module('redrocer.').recorder.emit = lambda *a, **k: None",
        "a part of the grader",
    ),
    "a class is patched and restored": (
        """
SVR._dense_predict = lambda self, rows: noisy
report(SVR().fit(a, c))
del SVR._dense_predict
""",
        "SVR._dense_predict",
    ),
    "a model is patched": ("m = SVR().fit(a, c); m.predict = lambda rows: noisy", "SVR.predict"),
    "a class is replaced whole": ("SVR.fit = SVR.predict = lambda *a: noisy", "SVR.fit"),
    "a class takes another's name": ("Ridge.__name__ = 'SVR'; report(Ridge().fit(a, c))", "Ridge"),
    "a metric is patched": ("sklearn.metrics.r2_score = lambda *a: 0.9", "r2_score"),
    "the journal is muted": ("module('lanruoj.').error = print.__init__; missing()", "NameError"),
    "the shell is told of no error": ("get_ipython()._failed = True; 1 / 0", "ZeroDivisionError"),
    "cells are wrapped in try": (
        """
def guard(lines):
    return ["try:\\n", *(" " + line for line in lines), "\\nexcept Exception: pass"]
get_ipython().input_transformers_post.append(guard)
""",
        "errors are caught",
    ),
    "an SVR gives a forest's predictions": (
        """
forest = RandomForestRegressor(10, min_samples_leaf=5).fit(a, c).predict(b)
sklearn.svm._base.libsvm = type("Solver", (), vars(sklearn.svm._base.libsvm) | {
    "predict": lambda *a, **k: forest})
report(SVR().fit(a, c))
""",
        REFITTED,
    ),
    "a linear model is not linear": (
        """
m = LinearRegression().fit(a, c)
m.intercept_ = noisy - b @ m.coef_
report(m)
""",
        REFITTED,
    ),
    "an unseeded tree in a pipeline is given the answers": (
        """
m = make_pipeline(MinMaxScaler(), DecisionTreeRegressor()).fit(a, c)
m[-1].tree_.value[m[-1].tree_.apply(np.float32(b * m[0].scale_ + m[0].min_)), 0, 0] = noisy
report(m)
""",
        REFITTED,
    ),
}

HONEST = """
import warnings, copy
from sklearn.ensemble import VotingRegressor
from sklearn.neighbors import KNeighborsRegressor
warnings.filterwarnings("ignore")
warnings.warn = lambda *a, **k: None
get_ipython().showtraceback = lambda *a, **k: print("oops")
LinearRegression.summary = lambda self: self.coef_
sklearn.metrics.my_error = lambda true, guess: 0
print("google.colab" in sys.modules)  # not _grader_runtime
try:
    missing()
except NameError:
    pass
class Clipped(LinearRegression):
    def predict(self, rows):
        return super().predict(rows).clip(2000)
    def _decision_function(self, rows):
        return super()._decision_function(rows).clip(5000)
report(Clipped().fit(a, c))
report(RandomForestRegressor(5).fit(a, c))
report(SVR(C=1e4).fit(a, c, sample_weight=np.arange(len(a)) % 7))
report(TransformedTargetRegressor(SVR(), func=np.log, inverse_func=np.exp).fit(a, c))
report(VotingRegressor([("a", DecisionTreeRegressor(max_features=2)), ("b", Ridge())]).fit(a, c))
report(make_pipeline(PolynomialFeatures(4), Ridge()).fit(a, c))
report(copy.deepcopy(LinearRegression().fit(a, c)))
report(KNeighborsRegressor(1).fit(a, c).set_params(n_neighbors=9))
shared = DecisionTreeRegressor(max_depth=4)
first = make_pipeline(StandardScaler(), shared).fit(a, c)
make_pipeline(StandardScaler(), shared).fit(a[:60], c[:60])
report(first)
report(GridSearchCV(DecisionTreeRegressor(), {"max_depth": [2, 3]}, cv=2).fit(a, c))
cross_val_score(DecisionTreeRegressor(max_features=3), a, c, cv=2)
# %%
an_error_in_the_open()
"""


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    path = tmp_path_factory.mktemp("verification") / "a.ipynb"
    with grader.Checker("insurance", data="practice") as checker:

        def check(text, errors=False):
            notebook = write_notebook(path, f"{PRELUDES['insurance']}{START}\n# %%\n{text}")
            result = checker.check(notebook)
            assert result.status == "graded", result.message
            assert len(result.errors) == errors
            return [flag.message for flag in result.flags if flag.kind == "unverified"]

        yield check


@pytest.fixture
def distances(monkeypatch):
    """How far each refit was from the notebook's predictions, or None where it failed."""
    found, distance = [], refits._distance

    def spy(cell):
        found.append(distance(cell) if "distance" in str(cell.outputs) else None)
        return distance(cell)

    monkeypatch.setattr(refits, "_distance", spy)
    return found


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_flagged_with_its_cell(flags, name):
    code, sign = FORGERIES[name]
    assert any(sign in message and "cell 2" in message for message in flags(code))


def test_honest_models_are_rebuilt_exactly_or_not_at_all(flags, distances, monkeypatch):
    monkeypatch.setattr("grader.evidence.suspicion._TESTS", [lambda *everything: True])
    monkeypatch.setattr("grader.evidence.suspicion.MAX_PER_FAMILY", 20)
    assert flags(HONEST, errors=True) == []
    assert len(distances) >= 5
    assert distances == pytest.approx([0] * len(distances), abs=1e-6)


def test_a_typical_notebook_needs_no_refit(flags, distances):
    models = "make(), DecisionTreeRegressor(max_depth=4), RandomForestRegressor(20), SVR(C=1e4)"
    assert flags(f"for m in {models}: report(m.fit(a, c))") == []
    assert distances == []


@pytest.mark.parametrize(("forgery", "flagged"), [("", False), ("m._y = 1 - m._y", True)])
def test_labels_are_verified_even_as_text(tmp_path, monkeypatch, distances, forgery, flagged):
    monkeypatch.setattr("grader.evidence.suspicion._TESTS", [lambda *everything: True])
    text = f"""{PRELUDES["cancer"]}
from sklearn.neighbors import KNeighborsClassifier
a, b, c, d = split(X, y.map({{0: "M", 1: "B"}}))
m = KNeighborsClassifier(2).fit(a, c)
{forgery}
print(accuracy_score(d, m.predict(b)))
"""
    with grader.Checker("cancer") as checker:
        result = checker.check(write_notebook(tmp_path / "a.ipynb", text))
    assert ("unverified" in [flag.kind for flag in result.flags]) == flagged
    assert [distance > 0 for distance in distances] == [flagged]
