"""Executors, which run jobs: the interface, and the one that uses this machine."""

import asyncio
import contextlib
import functools
import logging
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import psutil

from grader.errors import GraderError, InputError
from grader.execution import cores
from grader.execution.building import Stopped as Stopped
from grader.execution.canary import failure, run_canary
from grader.execution.environment import Environment
from grader.execution.job import Job, SandboxPolicy
from grader.execution.kernel_command import LATE_IMPORT, kernel_command
from grader.execution.launchers import ForkLauncher, FreshLauncher
from grader.execution.protections import (
    missing_sandbox,
    missing_seccomp,
    sandbox_exec,
    ways_to_grade,
)
from grader.execution.pytest_bridge.driver.processes import PytestPool
from grader.execution.run import Run
from grader.execution.self_test import require_working_probe
from grader.execution.workspace import Workspace, remove, workspace
from grader.intake.notebook import Cell, Notebook

if TYPE_CHECKING:
    from grader.execution.pytest_bridge.driver.suite_run import SuiteRun
    from grader.execution.session import Session

EMPTY_JOB = Job(Notebook(name="empty.ipynb", cells=[Cell(number=1, kind="code", source="0")]), {})
START_ATTEMPTS = 3
LONGEST_TEMP_PATH = 60
"""A Unix socket's whole path must fit in about 100 bytes."""


class Executor(Protocol):
    """Runs jobs, from any number of threads. A job and its run are plain data."""

    environment: Environment

    @property
    def capacity(self) -> int:
        """How many jobs to give it at once."""

    @property
    def warnings(self) -> Sequence[str]: ...

    def start(self) -> object:
        """Begin to get ready for a job, and return at once."""

    @property
    def pytest_pool(self) -> PytestPool | None:
        """The processes for the instructor's tests, once it has started on this machine."""

    def run(self, job: Job) -> Run:
        """Run one notebook. Raises `GraderError` for a fault that is not the notebook's."""

    def close(self) -> None:
        """End the running jobs, whose `run` then raises `Stopped`. Any thread may call it."""


