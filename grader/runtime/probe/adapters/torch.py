"""PyTorch: a forward pass whose loss is sent backward is training, and any other a prediction."""

from __future__ import annotations

import re
from collections import deque
from types import FrameType
from typing import Any

from ...patching import Function, caller, definer, replace
from .. import capture
from ..adapter import SEED, Adapter
from ..calls import Call, Observation, Observer, watch
from ..fits import Notes
from ..observers.networks import Network
from ..observers.passes import LOSSES, Pass, Passes
from ..recorder import recorder

TARGET_NAME = re.compile(r"(^|_)(y|t)(b|s|_|$)|target|label", re.IGNORECASE)
MAX_OPEN_PASSES, MAX_NODES, MAX_PASSES = 4, 200, 100_000
WORKER_OPTIONS = ("num_workers", "prefetch_factor", "persistent_workers", "timeout")


_watched: Notes[Passes] = Notes()
_by_shape: dict[tuple[Any, ...], Network] = {}
"""The network of each class and size that was last trained, which a copy is taken to be."""
_shapes: Notes[tuple[Any, ...]] = Notes()
_open: deque[Pass] = deque(maxlen=MAX_OPEN_PASSES)
_loaders = [0]


def _new_module(call: Call) -> Observation:
    """The observer of making any module. `forward` is watched, as many call it directly."""
    cls = type(call.args[0])
    if not cls.__module__.startswith("keras"):
        watch(definer(cls, "forward"), "forward", _forward)
    yield from ()


def _forward(call: Call) -> Observation:
    module, x = call.args[0], call.at(1)
    if call.outer or getattr(x, "grad_fn", 0) is not None or not capture.is_table(x):
        return
    watched = _watched.get(module) or _start(module)
    if watched is None:
        return
    site, rows = _site(caller()), _array(x)
    out = yield
    if not (hasattr(out, "grad_fn") and len(watched.waiting) < MAX_PASSES):
        return
    if x.ndim == 1 and out.numel() != len(rows):  # One row, with no batch around it.
        rows = rows.T
    if out.numel() % len(rows) == 0 and out.numel():
        # Gradients by the input, as for a map of saliency, teach the network nothing.
        node = None if x.requires_grad and not module.training else out.grad_fn
        result = _array(out.reshape(len(rows), -1))
        made = Pass(watched, rows, result, node, site, _loaders[0], recorder.place())
        if len(_open) == MAX_OPEN_PASSES and _open[-1].node is not None:
            _open[-1].node = False  # This lets its graph go.
        _open.appendleft(made)
        watched.waiting.append(made)
        recorder.pending[watched] = watched.emit


def _start(module: Any) -> Passes | None:
    sizes = tuple(tuple(each.shape) for each in module.parameters())
    if not sizes:
        return None
    layers = tuple(size[0] for size in sizes if len(size) == 2)
    network = Network("TorchModule", {"hidden_layer_sizes": layers[:-1]})
    _shapes.set(network, (type(module), sizes))
    return _watched.set(module, Passes(network))


def _loaded(call: Call) -> Observation:
    """The observer of copying a module or loading its weights, as with the best epoch's."""
    yield
    module = call.args[0]
    watched = None if call.outer else _watched.get(module) or _start(module)
    if watched and not watched.network.has_learned:
        watched.network = _by_shape.get(_shapes.get(watched.network) or (), watched.network)


def _array(tensor: Any) -> Any:
    import numpy as np

    return np.array(capture.as_array(tensor.reshape(1) if tensor.ndim == 0 else tensor))


def _site(frame: FrameType | None) -> tuple[Any, ...]:
    lines = []
    while frame and not frame.f_code.co_name.startswith(("<module>", "<cell line")):
        lines.append(frame.f_lasti)
        frame = frame.f_back
    return (recorder.cell, *lines, frame and (frame.f_lineno, frame.f_lasti))


def _loss(name: str) -> Observer:
    def observe(call: Call) -> Observation:
        if call.outer or not _open:
            return
        yield
        given = [call.at(0), call.at(1)]
        y = given[0] if given[1].requires_grad and not given[0].requires_grad else given[1]
        rows = len(y) if y.ndim else 1
        fitting = [each for each in _open if len(each.x) == rows]
        reached = _reached(given[0] if y is given[1] else given[1], fitting)
        for each in reached or [each for each in fitting if each.y is None][:1]:
            each.y, each.loss = _array(y), name

    return observe


def _reached(tensor: Any, passes: Any) -> list[Pass]:
    """The passes whose outputs this tensor was computed from."""
    found: list[Pass] = []
    nodes = deque([tensor.grad_fn])
    for _ in range(MAX_NODES):
        node = nodes.popleft() if nodes else None
        made = [each for each in passes if node is not None and each.node is node]
        found += [each for each in made if each not in found]
        if node is not None and not made:
            nodes.extend(parent for parent, _ in node.next_functions if parent is not None)
        if not nodes:
            break
    return found


def _backward(call: Call) -> Observation:
    if call.outer:
        return
    for used in _reached(call.args[0], _open):
        if used.y is None:
            used.y = _target_in(caller(), len(used.x))
        used.watched.learn(used)
        _by_shape[_shapes.get(used.watched.network) or ()] = used.watched.network
        _open.remove(used)
    yield


def _target_in(frame: FrameType, rows: int) -> Any:
    """The target of a loss that is written by hand: the one variable that looks like it."""
    found = {
        id(value): value
        for name, value in {**frame.f_globals, **frame.f_locals}.items()
        if name in (*frame.f_code.co_names, *frame.f_code.co_varnames)
        if TARGET_NAME.search(name) and type(value).__name__ == "Tensor"
        if not value.requires_grad and value.numel() == rows
    }
    return _array(found.popitem()[1].reshape(-1)) if len(found) == 1 else None


def _iterate(call: Call) -> Observation:
    _loaders[0] += 1
    yield from ()


def _seed(torch: Any) -> None:
    torch.manual_seed(SEED)
    torch.set_num_threads(1)


def _load_without_workers(data: Any) -> None:
    """Workers need shared memory, which the sandbox lacks. The batches are the same without."""

    def make(original: Function, *args: Any, **kwargs: Any) -> None:
        original(*args, **{name: v for name, v in kwargs.items() if name not in WORKER_OPTIONS})

    replace(data.DataLoader, "__init__", make)


ADAPTER = Adapter(
    "torch",
    observers={
        "torch": {"Tensor.backward": _backward},
        "torch.nn": {
            "Module.__init__": _new_module,
            "Module.load_state_dict": _loaded,
            "Module.__setstate__": _loaded,
        },
        "torch.nn.functional": {name: _loss(name) for name in LOSSES},
        "torch.utils.data": {"DataLoader.__iter__": _iterate},
    },
    seeders={"torch": _seed},
    patches={"torch.utils.data": _load_without_workers},
    imports="""
import torch
net, rows = torch.nn.Linear(2, 1), torch.tensor(X).float()
""",
    examples={
        "torch.nn.MSELoss()(net(rows)[:, 0], torch.tensor(y).float()).backward()": "fit",
        "net(rows[:20])": "predict",
    },
)
