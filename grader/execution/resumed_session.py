"""A session that leaves checkpoints between its cells, and may begin from one."""

import copy
import secrets
import time
from collections.abc import Callable
from typing import Any, TypeVar

from grader.execution.checkpoints import (
    ANSWER_SECONDS,
    RECORDS,
    Chain,
    Checkpoint,
    code_of,
    ignoring_faults,
    may_fork_after,
)
from grader.execution.job import Job
from grader.execution.launchers import KernelProcess
from grader.execution.resources import KernelResources, files_under
from grader.execution.run import CellError, ErrorKind
from grader.execution.session import Session

T = TypeVar("T")

WORTH_SECONDS = 0.15
"""Cells that took less than this are quicker to run again than to keep."""
THREAD_END_SECONDS = 0.02


class CannotResume(Exception):
    """A resumed run may differ from a fresh one."""


class ResumedSession(Session):
    """What came before its checkpoint is not run, but answered from the checkpoint's record."""

    def __init__(
        self, process: KernelProcess, job: Job, chain: Chain, origin: Checkpoint | None
    ) -> None:
        super().__init__(process, job, sandboxed=True)
        self._chain, self._origin = chain, origin
        self._recorded = origin.steps if origin else []
        self._steps: list[tuple[object, Any]] = []
        # The cell that was edited is the likeliest to be edited next.
        pairs = enumerate(zip(code_of(job), code_of(chain.job), strict=False))
        self._edited = next((index for index, (new, old) in pairs if new != old), None)
        chain.job = job

    def open(self) -> None:
        chain, origin = self._chain, self._origin
        self.start(chain.workspace, origin.memory - chain.first_memory if origin else 0)
        assert self._client
        self._resources = KernelResources(self._process.pid)
        self._kept_at = time.monotonic()
        if origin:
            self._client.outputs = copy.deepcopy(origin.outputs)
            self._meter.seconds = origin.seconds
        else:
            chain.first_memory = self._resources.memory()

    def ask(self, question: bytes, seconds: float, *, reseed: bool) -> bytes | str:
        ask = super().ask
        return self._step((question, seconds), lambda: ask(question, seconds, reseed=reseed))

    def _run(self, index: int) -> CellError | None:
        run = super()._run
        stop = self._step(self._job.notebook.cells[index], lambda: run(index))
        is_worth = time.monotonic() - self._kept_at >= WORTH_SECONDS or index + 1 == self._edited
        is_new = len(self._steps) > len(self._recorded)
        if self.alive and is_new and is_worth and may_fork_after(self._job, index + 1):
            self._meter.read()
            with ignoring_faults():
                self._leave_checkpoint(index + 1)
            self._meter.skip_pause()
        return stop

    def _step(self, request: object, work: Callable[[], T]) -> T:
        if len(self._steps) < len(self._recorded):
            recorded, answer = self._recorded[len(self._steps)]
            if recorded != request:
                raise CannotResume
        else:
            answer = work()
        self._steps.append((request, answer))
        return copy.copy(answer)  # type: ignore[no-any-return]

    def _leave_checkpoint(self, cells: int) -> None:
        assert self._client
        chain, memory = self._chain, self._resources.memory()
        if (held := self._resources.for_checkpoint()) is None:
            time.sleep(THREAD_END_SECONDS)  # One that the cell has joined may still be ending.
            self._kept_at = time.monotonic()
            held = self._resources.for_checkpoint()
        if held is None or memory > chain.pool.most_bytes:
            return
        folder, files = chain.workspace.folder, files_under(chain.workspace.home)
        address = folder / "sockets" / secrets.token_hex(3)
        deadline = time.monotonic() + ANSWER_SECONDS
        self._drive(
            self._client.request("checkpoint_request", held | {"address": str(address)}),
            lambda: self._meter.alive and time.monotonic() < deadline,
        )
        pid, output = chain.adopt(address, self._process.pid)
        output.close()
        chain.keep(
            Checkpoint(
                pid,
                address,
                code=code_of(self._job)[:cells],
                steps=list(self._steps),
                outputs=copy.deepcopy(self._client.outputs),
                files=files,
                record_sizes=[(folder / name).stat().st_size for name in RECORDS],
                seconds=self.seconds,
                memory=memory,
            )
        )
        chain.pool.trim()
        self._kept_at = time.monotonic()

    def _await_ready(self) -> Any:
        self._chain.ready |= super()._await_ready()
        return self._chain.ready

    def _stop(self, kind: ErrorKind, message: str) -> None:
        if self._origin and kind != "timeout":  # The fork itself may be the cause.
            raise CannotResume
        super()._stop(kind, message)
