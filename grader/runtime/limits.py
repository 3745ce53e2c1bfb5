"""The limits that Linux enforces by itself. The grader watches the totals from outside."""

from __future__ import annotations

import contextlib
import ctypes
import os
import resource
import signal
from pathlib import Path

PR_SET_PDEATHSIG = 1
SPARE_TASKS = 2048
CHILD_NICENESS = 10

child_niceness = CHILD_NICENESS
"""0 while the kernel forks a copy that may take its place."""
libc = ctypes.CDLL(None, use_errno=True)


def die_with_parent() -> None:
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def restrain(file_bytes: int) -> None:
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_FSIZE, file_bytes)
    _lower(resource.RLIMIT_NOFILE, 1024)
    # A swarm of processes must not keep the grader from counting them.
    os.register_at_fork(after_in_child=lambda: os.nice(child_niceness))
    with contextlib.suppress(OSError):
        # This limit counts all of the user's tasks, so it starts from what the machine runs now.
        tasks = Path("/proc/loadavg").read_text(encoding="ascii").split()[3].partition("/")[2]
        _lower(resource.RLIMIT_NPROC, int(tasks) + SPARE_TASKS)
        # If the machine runs out of memory, the notebook goes before the instructor's programs.
        Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")


def limit_memory(memory_bytes: int) -> None:
    """Allow this much on top of what the kernel and its libraries hold already."""
    pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[5])
    _lower(resource.RLIMIT_DATA, pages * os.sysconf("SC_PAGE_SIZE") + memory_bytes)


def _lower(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(kind, (value, value))
