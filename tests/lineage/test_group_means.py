"""Columns that hold the target's means by group, and honest ones that look like them."""

import numpy as np
import pytest

from grader.evidence.leaks.group_means import is_group_mean, is_mean_with_test_rows

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def means_by(group, truth):
    return np.bincount(group, truth) / np.bincount(group)


@pytest.mark.parametrize("seed", range(20))
def test_no_honest_column_is_a_mean_whatever_its_units(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(3, 9))
    group = np.tile(np.arange(count), 4 + seed * 10)
    is_test = np.arange(len(group)) >= len(group) * 0.75
    steps = (np.ones(count), random.random(count) + 0.1)
    for truth in (random.random(len(group)) < (group + 1) / 10, random.gamma(3, 9, len(group))):
        for start, unit in ((0, 1), (2011, 1), (20200101, 1), (1.6e9, 86400)):
            for column in ((start + unit * np.cumsum(each))[group] for each in steps):
                assert not is_group_mean(column, truth * 1.0)
                assert not is_mean_with_test_rows(column, truth * 1.0, is_test)


@pytest.mark.parametrize(
    ("levels", "spoilt", "found"), [(12, 2, True), (12, 3, False), (11, 1, False), (11, 0, True)]
)
def test_two_of_many_groups_may_be_cut_short(levels, spoilt, found):
    truth, group = np.random.default_rng(0).gamma(3, 9, levels * 9), np.arange(levels * 9) // 9
    means = means_by(group, truth) + (np.arange(levels) < spoilt)
    assert is_group_mean(means[group], truth) == found


@pytest.mark.parametrize(
    ("levels", "spoilt", "found"), [(10, 2, True), (10, 3, False), (3, 0, True), (2, 0, False)]
)
def test_most_of_the_shared_groups_must_hold_their_test_rows(levels, spoilt, found):
    truth, group = np.random.default_rng(0).gamma(3, 9, levels * 9), np.arange(levels * 9) // 9
    means = means_by(group, truth) + (np.arange(levels) < spoilt)
    is_test = np.arange(len(group)) % 9 < 2
    assert is_mean_with_test_rows(means[group], truth, is_test) == found
