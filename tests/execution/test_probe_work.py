"""Work that is easy to miss: in workers, in long loops, in other programs, on text."""

import importlib.util

import numpy as np
import pytest

from grader.evidence import events as ev
from grader.evidence.trace import Trace
from grader.execution import self_test
from grader.runtime.probe.adapter import all_adapters
from grader.runtime.probe.observers import programs
from tests.execution.jobs import errors, printed

SETUP = """
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression, BayesianRidge
from sklearn.metrics import r2_score, accuracy_score
from sklearn.model_selection import LeaveOneOut, train_test_split
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.preprocessing import StandardScaler
X = np.random.default_rng(1).normal(size=(60, 3))
y = X @ [1, 2, 3] + np.arange(60) % 3
labels = np.where(y > 1, "yes", "no")
"""
KERAS_BACKEND = "import os; os.environ['KERAS_BACKEND'] = 'torch'\n"
X = np.random.default_rng(1).normal(size=(60, 3))
Y = X @ [1, 2, 3] + np.arange(60) % 3


@pytest.fixture
def trace_of(execute):
    def run(*cells):
        record = execute([SETUP, *cells])
        trace = Trace(record.trace)
        assert errors(record) == [], record.errors
        assert trace.complete and trace.unobserved == ()
        return trace

    return run


@pytest.mark.parametrize(
    "pool",
    [
        "multiprocessing.get_context('fork').Pool(2)",
        "futures.ProcessPoolExecutor(2, multiprocessing.get_context('fork'))",
        "futures.ThreadPoolExecutor(2)",
    ],
)
def test_workers_write_one_trace_with_the_kernel(trace_of, pool):
    pytest.importorskip("fcntl")
    trace = trace_of(
        f"""
import multiprocessing
from concurrent import futures
def fit(rows):
    model = LinearRegression().fit(X[:rows], y[:rows])
    return model, model.predict(X[50:])
pool = {pool}
""",
        """
with pool:
    results = list(pool.map(fit, [20, 30, 40, 50]))
r2_score(y[50:], results[1][1]), results[2][0].predict(X[:15])
""",
    )
    rows = {fit.id: trace.length(fit.x.values) for fit in trace.events(ev.Fit)}
    assert sorted(rows.values()) == [20, 30, 40, 50]
    assert {fit.cell for fit in trace.events(ev.Fit)} == {3}
    *theirs, ours = trace.events(ev.Predict)
    (metric,) = trace.events(ev.MetricCall)
    assert [rows[each.fit] for each in theirs if each.out.values == metric.second.values] == [30]
    assert rows[ours.fit] == 40


def test_leave_one_out_by_hand_is_one_cross_validation(trace_of):
    trace = trace_of("""
X[7], X[8] = X[9], X[9]
made = []
for train, test in LeaveOneOut().split(X):
    scaler = StandardScaler()
    model = LinearRegression().fit(scaler.fit_transform(X[train]), y[train])
    made.append(model.predict(scaler.transform(X[test]))[0])
r2_score(y, made)
""")
    (loop,), (metric,) = trace.events(ev.CrossValidation), trace.events(ev.MetricCall)
    assert loop.order < metric.order and loop.out.values == metric.second.values
    assert np.array_equal(trace.column(loop.y.values)[trace.positions(loop.tested)], Y)
    assert np.array_equal(trace.values(loop.x.values)[9:], X[9:])
    assert "StandardScaler" in loop.estimator.steps


def test_a_loop_that_trains_on_the_row_is_no_cross_validation(trace_of):
    trace = trace_of(
        "for row in range(20): LinearRegression().fit(X, y).predict(X[[row]])",
        "for row in range(40, 60): LinearRegression().fit(X[:row], y[:row]).predict(X[[row]])",
    )
    assert not trace.events(ev.CrossValidation)
    same, forward = (each for each in trace.events(ev.Predict) if each.refitted)
    fits = {fit.id: trace.length(fit.x.values) for fit in trace.events(ev.Fit)}
    assert (fits[same.fit], fits[forward.fit]) == (60, 40)
    assert np.array_equal(trace.values(forward.x.values), X[40:])


