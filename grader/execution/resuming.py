"""The executor of `check --watch`, which repeats as little of a notebook's last run as it can."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.execution import progress
from grader.execution.checkpoints import Chain, Checkpoints, ignoring_faults
from grader.execution.code_only import active_cells, carried_over, code_only
from grader.execution.environment import Environment
from grader.execution.executor import LocalExecutor
from grader.execution.job import Job, SandboxPolicy
from grader.execution.launchers import ForkLauncher
from grader.execution.resumed_session import CannotResume, ResumedSession
from grader.execution.run import Run
from grader.execution.session import Session
from grader.execution.workspace import Workspace

Name = tuple[str | bytes, ...]


class ResumingExecutor(LocalExecutor):
    """Runs one job at a time: not at all if its code is as before, or else from a checkpoint.

    Checkpoints need the sandbox, without which nobody knows what else a notebook has changed.
    """

    def __init__(
        self,
        environment: Environment,
        sandbox: SandboxPolicy,
        checkpoints: Checkpoints,
        *,
        fork: bool = True,
        private: Sequence[Path] = (),
    ) -> None:
        super().__init__(environment, sandbox, fork=fork, private=private)
        self._checkpoints = checkpoints
        self._last: dict[Name, tuple[Job, Run]] = {}
        self._chains: dict[Name, Chain] = {}
        self._current: Job | None = None
        self._resumed = False

    def run(self, job: Job) -> Run:
        code, name = code_only(job), _name(job)
        with self._checkpoints.lock:
            if name not in self._last or self._last[name][0] != code:
                with progress.numbered(active_cells(job), len(job.notebook.cells)):
                    self._last[name] = code, self._run_code(code)
            return carried_over(self._last[name][1], active_cells(code), job)

    def close(self) -> None:
        super().close()  # The checkpoints end with the fork server.
        for name in list(self._chains):
            self._close_chain(name)

    def _run_code(self, job: Job) -> Run:
        self._current, self._resumed = job, False
        with contextlib.suppress(CannotResume):
            run = super().run(job)
            if not (self._resumed and any(error.kind == "memory" for error in run.errors)):
                return run
        self._close_chain(_name(job))
        return super().run(job)

    @contextlib.contextmanager
    def _kernel(self, job: Job) -> Iterator[tuple[Session, Workspace]]:
        launcher = self.start()
        with contextlib.ExitStack() as stack:
            # Not the kernels of the probe's self-test, nor those that a test has to start again.
            if job is self._current and self.sandboxed and isinstance(launcher, ForkLauncher):
                kernel = self._resume(job, stack) or self._begin(job, launcher, stack)
            else:
                kernel = None
            yield kernel or stack.enter_context(super()._kernel(job))

    def _resume(self, job: Job, stack: contextlib.ExitStack) -> tuple[Session, Workspace] | None:
        with ignoring_faults():
            if (chain := self._chains.get(_name(job))) and (origin := chain.rewind(job)):
                session = ResumedSession(chain.resume(origin), job, chain, origin)
                self._open(session, stack)
                self._resumed = True
                return session, chain.workspace
        return None

    def _begin(
        self, job: Job, launcher: ForkLauncher, stack: contextlib.ExitStack
    ) -> tuple[Session, Workspace] | None:
        name = _name(job)
        self._close_chain(name)
        last = self._last[name][0] if name in self._last else job
        chain = self._chains[name] = Chain(launcher, self._checkpoints, last)
        with ignoring_faults():
            session = ResumedSession(chain.begin(self._scratch, job), job, chain, None)
            self._open(session, stack)
            return session, chain.workspace
        return None

    def _open(self, session: ResumedSession, stack: contextlib.ExitStack) -> None:
        with contextlib.ExitStack() as attempt:
            attempt.callback(self._forget, session)
            with self._lock:
                self._sessions.add(session)
            self._refuse_if_closed()
            session.open()
            stack.enter_context(attempt.pop_all())

    def _close_chain(self, name: Name) -> None:
        if chain := self._chains.pop(name, None):
            chain.close()


def _name(job: Job) -> Name:
    """What tells the jobs of one check apart: it may try two copies of the data."""
    return job.notebook.name, *job.data_files.values()
