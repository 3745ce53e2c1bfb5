"""The built-in metrics agree with scikit-learn's, and their records say true things of them."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from grader.assignment.scores import all_scores, score_of
from grader.definitions import METRICS, TASKS, Metric, Predictions

QUICK = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def sample(task, seed, classes=3):
    random = np.random.default_rng(seed)
    if task == "regression":
        return random.lognormal(size=(2, 80))
    return random.integers(classes, size=(2, 80)).astype(float)


@QUICK
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_every_score_is_that_of_the_library_function_that_the_record_names(seed, classes):
    for task, count in (("regression", 6), ("classification", 5)):
        truth, guess = sample(task, seed, classes)
        ours = all_scores(TASKS[task], truth, Predictions(guess), classes)
        assert len(ours) == count
        for name, score in ours.items():
            averaged = name in ("precision", "recall", "f1") and classes > 2
            options = {"average": "macro"} if averaged else {}
            function = getattr(metrics, METRICS[name].functions[0])
            assert score == pytest.approx(function(truth, guess, **options))
    points = np.random.default_rng(seed).normal(size=(80, 3))
    assert all_scores(TASKS["clustering"], points, Predictions(truth)) == {
        "silhouette": pytest.approx(metrics.silhouette_score(points, truth))
    }


@QUICK
@given(st.integers(0, 10**6), st.integers(2, 4))
def test_the_metrics_of_probabilities_are_the_librarys_also_with_ties(seed, classes):
    truth, _ = sample("classification", seed, classes)
    counts = np.random.default_rng(seed + 1).integers(1, 5, size=(80, classes))
    chances = counts / counts.sum(axis=1, keepdims=True)
    ours = all_scores(TASKS["classification"], truth, Predictions(truth, chances), classes)
    given = chances[:, 1] if classes == 2 else chances
    assert ours["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, given, multi_class="ovr"))
    assert ours["pr_auc"] == pytest.approx(metrics.average_precision_score(truth, given))
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(truth, given))
    decided = all_scores(TASKS["classification"], truth, Predictions(truth, chances - 3), classes)
    assert decided["roc_auc"] == pytest.approx(ours["roc_auc"])
    assert "log_loss" not in decided


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_direction_and_symmetry_are_as_declared(task):
    truth, guess = sample(task, 1)
    perfect, poor, swapped = (
        all_scores(TASKS[task], a, Predictions(b), 3)
        for a, b in ((truth, truth), (truth, guess), (guess, truth))
    )
    for name, score in poor.items():
        assert METRICS[name].merit(perfect[name]) > METRICS[name].merit(score)
        assert METRICS[name].symmetric == (score == pytest.approx(swapped[name], abs=1e-12))


@pytest.mark.parametrize(("name", "par", "needed"), [("r2", 0.8, 0.7), ("rmse", 50, 55)])
def test_a_margin_is_a_difference_for_a_score_and_a_share_for_an_error(name, par, needed):
    assert METRICS[name].needed(par, 0.1) == pytest.approx(needed)
    assert METRICS[name].shortfall(needed, par) == pytest.approx(0.1)


def test_a_score_with_no_value_is_left_out():
    constant = np.ones(5)
    assert "r2" not in all_scores(TASKS["regression"], constant, Predictions(constant + 1))


def test_a_metric_that_needs_scores_is_computed_only_where_there_are_some():
    brier = Metric(
        name="brier",
        label="Brier score",
        tasks=("classification",),
        needs="scores",
        compute=lambda truth, predicted, _: np.mean((predicted.scores[:, 1] - truth) ** 2),
    )
    truth = np.array([0.0, 1.0, 1.0])
    scored = Predictions(truth, np.array([[1, 0], [0.5, 0.5], [1, 0]]))
    assert score_of(brier, truth, Predictions(truth), 2) is None
    assert score_of(brier, truth[:2], scored[:2], 2) == 0.125


@pytest.mark.parametrize(
    ("metric", "code", "named"),
    [
        ("f1", "test_f1", True),
        ("f1", "df1 rf1 clf1", False),
        ("recall", "test_rec", True),
        ("recall", "records, correct, prec", False),
    ],
)
def test_a_part_of_another_word_names_no_metric(metric, code, named):
    assert bool(re.search(METRICS[metric].output_pattern, code, re.IGNORECASE)) == named
