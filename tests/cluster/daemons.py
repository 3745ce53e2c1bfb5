"""A real Dask scheduler and workers, each a process, listening on loopback alone."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WITHOUT = "import sys; sys.modules[{!r}] = None"


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def descendants(process):
    """The names of the live ones."""
    names = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if child.status() != psutil.STATUS_ZOMBIE:
                names.append(child.name())
    return names


class Daemons(contextlib.ExitStack):
    def __init__(self, folder, variables=()):
        super().__init__()
        self._folder, self._variables, self._count = folder, dict(variables), 0

    def start_scheduler(self, protocol="tcp"):
        """It cannot import the grader, as on a cluster that serves other people too."""
        file = self._folder / "scheduler.json"
        options = ["--port", "0", "--protocol", protocol, "--scheduler-file", file]
        self.scheduler, _ = self._start(
            "scheduler", *options, "--preload", WITHOUT.format("grader")
        )
        until(lambda: file.exists() and file.read_bytes().rstrip().endswith(b"}"))
        self.address = json.loads(file.read_bytes())["address"]

    def start_workers(self, *preloads):
        options = [self.address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
        started = [self._start("worker", *options, "--preload", code) for code in preloads]
        until(lambda: all(b"Registered to" in log.read_bytes() for _, log in started))
        return [process for process, _ in started]

    def _start(self, role, *options):
        self._count += 1
        home = self._folder / f"{role}-{self._count}"
        home.mkdir()
        own = {"GRADER_CACHE": str(self._folder / "cache"), "DASK_TEMPORARY_DIRECTORY": str(home)}
        with (home / "log").open("wb") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options],
                cwd=home,
                env=os.environ | self._variables | own,
                stdout=log,
                stderr=log,
            )
        self.callback(process.wait)
        self.callback(process.kill)
        return process, home / "log"
