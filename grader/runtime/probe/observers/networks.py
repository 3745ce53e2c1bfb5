"""Records neural networks. All the batches that one learns from add up to one fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .. import capture
from ..recorder import recorder
from ..rows import hash_rows
from .predictions import described, output_fields

# Where noise is added to each batch, every row is new.
MAX_CELLS = 4_000_000


class Network:
    """The rows that a network has learned from, and what its outputs mean."""

    def __init__(self, name: str, settings: Mapping[str, Any]) -> None:
        self.has_learned = False
        self._name, self._settings = name, settings
        self._batches: list[tuple[Any, Any]] = []
        self._hashes: set[int] = set()
        self._cells = 0
        self._has_class_loss = self._classifies = False
        self._fit: int | None = None
        self._place: dict[str, int] = {}

    def learn(self, x: Any, y: Any, *, classifies: bool) -> None:
        """Add a batch, and say whether its loss is one for classes."""
        import numpy as np

        self.has_learned = True
        if self._cells > MAX_CELLS:
            return
        hashes = hash_rows(x).tolist()
        new = np.array([row not in self._hashes for row in hashes])
        if not new.any():  # A later epoch.
            return
        if new.mean() < 0.5:  # Otherwise the rest are the data's own duplicates.
            x, y = x[new], None if y is None else y[new]
        self._hashes.update(hashes)
        self._batches.append((x, y))
        self._cells += _cells(x)
        self._has_class_loss, self._fit, self._place = classifies, None, recorder.place()
        recorder.pending_to_end[self] = self.fit

    def knows(self, x: Any) -> bool:
        """Whether it has learned from most of these rows."""
        hashes = hash_rows(x).tolist()
        return 2 * sum(row in self._hashes for row in hashes) > len(hashes)

    def fit(self) -> int:
        """The number of its fit, which is recorded now if it has met new rows."""
        import numpy as np

        if self._fit is None:
            self._fit = recorder.number_fit()
            x = stacked([x for x, _ in self._batches])
            targets = [y for _, y in self._batches]
            y = None if any(each is None for each in targets) else np.vstack(targets)
            self._classifies = self._has_class_loss or bool(
                y is not None and np.isin(y, (0, 1)).all()
            )
            estimator = described(
                self._name, self._settings, classifies=self._classifies, base="NeuralNetwork"
            )
            if recorder.admits("fit", self._name, *self._place.values()):
                data = {"x": capture.matrix(x), "y": capture.matrix(y)}
                recorder.emit("fit", id=self._fit, estimator=estimator, **data, **self._place)
        return self._fit

    def emit_prediction(
        self, x: Any, out: Any, y: Any = None, metrics: Sequence[str] = (), **place: int
    ) -> None:
        """Record outputs, with the true values and the metrics of a comparison with them."""
        fit = self.fit()
        if len(out) != capture.rows(x) or not recorder.admits("predict", *place.values()):
            return
        if self._classifies:
            fields = output_fields(self._probabilities(out), range(max(2, out.shape[1])))
        else:
            fields = output_fields(out)
        recorder.emit("predict", fit=fit, x=capture.matrix(x), **fields, **place)
        if y is None or len(y) != len(out):
            return
        true = capture.matrix(y.argmax(axis=1) if self._classifies and y.shape[1] > 1 else y)
        scores = fields.get("scores" if out.shape[1] > 2 else "chances", fields["out"])
        for name in metrics:
            given = scores if name in ("log_loss", "roc_auc") else fields["out"]
            recorder.emit("metric", names=[name], first=true, second=given, **place)

    def _probabilities(self, out: Any) -> Any:
        import numpy as np

        is_share = out.min() >= 0 and out.max() <= 1
        if out.shape[1] == 1:
            return 0.5 + np.tanh(out / 2) / 2 if self._has_class_loss and not is_share else out
        if is_share:
            return out
        raised = np.exp(out - out.max(axis=1, keepdims=True))
        return raised / raised.sum(axis=1, keepdims=True)


def stacked(batches: list[Any]) -> Any:
    """Batches as one matrix. Sequences of different lengths are padded with zeros."""
    import numpy as np

    if len(batches) == 1:
        return batches[0]
    width = max(batch.shape[1] for batch in batches)
    return np.vstack([np.pad(batch, ((0, 0), (0, width - batch.shape[1]))) for batch in batches])


def _cells(x: Any) -> int:
    return int(x.shape[0] * min(x.shape[1], capture.MAX_COLUMNS))
