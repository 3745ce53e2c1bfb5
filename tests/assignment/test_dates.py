"""The column that orders a series, as people write it."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.data import make_dataset
from grader.assignment.rubric import DataSpec
from grader.errors import InputError

DAYS = pd.date_range("1999-12-05", periods=60)
MONTHS = pd.date_range("1998-03-01", periods=40, freq="MS")
HOURS = pd.date_range("2021-03-12", periods=60, freq="h")


def series(written, footer="", **keys):
    text = "when,sales\n" + "".join(f'"{when}",{n}\n' for n, when in enumerate(written)) + footer
    spec = DataSpec(file="sales.csv", target="sales", time="when", **keys)
    return make_dataset(text.encode(), "sales.csv", spec, "regression")


@pytest.mark.parametrize(
    ("dates", "form"),
    [(DAYS, form) for form in ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y")]
    + [(DAYS, form) for form in ("%y-%m-%d", "%d-%b-%y", "%B %d, %Y", "%a %d %b %Y")]
    + [(MONTHS, form) for form in ("%Y-%m", "%b-%y", "%B %Y", "%m/%Y", "%YM%m", "%d/%m/%Y")]
    + [(HOURS, form) for form in ("%m/%d/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M")]
    + [(pd.date_range("2020-11-02", periods=20, freq="7D"), "%G-W%V")],
)
def test_dates_are_read_however_they_are_written(dates, form):
    dataset = series(dates.strftime(form)[::-1])
    assert list(dataset.table["when"]) == list(dates[::-1])
    assert list(dataset.periods) == list(range(len(dates)))[::-1]


@pytest.mark.parametrize("form", ["{0} Q{1}", "Q{1} {0}", "{0}{1}"])
def test_quarters_and_numbers_give_an_order(form):
    written = [form.format(year, quarter) for year in (2019, 2020, 2021) for quarter in range(1, 5)]
    note = "Quarterly sales of a sample shop\n"
    assert list(series(written, note).periods) == list(range(12))


def test_an_ambiguous_order_is_asked_about():
    written = [f"{day:02}/{month:02}/2021" for month in (1, 2, 3) for day in (1, 2, 3, 4)]
    with pytest.raises(InputError, match=r"line 3: when is '02/01/2021'.*day_first"):
        series(written)
    assert list(series(written, day_first=True).periods) == list(range(12))
    assert list(series(written, day_first=False).periods[:3]) == [0, 3, 6]


@pytest.mark.parametrize("odd", ["soon", "", "31/02/2000", "01/25/2000"])
def test_a_date_that_does_not_fit_is_named(odd):
    written = list(DAYS.strftime("%d/%m/%Y"))
    written[40] = odd
    with pytest.raises(InputError, match="line 42: when is"):
        series(written)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.from_regex(r"[0-9]{1,4}[-/.QW][0-9]{1,2}([-/][0-9]{1,4})?( [0-9:+Z]{1,8})?", fullmatch=True)
)
def test_anything_like_a_date_gives_an_order_or_an_error(odd):
    try:
        assert series([odd, *DAYS.strftime("%d/%m/%Y")[:12]]).periods.min() == 0
    except InputError as error:
        assert "sales.csv, line" in str(error)
