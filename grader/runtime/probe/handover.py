"""Carries from a worker to the kernel the notes that a task's calls leave on the outermost one."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable
from typing import Any

from . import specification, structure
from .calls import outermost
from .observers import validation
from .recorder import recorder

_events = io.BytesIO()


def is_possible() -> bool:
    """Whether a task would leave only notes. Outside an observed call, its fits would be events."""
    return recorder.stream is None or outermost() is not None


def enter_worker() -> None:
    if recorder.stream is not None:
        recorder.start(_events, sys.maxsize)


def gather(run: Callable[[Any], Any], task: Any) -> tuple[Any, Any]:
    """Run a task in a worker. Returns its result and its notes, or raises if it wrote an event."""
    call = outermost()
    if call is None:
        return run(task), None
    call.notes = {"inputs": {}, "metrics": set(), "handed_over": []}
    specification.last_fits.clear()
    result = run(task)
    if _events.tell():
        raise RuntimeError("Only the kernel may write a task's events.")
    notes, kept = call.notes, []
    for number, fold in enumerate(notes["handed_over"]):
        if fold.is_last:
            kept += structure.chain(fold.estimator)
        else:  # Its model and matrices, which may be large, are never looked at.
            notes["handed_over"][number], notes["inputs"] = fold._replace(estimator=None), {}
    models: dict[int | None, Any] = {id(model): model for model in kept}
    fits = {kind: (models.get(of), state) for kind, (of, state) in specification.last_fits.items()}
    return result, (notes, fits)


def take(gathered: Any) -> None:
    """Leave in the kernel what the task would have left had it run there."""
    call = outermost()
    if call is None:
        return
    notes, fits = gathered
    for name in ("inputs", "metrics"):
        if notes[name]:
            call.notes.setdefault(name, type(notes[name])()).update(notes[name])
    for kind, (model, state) in fits.items():
        specification.last_fits[kind] = (None if model is None else id(model), state)
    for fold in notes["handed_over"]:
        validation.add_fold(call.notes, fold)