def test_class_scores_of_predictions_and_of_folds(trace_of):
    trace = trace_of("""
model = LogisticRegression().fit(X, labels)
model.predict_proba(X), model.decision_function(X), model.predict(X)
cross_val_score(model, X, labels, cv=2, scoring="roc_auc")
cross_val_predict(model, X, labels, cv=2, method="predict_proba")
BayesianRidge().fit(X, y).predict(X, return_std=True)
""")
    chances, margins, plain, with_spread = trace.events(ev.Predict)
    assert chances.out.values == margins.out.values == plain.out.values
    assert [trace.labels[code] for code in chances.classes] == ["no", "yes"]
    expected = 1 / (1 + np.exp(-trace.values(margins.scores.values)))
    assert np.allclose(trace.values(chances.scores.values), expected)
    assert [trace.values(cv.scores).shape for cv in trace.events(ev.CrossValidation)] == [
        (60, 2)
    ] * 2
    assert trace.values(with_spread.out.values).shape == (60, 1)


def test_texts_and_sparse_matrices(trace_of):
    trace = trace_of("""
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
texts = pd.Series([f"café w{row} x{row} y{row} z{row}" for row in range(60)])
words = TfidfVectorizer().fit_transform(texts)
LogisticRegression().fit(words.toarray(), labels)
DictVectorizer().fit_transform([{"kind": kind, "size": row} for row, kind in enumerate(labels)])
train_test_split(texts.str.split(), shuffle=False)
""")
    vectorised, records = trace.events(ev.Transform)
    assert trace.texts(vectorised.x.values)[0][3] == "café w3 x3 y3 z3"
    assert vectorised.out.values == trace.events(ev.Fit)[1].x.values
    sums = trace.values(vectorised.out.values)
    assert vectorised.out.width == 241 and sums.shape[1] < 5 and len(set(sums[:, -1])) == 60
    assert trace.values(records.x.values)[:, 1].tolist() == list(range(60))
    (split,) = trace.events(ev.Split)
    assert trace.texts(split.pieces[0].test)[0][-1] == "café w59 x59 y59 z59"


def test_a_large_matrix_of_zeros_stays_small_and_its_parts_say_so(trace_of):
    trace = trace_of("""
from sklearn.naive_bayes import MultinomialNB
dummies = np.eye(100)[np.arange(21_000) % 100]
train, test, known, _ = train_test_split(dummies, np.arange(21_000) % 2)
MultinomialNB().fit(train, known).predict(test)
""")
    (split,), (fit,), (predict,) = (trace.events(kind) for kind in (ev.Split, ev.Fit, ev.Predict))
    assert (fit.x.values, predict.x.values) == (split.pieces[0].train, split.pieces[0].test)
    assert trace.values(fit.x.values).shape == (15_750, 2)
    assert fit.x.width == predict.x.width == 100 and fit.specification is None


def test_resampled_rows_keep_their_origins(trace_of):
    pytest.importorskip("imblearn")
    trace = trace_of("""
from imblearn import combine, over_sampling, under_sampling
for resampler in (over_sampling.SMOTE(), under_sampling.RandomUnderSampler(), combine.SMOTEENN()):
    resampler.fit_resample(X, y > 3)
""")
    synthetic = []
    for event in trace.events(ev.Resample):
        origins, out = trace.positions(event.origins), trace.values(event.out.values)
        assert np.array_equal(out[origins >= 0], X[origins[origins >= 0]])
        assert not np.isin(out[origins < 0, 0], X[:, 0]).any()
        synthetic.append(bool((origins < 0).any()))
    assert synthetic == [True, False, True]


def test_vectors_are_recorded_when_they_change(trace_of):
    trace = trace_of(
        "own = X @ [1, 1, 1]; short = y[:3]; huge = [10**400] * 20",
        "own *= 2; t = pd.DataFrame({'pred': -y})",
    )
    found = [(each.cell, each.name) for each in trace.events(ev.Vector)]
    assert found == [(1, "y"), (2, "own"), (3, "t[pred]"), (3, "own")]
    assert np.allclose(trace.column(trace.events(ev.Vector)[-1].values.values), 2 * X.sum(axis=1))


