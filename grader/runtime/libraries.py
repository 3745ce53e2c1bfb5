"""The libraries that nearly every notebook imports, loaded before the first cell."""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import platform
import sys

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
    for name in COMMON.split():
        # A missing or broken library shows as an error where the notebook imports it.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    # A course that pins matplotlib 3.6 gets, with ipykernel, an inline backend that needs this.
    matplotlib = sys.modules.get("matplotlib")
    if matplotlib and not hasattr(matplotlib.RcParams, "_get"):
        matplotlib.RcParams._get = dict.__getitem__


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in REPORTED.split():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            found[name] = importlib.metadata.version(name)
    return found
