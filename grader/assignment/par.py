"""Par: what a family's standard pipeline predicts for each row, without having seen it."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
from filelock import FileLock

from grader.assignment.cache import cache_folder
from grader.assignment.dataset import Dataset
from grader.assignment.scores import Floats, Ints, target_values
from grader.definitions import FAMILIES, Predictions, Task, task_named


@functools.cache
def _recipe() -> bytes:
    """Changes whenever the standard pipelines do."""
    return Path(__file__).with_name("par_models.py").read_bytes()


class Par:
    def __init__(self, dataset: Dataset, task: Task | str) -> None:
        self.dataset = dataset
        self.task = task_named(task) if isinstance(task, str) else task
        self.target = target_values(dataset, task)
        self._standard: dict[str, Floats] = {}

    def covers(self, family: str) -> bool:
        return self.task.supervised and self.task.name in FAMILIES[family].tasks

    def predictions(
        self, family: str, target: Floats | None = None, train: Ints | None = None
    ) -> Predictions:
        if target is None:
            return Predictions(self.standard(family))
        return Predictions(self.afresh(family, target, train))

    def standard(self, family: str) -> Floats:
        """Out-of-fold predictions of the data's own target, on all rows."""
        if family not in self._standard:
            self._standard[family] = self.afresh(family, self.target)
        return self._standard[family]

    def afresh(self, family: str, target: Floats, train: Ints | None = None) -> Floats:
        """The same for a student's own target, which is NaN in the rows that they dropped.

        With `train`, the pipeline learns from those rows alone.
        """
        rows = b"" if train is None else np.unique(train).tobytes()
        return self._cached(
            family.encode() + target.astype(np.float32).tobytes() + rows,
            lambda models: models.predict(self.dataset, self.task.name, family, target, train),
        )

    @functools.cached_property
    def points(self) -> Floats:
        """The standardised features: the one space in which all clusterings are compared."""
        return self._cached(b"points", lambda models: models.standardised(self.dataset))

    def clusters(self, count: int) -> Floats:
        """Each row's cluster, by K-means on the standardised features."""
        return self._cached(b"%d" % count, lambda models: models.clusters(self.dataset, count))

    def _cached(self, what: bytes, compute: Callable[[ModuleType], Floats]) -> Floats:
        setting = repr((self.dataset.digest, self.dataset.features, self.task.name)).encode()
        key = hashlib.sha256(_recipe() + setting + what).hexdigest()[:32]
        path = cache_folder() / "par" / f"{key}.npy"
        if not path.exists():
            from grader.assignment import par_models

            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    unfinished = path.with_suffix(".part.npy")
                    np.save(unfinished, compute(par_models))
                    unfinished.replace(path)
        return np.asarray(np.load(path, allow_pickle=False), dtype=float)