def test_a_script_in_another_program_is_flagged(execute):
    run = execute(
        ["!echo hello", "import sys, subprocess; subprocess.run([sys.executable, 'train.py'])"],
        {"train.py": b"print(1)"},
    )
    assert printed(run, 1) == "hello"
    (message,) = Trace(run.trace).unobserved
    assert message.startswith("cell 2: `python") and "train.py` ran as another program" in message


FLAGGED = """python train.py
cd src && python3.11 -u -m model
/usr/bin/python -c "m.fit(x)"
bash run.sh
./train.py
papermill a.ipynb b.ipynb
jupyter nbconvert --execute a.ipynb
Rscript m.R"""
HARMLESS = """python --version
python -V
which python
python -m pip list
python -m nltk.downloader all
head -3 train.py
ls ./python
jupyter nbconvert --to html a.ipynb
python -c "print(1)"
pip show ipython x"""


@pytest.mark.parametrize(("commands", "flagged"), [(FLAGGED, True), (HARMLESS, False)])
def test_which_commands_run_the_notebooks_code(monkeypatch, commands, flagged):
    for command in commands.splitlines():
        missed = []
        monkeypatch.setattr(programs.recorder, "missed", missed.append)
        programs.note_command(command)
        assert bool(missed) == flagged, command


@pytest.mark.parametrize("folder", ["/usr/bin/", "/my course/env/bin/", "C:\\Program Files\\Py\\"])
def test_a_flagged_command_is_shown_without_the_folder_of_python(monkeypatch, folder):
    missed = []
    monkeypatch.setattr(programs.recorder, "missed", missed.append)
    programs.note_command([f"{folder}python", "src/python_model.py"])
    assert missed == ["`python src/python_model.py` ran as another program"]


OPTIONAL = [each.package for each in all_adapters() if each.optional and each.examples]


@pytest.mark.parametrize("package", OPTIONAL)
def test_the_examples_of_an_optional_library_are_recorded(execute, package):
    needs(package)
    if package == "keras":
        needs("torch")
    code = self_test.CODE.replace("run()", f"run([{package!r}], required=False)")
    run = execute(KERAS_BACKEND + code)
    (report,) = self_test.run_self_test(lambda _: run)
    assert report.problems == report.untested == []
    assert Trace(run.trace).unobserved == ()


def test_the_arguments_of_an_own_metric_are_recorded_a_few_times(trace_of):
    trace = trace_of("""
def rmse(true, made):
    "Its docstring."
    return np.sqrt(np.mean((true - made) ** 2))
def run():
    for step in range(100):
        rmse(y[:40], y[:40] + step)
    return rmse(y[40:], -y[40:])
assert run() > 0 and rmse.__doc__ == "Its docstring."
""")
    made = [each for each in trace.events(ev.Vector) if each.name == "rmse(made)"]
    assert 2 < len(made) < 20
    assert np.array_equal(trace.column(made[-1].values.values), -Y[40:])


def needs(package):
    if not importlib.util.find_spec(package):
        pytest.skip(f"{package} is not installed")


