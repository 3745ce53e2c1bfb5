"""The two ways to get a kernel's process: from a fork server, or started afresh."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from grader.errors import GraderError

START_SECONDS = 300
"""A first start on a busy machine compiles bytecode and builds matplotlib's list of fonts."""


@dataclass(frozen=True)
class KernelProcess:
    pid: int
    output: IO[bytes]
    """What it writes while starting."""
    interrupt: Callable[[], None]
    end: Callable[[], int]
    """Kill it with all that it started, and give its exit code. To be called once."""


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    variables: dict[str, str]
    scratch: Path


class FreshLauncher:
    def __init__(self, command: Command) -> None:
        self._command = command

    def launch(self, folder: Path) -> KernelProcess:
        from jupyter_client.launcher import launch_kernel

        process = launch_kernel(
            [*self._command.arguments, str(folder)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=dict(self._command.variables),  # On Windows it gains this kernel's handles.
            cwd=str(self._command.scratch),
        )

        def interrupt() -> None:
            if sys.platform == "win32":
                from jupyter_client.win_interrupt import send_interrupt

                send_interrupt(process.win32_interrupt_event)
            else:
                _signal_group(process.pid, signal.SIGINT)

        def end() -> int:
            kill_descendants(process.pid)
            if sys.platform != "win32":
                _signal_group(process.pid, signal.SIGKILL)
            process.kill()
            return process.wait()

        assert process.stdout
        return KernelProcess(process.pid, process.stdout, interrupt, end)

    def close(self) -> None:
        pass


class ForkLauncher:
    """Keeps a fork server, and starts another if it is lost."""

    def __init__(self, command: Command) -> None:
        self._command = command
        self._lock = threading.Lock()
        self._closed = False
        self._server = _ForkServer(command)

    def launch(self, folder: Path) -> KernelProcess:
        with self._lock:
            if self._server.lost and not self._closed:
                self._server.close()
                self._server = _ForkServer(self._command)
            server = self._server
        read, write = os.pipe()
        try:
            pid = server.ask(f"start {folder}", write)
        except BaseException:
            os.close(read)
            raise
        finally:
            os.close(write)

        def end() -> int:
            _signal_group(pid, signal.SIGKILL)
            return server.ask(f"end {pid}")

        output = os.fdopen(read, "rb")
        return KernelProcess(pid, output, lambda: _signal_group(pid, signal.SIGINT), end)

    def ask(self, request: str) -> int:
        """Send the fork server one of the requests that `runtime/forkserver.py` lists."""
        return self._server.ask(request)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._server.close()


class _ForkServer:
    def __init__(self, command: Command) -> None:
        self._lock = threading.Lock()
        self._log = command.scratch / "fork-server.log"
        self._socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.settimeout(START_SECONDS)
        with theirs, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command.arguments,
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                env=command.variables,
                cwd=command.scratch,
                start_new_session=True,  # It must outlive a killed grader, to clear up.
            )

    @property
    def lost(self) -> bool:
        return self._process.poll() is not None

    def ask(self, request: str, *descriptors: int) -> int:
        with self._lock:
            try:
                socket.send_fds(self._socket, [os.fsencode(request)], descriptors)
                return int(self._socket.recv(64))
            except BaseException as error:
                self._kill()  # Its late answer would be taken for the next request's.
                if isinstance(error, OSError | ValueError):
                    raise GraderError(f"The fork server stopped. {self._said()}") from error
                raise

    def close(self) -> None:
        self._kill()
        with self._lock:
            self._socket.close()

    def _kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _said(self) -> str:
        with contextlib.suppress(OSError):
            return self._log.read_text(encoding="utf-8", errors="replace")[-2000:]
        return ""


def kill_descendants(pid: int) -> None:
    """Kill all that a process started: without the sandbox, some may have left its group."""
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.kill()


def _signal_group(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, number)
