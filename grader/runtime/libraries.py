"""The libraries that nearly every notebook imports, loaded before the first cell."""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import platform
import sys
from typing import Any

# Nothing from sklearn.experimental: importing it changes what other imports find.
COMMON = """
    numpy numpy.random pandas joblib scipy.stats matplotlib.pyplot seaborn
    sklearn.cluster sklearn.compose sklearn.datasets sklearn.decomposition sklearn.ensemble
    sklearn.feature_selection sklearn.impute sklearn.inspection sklearn.linear_model
    sklearn.metrics sklearn.model_selection sklearn.naive_bayes sklearn.neighbors
    sklearn.neural_network sklearn.pipeline sklearn.preprocessing sklearn.svm sklearn.tree
"""
REPORTED = """
    numpy pandas scipy scikit-learn matplotlib seaborn ipykernel
    plotly statsmodels xgboost xgboost-cpu lightgbm imbalanced-learn
"""


def load() -> None:
    # Nobody attaches a debugger, and ipykernel does without one that it cannot import.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    # A missing or broken library shows as an error where the notebook imports it.
    with contextlib.suppress(Exception):
        _bridge_to_ipython(importlib.import_module("matplotlib"))
    for name in COMMON.split():
        with contextlib.suppress(Exception):
            importlib.import_module(name)


def _bridge_to_ipython(matplotlib: Any) -> None:
    """A course that pins an old matplotlib gets, with ipykernel, a new IPython. Let them meet."""
    from IPython.core import pylabtools

    if not hasattr(matplotlib.RcParams, "_get"):
        matplotlib.RcParams._get = dict.__getitem__
    if matplotlib.__version_info__ < (3, 9):
        vars(pylabtools).setdefault("backend2gui", {})


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in REPORTED.split():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found[name] = importlib.metadata.version(name)
    return found