def test_batches_add_up_to_one_fit_and_to_sets_of_predictions(trace_of):
    needs("torch")
    trace = trace_of(
        """
import copy, torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
rows, classes = torch.tensor(X).float(), torch.tensor(y > 1).long()
train = DataLoader(TensorDataset(rows[:40], classes[:40]), 16, shuffle=True, num_workers=2)
test = DataLoader(TensorDataset(rows[40:], classes[40:]), 8)
net = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.Linear(4, 2))
optimiser = torch.optim.SGD(net.parameters(), 0.1)
net(rows)
for epoch in range(3):
    for given, true in train:
        nn.CrossEntropyLoss()(net(given), true).backward()
        optimiser.step()
    for given, true in test:
        nn.functional.cross_entropy(net(given), true)
assert torch.get_num_threads() == 1 and torch.initial_seed() == 0
""",
        "copy.deepcopy(net)(rows[40:])",
        """
class Own(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(3, 1)
    def forward(self, given):
        return self.layer(given)[:, 0]
own, y_train = Own(), torch.tensor(y[:30]).float()
((own.forward(rows[:30]) - y_train) ** 2).mean().backward()
""",
    )
    fit, own = trace.events(ev.Fit)
    x, y = trace.values(fit.x.values), trace.column(fit.y.values)
    order, ours = np.argsort(x[:, 0]), np.argsort(X[:40, 0])
    assert np.allclose(x[order], X[ours]) and np.array_equal(y[order], Y[ours] > 1)
    last_epoch, copied = trace.events(ev.Predict)
    assert last_epoch.fit == copied.fit == fit.id and last_epoch.x == copied.x
    assert np.allclose(*(trace.values(each.scores.values) for each in (last_epoch, copied)))
    assert [call.names for call in trace.events(ev.MetricCall)] == [["log_loss"]]
    assert "RegressorMixin" in own.estimator.classes
    assert np.allclose(trace.column(own.y.values), Y[:30])


def test_keras_holds_out_its_validation_split(trace_of):
    needs("keras")
    needs("torch")
    trace = trace_of(
        KERAS_BACKEND,
        """
import keras
net = keras.Sequential([keras.layers.Dense(1)])
net.compile("sgd", "mse", metrics=["mae"])
net.fit(X[:50], y[:50], validation_split=0.2, epochs=2, verbose=0)
loss = net.evaluate(X[50:], y[50:], verbose=0)[0]
net.predict(X[50:], verbose=0), net(X[50:])
""",
    )
    (fit,) = trace.events(ev.Fit)
    assert np.array_equal(trace.values(fit.x.values), X[:40])
    predicted = [trace.values(each.x.values)[0, 0] for each in trace.events(ev.Predict)]
    assert predicted == X[[40, 50, 50, 50], 0].tolist()
    (*_, call) = (each for each in trace.events(ev.MetricCall) if each.names == ["mse"])
    error = trace.values(call.first.values) - trace.values(call.second.values)
    shown = trace.events(ev.Variables)[-1].numbers["loss"]
    assert np.mean(error**2) == pytest.approx(shown, rel=1e-4)


def test_keras_keeps_the_history_that_its_version_2_empties_at_a_prediction(trace_of):
    needs("keras")
    needs("torch")
    trace_of(
        KERAS_BACKEND,
        """
import keras
class Old(keras.Sequential):
    def predict(self, *args, **kwargs):
        self.history = keras.callbacks.History()
        return super().predict(*args, **kwargs)
net = Old([keras.layers.Dense(1)])
net.compile("sgd", "mse")
net.fit(X[:50], y[:50], validation_data=(X[50:], y[50:]), epochs=2, verbose=0)
assert len(net.history.history["val_loss"]) == 2
""",
    )


def test_forecasts_know_their_periods_and_a_walk_forward_is_one(trace_of):
    needs("statsmodels")
    trace = trace_of(
        """
from statsmodels.tsa.api import SARIMAX, AutoReg
series = pd.Series(y, pd.date_range("2020-01-01", periods=60))
fitted = SARIMAX(series[:50], order=(1, 0, 0)).fit(disp=False)
fitted.predict(series.index[52], series.index[59])
fitted.append(series[50:]).predict(50, 59)
fitted.get_forecast(10)
""",
        "for end in range(48, 60, 2): AutoReg(y[end - 40 : end], 2).fit().forecast(2)",
    )
    assert [trace.length(fit.y.values) for fit in trace.events(ev.Fit)] == [50, 40]
    found = [(f.start, trace.length(f.out.values), f.horizon) for f in trace.events(ev.Forecast)]
    assert found == [(52, 8, None), (50, 10, 1), (50, 10, None), (40, 12, 2)]
