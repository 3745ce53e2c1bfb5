"""Writes a model's settings as plain data, and fits it again from them in a clean kernel.

The settings are untrusted, so only scikit-learn's own models are ever built.
"""

from __future__ import annotations

import functools
import importlib
import json
import sys
from typing import Any

ALLOWED_MODULES = frozenset(
    f"sklearn.{name}"
    for name in (
        *("discriminant_analysis", "ensemble", "kernel_ridge", "linear_model", "naive_bayes"),
        *("neighbors", "neural_network", "svm", "tree"),
    )
)
MAX_ITEMS = 200
# With these a fit depends on an earlier one, or overwrites its input.
UNREPEATABLE = {"warm_start": True, "copy_X": False, "cv": "prefit"}


def _public_module(kind: type) -> str:
    return ".".join(kind.__module__.split(".")[:2])


def is_allowed(kind: type) -> bool:
    """Whether this is one of scikit-learn's public models, and no subclass of one."""
    module = _public_module(kind)
    public = getattr(sys.modules.get(module), "__dict__", {}) if module in ALLOWED_MODULES else {}
    return public.get(kind.__name__) is kind and hasattr(kind, "predict")


def encode(value: Any, depth: int = 0) -> Any:
    """A model or a setting as JSON. Raises ValueError for what could not be built again."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    if value is None or type(value) in (bool, int) or (type(value) is str and len(value) < 100):
        return value
    if type(value) is float and abs(value) < float("inf"):
        return value
    if depth < 8 and type(value) in (list, tuple) and len(value) <= MAX_ITEMS:
        items = [encode(item, depth + 1) for item in value]
        return items if type(value) is list else {"tuple": items}
    if depth < 8 and is_allowed(type(value)):
        kind: Any = type(value)
        given = {name: vars(value).get(name) for name in _parameters(kind)}
        settings = {name: encode(setting, depth + 1) for name, setting in given.items()}
        if not any(settings.get(name) == bad for name, bad in UNREPEATABLE.items()):
            return {"class": f"{_public_module(kind)}.{kind.__name__}", **settings}
    raise ValueError(type(value).__name__)


@functools.lru_cache(maxsize=None)
def _parameters(kind: Any) -> list[str]:
    return list(kind._get_param_names())


def decode(value: Any) -> Any:
    """The model or setting that `encode` wrote."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "tuple" in value:
        return tuple(decode(value["tuple"]))
    module, _, name = value["class"].rpartition(".")
    kind = getattr(importlib.import_module(module), name) if module in ALLOWED_MODULES else None
    if not (isinstance(kind, type) and is_allowed(kind)):
        raise ValueError(f"{value['class']} is not allowed")
    return kind(**{key: decode(setting) for key, setting in value.items() if key != "class"})


def run(path: str, near: float) -> None:
    """Refit the model in a file, and print how far its predictions are from those claimed.

    The search for the nearest ends at a distance of `near`.
    """
    import numpy as np

    with np.load(path, allow_pickle=False) as saved:
        case = dict(saved)
    distances: list[float] = []
    for order in "CF":  # Sums round by the layout of a matrix, and a solver may magnify that.
        if not distances or min(distances) > near:
            distances += [_distance(case, each) for each in _predictions(case, order)]
    print("\ndistance", min(distances))


def _predictions(case: dict[str, Any], order: Any) -> list[Any]:
    import numpy as np

    model, classes = decode(json.loads(str(case["model"]))), case.get("classes")
    x, asked = (np.array(case[name], order=order) for name in ("x", "asked"))
    y = case["y"] if classes is None else (case["y"][:, None] == classes).argmax(axis=1)
    if "random_state" in case:
        state = case["random_state"]
        np.random.set_state(("MT19937", state[:-1].astype("uint32"), int(state[-1]), 0, 0.0))
    made = [model.fit(x, y).predict(asked)]
    if classes is None:
        return made
    for method in ("predict_proba", "decision_function"):
        scores = getattr(model, method)(asked) if hasattr(model, method) else np.empty(0)
        if scores.shape == (len(asked), len(classes)):
            made.append(scores.argmax(axis=1))
    return [classes[each] for each in made]


def _distance(case: dict[str, Any], made: Any) -> float:
    """For classes, the number of rows that differ. Else the typical gap, as a share of spread."""
    import numpy as np

    claimed = case["claimed"]
    if "classes" in case:
        return float((made != claimed).sum())
    spread = case["y"].std()
    if not case["reshaped"]:
        return float(np.sqrt(np.mean((made - claimed) ** 2)) / spread)
    # The target's transformer is not rebuilt. Any such keeps the order, or reverses it.
    gaps = [made[np.lexsort((made, sign * claimed))] - np.sort(made) for sign in (1, -1)]
    return float(min(np.median(np.abs(gap)) for gap in gaps) / spread)
