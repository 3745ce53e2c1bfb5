"""Dates as people write them."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np
import pandas as pd

from grader.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NUMBERS = re.compile(r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(,?[ T].*|)$")
_SHORT_YEAR = re.compile(rf"^((?:\d{{1,2}}[- ])?{_MONTH})[- ']+(\d\d)$", re.IGNORECASE)
_WHOLE_YEAR = re.compile(
    rf"\d{{4}}([-/. ]?[QMW]|[-/.])\d.*|(Q\d|\d\d?)[-/. ]\d{{4}}|(?=.*\b\d{{4}}\b).*\b{_MONTH}\W.*",
    re.IGNORECASE,
)
_REWRITTEN = {
    r"^(\d{4})[-/. ]?Q(\d)$": r"\1Q\2",
    r"^Q(\d)[-/. ](\d{4})$": r"\2Q\1",
    r"^(\d{4})(?:[-/. ]?M|[/.])(\d\d?)$": r"\1-\2",
    r"^(\d\d?)[-/. ](\d{4})$": r"\2-\1",
}
_ORDERS = {"month": (2, 0, 1), "day": (2, 1, 0), "year": (0, 1, 2)}
"""By what comes first, the places of the year, the month and the day."""
_LONGEST = 45
_LAST_SHORT_YEAR = 35
"""A series whose two-digit years start later than this began in the 1900s."""


def as_dates(column: pd.Series) -> pd.Series:
    """The column as dates if all its values are, else as it is."""
    readings = _readings(column)
    return _most_even(column, list(readings.values())) if readings else column


def as_times(column: pd.Series, day_first: bool | None, file: str, lines: list[int]) -> pd.Series:
    """The column that orders a series: numbers, or dates whose order leaves no doubt."""

    def refuse(row: int, problem: str) -> InputError:
        return InputError(f"{file}, line {lines[row]}: {column.name} {problem}")

    if column.isna().any():
        raise refuse(int(column.isna().argmax()), "is empty, but every row of a series needs it.")
    if pd.api.types.is_numeric_dtype(column):
        return column
    readings = _readings(column)
    if not readings:
        row = _first_misfit(column)
        raise refuse(
            row,
            f"is {column.iloc[row]!r:.60}, which is not a date, or not written like those above "
            "it. Write every date in one way, such as 2027-03-01.",
        )
    if day_first is not None and len(readings) > 1:
        return column.map(readings["day" if day_first else "month"])
    first, *others = readings.values()
    for other in others:
        if not first.rank(method="dense").equals(other.rank(method="dense")):
            row = int(column.map(first != other).argmax())
            raise refuse(
                row,
                f"is {column.iloc[row]!r}, and no date in the file says whether the day or the "
                "month comes first. Add `day_first: true` or `false` under the rubric's data.",
            )
    return _most_even(column, [first, *others])


def _readings(column: pd.Series) -> dict[str, pd.Series]:
    """Each way to read all the values as dates, from value to date, by what comes first."""
    if pd.api.types.is_numeric_dtype(column) or not all(map(_is_dated, column.dropna()[:20])):
        return {}
    values = column.dropna().unique()
    if not len(values) or not all(map(_is_dated, values)):
        return {}
    parsed = {first: _parse(texts) for first, texts in _spellings(pd.Series(values, index=values))}
    readings = {first: dates for first, dates in parsed.items() if dates.notna().all()}
    # Days taken for years would spread over decades.
    spans = {first: dates.max() - dates.min() for first, dates in readings.items()}
    if "year" in spans and all(spans["year"] < spans[first] for first in spans.keys() - {"year"}):
        return {"year": readings["year"]}
    return {first: dates for first, dates in readings.items() if first != "year"}


def _is_dated(value: object) -> bool:
    forms = (_NUMBERS, _SHORT_YEAR, _WHOLE_YEAR)
    text = str(value)
    return len(text) <= _LONGEST and any(form.fullmatch(text) for form in forms)


def _spellings(texts: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """The texts with whole years, and in an order that can be read in only one way."""
    if texts.str.match(r"\d{4}-\d\d-\d\d").all():  # The usual way, which needs none of this.
        yield "month", texts
        return
    for pattern, plain in _REWRITTEN.items():
        texts = texts.str.replace(pattern, plain, regex=True, case=False)
    short = texts.str.extract(_SHORT_YEAR).dropna()
    if len(short):
        texts[short.index] = short[0] + " " + _whole_years(short[1])
    parts = texts.str.extract(_NUMBERS).dropna()
    if not len(parts):
        yield "month", texts
        return
    for first, (year, month, day) in _ORDERS.items():
        if parts[month].astype(int).max() <= 12 and parts[day].astype(int).max() <= 31:
            spelt = texts.copy()
            date = [_whole_years(parts[year]), parts[month].str.zfill(2), parts[day].str.zfill(2)]
            spelt[parts.index] = date[0] + "-" + date[1] + "-" + date[2] + parts[3].str.lstrip(",")
            yield first, spelt


def _whole_years(written: pd.Series) -> pd.Series:
    """Two-digit years as four digits, starting after their longest gap: 99 comes before 00."""
    years = written.astype(int)
    short = np.unique(years[years < 100])
    if len(short):
        first = short[np.argmax(np.diff(short, prepend=short[-1] - 100))]
        start = first + (1900 if first > _LAST_SHORT_YEAR else 2000)
        years = years.where(years >= 100, start + (years - first) % 100)
    return years.astype(str)


def _parse(texts: pd.Series) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        if texts.str.fullmatch(r"\d{4}-?W\d\d").all():
            weeks = texts.str.replace("-", "") + "1"
            return pd.to_datetime(weeks, format="%GW%V%u", errors="coerce")
        return pd.to_datetime(texts, format="mixed", errors="coerce", utc=True).dt.tz_localize(None)


def _most_even(column: pd.Series, readings: list[pd.Series]) -> pd.Series:
    """The reading with the most even steps: the first of each month, not twelve days a year."""
    return column.map(min(readings, key=lambda dates: dates.sort_values().diff().max()))


def _first_misfit(column: pd.Series) -> int:
    """The first row with which the column can no longer be read as dates."""
    ends = range(1, len(column))
    return bisect_left(ends, True, key=lambda end: not _readings(column[:end]))
