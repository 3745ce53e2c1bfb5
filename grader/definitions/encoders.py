"""How the built-in kinds of column become numbers."""

import pandas as pd

MAX_CATEGORIES = 30


def one_hot(columns: pd.DataFrame) -> pd.DataFrame:
    """One column for each of the commonest values but the first."""
    common = {
        name: column.where(column.isin(column.value_counts().index[:MAX_CATEGORIES]))
        for name, column in columns.items()
    }
    return pd.get_dummies(pd.DataFrame(common), columns=list(columns), drop_first=True)


def integer_codes(columns: pd.DataFrame) -> pd.DataFrame:
    """Each value's place in sorted order."""
    return columns.apply(lambda column: column.astype("category").cat.codes)
