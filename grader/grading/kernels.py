"""Running a job on a warm parent that starts only when there is something to run."""

import contextlib
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from grader.execution.environment import Environment
from grader.execution.job import Job
from grader.execution.run import Run

if TYPE_CHECKING:
    from grader.execution.runner import Runner

Sandbox = Literal["required", "if-available", "off"]


class Stopped(Exception):
    """Grading was stopped, so this notebook has no result."""


class Place(Protocol):
    """Where a batch's notebooks run: this machine's `Kernels`, or a cluster of them."""

    @property
    def jobs(self) -> int:
        """How many notebooks to have in hand at once, unless told otherwise."""

    @property
    def warnings(self) -> Sequence[str]: ...

    def start(self) -> object: ...

    def run(self, job: Job) -> Run: ...

    def close(self) -> None: ...


class Kernels:
    """One warm parent, shared by any number of threads."""

    warnings: Sequence[str] = ()

    def __init__(
        self,
        environment: Environment,
        sandbox: Sandbox,
        *,
        fork: bool = True,
        private: Sequence[Path] = (),
    ) -> None:
        self.closed = False
        self._environment = environment
        self._sandbox: Sandbox = sandbox
        self._fork = fork
        self._private = private
        self._runner: Runner | None = None
        self._stack = contextlib.ExitStack()
        self._lock = threading.Lock()

    @property
    def jobs(self) -> int:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def start(self) -> "Runner":
        """Begin to warm up, unless that has been done, and return at once."""
        with self._lock:
            if self.closed:
                raise Stopped
            if self._runner is None:
                from grader.execution.runner import Runner

                self._runner = self._stack.enter_context(
                    Runner(self._environment, self._sandbox, fork=self._fork, private=self._private)
                )
            return self._runner

    def run(self, job: Job) -> Run:
        return run_job(job, self)

    def close(self) -> None:
        with self._lock:
            self.closed = True
            self._stack.close()


def run_job(job: Job, kernels: Kernels) -> Run:
    """Run one notebook. The job and the run are plain data, and may cross machines."""
    try:
        return kernels.start().run(job)
    finally:
        # A kernel that we ended looks just like one that the student crashed.
        if kernels.closed:
            raise Stopped
