"""Forks of the kernel that run tasks on idle cores. They are in its sandbox, under its limits.

A worker sends back each result with what the task printed, warned of and left for the probe. The
kernel takes these in the tasks' order. If anything else happens, such as an error, the worker
ends and the kernel runs that task itself, so that it happens there just as in sequence.
"""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from typing import Any, NoReturn

from .. import seeding
from ..patching import RUNTIME
from ..probe import handover
from .task import Task, shared_objects

NAME = b"grader-worker"
"""By this name the grader ends workers, rather than the notebook, when memory runs short."""
PR_SET_NAME = 15
# Results wait in memory until those before them have come.
TASKS_AHEAD_FOR_A_WORKER = 8
SECONDS_BETWEEN_LOOKS = 0.1
# Their threads only pass messages and draw bars, which a worker never waits for.
HARMLESS_THREADS = ("ipykernel", "zmq", "tqdm", RUNTIME)

_granted: int | None = None
_kernels_own_threads = 0


def allow(granted: int) -> None:
    """Let the kernel fork. The grader keeps the number of cores to use in the file `granted`."""
    global _granted, _kernels_own_threads
    _granted, _kernels_own_threads = granted, _native_threads()


def cores() -> int:
    """How many cores the notebook may use now."""
    with contextlib.suppress(OSError, IndexError):
        if _granted is not None:
            return os.pread(_granted, 1, 0)[0]
    return 1


def _native_threads() -> int:
    """Those that Python does not know, such as OpenMP's, for which a fork would wait for ever."""
    return Path("/proc/self/task").stat().st_nlink - 2 - threading.active_count()


def _is_safe_to_fork() -> bool:
    others = [each for each in threading.enumerate() if each is not threading.main_thread()]
    sources = [getattr(each, "_target", None) or type(each) for each in others]
    return (
        all(str(getattr(each, "__module__", "")).startswith(HARMLESS_THREADS) for each in sources)
        and _native_threads() <= _kernels_own_threads
        and handover.is_possible()
    )


def results(tasks: list[Task], most: int, run: Callable[[Task], Any]) -> Generator[Any, None, None]:
    """The results in order from up to `most` workers, as far as workers could give them."""
    if not _is_safe_to_fork() or (shared := shared_objects(tasks)) is None:
        return
    pool = _Pool(tasks, shared, run)
    try:
        for number in range(len(tasks)):
            try:
                result, notes, said = pool.answer(number, most)
            except Exception:
                return
            handover.take(notes)
            for channel, message in said:
                if channel == "warning":
                    warnings.showwarning(*message)
                else:
                    getattr(sys, channel).write(message)
            yield result
    finally:
        pool.close()


class _Pool:
    """As many workers as there are cores for, which may change at any time."""

    def __init__(self, tasks: list[Task], shared: dict[int, Any], run: Callable[[Task], Any]):
        self._tasks, self._shared, self._run = tasks, shared, run
        self._processes: dict[Any, int] = {}
        self._busy: dict[Any, int] = {}
        self._answers: dict[int, bytes] = {}
        self._given, self._failed = 0, len(tasks)

    def answer(self, number: int, most: int) -> Any:
        """Wait for a task. Raises EOFError if its worker has ended."""
        while True:
            self._give_out(number, min(most, cores()))
            if number in self._answers:
                return _Unpickler(self._answers.pop(number), self._shared).load()
            if number >= self._failed:
                raise EOFError
            ready: list[Any] = wait(list(self._busy), SECONDS_BETWEEN_LOOKS)
            for worker in ready:
                finished = self._busy.pop(worker)
                try:
                    self._answers[finished] = worker.recv_bytes()
                except (EOFError, OSError):
                    self._failed = min(self._failed, finished)

    def _give_out(self, awaited: int, count: int) -> None:
        last = min(len(self._tasks), awaited + TASKS_AHEAD_FOR_A_WORKER * count)
        while self._given < last and len(self._busy) < count and self._failed == len(self._tasks):
            idle = next((each for each in self._processes if each not in self._busy), None)
            worker = idle or self._fork()
            worker.send(self._given)
            self._busy[worker] = self._given
            self._given += 1

    def _fork(self) -> Any:
        from .. import limits

        (ours, theirs), kernel = Pipe(), os.getpid()
        # At a child's usual low priority, a search would crawl on a busy machine.
        niceness, limits.child_niceness = limits.child_niceness, 0
        try:
            with warnings.catch_warnings(), seeding.restored():  # A fork reseeds `random`.
                warnings.simplefilter("ignore")  # Python warns of the kernel's own threads.
                self._processes[ours] = os.fork()
            if os.getpid() != kernel:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                limits.libc.prctl(PR_SET_NAME, NAME, 0, 0, 0)
                for end in self._processes:
                    end.close()
                self._work(theirs)
        finally:
            if os.getpid() != kernel:
                os._exit(0)
            limits.child_niceness = niceness
            theirs.close()
        return ours

    def _work(self, kernel: Any) -> None:
        global _granted
        _granted = None
        said = _keep_output()
        handover.enter_worker()
        shares_numbers = self._tasks[0].shares_numbers
        before = seeding.state()
        if shares_numbers:
            _end_at_first_draw()
        while True:
            task = self._tasks[kernel.recv()]
            said.clear()
            result, notes = handover.gather(self._run, task)
            if shares_numbers and seeding.state() != before:
                return
            answer = io.BytesIO()
            _Pickler(answer, self._shared).dump((result, notes, said))
            kernel.send_bytes(answer.getbuffer())

    def close(self) -> None:
        for worker, pid in self._processes.items():
            worker.close()
            # An older sandbox allows no signal. There a worker ends when its task does.
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        for pid in self._processes.values():
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)


class _Pickler(pickle.Pickler):
    """Names by its id what the kernel had before the fork."""

    def __init__(self, file: io.BytesIO, shared: dict[int, Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._shared = shared

    def persistent_id(self, value: Any) -> int | None:
        return id(value) if id(value) in self._shared else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, shared: dict[int, Any]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._shared = shared

    def persistent_load(self, number: int) -> Any:
        return self._shared[number]


def _keep_output() -> list[tuple[str, Any]]:
    """From now on, put what is printed and warned of in the list that this returns."""
    said: list[tuple[str, Any]] = []

    def keep(channel: str) -> None:
        def write(text: str) -> int:
            said.append((channel, text))
            return len(text)

        # On the stream itself, which a logger may hold. The kernel flushes what is in its buffer.
        vars(getattr(sys, channel)).update(write=write, flush=lambda: None)

    keep("stdout")
    keep("stderr")
    vars(warnings)["showwarning"] = lambda *warning: said.append(("warning", warning[:4]))
    return said


def _end_at_first_draw() -> None:
    """A task that draws the notebook's random numbers is wasted here, and its time is charged."""
    import numpy as np

    class Ending(np.random.RandomState):
        def __getattribute__(self, name: str) -> NoReturn:
            os._exit(0)

    vars(np.random.mtrand)["_rand"] = Ending.__new__(Ending)
