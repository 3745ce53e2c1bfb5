"""A session that leaves checkpoints between its cells, and may begin from one."""

import copy
import secrets
import time
from collections.abc import Callable
from typing import Any, TypeVar

from grader.execution.checkpoints import (
    ANSWER_SECONDS,
    RECORDS,
    Checkpoint,
    Trail,
    code_of,
    doing_without,
    may_fork_after,
)
from grader.execution.holdings import Holdings, files_under
from grader.execution.job import Job
from grader.execution.launchers import KernelProcess
from grader.execution.run import CellError, ErrorKind
from grader.execution.session import Session

T = TypeVar("T")

WORTH_SECONDS = 0.15
"""Cells that took less than this are quicker to run again than to keep."""
THREAD_END_SECONDS = 0.02


class NotAssured(Exception):
    """A resumed run may differ from a fresh one."""


class ResumedSession(Session):
    """What came before its checkpoint is not run, but answered from the checkpoint's record."""

    def __init__(
        self, process: KernelProcess, job: Job, trail: Trail, origin: Checkpoint | None
    ) -> None:
        super().__init__(process, job, sandboxed=True)
        self._trail, self._origin = trail, origin
        self._recorded = origin.steps if origin else []
        self._steps: list[tuple[object, Any]] = []
        # The cell that was edited is the likeliest to be edited next.
        pairs = enumerate(zip(code_of(job), code_of(trail.job), strict=False))
        self._edited = next((index for index, (new, old) in pairs if new != old), None)
        trail.job = job

    def open(self) -> None:
        trail, origin = self._trail, self._origin
        self.start(trail.workspace, origin.memory - trail.first_memory if origin else 0)
        assert self._client
        self._holdings = Holdings(self._process.pid)
        self._kept_at = time.monotonic()
        if origin:
            self._client.outputs = copy.deepcopy(origin.outputs)
            self._meter.seconds = origin.seconds
        else:
            trail.first_memory = self._holdings.memory()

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
            with doing_without():
                self._leave_checkpoint(index + 1)
            self._meter.skip_pause()
        return stop

    def _step(self, request: object, work: Callable[[], T]) -> T:
        if len(self._steps) < len(self._recorded):
            recorded, answer = self._recorded[len(self._steps)]
            if recorded != request:
                raise NotAssured
        else:
            answer = work()
        self._steps.append((request, answer))
        return copy.copy(answer)  # type: ignore[no-any-return]

    def _leave_checkpoint(self, cells: int) -> None:
        assert self._client
        trail, memory = self._trail, self._holdings.memory()
        if (held := self._holdings.for_checkpoint()) is None:
            time.sleep(THREAD_END_SECONDS)  # One that the cell has joined may still be ending.
            self._kept_at = time.monotonic()
            held = self._holdings.for_checkpoint()
        if held is None or memory > trail.pool.most_bytes:
            return
        folder, files = trail.workspace.folder, files_under(trail.workspace.home)
        address = folder / "sockets" / secrets.token_hex(3)
        deadline = time.monotonic() + ANSWER_SECONDS
        self._drive(
            self._client.request("checkpoint_request", held | {"address": str(address)}),
            lambda: self._meter.alive and time.monotonic() < deadline,
        )
        pid, output = trail.adopt(address, self._process.pid)
        output.close()
        trail.keep(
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
        trail.pool.trim()
        self._kept_at = time.monotonic()

    def _await_ready(self) -> Any:
        self._trail.ready |= super()._await_ready()
        return self._trail.ready

    def _stop(self, kind: ErrorKind, message: str) -> None:
        if self._origin and kind != "timeout":  # The fork itself may be the cause.
            raise NotAssured
        super()._stop(kind, message)
