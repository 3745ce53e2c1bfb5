"""Facts are frozen and storable, and follow the definitions of metrics and families."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from grader.definitions import FAMILIES, METRICS, Family, Lazy, Metric
from grader.evidence.events import Estimator
from grader.evidence.facts import Facts, RowSet
from grader.evidence.models import kinds
from tests.evidence.traces import FITTED, ROWS, TEST, TRAIN, Recording, Y, evaluation_of


@pytest.fixture
def plug_in(monkeypatch):
    def add(table, definition):
        monkeypatch.setitem(table._entries, definition.name, (definition, None))

    return add


def test_facts_are_frozen_and_come_back_from_storage_unchanged():
    run = Recording()
    run.score(run.fit(TRAIN), TEST)
    run.code("print(total)  # 7", "12.25")
    facts = run.facts()
    assert Facts.model_validate(json.loads(json.dumps(facts.model_dump(mode="json")))) == facts
    for value, field in [(facts, "leaks"), (facts.models[0], "cell"), (facts.cells[0], "source")]:
        with pytest.raises(ValidationError, match="frozen"):
            setattr(value, field, getattr(value, field))


def test_a_cell_shows_what_it_worked_out_and_not_what_was_typed():
    run = Recording()
    run.code("print(mean, 41.5)  # the mean", "23.76 41.5")
    run.emit("variables", numbers={"spread": 3.14159})
    cell = run.facts().cells[-1]
    assert (cell.code.strip(), cell.output) == ("print(mean, 41.5)", "23.76 41.5")
    assert [cell.shows(v) for v in (23.7612, 3.14159, 23.77, 41.5)] == [True, True, False, False]


@settings(max_examples=50, derandomize=True, database=None)
@given(st.lists(st.integers(-1, 300)))
def test_a_row_set_holds_the_datas_rows_once(ids):
    assert RowSet.of(np.array(ids, dtype=np.int64)).ids == set(ids) - {-1}


def test_an_evaluation_knows_its_training_and_test_rows():
    run = Recording()
    run.predict(run.fit(TRAIN), ROWS)
    evaluation = evaluation_of(run)
    assert (evaluation.trained_on.ids, evaluation.tested_on.ids) == (set(TRAIN), set(TEST))


def test_the_held_out_part_of_predictions_for_all_rows_is_a_test():
    run = Recording()
    run.predict(run.fit(TRAIN), ROWS)
    for metric in ("r2", "mae"):
        run.emit(
            "metric", names=[metric], first=run.matrix(Y[TEST]), second=run.matrix(FITTED[TEST])
        )
    facts = run.facts()
    assert (facts.models[0].metrics, facts.leaks) == (("mae", "r2"), ())


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_plug_ins_metric_and_family_are_recognised_and_scored(plug_in, by_hand):
    metric = Metric(
        name="worst_error",
        label="worst error",
        tasks=("regression",),
        compute=lambda truth, predicted, classes: np.abs(truth - predicted.labels).max(),
        functions=("max_error",),
    )
    estimator = Lazy("sklearn.linear_model.HuberRegressor")
    family = Family(
        name="robust",
        label="robust fit",
        classes=("HuberRegressor",),
        par={"regression": estimator},
    )
    plug_in(METRICS, metric)
    plug_in(FAMILIES, family)
    run, worst = Recording(), np.abs(Y - FITTED)[TEST].max()
    fit = run.fit(TRAIN, ["HuberRegressor", "LinearModel", "RegressorMixin"])
    if by_hand:
        run.predict(fit, TEST)
        run.code("show()", f"Worst error: {worst:.1f}")
    else:
        run.score(fit, TEST, metric="worst_error")
    (model,) = run.facts().evaluated("robust")
    (scores,) = model.evaluations[0].score_sets
    assert model.metrics == ("worst_error",)
    assert scores.scores["worst_error"] == pytest.approx(worst)
    assert scores.par["robust"]["worst_error"] == pytest.approx(worst, rel=0.2)


def test_a_plug_ins_metric_for_clusterings_is_recognised_and_scored(plug_in):
    metric = Metric(
        name="count",
        label="count",
        tasks=("clustering",),
        compute=lambda points, predicted, classes: len(set(predicted.labels)),
        functions=("davies_bouldin_score",),
    )
    plug_in(METRICS, metric)
    run = Recording("clustering")
    labels = run.cluster(3)
    run.emit("metric", names=["count"], first=labels, second=labels)
    (model,) = run.facts().evaluated("kmeans")
    assert model.metrics == ("count",)
    assert model.evaluations[0].score_sets[0].scores["count"] == 3


@pytest.mark.parametrize(
    ("classes", "loss", "family"),
    [
        ("Ridge RegressorMixin _BaseRidge LinearModel", None, "linear"),
        ("RidgeClassifier ClassifierMixin _BaseRidge LinearModel", None, "other"),
        ("SGDClassifier ClassifierMixin", "hinge", "svm"),
        ("SGDClassifier ClassifierMixin", "log_loss", "logistic"),
        ("SGDClassifier ClassifierMixin", "perceptron", "other"),
        ("GradientBoostingClassifier ClassifierMixin BaseGradientBoosting", "log_loss", "boosting"),
        ("OLS", None, "linear"),
        ("RFE SelectorMixin RegressorMixin", None, None),
        ("StandardScaler", None, None),
    ],
)
def test_a_family_is_told_by_class_task_and_loss(classes, loss, family):
    estimator = Estimator(classes=classes.split(), steps=[], settings={"loss": loss})
    assert kinds.family_of(estimator) == family


def test_gathering_leaves_the_callers_warning_filters_alone():
    code = """
import warnings, numpy, pandas
from tests.evidence.traces import *
run = Recording()
run.score(run.fit(TRAIN), TEST)
run.facts()
print([f for f in warnings.filters if f[2] in (Warning, RuntimeWarning) and f[3] is None])
"""
    before = "import warnings, numpy, pandas\n" + code.splitlines()[-1]
    found = [subprocess.check_output([sys.executable, "-c", each]) for each in (before, code)]
    assert found[0] == found[1]
