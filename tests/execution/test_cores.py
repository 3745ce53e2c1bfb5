"""Searches use idle cores, and nothing that a notebook shows or the probe records depends on it."""

import json
import re
import sys

import numpy as np
import pytest

from grader.evidence import events as ev
from grader.evidence.trace import Trace
from grader.execution import cores
from grader.runtime.refitting import decode
from tests.execution.jobs import errors, printed

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere tasks run in sequence")

# Even the smallest task is made worth a worker. `forked` tells whether there was one.
SETUP = """
import os, random, sys, threading, warnings, numpy as np, pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import *
from sklearn.inspection import permutation_importance
from sklearn.linear_model import *
from sklearn.metrics import make_scorer, r2_score
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.model_selection import cross_val_predict, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import *
from sklearn.tree import DecisionTreeRegressor
vars(sys.modules["_grader_runtime.parallel.tasks"]).update(
    SECONDS_FOR_A_WORKER=1e-9, SHORTEST_TASK_SECONDS=0
)
X = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 3)), columns=list("abc"))
y = X @ [1, 2, 3] + np.arange(60) % 3
def forked():
    print(vars(forked).pop('did', False))
os.register_at_fork(after_in_parent=lambda: vars(forked).update(did=True))
"""
SPREAD = [
    """
pipeline = make_pipeline(StandardScaler(), Ridge())
grid = [{"ridge": [RandomForestRegressor(3)], "ridge__max_depth": [1, 3]}, {"ridge__alpha": [1, 9]}]
search = GridSearchCV(pipeline, grid, cv=3, n_jobs=-1, scoring="neg_mean_absolute_error").fit(X, y)
print(search.cv_results_["mean_test_score"].tolist(), np.random.rand(), random.random())""",
    "print(cross_val_score(RandomForestRegressor(3), X, y, cv=ShuffleSplit(4)).tolist())",
    "print(cross_val_predict(LogisticRegression(), X, y > 1, cv=3, method='predict_proba')[:2])",
    "forest = RandomForestRegressor(6, n_jobs=2).fit(X, y); print(forest.predict(X[:2]).tolist())",
    "print(permutation_importance(forest, X, y, n_repeats=1).importances_mean.tolist())",
    """
members = [("a", Ridge()), ("b", Lasso(random_state=0)), ("c", LinearRegression())]
print(StackingRegressor(members, cv=2).fit(X, y).score(X, y))""",
    # Printing, warnings and failed fits.
    """
def loud(true, predicted):
    print("scored", round(predicted.sum(), 6))
    return r2_score(true, predicted)
grid = {"max_iter": [1, -1, 2], "alpha": [1e-4]}
GridSearchCV(Lasso(), grid, cv=2, scoring=make_scorer(loud)).fit(X, y).best_score_""",
    "GridSearchCV(Ridge(), {'alpha': [1, 2, -1]}, cv=2, error_score='raise').fit(X, y)",
    """
class Squares(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.top_ = np.max(X.to_numpy())
        return self
    def transform(self, X):
        return np.square(X / self.top_)
model = make_pipeline(Squares(), FunctionTransformer(lambda x: x + 1), Ridge())
print(cross_validate(model, X, y, cv=3, return_estimator=True)["estimator"][2][0].top_)""",
    "np.random.seed(3); print(cross_val_score(Ridge(), X, y, cv=ShuffleSplit(4)).tolist())",
]
IN_SEQUENCE = [
    """
seen = []
def noting(true, predicted):
    seen.append(len(true))
    return 0
cross_val_score(Ridge(), X, y, cv=4, scoring=make_scorer(noting)); print(seen)""",
    "np.random.seed(3); print(cross_val_score(RandomForestRegressor(2), X, y, cv=3).tolist())",
    """
stop = threading.Event(); thread = threading.Thread(target=stop.wait); thread.start()
print(cross_val_score(Ridge(), X, y, cv=4).tolist()); stop.set(); thread.join()""",
]
# The second model is the first to draw from the generator that the notebook has seeded.
SEEDED = """
np.random.seed(5)
grid = {"ridge": [Ridge(), DecisionTreeRegressor(splitter="random")]}
search = GridSearchCV(make_pipeline(Ridge()), grid, cv=KFold(3, shuffle=True)).fit(X, y)
print(search.cv_results_["mean_test_score"].tolist(), np.random.rand())"""


