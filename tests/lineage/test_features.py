"""A model's features, on each side of every threshold."""

import numpy as np
import pytest

from grader.evidence import events as ev
from grader.evidence.lineage.history import History
from grader.evidence.models.features import features_of, raw_columns
from tests.lineage.recording import Recording, normal, standardised

UNIT = standardised(normal(200, 3))
WIDE = UNIT * [1, 100, 10_000] + 50
KIND = (normal(200, seed=1) > 0).astype(float)


def features(values, *steps, data=WIDE, **more):
    work = Recording(**{f"c{k}": column for k, column in enumerate(data.T)}, **more)
    work.fit(work.matrix(values, np.arange(len(values))), *steps)
    history = History(work.lineage())
    (fit,) = history.trace.events(ev.Fit)
    return features_of(fit, history.lineage.rows(fit.x.values), history)


@pytest.mark.parametrize(("ratio", "scaled"), [(9.9, True), (10.1, False)])
def test_how_far_apart_scales_are_comparable(ratio, scaled):
    assert features(UNIT[:, :1] * [1.01, 1.01 * ratio]).are_scaled() == scaled


@pytest.mark.parametrize(
    ("typical", "raw", "scaled"),
    [(2, 9.9, True), (2, 10.1, False), (0.1, 2.4, True), (0.1, 2.6, False)],
)
def test_how_wide_a_column_that_a_scaler_left_out_may_be(typical, raw, scaled):
    data = UNIT * raw + 50
    values = np.column_stack([UNIT * [typical, typical, 0.01], data[:, 0]])
    assert features(values, "StandardScaler", data=data).are_scaled() == scaled


@pytest.mark.parametrize(("spread", "scaled"), [(2.9, True), (3.1, False)])
def test_how_wide_a_raw_column_beside_columns_scaled_by_hand_may_be(spread, scaled):
    data = UNIT * [spread, 100, 10_000] + 50
    assert features(np.column_stack([data[:, 0], UNIT[:, 1:]]), data=data).are_scaled() == scaled


@pytest.mark.parametrize(
    ("narrow", "width", "scaled"),
    [(20, 0.81, True), (20, 0.79, False), (7, 0.5, True), (8, 0.5, False)],
)
def test_data_with_one_scale_needs_no_scaling(narrow, width, scaled):
    data = UNIT[:, :1] * np.where(np.arange(21) < narrow, width, 1) * 10
    assert features(data, data=data).are_scaled() == scaled


@pytest.mark.filterwarnings("error")
def test_an_empty_column_has_no_scale():
    assert features(np.column_stack([UNIT, np.full(200, np.nan)])).are_scaled()


@pytest.mark.parametrize(("kept", "raw"), [(28, True), (27, False)])
def test_share_of_a_raw_column_that_is_the_datas(kept, raw):
    column = np.concatenate([WIDE[:kept, :1], np.zeros((60 - kept, 1))])
    assert raw_columns(column, features(WIDE).lineage.data) == [raw]


@pytest.mark.parametrize(
    ("rows", "unexplained", "reached"),
    [(200, 0.28, True), (200, 0.32, False), (30, 0.01, True), (29, 0.01, False)],
)
def test_a_category_that_was_blended_into_other_columns(rows, unexplained, reached):
    known = np.column_stack([np.ones(200), KIND, WIDE[:, 0]])
    noise = UNIT[:, 1] - known @ np.linalg.lstsq(known, UNIT[:, 1])[0]
    blend = standardised(KIND) * (1 - unexplained) ** 0.5 + standardised(noise) * unexplained**0.5
    values = np.column_stack([WIDE[:, 0], blend])[:rows]
    found = features(values, kind=np.where(KIND, "a", "b")).categoricals()
    assert found == (["kind"] if reached else [], [])


@pytest.mark.parametrize(
    ("rows", "gap", "found"),
    [(60, 0, True), (59, 0, False), (60, 0.9e-9, True), (60, 1.1e-9, False)],
)
def test_a_product_made_by_hand(rows, gap, found):
    product, noise = standardised(np.column_stack([WIDE[:, 0] * WIDE[:, 1], UNIT[:, 2]])[:rows]).T
    noise = standardised(noise - product * np.mean(noise * product))
    values = np.column_stack([WIDE[:rows], product + noise * (2 * gap) ** 0.5])
    assert features(values).has_products() == found


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("rows", [[5], [5, 15, 25, 35, 150]])
def test_a_rare_category_is_not_a_product_of_rare_values(rows):
    data, flag = np.zeros((200, 2)), np.zeros(200)
    data[::5, 0], data[[*rows[:4], 1, 2], 1], flag[rows] = 3, 7, 1
    assert not features(np.column_stack([data, flag]), data=data).has_products()


@pytest.mark.parametrize(("column", "found"), [(39, True), (40, False)])
def test_columns_whose_products_are_looked_for(column, found):
    data = normal(60, 41)
    assert (
        features(np.column_stack([data, data[:, column] ** 2]), data=data).has_products() == found
    )


@pytest.mark.parametrize(("highest", "scaled"), [(10, True), (11, False)])
def test_whole_numbers_up_to_ten_apart_need_no_scaling(highest, scaled):
    bands = np.column_stack([np.arange(200) % (highest + 1), np.arange(200) < 5]).astype(float)
    assert features(bands, data=np.column_stack([bands, WIDE])).are_scaled() == scaled


def test_whole_numbers_that_are_seldom_over_ten_need_no_scaling():
    rows = np.arange(200)
    bands = np.column_stack([np.where(rows < 3, 12, rows % 7), rows < 5]).astype(float)
    assert features(bands, data=np.column_stack([bands, WIDE])).are_scaled()
