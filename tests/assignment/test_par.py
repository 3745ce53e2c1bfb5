"""Par is cached, but never stale, and a cache that cannot be used only costs time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.metrics import roc_auc_score

from grader.assignment import kernel_machines
from grader.assignment import par as module
from grader.assignment.dataset import Dataset
from grader.assignment.par import Par
from grader.assignment.pipelines import encode
from grader.definitions import FAMILIES, TASKS, Lazy
from grader.grading import par_ahead
from tests.execution.jobs import job

SIZE = np.arange(60.0)
TABLE = pd.DataFrame({"town": ["b", "a", "c"] * 20, "size": SIZE, "price": 3 * SIZE + 1})
HOMES = Dataset("homes.csv", b"", "digest", TABLE, "price", ("town", "size"))


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def linear():
    return Par(HOMES, TASKS["regression"]).predictions("linear").labels


def test_each_kind_of_column_has_its_own_step():
    assert encode(HOMES)[:3].tolist() == [[0, 1, 0], [1, 0, 0], [2, 0, 1]]
    assert encode(HOMES, codes=True)[:3].tolist() == [[0, 1], [1, 0], [2, 2]]


def test_a_column_of_names_gives_columns_only_for_its_common_values():
    names = ["Common"] * 12 + ["Usual"] * 11 + ["Frequent"] * 10 + [f"N{n}" for n in range(77)]
    table = pd.DataFrame({"name": names, "price": np.arange(110.0)})
    assert encode(Dataset("a.csv", b"", "digest", table, "price", ("name",))).shape == (110, 2)


def test_par_is_computed_once(monkeypatch):
    first = linear()
    monkeypatch.setattr(module, "_predict", None)
    assert linear().tolist() == first.tolist()


def test_a_cache_that_cannot_be_written_is_survived(cache):
    cache.write_text("a file where the folder should be")
    assert linear() == pytest.approx(TABLE.price)


@pytest.mark.parametrize("damage", [b"", b"not an array"])
def test_a_damaged_cache_is_replaced(cache, damage):
    linear()
    (path,) = cache.glob("par/*.npy")
    path.write_bytes(damage)
    assert linear() == pytest.approx(TABLE.price)
    assert np.load(path)[:, 0] == pytest.approx(TABLE.price)


def test_another_definition_of_the_family_is_computed_afresh(monkeypatch):
    linear()
    constant = replace(FAMILIES["linear"], par={"regression": Lazy("sklearn.dummy.DummyRegressor")})
    monkeypatch.setitem(FAMILIES._entries, "linear", (constant, None))
    assert linear().std() < TABLE.price.std() / 5


def test_another_version_of_scikit_learn_is_computed_afresh(cache, monkeypatch):
    linear()
    monkeypatch.setattr(module, "version", lambda name: "0.1")
    monkeypatch.setattr(module, "_code_version", module._code_version.__wrapped__)
    linear()
    assert len(list(cache.glob("par/*.npy"))) == 2


def par_of(table, task, time=None):
    digest = str(pd.util.hash_pandas_object(table).sum())
    features = tuple(table.columns.drop("y"))
    return Par(Dataset("a.csv", b"", digest, table, "y", features, time=time), TASKS[task])


@pytest.mark.parametrize("family", ["any", "svm", "bayes", "forest"])
def test_par_reads_messages_and_gives_class_scores(family):
    random = np.random.default_rng(0)
    words = random.integers(0, 80, (200, 8))
    spam = random.random(200) < 0.2
    words[spam, :3] = random.integers(80, 85, (spam.sum(), 3))
    messages = [" ".join(f"w{word}" for word in row) for row in words]
    par = par_of(pd.DataFrame({"message": messages, "y": spam}), "classification")
    found = par.predictions(family, train=np.arange(150))[150:]
    assert par.dataset.kinds["message"].name == "text"
    assert roc_auc_score(spam[150:], found.scores[:, 1]) > 0.95
    assert (found.labels == spam[150:]).mean() >= 0.9


def monthly(values):
    months = pd.date_range("2010-01-01", periods=len(values), freq="MS")
    return par_of(
        pd.DataFrame({"month": months, "y": values})[::-1].reset_index(drop=True),
        "regression",
        "month",
    )


TRAIN = np.arange(24, 120)  # the rows run from the latest month to the earliest
SEASONS = np.arange(120.0) + 20 * (np.arange(120) % 12 == 7)


def test_a_forecast_follows_the_trend_and_the_season():
    par = monthly(SEASONS)
    found = par.predictions("forecaster", train=TRAIN).labels[:24]
    assert found == pytest.approx(par.target[:24], abs=1)


@pytest.mark.parametrize(("horizon", "unchanged"), [(None, 24), (1, 1), (6, 6)])
def test_a_forecast_sees_nothing_within_its_horizon(horizon, unchanged):
    walk = np.random.default_rng(0).normal(size=120).cumsum()
    first, second = (
        monthly(series).predictions("any", train=TRAIN, horizon=horizon).labels[23::-1]
        for series in (walk, walk + 50 * (np.arange(120) >= 96))
    )
    assert np.isclose(first, second).tolist() == [True] * unchanged + [False] * (24 - unchanged)


@pytest.mark.parametrize(("name", "classes"), [("SVR", 0), ("SVC", 2), ("SVC", 3)])
def test_the_quicker_kernel_machines_predict_what_libsvm_does(name, classes):
    rows = np.random.default_rng(0).normal(size=(300, 4))
    target = rows[:100, 0] * rows[:100, 1]
    target = np.digitize(target, [0, 0.4][: classes - 1]) if classes else target
    ours, theirs = (getattr(m, name)().fit(rows[:100], target) for m in (kernel_machines, svm))
    for method in ("predict", "decision_function")[: 1 + bool(classes)]:
        assert getattr(ours, method)(rows) == pytest.approx(getattr(theirs, method)(rows), abs=1e-9)


def test_par_is_ready_when_the_notebook_ends(monkeypatch):
    monkeypatch.setenv("GRADER_CORES", "2")
    monkeypatch.setattr(par_ahead, "_begun", set())
    notebook = job(["from sklearn.svm import SVR\nLinearRegression().fit(X, y)"]).notebook
    assert par_ahead.named_families(notebook) == ["any", "linear"]
    with par_ahead.par_ahead(notebook, HOMES, "regression"):
        assert par_ahead._one_at_a_time.acquire(timeout=120)
        par_ahead._one_at_a_time.release()
    monkeypatch.setattr(module, "_predict", None)
    assert linear() == pytest.approx(TABLE["price"])
