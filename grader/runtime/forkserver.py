"""The fork server's loop. It sees folder names and process ids, never a student's work.

Standard input is a socket on which the grader sends these. Each answer is a number.

start FOLDER     fork a kernel, given a pipe for its start-up output: its process id
end PID          kill and reap it: its exit code
kill PID         the same, but its id stays taken until `end`
signal PID N     signal its group
allow-adoption   from now on, be the parent of the kernels' orphans
adopt PID GROUP  treat an orphan of that kernel's as a kernel of its own: whether it was one
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .limits import die_with_parent, libc

PR_SET_CHILD_SUBREAPER = 36


def serve(become_kernel: Callable[[Path], None], scratch: Path) -> NoReturn:
    grader = socket.socket(fileno=0)
    kernels: set[int] = set()
    adopting = False
    with contextlib.suppress(ConnectionError):
        while True:
            request, passed, _, _ = grader.recvmsg(8192, socket.CMSG_LEN(4))
            if not request:
                break
            verb, _, argument = os.fsdecode(request).partition(" ")
            if verb == "start":
                pipe = int.from_bytes(passed[0][2], sys.byteorder)
                answer = _fork(become_kernel, Path(argument), pipe, adopting)
                kernels.add(answer)
            elif verb == "allow-adoption":
                answer, adopting = libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), True
            elif verb == "adopt":
                answer = int(_adopt(kernels, *map(int, argument.split())))
            elif int(argument.partition(" ")[0]) not in kernels:  # It was an earlier fork server's.
                answer = -signal.SIGKILL
            elif verb == "signal":
                answer = libc.killpg(*map(int, argument.split()))
            elif verb == "kill":
                answer = _kill(int(argument))
            else:
                kernels.remove(int(argument))
                answer = _end(int(argument))
            grader.send(str(answer).encode())
    # The grader is gone, perhaps killed: leave nothing behind.
    for pid in kernels:
        _end(pid)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _fork(become_kernel: Callable[[Path], None], folder: Path, pipe: int, adopting: bool) -> int:
    pid = os.fork()
    if pid:
        os.close(pipe)
        return pid
    try:
        if adopting:  # Only within our session can we move a process to another group.
            os.setpgid(0, 0)
        else:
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


def _adopt(kernels: set[int], pid: int, group: int) -> bool:
    """The id comes from a notebook. `setpgid` refuses any process that is not our child."""
    with contextlib.suppress(OSError, OverflowError):
        if pid not in kernels and group in kernels and os.getpgid(pid) == group:
            os.setpgid(pid, pid)
            kernels.add(pid)
            return True
    return False


def _kill(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert ended
    return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status


def _end(pid: int) -> int:
    """Kill and reap a kernel. Only this reaps one, so a watched id never passes to a stranger."""
    code = _kill(pid)
    os.waitpid(pid, 0)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)  # Its orphans.
    return code
