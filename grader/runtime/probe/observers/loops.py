"""Puts together the turns of a loop that refits a model to predict one row at a time.

Leave-one-out becomes one cross-validation, and a walk forward in time one prediction. So the
trace holds all of such a loop's predictions, and only its first few training sets.
"""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import capture, structure
from ..calls import Call
from ..fits import fit_of
from ..recorder import recorder
from ..rows import hash_rows, positions_in
from .predictions import class_scores, emit_prediction

MIN_TURNS = 10
# How many fits and transforms of one turn are remembered.
MAX_RECENT = 12
# No loop refits on more cells than this for each row, and holding them would cost memory.
MAX_CELLS = 2_000_000
WRAP = 2**64


class Fitted(NamedTuple):
    estimator: Any
    x: Any
    y: Any
    recorded: bool


class Turn(NamedTuple):
    row: Any
    """The tested row, before the transformers that were fitted in the same turn."""
    result: Any
    total: int
    """The sum of the hashes of the training rows and the tested one."""
    trained: int
    """The sum of the hashes of the training rows, each with its target."""
    seen: bool


_fits: deque[Fitted] = deque(maxlen=MAX_RECENT)
_transforms: deque[tuple[Any, Any, Any]] = deque(maxlen=MAX_RECENT)
_loops: dict[Any, Loop] = {}
_latest: deque[Loop] = deque(maxlen=1)


def note_fit(call: Call, result: Any, *, recorded: bool) -> None:
    if _is_modest(call.at(1)):
        _fits.appendleft(Fitted(call.args[0], call.at(1), call.at(2), recorded))
    if call.name == "fit_transform":
        note_transform(call, result)


def note_transform(call: Call, result: Any) -> None:
    if _is_modest(call.at(1)) and _is_modest(result):
        _transforms.appendleft((call.args[0], call.at(1), result))


def _is_modest(table: Any) -> bool:
    if hasattr(table, "tocsr"):
        return bool(table.size <= MAX_CELLS)
    is_plain = isinstance(table, (list, tuple)) or hasattr(table, "__array__")
    return is_plain and math.prod(getattr(table, "shape", ())) <= MAX_CELLS


def note_metrics(names: Sequence[str], rows: int) -> None:
    if rows == 1 and _latest:
        _latest[0].metrics.update(names)


def note_prediction(estimator: Any, row: Any, result: Any, method: str) -> None:
    fitted = _fitted(estimator) if capture.rows(row) == 1 else None
    if not (fitted and capture.is_table(fitted.y) and capture.is_table(result)):
        return
    described = structure.describe(estimator)
    key = (*recorder.place().values(), method, repr(described))
    loop = _loops.get(key)
    if loop and loop.last_fit == fit_of(estimator):  # One model that predicts row after row.
        return
    train, steps = _before_transformers(fitted.x, capture.rows(fitted.x))
    row = _before_transformers(row, capture.rows(fitted.x))[0]
    hashes, tested = hash_rows(train), hash_rows(row)
    total = (int(hashes.sum()) + int(tested[0])) % WRAP
    turn = Turn(row, result, total, int(hash_rows(train, fitted.y).sum()), tested[0] in hashes)
    if loop and not loop.goes_on_with(turn):
        loop.emit()
    if not loop or not loop.turns:
        described["steps"] = sorted({*described["steps"], *steps})
        loop = _loops[key] = Loop(fitted._replace(x=train), described, method)
    loop.add(turn, fitted, train)
    _latest.append(loop)
    if len(loop.turns) >= MIN_TURNS:
        recorder.pending[loop] = loop.emit
        if recorder.in_worker:  # It may be ended at any moment.
            recorder.missed("a loop that predicts row by row ran in a worker process")


def end_cell() -> None:
    for held in (_fits, _transforms, _loops, _latest):
        held.clear()


def _fitted(estimator: Any) -> Fitted | None:
    return next((each for each in list(_fits) if each.estimator is estimator), None)


def _before_transformers(table: Any, training_rows: int) -> tuple[Any, set[str]]:
    """A table as it was before the transformers fitted on this turn's rows, and their classes."""
    steps: set[str] = set()
    for transformer, given, result in list(_transforms):
        fitted = _fitted(transformer) if result is table else None
        if fitted and capture.rows(fitted.x) == training_rows:
            table = given
            steps.update(structure.describe(transformer)["steps"])
    return table, steps


