"""Lets `multiprocessing` end its workers where a notebook may send no signal.

A pool that cannot do so waits for ever for any worker that was slow to leave.
"""

from __future__ import annotations

import mmap
import os
import threading
import time
from multiprocessing import popen_fork
from typing import Any


def end_without_signals() -> None:
    popen: Any = popen_fork.Popen
    launch = popen._launch

    def launch_watched(self: Any, process: Any) -> None:
        self.last_signal = shared = mmap.mmap(-1, 1)
        bootstrap = process._bootstrap

        def watched(*args: Any, **kwargs: Any) -> Any:
            threading.Thread(target=_leave_when_told, args=(shared,), daemon=True).start()
            return bootstrap(*args, **kwargs)

        process._bootstrap = watched
        launch(self, process)
        del process._bootstrap

    def tell(self: Any, signal: int) -> None:
        self.last_signal[0] = signal

    popen._launch, popen._send_signal = launch_watched, tell


def _leave_when_told(shared: mmap.mmap) -> None:
    while not shared[0]:
        time.sleep(0.05)
    os._exit(128 + shared[0])
