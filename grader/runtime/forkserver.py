"""The fork server's loop. It sees folder names and process ids, never a student's work.

Standard input is a socket on which the grader sends `start FOLDER`, with a pipe for the kernel's
start-up output, or `end PID`. The answer is the process id or its exit code.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import socket
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .limits import die_with_parent


def serve(become_kernel: Callable[[Path], None], scratch: Path) -> NoReturn:
    grader = socket.socket(fileno=0)
    kernels: set[int] = set()
    with contextlib.suppress(ConnectionError):
        while True:
            request, pipes, _, _ = socket.recv_fds(grader, 8192, 1)
            if not request:
                break
            verb, _, argument = os.fsdecode(request).partition(" ")
            if verb == "start":
                answer = _fork(become_kernel, Path(argument), pipes[0])
                kernels.add(answer)
            else:
                kernels.remove(int(argument))
                answer = _end(int(argument))
            grader.send(str(answer).encode())
    # The grader is gone, perhaps killed: leave nothing behind.
    for pid in kernels:
        _end(pid)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _fork(become_kernel: Callable[[Path], None], folder: Path, pipe: int) -> int:
    pid = os.fork()
    if pid:
        os.close(pipe)
        return pid
    try:
        os.setsid()
        die_with_parent()
        nowhere = os.open(os.devnull, os.O_RDONLY)
        for source, target in ((nowhere, 0), (pipe, 1), (pipe, 2)):
            os.dup2(source, target)
        os.close(nowhere)
        os.close(pipe)
        become_kernel(folder)
    except BaseException:
        os.write(2, traceback.format_exc().encode())
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    """Kill and reap a kernel. Only this reaps one, so a watched id never passes to a stranger."""
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
