"""Our metrics agree with scikit-learn's, and rows are found whatever was done to them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.datasets import load_breast_cancer

from grader.assignment.scores import classification_scores, regression_scores, silhouette
from grader.evidence.lineage.matching import match, match_scaled
from grader.evidence.lineage.table import Table

QUICK = settings(max_examples=25, derandomize=True, deadline=None, database=None)
SEEDS = st.integers(0, 10**6)
TUMOURS = Table(load_breast_cancer().data)


@QUICK
@given(SEEDS, st.integers(2, 4))
def test_metrics_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    truth, guess = random.normal(size=(2, 80))
    ours = regression_scores(truth, guess)
    assert ours["r2"] == pytest.approx(metrics.r2_score(truth, guess))
    assert ours["mae"] == pytest.approx(metrics.mean_absolute_error(truth, guess))
    assert ours["rmse"] == pytest.approx(metrics.root_mean_squared_error(truth, guess))

    truth, guess = random.integers(classes, size=(2, 80)).astype(float)
    ours = classification_scores(truth, guess, classes)
    average = "binary" if classes == 2 else "macro"
    assert ours["accuracy"] == pytest.approx(metrics.accuracy_score(truth, guess))
    assert ours["f1"] == pytest.approx(metrics.f1_score(truth, guess, average=average))
    assert ours["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(truth, guess))

    points = random.normal(size=(80, 3))
    assert silhouette(points, truth) == pytest.approx(metrics.silhouette_score(points, truth))


@QUICK
@given(SEEDS, st.integers(57, 569), st.integers(3, 30), st.booleans())
def test_any_rows_and_columns_are_found_again(seed, rows, columns, scaled):
    random = np.random.default_rng(seed)
    ids = random.permutation(len(TUMOURS))[:rows]
    values = TUMOURS.values[ids][:, random.permutation(30)[:columns]]
    if scaled:
        values = (values - values.mean(axis=0)) / values.std(axis=0)
    found = (match_scaled if scaled else match)(values, TUMOURS)
    assert found.ids.tolist() == ids.tolist()


@QUICK
@given(SEEDS, st.integers(0, 4))
def test_other_data_is_not_found(seed, decimals):
    random = np.random.default_rng(seed)
    values = random.normal(TUMOURS.values.mean(0), TUMOURS.values.std(0), (300, 30)).round(decimals)
    assert match(values, TUMOURS) is None
    assert match_scaled(values, TUMOURS) is None


def test_whole_numbers_are_not_taken_for_a_scaled_column():
    random = np.random.default_rng(0)
    shares = np.append(random.beta(4, 4, 5000).round(3), [0.0101, 0.0102])
    table = Table(np.column_stack([shares, random.normal(size=len(shares))]))
    assert match_scaled(random.integers(0, 400, (3000, 5)).astype(float), table) is None