def shown(run, cell):
    """A cell's streams, each as one text, and its other outputs."""
    outputs = run.cells[cell - 1].outputs
    streams = [
        "".join(each["text"] for each in outputs if each.get("name") == name)
        for name in ("stdout", "stderr")
    ]
    others = json.dumps([each for each in outputs if "name" not in each])
    return re.sub(r"ipykernel_\d+|grader-\w+/\w+", "", repr([*streams, others]))


def test_all_is_the_same_on_any_number_of_cores(execute, monkeypatch):
    work = [*SPREAD, SEEDED, *IN_SEQUENCE]
    cells = [SETUP, *(cell for each in work for cell in (each, "forked()"))]
    runs = []
    for count in ("1", "3"):
        monkeypatch.setenv("GRADER_CORES", count)
        monkeypatch.setattr(cores, "_renewed", {})
        runs.append(execute(cells))
    one, three = runs
    assert [cell for cell, _ in errors(one)] == [16], one.errors
    assert one.errors == three.errors
    for cell in range(2, len(cells), 2):
        assert shown(one, cell) == shown(three, cell)
    assert "ConvergenceWarning" in shown(three, 14) and "FitFailedWarning" in shown(three, 14)
    assert len({re.sub(rb'"seal": "\w+"', b"", run.trace) for run in runs}) == 1
    assert len(Trace(three.trace).events(ev.CrossValidation)) >= 10
    assert printed(three, 24) == "[15, 15, 15, 15]"

    forked = [[printed(run, n) == "True" for n in range(3, len(cells) + 1, 2)] for run in runs]
    assert not any(forked[0])
    if sys.platform == "linux":
        assert forked[1] == [True] * (len(SPREAD) + 1) + [False] * len(IN_SEQUENCE)


def test_an_unseeded_fold_in_a_worker_can_be_fitted_again(execute, monkeypatch):
    monkeypatch.setenv("GRADER_CORES", "8")
    trace = Trace(execute([SETUP, SPREAD[1]]).trace)
    (cv,) = trace.events(ev.CrossValidation)
    x, y, trained = trace.values(cv.x.values), trace.column(cv.y.values), cv.last_trained
    last, state = slice(-cv.fold_sizes[-1], None), trace.positions(cv.specification.random_state)
    generator = np.random.RandomState()
    generator.set_state(("MT19937", state[:-1].astype("uint32"), int(state[-1])))
    model = decode(cv.specification.model).set_params(random_state=generator)
    model.fit(x[trace.positions(trained)], y[trace.positions(trained)])
    made = model.predict(x[trace.positions(cv.tested)[last]])
    assert made.tolist() == trace.column(cv.predictions)[last].tolist()


def test_a_notebook_that_seeds_numpy_gets_its_authors_numbers(execute, monkeypatch, capsys):
    monkeypatch.setenv("GRADER_CORES", "8")
    plain = re.sub(r"vars\(sys.*?\n\)|os\.register.*?\n", "", SETUP, flags=re.DOTALL)
    state = np.random.get_state()
    exec(plain + SEEDED, {})
    np.random.set_state(state)
    assert printed(execute([SETUP, SEEDED])) == capsys.readouterr().out.strip()


# In a worker it holds its memory until it is ended.
HUNGRY = """
import time
def pause(kernel=os.getpid()):
    time.sleep(0 if os.getpid() == kernel else 60)
pause.__module__ = "numpy"  # Taken for a library's, and so fit for a worker.
class Hungry(Ridge):
    def fit(self, X, y):
        held = np.ones(180 * 2**17)
        pause()
        return super().fit(X, y)
print(len(cross_val_score(Hungry(), X, y, cv=6, n_jobs=-1, error_score="raise")))
forked()
"""


