"""Par is cached, but never stale, and a cache that cannot be used only costs time."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from grader.assignment import par as module
from grader.assignment.dataset import Dataset
from grader.assignment.par import Par
from grader.assignment.pipelines import encode
from grader.definitions import FAMILIES, TASKS, Lazy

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
    assert np.load(path) == pytest.approx(TABLE.price)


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