class LocalExecutor:
    """Runs each job on this machine, in a kernel and a folder of its own.

    Nothing starts before `start`, `run` or a `with` block. `private` names folders that a
    notebook must never read, even inside a readable one. With `other_user`, the environment's
    Python starts each kernel as a user who owns nothing else, which stands in for Landlock.
    The `unused` libraries are not loaded ahead, which suits only one job at a time.
    """

    warnings: Sequence[str] = ()

    def __init__(
        self,
        environment: Environment,
        sandbox: SandboxPolicy,
        *,
        fork: bool = True,
        probe: bool = True,
        private: Sequence[Path] = (),
        other_user: bool = False,
        unused: frozenset[str] = frozenset(),
    ) -> None:
        self.environment = environment
        self._sandbox = sandbox
        self._fork = fork and sys.platform == "linux"
        self._probe = probe
        self._private = [path.resolve() for path in private]
        self._other_user = other_user
        self._unused = unused
        self._lock = threading.Lock()
        self._canary_lock = threading.Lock()
        self._canary_failure: str | None = None
        self._sessions: set[Session] = set()
        self._launcher: ForkLauncher | FreshLauncher | None = None
        self._closed = False

    @property
    def capacity(self) -> int:
        return cores.usable()

    @property
    def pytest_pool(self) -> PytestPool | None:
        return self._pytest_pool if self._launcher else None

    @functools.cached_property
    def sandboxed(self) -> bool:
        return self._sandbox != "off" and not self._missing_sandbox()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(self, job: Job) -> Run:
        self.prove_sandbox()
        if self._probe:
            require_working_probe(self.environment, self.run_unchecked)
        return self.run_unchecked(job)

    def prove_sandbox(self) -> None:
        """Run the canary, once. Raises `InputError` if it fails and the sandbox is required.

        An optional sandbox is tested only on macOS, where a profile can stop all work.
        """
        required = self._sandbox == "required"
        with self._canary_lock:
            if self._canary_failure is None and (required or (self.sandboxed and sandbox_exec())):
                self._canary_failure = failure(run_canary(self.run_unchecked))
                if self._canary_failure and not required:
                    _warn_unconfined(self._canary_failure)
                    self.sandboxed = False
                    self._replace_launcher()
        if self._canary_failure and required:
            raise InputError(f"{self._canary_failure}\nNo notebook was run. {ways_to_grade()}")

    def run_unchecked(self, job: Job) -> Run:
        """Run a job, whether or not the sandbox and the probe have passed their tests."""
        if _in_event_loop():  # As when called from a notebook: two loops cannot share a thread.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(self.run_unchecked, job).result()
        run = self._record(job)
        if self._unused and any(note.message == LATE_IMPORT for note in run.notes):
            self._unused = frozenset()  # So that it has just what it would have in a class.
            self._replace_launcher()
            return self._record(job)
        return run

    def _replace_launcher(self) -> None:
        with self._lock:
            self._refuse_if_closed()
            if self._launcher:
                self._launcher.close()
            self._launcher = self._new_launcher()

    def _record(self, job: Job) -> Run:
        # nbclient is slow to import, and a class that is only rescored never needs it.
        from grader.execution.recording import record

        try:
            with contextlib.ExitStack() as stack:
                suite_run = self._suite_run(job, stack)
                session, folder = stack.enter_context(self._kernel(job))
                if suite_run:
                    suite_run.prepare()  # pytest has been starting alongside the kernel.
                return record(job, session, folder, suite_run, sandboxed=self.sandboxed)
        except (OSError, psutil.Error) as error:
            raise GraderError(f"The notebook could not be run: {error}") from error
        finally:
            self._refuse_if_closed()  # A kernel that we ended looks like one that crashed.

    def close(self) -> None:
        with self._lock:
            self._closed = True
            sessions, launcher, self._launcher = list(self._sessions), self._launcher, None
        for session in sessions:
            with contextlib.suppress(GraderError):
                session.end()
        if launcher:
            self._pytest_pool.close()
            launcher.close()
            remove(self._scratch)

    def _suite_run(self, job: Job, stack: contextlib.ExitStack) -> "SuiteRun | None":
        from grader.execution.pytest_bridge.driver.suite_run import SuiteRun

        if (suite := job.suite) is None:
            return None
        self.start()
        return SuiteRun(
            job, self._kernel, lambda: self._pytest_pool.acquire(suite, job.data_files), stack
        )

    @contextlib.contextmanager
    def _kernel(self, job: Job) -> Iterator[tuple["Session", Workspace]]:
        """A kernel that answers. One that fails to start is no fault of the notebook's."""
        from grader.execution.session import Session

        for attempts_left in reversed(range(START_ATTEMPTS)):
            launcher = self.start()
            with contextlib.ExitStack() as stack:
                folder = stack.enter_context(workspace(self._scratch, job))
                try:
                    session = Session(launcher.launch(folder.folder), job, sandboxed=self.sandboxed)
                    stack.callback(self._forget, session)
                    with self._lock:
                        self._sessions.add(session)
                    self._refuse_if_closed()
                    session.start(folder)
                except (GraderError, OSError, psutil.Error):
                    if attempts_left:
                        continue
                    raise
                yield session, folder
                return

    def _forget(self, session: "Session") -> None:
        session.close()
        with self._lock:
            self._sessions.discard(session)

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise Stopped

    def start(self) -> ForkLauncher | FreshLauncher:
        with self._lock:
            self._refuse_if_closed()
            if self._launcher is None:
                if self._sandbox != "off" and (missing := self._missing_sandbox()):
                    if self._sandbox == "required":
                        raise InputError(
                            f"Notebooks cannot be sandboxed on this machine. {missing} "
                            + ways_to_grade()
                        )
                    _warn_unconfined(missing)
                self._scratch = _make_scratch()
                self._pytest_pool = PytestPool(self._scratch, fork=self._fork, unused=self._unused)
                self._launcher = self._new_launcher()
            return self._launcher

    def _missing_sandbox(self) -> str | None:
        return missing_seccomp() if self._other_user else missing_sandbox()

    def _new_launcher(self) -> ForkLauncher | FreshLauncher:
        command = kernel_command(
            self.environment,
            self._scratch,
            sandboxed=self.sandboxed,
            probe=self._probe,
            private=self._private,
            other_user=self._other_user,
            unused=self._unused,
        )
        return ForkLauncher(command) if self._fork else FreshLauncher(command)


@functools.cache
def _warn_unconfined(reason: str) -> None:
    """Said once, however many environments there are."""
    message = "Running without a sandbox, so a notebook can reach your files and the network. %s"
    logging.getLogger("grader").warning(message, reason)


def _make_scratch() -> Path:
    temp = Path(tempfile.gettempdir()).resolve()
    if sys.platform != "win32" and len(bytes(temp)) > LONGEST_TEMP_PATH:
        temp = Path("/tmp").resolve()
    return Path(tempfile.mkdtemp(prefix="grader-", dir=temp))


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
