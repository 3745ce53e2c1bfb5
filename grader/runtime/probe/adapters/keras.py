"""Keras, on any backend: `fit`, `predict` and `evaluate`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from .. import capture
from ..adapter import Adapter
from ..calls import Call, Observation
from ..fits import Notes
from ..observers import tokenizers
from ..observers.networks import Network, stacked
from ..recorder import recorder

# Keras's names for losses and metrics, in lower case and without underscores.
METRICS = {
    "accuracy": r".*acc(uracy)?",
    "precision": r"precision",
    "recall": r"recall",
    "f1": r"f1score",
    "roc_auc": r"auc",
    "log_loss": r".*crossentropy|bce",
    "mse": r"mse|meansquarederror",
    "rmse": r"rmse|rootmeansquarederror",
    "mae": r"mae|meanabsoluteerror",
    "mape": r"mape|meanabsolutepercentageerror",
    "r2": r"r2score",
}
MAX_BATCHES = 20_000
# Where `Tokenizer` and `pad_sequences` are defined: in Keras 3, and in 2.13 to 2.15.
TEXT_MODULES = (
    *("keras.src.legacy.preprocessing.text", "keras.src.utils.sequence_utils"),
    *("keras.src.preprocessing.text", "keras.src.utils.data_utils"),
)

_networks: Notes[Network] = Notes()
_by_shape: dict[tuple[Any, ...], Network] = {}
"""The network of each size that was last trained, which one loaded from a file is taken to be."""


def _shape(model: Any) -> tuple[Any, ...]:
    return tuple(tuple(getattr(weights, "shape", ())) for weights in model.weights)


def _array(value: Any) -> Any:
    import numpy as np

    is_plain = capture.is_table(value) or value is None
    return None if value is None else capture.as_array(value if is_plain else np.asarray(value))


def _data(x: Any, y: Any = None) -> tuple[Any, Any]:
    """Features and target as arrays, also from a data set of batches. None where they are not."""
    if hasattr(x, "shape") or (isinstance(x, list) and not hasattr(x[0], "shape")):
        return _array(x), _array(y)
    count = len(x) if hasattr(x, "__len__") and not hasattr(x, "cardinality") else 0
    count = int(x.cardinality()) if hasattr(x, "cardinality") else count
    if isinstance(x, (dict, list, tuple)) or not 0 < count <= MAX_BATCHES:
        return None, None
    batches = [each if isinstance(each, (tuple, list)) else (each,) for each in islice(x, count)]
    if not hasattr(batches[0][0], "shape"):
        return None, None
    x, *rest = (stacked([_array(each[k]) for each in batches]) for k in range(len(batches[0])))
    return x, rest[0] if rest else None


def _loss(model: Any) -> str:
    return str(getattr(model.loss, "name", getattr(model.loss, "__name__", model.loss)))


def _metrics(model: Any, reported: Iterable[str]) -> list[str]:
    names = [re.sub(r"^val_|_\d+$|_", "", name.lower()) for name in (_loss(model), *reported)]
    return [
        metric for metric, named in METRICS.items() if any(re.fullmatch(named, n) for n in names)
    ]


def _fit(call: Call) -> Observation:
    if call.outer:
        return
    model, history = call.args[0], (yield)
    x, y = _data(call.at(1), call.at(2))
    if x is None or y is None:
        recorder.missed("a Keras model was trained on a generator, or on several inputs")
        return
    held = call.named("validation_data")
    if held is not None:
        held = _data(*held[:2]) if isinstance(held, (tuple, list)) else _data(held)
    elif share := call.named("validation_split"):
        cut = int(x.shape[0] * (1 - share))  # Keras takes the last rows.
        x, y, held = x[:cut], y[:cut], (x[cut:], y[cut:])
    units = tuple(layer.units for layer in model.layers if hasattr(layer, "units"))
    settings = {"hidden_layer_sizes": units[:-1], "epochs": call.named("epochs", 1)}
    network = _networks.get(model) or _networks.set(model, Network("KerasModel", settings))
    _by_shape[_shape(model)] = network
    classifies = bool(re.search("crossentropy|bce|hinge", _loss(model).lower()))
    network.learn(x, capture.numbers(y), classifies=classifies)
    if call.name == "fit":
        network.fit()
        if held:
            _emit_scores(model, held[0], held[1], history.history)


def _network(model: Any) -> Network | None:
    return _networks.get(model) or _by_shape.get(_shape(model))


def _emit_scores(model: Any, x: Any, y: Any, reported: Iterable[str]) -> None:
    """Keras shows only the scores, so the predictions behind them are made once more."""
    network = _network(model)
    if network and x is not None and y is not None:
        shape = getattr(model, "input_shape", ())[1:]
        is_flattened = len(shape) > 1 and None not in shape
        shaped = x.reshape(-1, *shape) if is_flattened else x
        history = getattr(model, "history", None)
        out = capture.numbers(_array(model.predict(shaped, batch_size=1024, verbose=0)))
        model.history = history  # Keras 2 empties it at each prediction.
        network.emit_prediction(x, out, capture.numbers(y), _metrics(model, reported))


def _evaluate(call: Call) -> Observation:
    if not call.outer:
        yield
        model = call.args[0]
        results = getattr(model, "get_metrics_result", None)
        _emit_scores(
            model, *_data(call.at(1), call.at(2)), results() if results else model.metrics_names
        )


def _predict(call: Call) -> Observation:
    if call.outer or (call.name == "__call__" and not call.by_student):
        return
    model, result = call.args[0], (yield)
    is_value = hasattr(result, "__array__") and not re.search(
        "Keras|Symbolic", type(result).__name__
    )
    network = _network(model) if is_value and hasattr(model, "fit") else None
    if network and not call.named("training"):
        x = _data(call.at(1))[0]
        if x is None:
            recorder.missed("a Keras model predicted from a generator, or from several inputs")
        else:
            network.emit_prediction(x, capture.numbers(_array(result)))


OBSERVERS = {
    "Model.fit": _fit,
    "Model.train_on_batch": _fit,
    "Model.evaluate": _evaluate,
    "Model.predict": _predict,
    "Model.predict_on_batch": _predict,
    "Model.__call__": _predict,
}

# It draws its seeds from Python's `random`, or from its backend.
ADAPTER = Adapter(
    "keras",
    observers={"keras": OBSERVERS},
    patches=dict.fromkeys(TEXT_MODULES, tokenizers.watch_module),
    imports="""
import keras
from keras.src.legacy.preprocessing.text import Tokenizer
words, texts = Tokenizer(), [f"row {n}" for n in range(40)]
net = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
net.compile("sgd", "binary_crossentropy", metrics=["accuracy"])
""",
    examples={
        "words.fit_on_texts(texts)": "fit",
        "keras.utils.pad_sequences(words.texts_to_sequences(texts))": "transform",
        "net.fit(X, labels, verbose=0)": "fit",
        "net.evaluate(X, labels, verbose=0)": "predict metric accuracy",
        "net(X)": "predict",
    },
)
