"""A target that went through a power transform is turned back by its formula."""

import numpy as np
import pytest
from scipy import stats

from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.target_transform import regression_target


@pytest.mark.parametrize("transform", [stats.boxcox, stats.yeojohnson])
@pytest.mark.parametrize("power", [-0.7, 0.15, 1.8])
def test_values_beyond_the_known_ones_are_turned_back(transform, power):
    true, later = np.random.default_rng(0).uniform(10, 50, 80), np.array([5.0, 70.0])
    found = regression_target(true, 3 * transform(true, power) - 1, DistinctValues.of(true))
    assert found.back(3 * transform(later, power) - 1) == pytest.approx(later)