class Loop:
    """The turns so far of one statement, with one model's settings."""

    def __init__(self, first: Fitted, described: dict[str, Any], method: str) -> None:
        self.turns: list[Turn] = []
        self.metrics: set[str] = set()
        self.last_fit: int | None = None
        self._first = self._last = first
        self._first_fit = fit_of(first.estimator) if first.recorded else None
        self._described, self._method, self._place = described, method, recorder.place()
        self._inner = None

    def add(self, turn: Turn, fitted: Fitted, train: Any) -> None:
        self.turns.append(turn._replace(row=capture.numbers(turn.row)))
        self.last_fit = fit_of(fitted.estimator)
        self._last, self._inner = fitted._replace(x=train), None if train is fitted.x else fitted.x

    def goes_on_with(self, turn: Turn) -> bool:
        """False where the statement starts again, on other data."""
        if not self.turns or capture.numbers(turn.row).shape != self.turns[0].row.shape:
            return False
        return turn.total == self.turns[0].total or not self._leaves_one_out()

    def _leaves_one_out(self) -> bool:
        """Whether each turn divided the same rows in its own way."""
        first, last = self.turns[0], self.turns[-1]
        return first.total == last.total and first.trained != last.trained

    def emit(self) -> None:
        import numpy as np

        if len(self.turns) >= MIN_TURNS and recorder.admits("loop", *self._place.values()):
            rows = np.vstack([turn.row for turn in self.turns])
            result = np.concatenate([np.asarray(turn.result) for turn in self.turns])
            if self._leaves_one_out():
                self._emit_cross_validation(result)
            else:
                self._emit_prediction(rows, result)
        self.turns = []

    def _emit_cross_validation(self, result: Any) -> None:
        import numpy as np

        first, last = self._first, self._last
        early, late = hash_rows(first.x, first.y), hash_rows(last.x, last.y)
        # The last turn's row is the one that the first turn trained on and the last did not.
        [left_out] = Counter(early.tolist()) - Counter(late.tolist())
        hashes = np.append(late, np.uint64(left_out))
        whole = int(hashes.sum())
        wanted = np.array([(whole - turn.trained) % WRAP for turn in self.turns], dtype="uint64")
        tested, place = positions_in(hashes, wanted), early.tolist().index(left_out)
        if tested.min() < 0:
            return self._lose()
        x, y = (
            np.vstack([capture.numbers(ours), capture.numbers(theirs)[place]])
            for ours, theirs in ((last.x, first.x), (last.y, first.y))
        )
        # In the order of testing, which is the data's own if the loop ran through all of it.
        order = np.array([*dict.fromkeys([*tested.tolist(), *range(len(x))])])
        moved = np.argsort(order).astype("int64")
        scores = class_scores(last.estimator, result) if self._method != "predict" else None
        predictions = capture.numbers(scores.labels if scores else result)
        is_complete = np.array_equal(moved[tested], np.arange(len(x)))
        recorder.emit(
            "cv",
            **self._place,
            estimator=self._described,
            x={**(capture.matrix(x[order]) or {}), "names": capture.names(last.x)},
            y=capture.matrix(y[order]),
            search=False,
            fold_sizes=[len(tested)],  # A score of one row means little, so they are pooled.
            tested=recorder.array(moved[tested]),
            predictions=recorder.array(predictions),
            last_trained=recorder.array(moved[:-1]),
            inner={"x": capture.matrix(self._inner)},
            metrics=sorted(self.metrics),
            out=capture.matrix(result) if is_complete else None,
            **({"scores": recorder.array(scores[0]), "classes": scores[1]} if scores else {}),
        )

    def _emit_prediction(self, rows: Any, result: Any) -> None:
        """Credit all rows to the first turn's model, unless it knew what the others did not."""
        import numpy as np

        known = np.isin(hash_rows(rows), hash_rows(self._first.x)).sum()
        if self._first_fit is None or known - sum(t.seen for t in self.turns) > len(rows) / 2:
            return self._lose()
        fields = {"fit": self._first_fit, "refitted": True, **self._place}
        x = capture.matrix(rows)
        emit_prediction(self._last.estimator, x, len(rows), result, self._method, **fields)

    def _lose(self) -> None:
        recorder.missed("the training rows of a loop that predicts row by row were not followed")