@linux_only
def test_workers_never_cost_a_notebook_its_memory(execute, monkeypatch):
    monkeypatch.setenv("GRADER_CORES", "16")
    run = execute([SETUP, HUNGRY], memory_mb=256, cell_seconds=30)
    assert (errors(run), printed(run).split()) == ([], ["6", "True"])


@linux_only
def test_workers_time_is_charged_and_they_end_with_their_cell(execute, monkeypatch):
    monkeypatch.setenv("GRADER_CORES", "4")
    endless = """
class Endless(Ridge):
    def fit(self, X, y):
        while self.alpha > 1: pass
        return super().fit(X, y)
GridSearchCV(Endless(), {"alpha": [1, 2, 3]}, cv=2).fit(X, y)"""
    after = "forked()\ntry: os.waitpid(-1, os.WNOHANG)\nexcept ChildProcessError: print('none')"
    run = execute([SETUP, endless, after], cell_seconds=1)
    assert [(error.cell, error.kind, error.line) for error in run.errors] == [(2, "timeout", 6)]
    assert printed(run, 3).split() == ["True", "none"]


@linux_only
def test_the_notebooks_own_workers_are_repeatable(execute):
    work = """
import multiprocessing, time
from concurrent import futures
def fit(rows, pause):
    time.sleep(pause)
    model = RandomForestRegressor(2).fit(X[:rows], y[:rows])
    return model.predict(X[50:]).sum() + np.random.rand() + random.random()
def pair(both):
    return fit(*both)
rows, pauses = [20, 30, 40], PAUSES
for pool in (futures.ThreadPoolExecutor(WORKERS), futures.ProcessPoolExecutor(WORKERS, FORK)):
    with pool:
        print(list(pool.map(fit, rows, pauses)))
        print([each.result() for each in [pool.submit(pair, both) for both in zip(rows, pauses)]])
with FORK.Pool(WORKERS) as pool:
    print(pool.starmap(fit, zip(rows, pauses)), pool.map(pair, list(zip(rows, pauses))))
threads = [threading.Thread(target=fit, args=both) for both in zip(rows, pauses)]
[each.start() for each in threads], [each.join() for each in threads]
print(np.random.rand())""".replace("FORK", "multiprocessing.get_context('fork')")
    runs = [
        execute([SETUP, work.replace("WORKERS", workers).replace("PAUSES", pauses)])
        for workers, pauses in (("1", "[0, 0, 0]"), ("3", "[0.2, 0.1, 0]"))
    ]
    assert errors(runs[0]) == errors(runs[1]) == []
    assert printed(runs[0]) == printed(runs[1])
    found = []
    for trace in (Trace(run.trace) for run in runs):
        assert [trace.length(fit.x.values) for fit in trace.events(ev.Fit)] == [20, 30, 40] * 7
        found.append([trace.values(each.out.values).sum() for each in trace.events(ev.Predict)])
    assert found[0] == found[1] and len(set(found[0])) == 21


def test_the_cores_are_shared_among_the_running_notebooks(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CORES", "5")
    monkeypatch.setattr(cores, "_renewed", {})
    monkeypatch.setattr(cores, "LINGER_SECONDS", 1000)
    files = [tmp_path / name / cores.FILE for name in "ab"]
    for file in files:
        file.parent.mkdir()
        file.touch()
    first, second = (cores.Share(file.parent) for file in files)
    for share in (first, second, first):
        share.renew()
    assert [file.read_bytes()[0] for file in files] == [3, 2]
    cores._renewed[first] -= 2000
    second.renew()
    assert files[1].read_bytes()[0] == 5
    second.keep_to_one()
    assert files[1].read_bytes()[0] == 1
