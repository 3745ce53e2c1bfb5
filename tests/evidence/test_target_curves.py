"""A target's transform is the one that fits best, not the first that nearly does."""

import numpy as np
import pytest

from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.target_transform import regression_target


@pytest.mark.parametrize("curve", [np.log, np.log1p])
def test_the_two_logarithms_of_large_prices_are_told_apart(curve):
    prices = np.linspace(35_000, 750_000, 200)
    assert regression_target(prices, curve(prices), DistinctValues.of(prices)).shape is curve
