"""Shares the machine's cores among the notebooks that are running, for their searches."""

import contextlib
import functools
import math
import os
import threading
import time
from pathlib import Path

FILE = "cores"
"""In a run's folder: one byte, the number of cores that its kernel may use."""
WORKER_NAME = "grader-worker"
"""Of a process that a kernel forked to use a core. If it is killed, the kernel does its work."""
MOST_FOR_A_NOTEBOOK = 32
LINGER_SECONDS = 0.5
"""A share lasts this long after it was renewed, which bridges the gap between two notebooks."""

_lock = threading.Lock()
_renewed: dict["Share", float] = {}


def usable() -> int:
    """The cores that this process may use, unless `GRADER_CORES` names another number."""
    if (chosen := os.environ.get("GRADER_CORES", "")).isdecimal():
        return max(int(chosen), 1)
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(min(count or 1, _quota()))


@functools.cache
def _quota() -> float:
    """A container's limit, in cores."""
    try:
        allowed, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
        return math.ceil(int(allowed) / int(period))
    except (OSError, ValueError):
        return math.inf


class Share:
    """One kernel's part of the cores. Renew it often while the kernel works."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE
        self._granted, self._most = 0, MOST_FOR_A_NOTEBOOK

    def renew(self) -> None:
        with _lock:
            now = _renewed[self] = time.monotonic()
            for share in [each for each, at in _renewed.items() if now - at > LINGER_SECONDS]:
                del _renewed[share]
            each, spare = divmod(usable(), len(_renewed))
            count = each + (list(_renewed).index(self) < spare)
        count = max(1, min(count, self._most))
        if count != self._granted:
            self._granted = count
            with contextlib.suppress(OSError), self._file.open("r+b") as file:
                file.write(bytes([count]))

    def keep_to_one(self) -> None:
        self._most = 1
        self.renew()
