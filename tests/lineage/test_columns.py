"""Comparing columns, on each side of every threshold."""

import numpy as np
import pytest

from grader.evidence.lineage.columns import (
    AffineMap,
    Agreement,
    affine_between,
    agreement,
    follows,
    is_varied,
    sources,
)
from grader.evidence.lineage.reference import DistinctValues, ReferenceTable
from tests.lineage.recording import normal


@pytest.mark.parametrize(
    ("number", "code"), [(100.00009, 1), (100.00011, -1), (0.9e-12, 0), (1.1e-12, -1)]
)
def test_how_near_a_number_must_be_to_a_value(number, code):
    assert DistinctValues(np.array([0.0, 100.0])).codes(np.array([number])) == [code]


@pytest.mark.parametrize(("error", "found"), [(0.9e-6, True), (1.1e-6, False)])
def test_how_straight_a_scaling_must_be(error, found):
    affine = affine_between(np.array([10.0, 20, 30]), np.array([0, 0.5 + error, 1]))
    assert affine == (AffineMap(10, 20) if found else None)


@pytest.mark.parametrize(("gap", "same"), [(0.9e-5, True), (1.1e-5, False)])
def test_how_small_a_scaling_is_none(gap, same):
    assert AffineMap(gap, 1).is_identity == AffineMap(0, 1 + gap).is_identity == same


@pytest.mark.parametrize(("rows", "found"), [(8, True), (7, False)])
def test_rows_needed_to_see_that_a_column_rises_with_another(rows, found):
    source = normal(rows)
    assert follows(np.exp(source)[:, None], source) == [found]


@pytest.mark.parametrize(
    ("rows", "levels", "found"), [(20, 4, True), (19, 4, False), (100, 40, True), (100, 41, False)]
)
def test_repeats_needed_to_see_an_encoding(rows, levels, found):
    source = np.arange(rows) % levels
    assert follows((source % 2.0)[:, None], source.astype(float)) == [found]


@pytest.mark.parametrize(("odd", "varied"), [(4, True), (3, False)])
def test_rows_that_must_differ_from_the_rest(odd, varied):
    assert is_varied((np.arange(50) < odd)[:, None].astype(float)) == [varied]


def test_a_class_alone_bears_out_a_guess_only_weakly():
    table = ReferenceTable(np.column_stack([normal(60), normal(60, seed=1) > 0]))
    ids, noise = np.arange(60), normal(60, seed=2)
    assert agreement(table.values, ids, table) is Agreement.CERTAIN
    assert agreement(np.column_stack([noise, table.values[:, 1]]), ids, table) is Agreement.WEAK
    assert agreement(table.values, np.roll(ids, 1), table) is Agreement.NONE


def test_a_column_of_mostly_gaps_bears_out_no_wrong_guess():
    ids = np.arange(300)
    sparse = np.where(ids % 15 == 0, ids // 15 % 2, np.nan)
    pool = np.where(ids % 15 == 7, normal(300) + 9, 0)
    table = ReferenceTable(np.column_stack([normal(300, seed=1), pool, sparse]))
    values = table.values[:, :2]
    assert agreement(values, ids, table) is Agreement.CERTAIN
    assert agreement(values, np.roll(ids, 1), table) is Agreement.NONE


@pytest.mark.parametrize("filled", [0, 1, 2])
def test_a_column_of_mostly_gaps_is_followed_once_it_is_filled(filled):
    ids = np.arange(300)
    sparse = np.where(ids % 15 == 0, ids // 15 % 2, np.nan)[:, None]
    assert sources(np.nan_to_num(sparse, nan=filled), ids, ReferenceTable(sparse)).all()
