"""What runs in a Dask worker's process: one warm parent for each batch that it is admitted to."""

import dataclasses
import pickle
import threading
import time
from pathlib import Path

import dask.config
import distributed

from grader.assignment.rubric import Limits
from grader.errors import InputError
from grader.execution.executor import Stopped
from grader.execution.job import Job
from grader.execution.protections import missing_sandbox
from grader.execution.run import Run
from grader.grading.cluster.messages import Terms, pack
from grader.grading.cluster.recipe import follow
from grader.grading.kernels import Kernels, run_job
from grader.intake.notebook import Cell, Notebook

IDLE_SECONDS = 600.0
"""A batch whose client was killed never says that it is over."""

_TRIAL = Job(
    notebook=Notebook(name="trial.ipynb", cells=[Cell(number=1, kind="code", source="pass")]),
    files={},
    data_name=None,
    data=None,
    limits=Limits(),
)


class _Batch:
    def __init__(self, terms: Terms) -> None:
        private = [*map(Path, terms.private), *_secrets()]
        self.kernels = Kernels(
            follow(terms.recipe), terms.sandbox, fork=terms.fork, private=private
        )
        self._data = terms.data
        self._running: list[None] = []
        self._last_used = time.monotonic()

    def run(self, job: Job) -> Run:
        self._running.append(None)
        try:
            return run_job(dataclasses.replace(job, data=self._data), self.kernels)
        finally:
            self._last_used = time.monotonic()
            self._running.pop()

    @property
    def abandoned(self) -> bool:
        return not self._running and time.monotonic() - self._last_used > IDLE_SECONDS


_batches: dict[str, _Batch] = {}


def admit(name: str, pickled_terms: bytes) -> None:
    """Raises `InputError` with the reason why this worker cannot take part."""
    terms: Terms = pickle.loads(pickled_terms)
    if terms.sandbox == "required" and (missing := missing_sandbox()):
        raise InputError(f"It cannot sandbox notebooks. {missing}")
    finish(name)
    batch = _batches[name] = _Batch(terms)
    threading.Thread(target=_finish_when_abandoned, args=(name, batch), daemon=True).start()
    try:
        if errors := run_job(_TRIAL, batch.kernels).errors:
            raise InputError(f"It failed on an empty notebook: {errors[0].message}")
    except BaseException:
        finish(name)
        raise


def run(name: str, pickled_job: bytes) -> tuple[bytes, bytes] | None:
    """None if this worker has to be admitted again, as after a restart."""
    try:
        return pack(batch.run(pickle.loads(pickled_job))) if (batch := _batches.get(name)) else None
    except Stopped:
        return None


def finish(name: str) -> None:
    if batch := _batches.pop(name, None):
        batch.kernels.close()


def _finish_when_abandoned(name: str, batch: _Batch) -> None:
    while not batch.kernels._closed:
        if batch.abandoned:
            finish(name)
        time.sleep(1)


def _secrets() -> list[Path]:
    """Dask's keys, settings and spilled results, which may lie where a notebook could read."""
    worker = distributed.get_worker()
    roles = ("client", "scheduler", "worker")
    keys = [
        getattr(worker.security, f"tls_{role}_{part}") for role in roles for part in ("key", "cert")
    ]
    # A key can also be given as its own text.
    files = [key for key in keys if key and "\n" not in key]
    return list(map(Path, [worker.local_directory, *dask.config.paths, *files]))
