"""How the built-in kinds of column become numbers."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_CATEGORIES = 30
# Names, titles and addresses have about four words; the shortest messages in a course have ten.
MIN_MEAN_WORDS = 6
MAX_WORDS = 5000


def one_hot(columns: pd.DataFrame) -> pd.DataFrame:
    """One column for each of the commonest values but the first."""
    common = {
        name: column.where(column.isin(column.value_counts().index[:MAX_CATEGORIES]))
        for name, column in columns.items()
    }
    return pd.get_dummies(pd.DataFrame(common), columns=list(columns), drop_first=True)


def integer_codes(column: pd.Series) -> NDArray[np.float64]:
    """Each value's place in sorted order, with NaN for a gap."""
    codes = pd.factorize(column, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)


def calendar(columns: pd.DataFrame) -> pd.DataFrame:
    """For each date, its distance from the first, its season, its weekday and its hour."""
    parts = []
    for _, column in columns.items():
        angle = 2 * np.pi * column.dt.dayofyear / 365.25
        days = (column - column.min()) / pd.Timedelta(days=1)
        parts += [days, np.sin(angle), np.cos(angle), column.dt.dayofweek, column.dt.hour]
    return pd.DataFrame(np.column_stack(parts), index=columns.index)


def is_prose(column: pd.Series) -> bool:
    """Whether a column holds messages, not the labels of a few categories or short names."""
    present = column.dropna()
    if present.nunique() <= MAX_CATEGORIES:
        return False
    sample = present.iloc[:: max(1, len(present) // 1000)]
    return bool(np.mean([len(str(text).split()) for text in sample]) >= MIN_MEAN_WORDS)


def lengths(columns: pd.DataFrame) -> pd.DataFrame:
    """The logarithm of each text's length."""
    return columns.fillna("").map(lambda text: np.log1p(len(str(text))))


def word_weights() -> Any:
    """TF-IDF over the commonest words."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(max_features=MAX_WORDS, sublinear_tf=True)
