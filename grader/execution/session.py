"""One live kernel, running cells under a job's limits."""

import asyncio
import contextlib
import json
import math
import signal
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any

from grader.errors import GraderError
from grader.execution import bounds, progress
from grader.execution.client import Client
from grader.execution.job import Job
from grader.execution.launchers import START_SECONDS, KernelProcess, kill_descendants
from grader.execution.meter import Meter
from grader.execution.run import CellError, ErrorKind
from grader.execution.workspace import Workspace

TICK = 0.1
GRACE_SECONDS = 3
"""How long an interrupted cell may take to stop."""
WALL_CLOCK_FACTOR = 20
"""The backstop: on the wall clock, a cell gets this many times its limit."""
WAITING_SHARE = 0.1
"""How much waiting for a turn counts towards it. Child processes get a tenth of a fair turn."""
STOPPED = "The later cells did not run."


class Session:
    """A live kernel. Call `start`, `run_all`, then `ask` while `alive`, and always `close`."""

    def __init__(self, process: KernelProcess, job: Job, *, sandboxed: bool) -> None:
        self._process = process
        self._job = job
        self._sandboxed = sandboxed
        self._loop = asyncio.SelectorEventLoop()  # The only kind that zmq can use on Windows.
        self._client: Client | None = None
        self._ending = threading.Lock()
        self._exit_code: int | None = None
        self.alive = True
        self.versions: dict[str, str] = {}

    def start(self, workspace: Workspace, used_bytes: int = 0) -> None:
        """Connect to the kernel. A resumed one has used some of the notebook's memory."""
        ready = self._await_ready()
        self.versions = ready["versions"]
        memory = self._job.limits.memory_mb * bounds.MB - used_bytes
        self._meter = Meter(self._process.pid, workspace.home, memory)
        self._client = Client(workspace.connection | ready["ports"])
        self._client.add_cells(self._job.notebook.cells)
        deadline = time.monotonic() + START_SECONDS
        if not self._drive(
            self._client.greet(), lambda: self._meter.alive and time.monotonic() < deadline
        ):
            raise GraderError("The kernel did not answer.")

    @property
    def seconds(self) -> float:
        """The time that the kernel has used."""
        return self._meter.seconds

    def run_all(self, only: int | None = None) -> dict[int, CellError]:
        """Run the cells while the kernel lives. Returns, by cell, what stopped any from outside."""
        stops = {}
        for index, cell in enumerate(self._job.notebook.cells):
            if only is not None and cell.number != only:
                continue
            if self.alive and cell.kind == "code" and (stop := self._run(index)):
                stops[cell.number] = stop
        return stops

    def ask(self, question: bytes, seconds: float, *, reseed: bool) -> bytes | str:
        """The notebook's answer to a test's question, or words for what its code did instead."""
        assert self._client
        self._meter.skip_pause()
        self._begin(0, seconds, math.inf)
        answered = self._drive(self._client.ask(question, reseed=reseed), self._watch)
        if answered and self._meter.read():
            self._check_room()
        if self._error is None:
            return self._client.answer
        return {
            "timeout": f"ran for more than {seconds:g} seconds",
            "memory": "ran out of memory",
            "limit": "used too many processes, threads or files",
        }.get(self._error.kind, "crashed Python")

    def _begin(self, number: int, seconds: float, total_seconds: float) -> None:
        self._number, self._allowed, self._allowed_in_all = number, seconds, total_seconds
        self._error: CellError | None = None
        self._interrupted_at: float | None = None
        self._began = self._meter.seconds
        self._deadline = self._clock() + WALL_CLOCK_FACTOR * (seconds + GRACE_SECONDS)

    def _clock(self) -> float:
        return time.monotonic() - (1 - WAITING_SHARE) * self._meter.waited

    def _run(self, index: int) -> CellError | None:
        """Run one cell. Returns what stopped it from outside; the kernel records its exceptions."""
        assert self._client
        number, limits = self._job.notebook.cells[index].number, self._job.limits
        self._begin(number, limits.cell_seconds, limits.notebook_seconds)
        with progress.cell(number, len(self._job.notebook.cells)):
            if not self._drive(self._client.run_cell(index, self._number), self._watch):
                return self._error
        if self._meter.read() and not self._check_room():
            return self._error
        if self._client.reply.get("exit"):
            self._stop("died", "The notebook called exit(), which shuts its kernel down.")
        elif self._meter.seconds > self._allowed_in_all:
            self._stop("timeout", self._notebook_timeout())
        return self._error

    def outputs(self, index: int) -> list[dict[str, Any]]:
        assert self._client
        return self._client.outputs.of(index)

    def end(self) -> int:
        """Kill the kernel and all that it started, from any thread. Returns its exit code."""
        with self._ending:
            if self.alive:
                self.alive = False
                if not self._sandboxed:
                    kill_descendants(self._process.pid)
                self._exit_code = self._process.end()
            if self._exit_code is None:
                raise GraderError("The kernel was lost with the fork server.")
            return self._exit_code

    def close(self) -> None:
        with contextlib.suppress(GraderError):
            self.end()
        self._process.output.close()
        if self._client:
            self._client.close()
        self._loop.close()

    def _await_ready(self) -> Any:
        def give_up() -> None:
            with contextlib.suppress(GraderError):
                self.end()

        timer = threading.Timer(START_SECONDS, give_up)
        timer.start()
        said = b""
        try:
            for line in self._process.output:
                if line.startswith(b"ready {"):
                    return json.loads(line.removeprefix(b"ready "))
                said = (said + line)[-2000:]
        finally:
            timer.cancel()
        raise GraderError(f"The kernel did not start. {said.decode(errors='replace')}")

    def _drive(self, work: Coroutine[Any, Any, None], go_on: Callable[[], bool]) -> bool:
        """Do `work`, asking `go_on` at every tick. Returns whether it finished."""
        task = self._loop.create_task(work)
        try:
            while not self._loop.run_until_complete(asyncio.wait([task], timeout=TICK))[0]:
                if not go_on():
                    return False
            task.result()
            return True
        finally:
            if pending := asyncio.all_tasks(self._loop):
                for leftover in pending:
                    leftover.cancel()
                self._loop.run_until_complete(asyncio.gather(*pending, return_exceptions=True))

    def _watch(self) -> bool:
        if not self._meter.alive:
            self._died()
            return False
        self._meter.read()
        return self._check_room() and self._check_time()

    def _check_room(self) -> bool:
        if excess := self._meter.over_limit():
            self._stop("limit", f"The notebook {excess}.")
        elif self._meter.over_memory():
            self._stop("memory", out_of_memory(self._job))
        return self.alive

    def _check_time(self) -> bool:
        seconds = self._meter.seconds
        overdue = self._clock() > self._deadline
        if seconds > self._allowed_in_all:
            message = self._notebook_timeout()
        elif seconds - self._began > self._allowed or overdue:
            message = f"This cell ran for more than {self._allowed:g} seconds."
        else:
            return True
        if self._interrupted_at is None:
            self._interrupted_at = seconds
            self._error = CellError(cell=self._number, kind="timeout", message=message)
            self._process.interrupt()
        elif seconds - self._interrupted_at > GRACE_SECONDS or overdue:
            self._stop("timeout", f"{message} It did not stop when interrupted.")
        return self.alive

    def _died(self) -> None:
        code = self.end()
        if self._error:
            self._stop("timeout", self._error.message)
        elif self._meter.nearly_out_of_memory:  # C code seldom survives a refused allocation.
            self._stop("memory", out_of_memory(self._job))
        else:
            how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            self._stop("died", f"Python stopped in this cell ({how}).")

    def _stop(self, kind: ErrorKind, message: str) -> None:
        self.end()
        later = self._job.notebook.cells
        if any(c.number > self._number and c.kind == "code" and c.source.strip() for c in later):
            message = f"{message} {STOPPED}"
        self._error = CellError(cell=self._number, kind=kind, message=message)

    def _notebook_timeout(self) -> str:
        return f"The notebook ran for more than {self._job.limits.notebook_seconds:g} seconds."


def out_of_memory(job: Job) -> str:
    return f"Out of memory: a notebook may use {job.limits.memory_mb:,} MB."
