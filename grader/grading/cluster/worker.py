"""The grader inside a Dask worker: one local executor for each batch that sends it jobs."""

import dataclasses
import pickle
import threading
from functools import partial
from pathlib import Path
from typing import Any

import dask.config
import distributed

from grader.environments.executor import ChoosingExecutor
from grader.errors import InputError
from grader.execution.executor import EMPTY_JOB, Executor, LocalExecutor, Stopped
from grader.execution.job import Job
from grader.execution.kernel_command import probe_setup
from grader.execution.protections import missing_sandbox
from grader.execution.run import Run
from grader.grading.cluster.messages import AnswerKind, WorkerConfig, pack
from grader.grading.cluster.recipe import follow

IDLE_SECONDS = 600.0
"""How long an unused fork server is kept: a client that was killed never ends its batch."""


def run(plugin_name: str, message: bytes) -> tuple[AnswerKind, object]:
    """Run one job of the batch whose plug-in has this name."""
    try:
        plugin: Any = distributed.get_worker().plugins[plugin_name]
        batch: _Batch = vars(plugin).setdefault("batch", _Batch(plugin.message))
        plugin.teardown = lambda worker: batch.close()
        return "run", pack(batch.run(*pickle.loads(message)))
    except InputError as error:
        return "refused", str(error)
    except Exception as error:
        return "fault", f"{type(error).__name__}: {error}"


class _Batch:
    """One batch on this worker. Its first job checks that the worker is fit for it."""

    def __init__(self, message: bytes) -> None:
        self._message = message
        self._lock = threading.Lock()
        self._executor: Executor | None = None
        self._idle: threading.Timer | None = None
        self._running = 0
        self._closed = False

    def run(self, job: Job, with_shared_data: bool) -> Run:
        with self._lock:
            executor = self._executor or self._open()
            self._running += 1
        try:
            data_files = self._data_files if with_shared_data else job.data_files
            return executor.run(dataclasses.replace(job, data_files=data_files))
        finally:
            with self._lock:
                self._running -= 1
                if self._idle:
                    self._idle.cancel()
                if not self._closed:
                    self._idle = threading.Timer(IDLE_SECONDS, self._close_if_idle)
                    self._idle.daemon = True
                    self._idle.start()

    def close(self) -> None:
        """End the batch's kernels. Takes no lock, as Dask's event loop calls it."""
        self._closed = True
        if executor := self._executor:
            executor.close()

    def _close_if_idle(self) -> None:
        with self._lock:
            if self._executor and not self._running:
                self._executor.close()
                self._executor = None

    def _open(self) -> Executor:
        """Raises `InputError` with the reason why this worker cannot take part."""
        config: WorkerConfig
        config, self._data_files = pickle.loads(self._message)
        if config.sandbox == "required" and (missing := missing_sandbox()):
            raise InputError(f"It cannot sandbox notebooks. {missing}")
        if config.probe != probe_setup():
            raise InputError(
                "It has other plug-ins of the grader. Install the same, and restart it."
            )
        private = [*map(Path, config.private), *_secrets()]
        make = partial(LocalExecutor, sandbox=config.sandbox, fork=config.fork, private=private)
        environment, packages = follow(config.recipe), config.packages
        executor: Executor = (
            make(environment) if packages is None else ChoosingExecutor(environment, make, packages)
        )
        self._executor = executor
        try:
            if self._closed:  # While the environment was being built.
                raise Stopped
            if errors := executor.run(EMPTY_JOB).errors:
                raise InputError(errors[0].message)
        except Exception as error:
            executor.close()
            self._executor = None
            raise InputError(f"It failed on an empty notebook: {error}") from error
        return executor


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
