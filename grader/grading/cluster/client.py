"""The executor that runs jobs on a Dask cluster."""

import contextlib
import dataclasses
import logging
import pickle
import platform
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.errors import GraderError, InputError
from grader.execution.environment import Environment
from grader.execution.executor import Stopped
from grader.execution.job import Job, SandboxPolicy
from grader.execution.kernel_command import probe_setup
from grader.execution.run import Run
from grader.grading.cluster.messages import Answer, WorkerConfig, unpack
from grader.grading.cluster.recipe import describe
from grader.grading.reuse import code_digest

try:
    import dask.config
    import distributed
except ImportError:
    raise InputError(
        "--scheduler needs Dask. Install the grader with its `cluster` extra: "
        'pip install "PATH_TO_THE_GRADER[cluster]"'
    ) from None

ATTEMPTS = 3
PATIENCE_SECONDS = 30.0
"""How long a cluster may be without workers, as while they start or restart."""
_POLL_SECONDS = 0.5
_TRANSFER_SECONDS = 120
_CLOSING_SECONDS = 10
_LEAST_CAPACITY = 8
_GO_ON = "Finished work is kept: run the same command to go on."


class ClusterExecutor:
    """Runs each job as a Dask task. Certificates and timeouts come from Dask's own settings.

    Dask balances the tasks and runs those of a lost worker again. A job is submitted anew only
    for what Dask cannot see: a worker that is unfit, or an answer that is not a valid run.
    """

    def __init__(
        self,
        address: str,
        environment: Environment,
        sandbox: SandboxPolicy,
        *,
        fork: bool,
        private: Sequence[Path],
        packages: Mapping[str, str] | None = None,
    ) -> None:
        self.environment = environment
        self._address = address
        self._config = WorkerConfig(
            describe(environment), probe_setup(), sandbox, fork, tuple(map(str, private)), packages
        )
        self._name = f"grader-{uuid.uuid4().hex}"
        self._task = _task(self._name, code_digest())
        self._lock = threading.RLock()
        self._data_files: Mapping[str, bytes] | None = None
        """The data that the workers hold, once the plug-in is registered."""
        self._workers: set[str] = set()
        self._polled_at = -_POLL_SECONDS
        self._refused: dict[str, str] = {}
        self._lost: set[str] = set()
        self._has_run = self._closed = False
        self._client = _connect(address)
        # The data and a student's files are large by Dask's measure, and meant to be.
        self._quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})

    @property
    def pytest_pool(self) -> None:
        """Each worker has its own."""

    @property
    def capacity(self) -> int:
        """Twice the cluster's threads, so that the next notebook is ready when one is free."""
        return max(2 * sum(self._call(self._client.nthreads).values()), _LEAST_CAPACITY)

    @property
    def warnings(self) -> list[str]:
        lost = "The worker {} was lost. Any notebooks that it had were run again."
        return [*self._refusals(), *map(lost.format, sorted(self._lost))]

    def start(self) -> None:
        """Do nothing: the workers need the data, which comes with the first job."""

    def run(self, job: Job) -> Run:
        shared = self._register_once(job.data_files) == job.data_files
        message = pickle.dumps((dataclasses.replace(job, data_files={}) if shared else job, shared))
        tried: set[str] = set()
        faults: list[str] = []
        died_before = False
        while len(faults) < ATTEMPTS:
            usable = self._wait_for_workers()
            try:
                worker, kind, body = self._submit(message, usable - tried or usable)
                tried.add(worker)
                if kind == "refused":
                    self._refused[worker] = str(body)[:3000]
                    continue
                if kind == "fault":
                    raise GraderError(f"{worker}: {body!s:.3000}")
                run = unpack(body, job, self._config.sandbox)
            except GraderError as error:
                faults.append(str(error))
                continue
            self._has_run = True
            # A machine that shuts down kills the kernel first, which looks like the student's
            # crash. Theirs happens again.
            if died_before or all(error.kind != "died" for error in run.errors):
                return run
            died_before = True
        raise GraderError(" ".join(faults))

    def close(self) -> None:
        """End this batch's kernels on every worker, and leave the cluster running."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        # Closing without a scheduler logs tracebacks about what we have already reported.
        log = logging.getLogger("distributed.client")
        level = log.level
        log.setLevel(logging.CRITICAL)
        with contextlib.suppress(Exception):
            if self._data_files is not None and self._client.status == "running":
                self._client.unregister_worker_plugin(self._name)
        with self._quiet, contextlib.suppress(Exception):
            self._client.close(timeout=_CLOSING_SECONDS)
        log.setLevel(level)

    def _register_once(self, data_files: Mapping[str, bytes]) -> Mapping[str, bytes]:
        """Give the configuration and the data to every worker, present and future."""
        with self._lock:
            if self._data_files is None:
                # Dask's own class and bytes, so that a worker without the grader can load it too.
                plugin: Any = distributed.WorkerPlugin()
                plugin.message = pickle.dumps((self._config, data_files))
                self._data_files = data_files
                self._call(self._client.register_plugin, plugin, name=self._name)
            return self._data_files

    def _submit(self, message: bytes, workers: Collection[str]) -> Answer:
        """Have one of these workers run a job. Raises `GraderError` if none of them answers."""
        done = threading.Event()
        with self._lock:
            future = self._call(
                self._client.submit, self._task, message, workers=list(workers), pure=False
            )
            future.add_done_callback(lambda _: done.set())
        try:
            while not done.wait(_POLL_SECONDS):
                if self._present().isdisjoint(workers):  # Dask would wait for them for ever.
                    raise GraderError(f"{min(workers)} was lost.")
            worker, kind, body = future.result(_TRANSFER_SECONDS)
            if worker not in workers:
                raise GraderError(f"The answer is from {worker!r:.100}, which was not asked.")
            return worker, kind, body
        except (InputError, Stopped):
            raise
        except Exception as error:
            self._call(future.cancel)
            raise GraderError(f"No worker answered: {error}") from error

    def _wait_for_workers(self) -> set[str]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (usable := self._present() - self._refused.keys()):
            if time.monotonic() > deadline or (self._refused and not self._has_run):
                why = self._refusals() or [f"It has had none for {PATIENCE_SECONDS:.0f} seconds."]
                start = f"The cluster at {self._address} has no worker that can run the notebooks."
                raise InputError("\n".join([start, *why, *[_GO_ON] * self._has_run]))
            time.sleep(_POLL_SECONDS)
        return usable

    def _present(self) -> set[str]:
        """The cluster's workers. One answer of the scheduler serves all threads for a moment."""
        with self._lock:
            if self._closed or time.monotonic() - self._polled_at >= _POLL_SECONDS:
                workers = set(self._call(self._client.nthreads))
                if new := workers - self._workers:
                    self._refuse_other_pythons(new)
                self._lost |= self._workers - workers - self._refused.keys()
                self._workers, self._polled_at = workers, time.monotonic()
            return self._workers

    def _refuse_other_pythons(self, workers: Collection[str]) -> None:
        """Code that is sent from another version of Python could crash a worker."""
        ask, here = platform.python_version_tuple, platform.python_version_tuple()[:2]
        found = self._call(self._client.run, ask, workers=list(workers), on_error="ignore")
        for worker in workers:
            self._refused.pop(worker, None)  # It has restarted, perhaps mended.
            if (there := tuple(found.get(worker, here)[:2])) != here:
                self._refused[worker] = (
                    f"Dask runs on Python {'.'.join(there)} there, and on {'.'.join(here)} here."
                )

    def _call(self, method: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        """Call a method of Dask that needs the scheduler."""
        with self._lock:
            if self._closed:
                raise Stopped
            lost = f"The connection to the scheduler at {self._address} was lost. {_GO_ON}"
            if self._client.status != "running":
                raise InputError(lost)
            try:
                return method(*arguments, **keywords)
            except Exception as error:
                raise InputError(lost) from error

    def _refusals(self) -> list[str]:
        """One line for each reason, which a hundred workers may share."""
        by_reason = defaultdict(list)
        for address, reason in sorted(self._refused.copy().items()):
            by_reason[reason].append(address)
        return [
            f"The worker {first} was refused{f', like {len(rest)} more' if rest else ''}. {reason}"
            for reason, (first, *rest) in by_reason.items()
        ]


def _connect(address: str) -> Any:
    if not address.strip():
        raise InputError("The scheduler's address is empty. It looks like tls://HOST:8786.")
    client: Callable[..., Any] = distributed.Client
    try:
        return client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        message = f"Cannot connect to a Dask scheduler at {address}: {error}{cause}"
        raise InputError(message) from None


def _task(plugin: str, digest: str) -> Callable[[bytes], Answer]:
    """The function that a worker calls for each job.

    It is nested so that it is sent as code: the scheduler needs no grader, and a worker that has
    none, or another version, can still say so.
    """

    def run_notebook(message: bytes) -> Answer:
        address = distributed.get_worker().contact_address or ""
        try:
            from grader.grading import reuse

            if reuse.code_digest() != digest:
                why = "It has another version of the grader. Install this one, and restart it."
                return address, "refused", why
            from grader.grading.cluster import worker
        except ImportError as error:
            return address, "refused", f"The grader is not installed on it ({error})."
        return address, *worker.run(plugin, message)

    return run_notebook
