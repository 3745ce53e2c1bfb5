"""From both sides, the thresholds by which a series' lags and cleaned messages are recognised."""

from itertools import islice, product

import numpy as np
import pytest

from grader.evidence.leaks.future import looks_ahead
from grader.evidence.lineage.by_words import Messages
from grader.evidence.lineage.columns import alternates_with
from grader.evidence.lineage.reference import ReferenceTable
from grader.evidence.lineage.series import Series
from tests.lineage.recording import normal

WALK = 500 + normal(400).cumsum()
WORDS = ["".join(letters) for letters in islice(product("abcdefgh", repeat=4), 2000)]


def series(values=WALK):
    return Series(values, np.arange(len(values)))


@pytest.mark.parametrize(("error", "start"), [(1e-4, 50), (3e-4, None)])
def test_a_lag_may_lose_what_float32_does(error, start):
    # Small beside the values, which is all that the later test of the whole column asks.
    values = 1e6 + WALK
    column = values[50:150] + error * values[50:74].std() * normal(100, seed=1)
    assert series(values).start_of(column) == start


@pytest.mark.parametrize(("repeats", "start"), [(5, 0), (6, None)])
def test_a_stretch_that_fits_in_many_places_tells_nothing(repeats, start):
    assert series(np.tile(WALK[:30], repeats)).start_of(WALK[:30]) == start


@pytest.mark.parametrize(
    ("rows", "noise", "derived"),
    [(48, 0, False), (49, 0, True), (380, 0.2, True), (380, 0.26, False)],
)
def test_a_column_is_derived_from_a_series_if_its_changes_are(rows, noise, derived):
    column = WALK[15:] + noise * normal(385, seed=1).cumsum()
    assert series().is_source_of(column[:rows]) == derived


@pytest.mark.parametrize(
    ("ahead", "noise", "found"), [(31, 0, True), (32, 0, False), (1, 5e-6, True), (1, 2e-5, False)]
)
def test_a_feature_looks_ahead_if_the_next_month_explains_it_exactly(ahead, noise, found):
    column = WALK[ahead:] + noise * WALK.std() * normal(400 - ahead, seed=1)
    assert looks_ahead(column, np.arange(len(column)), series(), []) == found


@pytest.mark.parametrize(("rows", "found"), [(59, False), (60, True)])
def test_a_look_ahead_needs_six_rows_for_each_period(rows, found):
    assert looks_ahead(WALK[110 : 110 + rows], 100 + np.arange(rows), series(), []) == found


@pytest.mark.parametrize(
    ("rows", "changes", "proves"),
    [(100, 29, False), (100, 30, True), (500, 49, False), (500, 50, True)],
)
def test_two_values_prove_an_order_by_changing_often(rows, changes, proves):
    column = (np.minimum(np.arange(rows), changes) % 2.0)[:, np.newaxis]
    assert alternates_with(column, np.arange(rows), ReferenceTable(column)) == proves


def messages(count=20):
    return [" ".join(WORDS[10 * row : 10 * row + 10]) for row in range(count)]


@pytest.mark.parametrize(("kept", "found"), [(6, False), (7, True)])
def test_a_cleaned_message_keeps_most_of_its_stems(kept, found):
    cleaned = [" ".join(text.split()[:kept] + WORDS[-(10 - kept) :]) for text in messages()]
    assert Messages(messages()).agree(cleaned, np.arange(20)) == found


@pytest.mark.parametrize(("emptied", "found"), [(8, True), (9, False)])
def test_cleaning_may_leave_nothing_of_some_messages(emptied, found):
    cleaned = [""] * emptied + messages()[emptied:]
    assert (Messages(messages()).find(cleaned) is not None) == found


@pytest.mark.parametrize(("alike", "found"), [(30, True), (31, False)])
def test_a_text_is_sought_among_thirty_messages_that_share_its_rarest_stem(alike, found):
    known = Messages([f"hello {text}" for text in messages(alike)])
    assert (known.find(["hello"]) is not None) == found


def test_a_lag_is_found_in_a_series_whose_level_is_far_above_its_changes():
    high = series(1e7 + WALK)
    assert [high.start_of(high.values[at : at + 100]) for at in range(20)] == list(range(20))


@pytest.mark.parametrize(
    ("lags", "starts", "first"),
    [
        (3, (100, 101), 103),
        (3, (110, 111), 113),
        (3, (110, 120), None),
        (2, (101, 102), 103),
        (2, (102, 103), None),
    ],
)
def test_a_forecast_that_is_fed_its_predictions_is_placed_by_its_first_input(lags, starts, first):
    values = np.random.default_rng(5).normal(size=140)
    windows = np.lib.stride_tricks.sliding_window_view(values, lags)
    given = np.random.default_rng(6).normal(size=(12, lags))
    given[0], given[1, :-1] = windows[starts[0]], windows[starts[1], :-1]
    rows = Series(values, np.arange(140)).rows_like(given, windows[:100], lags)
    assert (None if rows is None else rows[0]) == first
