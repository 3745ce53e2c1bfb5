"""Records a notebook's calls to pandas, scikit-learn and the plotting libraries."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, BinaryIO

from . import estimators, frames, metrics, plots, selection, statistical
from .imports import after_import
from .patching import Observer, Patches
from .recorder import recorder

LIBRARIES = frozenset(
    {
        "imblearn",
        "lightgbm",
        "matplotlib",
        "pandas",
        "plotly",
        "seaborn",
        "sklearn",
        "statsmodels",
        "xgboost",
    }
)
WATCHED: dict[str, Mapping[str, Observer]] = {
    **frames.WATCHED,
    **metrics.WATCHED,
    **plots.WATCHED,
    **selection.WATCHED,
    **statistical.WATCHED,
}
MAX_VARIABLES = 200


def install() -> Callable[[], None]:
    """Patch the libraries that are loaded, and the others when they are. Returns the undo."""
    patches = Patches()

    def patch(module: ModuleType) -> None:
        estimators.patch_classes(module, patches)
        for path, observer in WATCHED.get(module.__name__, {}).items():
            patches.watch_path(module, path, observer)
        if module.__name__ in WATCHED:
            patches.rebind([module])  # `isnull = isna`

    loaded = [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in LIBRARIES and isinstance(module, ModuleType)
    ]
    for module in loaded:
        patch(module)
    patches.rebind([*loaded, *_borrowers()])
    patches.undo_steps.append(after_import(LIBRARIES, patch))
    return patches.undo


def _borrowers() -> list[Any]:
    """The objects, other than modules, that hold functions which we patch."""
    found = list(getattr(sys.modules.get("sklearn.metrics._scorer"), "_SCORERS", {}).values())
    pandas = sys.modules.get("pandas")
    if pandas is not None:  # `hist` and `boxplot`
        found += [pandas.DataFrame, pandas.Series, pandas.core.groupby.DataFrameGroupBy]
    return found


def start(stream: BinaryIO, max_bytes: int) -> None:
    """Begin to record, writing at most `max_bytes`."""
    recorder.start(stream, max_bytes)


def begin_cell(number: int) -> None:
    """Attribute what follows to this cell."""
    recorder.cell = number


def end_cell(namespace: dict[str, Any]) -> None:
    """Record the numbers that the cell left in variables: one may be a metric computed by hand."""
    numbers = {
        name: float(value)
        for name, value in list(namespace.items())
        if issubclass(type(value), float) and isinstance(name, str) and not name.startswith("_")
    }
    changed = [item for item in numbers.items() if recorder.variables.get(item[0]) != item[1]]
    recorder.variables = numbers
    if changed:
        recorder.emit("variables", numbers=dict(changed[:MAX_VARIABLES]))
