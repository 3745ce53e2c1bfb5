"""Records Keras's `Tokenizer` as a vectoriser, whose output is what `pad_sequences` returns."""

from __future__ import annotations

from collections import deque
from typing import Any

from .. import capture
from ..calls import Call, Observation, watch
from ..fits import fit_of, remember
from ..recorder import recorder

ESTIMATOR = {"classes": ["Tokenizer"], "steps": ["Tokenizer"], "settings": {}}
# Training, validation and test texts may all wait to be padded.
MAX_UNPADDED = 4

_unpadded: deque[tuple[Any, dict[str, Any]]] = deque(maxlen=MAX_UNPADDED)
"""Lists of sequences, each with the fields of the `transform` event that its padding will be."""


def _are_texts(texts: Any) -> bool:
    return capture.is_table(texts) and isinstance(next(iter(texts)), str)


def _fit(call: Call) -> Observation:
    yield
    if call.by_student and _are_texts(call.at(1)):
        x = capture.matrix(call.at(1))
        recorder.emit("fit", id=remember([call.args[0]]), estimator=ESTIMATOR, x=x)


def _transform(call: Call) -> Observation:
    result = yield
    if call.by_student and _are_texts(call.at(1)) and recorder.admits(call.name):
        x = capture.matrix(call.at(1))
        fields = {"fit": fit_of(call.args[0]), "estimator": ESTIMATOR, "x": x}
        if isinstance(result, list):
            _unpadded.append((result, fields))
        else:
            recorder.emit("transform", **fields, out=capture.matrix(result))


def _pad(call: Call) -> Observation:
    result = yield
    for sequences, fields in _unpadded:
        if sequences is call.at(0) and capture.is_table(result):
            recorder.emit("transform", **fields, out=capture.matrix(result))


def watch_module(module: Any) -> None:
    """Observe the tokenizer or the padding, if this version keeps either in this module."""
    watch(module, "pad_sequences", _pad)
    if tokenizer := getattr(module, "Tokenizer", None):
        watch(tokenizer, "fit_on_texts", _fit)
        watch(tokenizer, "texts_to_sequences", _transform)
        watch(tokenizer, "texts_to_matrix", _transform)
