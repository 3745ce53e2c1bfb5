"""What it takes to fit a model again: its class, its settings and the state of the random numbers.

Only the model at the end of a pipeline is specified, with the matrices that reached it. A fit
that these would not repeat exactly has no specification, so it can never be found to differ.
"""

from __future__ import annotations

import contextlib
import threading
import weakref
from typing import Any

from .. import integrity, refitting
from . import capture, structure
from .calls import Call
from .recorder import recorder

# Other wrappers, such as a calibrator, change what their model predicts. Other libraries'
# pipelines may reorder the target.
PASSING_WRAPPERS = {"Pipeline", "BaseSearchCV", "TransformedTargetRegressor"}

last_fits: dict[type, tuple[int | None, Any]] = {}
"""By class: the id of the model last fitted in the plain way, and the random state before."""
_last_input: dict[type, tuple[int, Any]] = {}
"""By class: the id of the model last asked to predict, and what it was given."""
_specified: weakref.WeakKeyDictionary[Any, tuple[set[int], Any]] = weakref.WeakKeyDictionary()
"""By model: the ids of the wrappers that it was fitted in, and its settings then."""


def note_fit(call: Call) -> None:
    """Take note of any fit, inner or outermost, before it runs."""
    import numpy as np

    model = call.args[0]
    if not call.outer:
        _inspect(model)
    if not _can_be_specified(call):
        return
    _specified.pop(model, None)
    last_fits[type(model)] = (None, None)
    extras = [*call.args[3:], *(v for k, v in call.kwargs.items() if k not in ("X", "y"))]
    is_plain = call.name == "fit" and all(extra is None for extra in extras)
    is_plain = is_plain and threading.current_thread() is threading.main_thread()
    if is_plain and _is_whole(call.at(1), model):
        seeded = isinstance(vars(model).get("random_state"), int)
        last_fits[type(model)] = (id(model), None if seeded else np.random.get_state())


def note_predict(call: Call) -> None:
    """Take note of any prediction, inner or outermost, before it runs."""
    model = call.args[0]
    if not call.outer:
        _inspect(model)
    if call.name in ("predict", "predict_proba") and _can_be_specified(call):
        _last_input[type(model)] = (id(model), call.at(1))


def of(estimator: Any) -> dict[str, Any] | None:
    """The specification of the model in an estimator that was just fitted, if it has one."""
    import numpy as np

    *wrappers, model = structure.chain(estimator)
    fitted, state = last_fits.get(type(model), (None, None))
    passing = all(
        type(each).__module__.startswith("sklearn.")
        and PASSING_WRAPPERS & {*structure.ancestry(each)}
        for each in wrappers
    )
    if fitted != id(model) or not passing or (settings := _settings(model)) is None:
        return None
    _specified[model] = ({*map(id, wrappers), id(model)}, settings)
    specified = {"model": settings}
    with contextlib.suppress(AttributeError):  # Their order breaks ties.
        specified["classes"] = recorder.array(capture.numbers(model.classes_))
    if state and ("random_state" in vars(model) or "estimators_" in vars(model)):
        specified["random_state"] = recorder.array(np.append(state[1], state[2]).astype("int64"))
    return specified


def model_input(estimator: Any, x: Any) -> Any:
    """The matrix that reached a specified model when `estimator` predicted from the matrix `x`."""
    model = structure.chain(estimator)[-1]
    asked, given = _last_input.get(type(model), (None, None))
    _last_input.clear()
    if asked != id(model) or model not in _specified or not _is_whole(given, model):
        return None
    links, settings = _specified[model]
    if id(estimator) not in links or _settings(model) != settings:
        return None
    return x if model is estimator else capture.matrix(given)


def _can_be_specified(call: Call) -> bool:
    """Whether the call is of an allowed model, and not of one of an ensemble's many parts."""
    model = call.args[0]
    holder = call.outer[-1].args[0] if call.outer and call.outer[-1].args else model
    is_part = holder is not model and "n_estimators" in getattr(holder, "__dict__", ())
    return not is_part and refitting.is_allowed(type(model))


def _inspect(estimator: Any) -> None:
    for link in structure.chain(estimator):
        integrity.inspect(link)


def _settings(model: Any) -> Any:
    try:
        return refitting.encode(model)
    except ValueError:
        return None


def _is_whole(x: Any, model: Any) -> bool:
    """Whether the trace holds this matrix as the model saw it: dense, narrow and unrounded."""
    import numpy as np

    if type(x) is not np.ndarray and not capture.is_pandas(x):
        return False
    if x.ndim != 2 or x.shape[1] > capture.MAX_COLUMNS or capture.is_summed(x):
        return False
    kinds = {x.dtype} if type(x) is np.ndarray else set(x.dtypes)
    if "n_neighbors" in vars(model) and np.dtype(float) not in kinds:
        return False  # Among whole numbers, ties are broken in another way.
    return all(isinstance(k, np.dtype) and (k.kind in "biuO" or k == np.float64) for k in kinds)
