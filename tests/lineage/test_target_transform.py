"""Recognising a model's target, on each side of every threshold."""

import numpy as np
import pytest

from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.target_transform import TargetTransform, class_target, regression_target
from tests.lineage.recording import normal

TRUE = np.exp(normal(1000)) * 100
UNCHANGED = TargetTransform()


def transform(given):
    return regression_target(TRUE[: len(given)], given, DistinctValues.of(TRUE))


def with_others(given, count):
    return np.concatenate([normal(count, seed=1), given[count:]])


@pytest.mark.parametrize(("rows", "found"), [(5, True), (4, False)])
def test_rows_needed(rows, found):
    assert (transform(np.log(TRUE[:rows])) is not None) == found


@pytest.mark.parametrize(("others", "unchanged"), [(4, True), (5, False)])
def test_share_of_a_target_that_is_the_datas_own(others, unchanged):
    given = with_others(TRUE, others)
    assert (regression_target(TRUE, given, DistinctValues.of(TRUE[:1])) == UNCHANGED) == unchanged


@pytest.mark.parametrize(("others", "found"), [(299, True), (300, False)])
def test_share_that_editing_must_leave(others, found):
    assert (transform(with_others(TRUE, others)) is not None) == found


@pytest.mark.parametrize(("bins", "found"), [(11, True), (10, False)])
def test_a_target_cut_into_few_bins_is_another_task(bins, found):
    assert (transform(np.floor(TRUE.argsort().argsort() * bins / 1000)) is not None) == found


@pytest.mark.parametrize(("others", "found"), [(49, True), (50, False)])
def test_share_of_a_shuffled_target_that_must_be_the_datas(others, found):
    assert (transform(with_others(TRUE[::-1], others)) == UNCHANGED) == found


@pytest.mark.parametrize(("gap", "unchanged"), [(0.009, True), (0.011, False)])
def test_how_coarse_a_rounding_changes_nothing(gap, unchanged):
    step = 2 * gap * TRUE.std()
    assert (transform((TRUE / step).round() * step) == UNCHANGED) == unchanged


@pytest.mark.parametrize(("wrong", "found"), [(10, True), (11, False)])
def test_share_of_labels_that_must_go_with_their_class(wrong, found):
    true = np.arange(100) % 2.0
    given = np.concatenate([true[:wrong], 1 - true[wrong:]]) + 5
    assert (class_target(true, given) is not None) == found
