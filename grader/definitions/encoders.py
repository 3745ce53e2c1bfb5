"""How the built-in kinds of column become numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_CATEGORIES = 30
# Of a column with more values, such as names, rarer ones would only crowd out a forest's choices.
MIN_CATEGORY_ROWS = 10
MAX_ONE_HOT_COLUMNS = 3000
# Names, titles and addresses have about four words; the shortest messages in a course have ten.
MIN_MEAN_WORDS = 6
MAX_WORDS = 5000
TOPICS = 50


def one_hot(columns: pd.DataFrame) -> pd.DataFrame:
    """One column for each of the commonest values but the first."""
    most = max(2, min(MAX_CATEGORIES, MAX_ONE_HOT_COLUMNS // columns.shape[1]))
    common = {name: _common(column, most) for name, column in columns.items()}
    return pd.get_dummies(pd.DataFrame(common), columns=list(columns), drop_first=True)


def _common(column: pd.Series, most: int) -> pd.Series:
    counts = column.value_counts()
    if len(counts) > most:
        counts = counts.iloc[: np.clip((counts >= MIN_CATEGORY_ROWS).sum(), 2, most)]
    return column.where(column.isin(counts.index))


def integer_codes(column: pd.Series) -> NDArray[np.float64]:
    """Each value's place in sorted order, with NaN for a gap."""
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def calendar(columns: pd.DataFrame) -> pd.DataFrame:
    """For each date, its distance from the first and its place in the year, week and day."""
    parts: list[Any] = []
    for _, column in columns.items():
        days = (column - column.min()) / pd.Timedelta(days=1)
        is_monthly = days.drop_duplicates().sort_values().diff().min() >= 28
        cycles = [column.dt.month] if is_monthly else [column.dt.day_of_week, column.dt.hour]
        parts += [days, *(pd.get_dummies(cycle, drop_first=True) for cycle in cycles)]
        if not is_monthly and days.max() > 365:
            angle = 2 * np.pi * column.dt.day_of_year / 365.25
            parts += [np.sin(angle), np.cos(angle)]
    return pd.DataFrame(np.column_stack(parts).astype(float), index=columns.index)


def is_prose(column: pd.Series) -> bool:
    """Whether a column holds messages, not the labels of a few categories or short names."""
    present = column.dropna()
    if present.nunique() <= MAX_CATEGORIES or len(present) < len(column) / 10:
        return False
    sample = present.iloc[:: max(1, len(present) // 1000)]
    return bool(
        np.mean([len(re.findall(r"\w+(?:\S*\w)?", str(text))) for text in sample]) >= MIN_MEAN_WORDS
    )


def word_weights() -> Any:
    """TF-IDF over the commonest words."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(max_features=MAX_WORDS, token_pattern=r"\w+")


def topics(columns: pd.DataFrame) -> pd.DataFrame:
    """The main directions of each text's word weights, for uses that need few, full columns."""
    from sklearn.utils.extmath import randomized_svd

    parts = []
    for _, column in columns.items():
        weights = word_weights().fit_transform(column.fillna("").astype(str))
        directions = randomized_svd(weights, min(TOPICS, *weights.shape), random_state=0)[2]
        parts.append(weights @ directions.T)
    return pd.DataFrame(np.column_stack(parts), index=columns.index)
