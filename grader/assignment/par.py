"""Par: what a family's standard pipeline predicts for each row, without having seen it."""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import numpy as np
from filelock import FileLock

from grader.assignment.cache import cache_folder
from grader.assignment.dataset import Dataset
from grader.assignment.scores import Floats, Ints, target_values
from grader.definitions import FAMILIES, Lazy, Predictions, Task, columns, encoders

# scikit-learn is imported only when par is not yet cached.
_predict = Lazy("grader.assignment.predicting.predict")
_forecast = Lazy("grader.assignment.forecasting.forecast")
_standardised = Lazy("grader.assignment.pipelines.standardised")
_clusters = Lazy("grader.assignment.pipelines.clusters")
_MODULES = ("pipelines", "predicting", "kernel_machines", "forecasting", "dates")


class Par:
    """The standard pipelines' results on one data set, each computed once and kept on disk."""

    def __init__(self, dataset: Dataset, task: Task) -> None:
        self.dataset, self.task = dataset, task
        self.target = target_values(dataset, self.task)
        periods = dataset.periods
        self._order = periods is not None and hashlib.sha256(periods.tobytes()).hexdigest()
        self._on_own_target: dict[str, Predictions] = {}

    def covers(self, family: str) -> bool:
        return self.task.supervised and self.task.name in FAMILIES[family].tasks

    def predictions(
        self,
        family: str,
        target: Floats | None = None,
        train: Ints | None = None,
        horizon: int | None = None,
        *,
        seasonal: bool = False,
    ) -> Predictions:
        """Out-of-fold predictions for all rows or, with `train`, from those rows for the rest.

        `target` replaces the data's own with a student's, which is NaN in rows that they dropped.
        In a series, par sees true values from `horizon` periods back or, with None, only those of
        `train`. With a horizon it uses the calendar only if `seasonal`: about the best to be had.
        """
        if target is None and train is None and horizon is None:
            if family not in self._on_own_target:
                self._on_own_target[family] = self.predictions(family, self.target)
            return self._on_own_target[family]
        truth, record = self.target if target is None else target, FAMILIES[family]
        definition = (
            (record.par, record.steps, record.max_training_rows, record.slow),
            FAMILIES.plugin_of(family),
            (family, horizon, seasonal) if self.dataset.time else None,
        )
        rows = b"" if train is None else np.unique(train).tobytes()
        key = repr(definition).encode() + truth.astype(np.float32).tobytes() + rows

        job = (self.dataset, self.task, record, truth, train)
        found = self._cached(
            key, lambda: _forecast(*job, horizon, seasonal) if self.dataset.time else _predict(*job)
        )
        return Predictions(found[:, 0], found[:, 1:] if self.task.has_classes else None)

    @functools.cached_property
    def points(self) -> Floats:
        """The standardised features: the one space in which all clusterings are compared."""
        return self._cached(b"points", lambda: _standardised(self.dataset))

    def clusters(self, count: int, family: str = "kmeans") -> Floats:
        """Each row's cluster, by the family's par estimator on the standardised features."""
        estimator = FAMILIES[family].par[self.task.name]
        key = repr((estimator, count, FAMILIES.plugin_of(family))).encode()
        return self._cached(key, lambda: _clusters(self.dataset, estimator, count))

    def _cached(self, what: bytes, compute: Callable[[], Floats]) -> Floats:
        """Read the array from the cache, or compute it. Marking goes on without a usable cache."""
        data = repr(
            (self.dataset.digest, self.dataset.features, self._order, self.task.name)
        ).encode()
        key = hashlib.sha256(_code_version() + data + what).hexdigest()[:32]
        path = cache_folder() / "par" / f"{key}.npy"
        if (found := _read(path)) is not None:
            return found
        with contextlib.ExitStack() as lock:
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                lock.enter_context(FileLock(path.with_suffix(".lock")))
            if (found := _read(path)) is None:
                found = compute()
                with contextlib.suppress(OSError):
                    unfinished = path.with_suffix(".part.npy")
                    np.save(unfinished, found)
                    unfinished.replace(path)
            return found


def _read(path: Path) -> Floats | None:
    try:
        return np.asarray(np.load(path, allow_pickle=False), dtype=float)
    except (OSError, ValueError, EOFError):
        return None


@functools.cache
def _code_version() -> bytes:
    """Bytes that change with scikit-learn, the standard pipelines and the kinds of column."""
    sources = [Path(__file__).with_name(f"{name}.py") for name in _MODULES]
    sources += [Path(module.__file__ or "") for module in (columns, encoders)]
    return version("scikit-learn").encode() + b"".join(map(Path.read_bytes, sources))
