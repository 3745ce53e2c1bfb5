"""Finding rows by their values, on each side of every threshold."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

from grader.evidence.lineage.by_value import match, match_scaled
from grader.evidence.lineage.reference import ReferenceTable
from tests.lineage.recording import normal, standardised

QUICK = settings(max_examples=25, derandomize=True, deadline=None, database=None)
SEEDS = st.integers(0, 10**6)
TUMOURS = ReferenceTable(load_breast_cancer().data)
TABLE = ReferenceTable(normal(200, 3) * 10_000)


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
    table = ReferenceTable(np.column_stack([shares, random.normal(size=len(shares))]))
    assert match_scaled(random.integers(0, 400, (3000, 5)).astype(float), table) is None


def partly_real(rows, real, columns=3):
    return np.vstack([TABLE.values[:real], normal(rows - real, 3, seed=1) * 10_000])[:, :columns]


@pytest.mark.parametrize(("real", "found"), [(24, True), (23, False)])
def test_share_of_rows_that_must_be_real(real, found):
    assert (match(partly_real(80, real), TABLE) is not None) == found


@pytest.mark.parametrize(("real", "found"), [(91, True), (90, False)])
def test_share_that_must_be_real_where_one_column_is_the_only_evidence(real, found):
    values = np.column_stack([partly_real(100, real, 1), normal(100, seed=2)])
    assert (match(values, TABLE) is not None) == found


@pytest.mark.parametrize(("edited", "sure"), [(15, 85), (16, 0)])
def test_share_of_rows_that_a_second_column_must_keep(edited, sure):
    table = ReferenceTable(np.column_stack([normal(100).repeat(2), np.arange(200) % 10]))
    values = table.values[::2].copy()
    values[:edited, 1] = 99.5
    assert match(values, table).sure.sum() == sure


@pytest.mark.parametrize(("distinct", "found"), [(10, True), (9, False)])
def test_values_that_make_one_column_proof(distinct, found):
    assert (match(TABLE.values[np.arange(50) % distinct, :1], TABLE) is not None) == found


@pytest.mark.parametrize(("neighbours", "found"), [(11, True), (12, False)])
def test_a_column_is_no_proof_where_its_neighbours_fit_too(neighbours, found):
    ours = np.arange(10.0, 30)[:, None] ** 2
    table = ReferenceTable(np.vstack([ours, ours[:neighbours] + 1]))
    assert (match(ours, table) is not None) == found


@pytest.mark.parametrize(("distinct", "found"), [(15, True), (14, False)])
def test_values_needed_to_undo_a_scaling_or_a_rounding(distinct, found):
    values = TABLE.values[:distinct, :1]
    assert (match_scaled(standardised(values), TABLE) is not None) == found
    assert (match(values.round(), TABLE) is not None) == found


@pytest.mark.parametrize(("real", "found"), [(99, True), (98, False)])
def test_share_of_rows_that_a_rounding_must_explain(real, found):
    assert (match(partly_real(100, real, 1).round(), TABLE) is not None) == found


@pytest.mark.parametrize(("error", "found"), [(2.5e-7, True), (3.5e-7, False)])
def test_how_much_a_scaling_may_lose(error, found):
    column = np.concatenate([[-1000, 1000], normal(30)])[:, None]
    blurred = column + np.where(np.abs(column) < 1000, 2000 * error, 0)
    assert (match_scaled(blurred / 7, ReferenceTable(column)) is not None) == found


@pytest.mark.parametrize(("decimals", "found"), [(3, True), (4, False)])
def test_decimals_up_to_which_a_rounding_is_undone(decimals, found):
    table = ReferenceTable(normal(200, 1) / 10)
    assert (match(table.values.round(decimals), table) is not None) == found


@pytest.mark.parametrize(("dropped", "found"), [(59, True), (60, False)])
def test_extreme_values_that_a_scaled_column_may_lack(dropped, found):
    values = np.sort(TABLE.values[:, :1], axis=0)[dropped:]
    assert (match_scaled(standardised(values), TABLE) is not None) == found
