"""How the built-in kinds of column become numbers."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_CATEGORIES = 30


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
