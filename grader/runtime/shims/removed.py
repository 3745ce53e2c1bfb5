"""Gives the oldest library set the names that scikit-learn and pandas had just removed.

The versions that have them need a Python too old for the runtime.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

from ..patching import Function, provide, when_imported

OLDEST_SET = "0.22."
# Each with the number of splits that it then made by default.
SPLITTERS = {"KFold": 3, "StratifiedKFold": 3, "ShuffleSplit": 10, "StratifiedShuffleSplit": 10}


def install() -> None:
    when_imported("sklearn.preprocessing", _restore)
    when_imported("pandas", _restore_windows)


def _restore_windows(pandas: Any) -> None:
    if pandas.__version__.startswith("0."):
        pandas.rolling_mean = lambda table, *args, **more: table.rolling(*args, **more).mean()
        pandas.rolling_std = lambda table, *args, **more: table.rolling(*args, **more).std()
        pandas.ewma = lambda table, *args, **more: table.ewm(*args, **more).mean()


def _restore(preprocessing: Any) -> None:
    if not sys.modules["sklearn"].__version__.startswith(OLDEST_SET):
        return
    preprocessing.Imputer = _imputer
    moved = {"__getattr__": _moved}
    provide("sklearn.grid_search", moved)
    provide("sklearn.learning_curve", moved)
    provide("sklearn.cross_validation", {**moved, **{name: _splitter(name) for name in SPLITTERS}})


def _moved(name: str) -> Any:
    return getattr(importlib.import_module("sklearn.model_selection"), name)


def _splitter(name: str) -> Function:
    """A splitter was made from the number of rows or the labels, and was itself the splits."""

    def splits(*args: Any, **options: Any) -> list[Any]:
        import numpy as np

        rows, *rest = args or [options.pop("n" if "n" in options else "y")]
        if not rest:
            rest = [options.pop("n_folds" if "Fold" in name else "n_iter", SPLITTERS[name])]
        labels = np.zeros(rows) if np.ndim(rows) == 0 else np.asarray(rows)
        return list(_moved(name)(*rest, **options).split(labels, labels))

    return splits


def _imputer(
    missing_values: Any = "NaN", strategy: str = "mean", axis: int = 0, **rest: Any
) -> Any:
    if axis != 0:
        raise TypeError("Imputer() got an unexpected keyword argument 'axis'")
    missing = float("nan") if missing_values == "NaN" else missing_values
    return importlib.import_module("sklearn.impute").SimpleImputer(missing, strategy, **rest)
