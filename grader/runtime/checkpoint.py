"""A copy of the kernel that waits between two cells, and from which a new kernel can go on.

The grader connects to its socket: once to learn its process id, then once for each new kernel.
Both are forked twice, so that their parent is the fork server and no notebook sees them.
"""

from __future__ import annotations

import contextlib
import contextvars
import ctypes
import functools
import json
import os
import random
import signal
import socket
import sys
import time
import warnings
from typing import Any

from . import limits
from .patching import when_imported
from .probe.recorder import recorder

TIMERS = (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF)
OF_THE_PROCESS = {"open", "os.listdir", "os.scandir", "os.kill"}


def is_possible() -> bool:
    """Whether a fork would lose nothing. The grader looks for the rest from outside."""
    has_timer = any(signal.getitimer(timer)[0] for timer in TIMERS)
    return not has_timer and signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL


class Checkpoint:
    """Forks share the `shared` memory and the offsets of the `files`, so those are put back.

    `channels` are the descriptors of the kernel's own sockets and event loops.
    """

    def __init__(
        self, address: str, shared: list[list[int]], files: list[int], channels: list[int]
    ) -> None:
        self.context = contextvars.copy_context()
        """The cells' context variables, in which NumPy keeps its options."""
        self._memory = [(start, ctypes.string_at(start, size)) for start, size in shared]
        self._offsets = {file: os.lseek(file, 0, os.SEEK_CUR) for file in files}
        self._channels = channels
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.settimeout(None)
        self._listener.bind(address)
        self._listener.listen()

    def leave(self) -> socket.socket | None:
        """Returns at once in this kernel; and in each new one, with a connection to the grader."""
        with self._listener:
            if not _fork_twice():
                return None
            try:
                return self._wait()
            except BaseException:
                os._exit(1)

    def _wait(self) -> socket.socket:
        with self._listener.accept()[0] as grader:
            grader.sendall(b"%d\n" % os.getpid())
        while True:
            grader = self._listener.accept()[0]
            grader.settimeout(None)
            with grader.makefile("rb") as lines:
                self._put_back(json.loads(lines.readline()))
            if _fork_twice():
                break
            grader.close()
        grader.sendall(b"%d\n" % os.getpid())
        for channel in set(self._channels) - {grader.fileno(), self._listener.fileno()}:
            with contextlib.suppress(OSError):
                os.close(channel)
        recorder._process = os.getpid()
        _leave_at_own_process()
        return grader

    def _put_back(self, later_files: list[str]) -> None:
        for path in later_files:  # Here, and not outside the sandbox, where a link could mislead.
            try:
                os.unlink(path)  # noqa: PTH108
            except IsADirectoryError:
                os.rmdir(path)  # noqa: PTH106
        for start, content in self._memory:
            ctypes.memmove(start, content, len(content))
        for file, offset in self._offsets.items():
            with contextlib.suppress(OSError):  # Matplotlib closes its fonts in a fork.
                os.lseek(file, offset, os.SEEK_SET)


def _fork_twice() -> bool:
    """Whether this is the grandchild, which is as its grandparent was."""
    state = random.getstate()  # Python seeds a fork afresh.
    niceness, limits.child_niceness = limits.child_niceness, 0
    filters: Any = warnings.filters  # Any other way of changing these repeats earlier warnings.
    filters.insert(0, ("ignore", None, DeprecationWarning, None, 0))
    try:
        if child := os.fork():
            os.waitpid(child, 0)
            return False
        parent, is_grandchild = os.getpid(), False
        try:
            is_grandchild = not os.fork()
        finally:
            if not is_grandchild:
                os._exit(0)
    except OSError:
        return False
    finally:
        del filters[0]
        limits.child_niceness = niceness
    while os.getppid() == parent:
        time.sleep(0.0005)
    limits.die_with_parent()
    random.setstate(state)
    return True


@functools.lru_cache(maxsize=None)
def _leave_at_own_process() -> None:
    """The sandbox knows only the first kernel's id. End at a use of ours, to be run afresh."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in OF_THE_PROCESS and not recorder.in_worker:
            target, own = arguments[0], os.getpid()
            if target == own or str(target).startswith(("/proc/self", f"/proc/{own}")):
                os._exit(1)

    when_imported("threadpoolctl", lambda module: setattr(module, "_HAS_PROCFS", False))
    sys.addaudithook(audit)
