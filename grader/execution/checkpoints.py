"""The checkpoints that a notebook's runs have left, and which of them an edited one may use."""

import contextlib
import json
import logging
import os
import re
import signal
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import psutil

from grader.errors import GraderError
from grader.execution import bounds
from grader.execution.job import Job
from grader.execution.launchers import ForkLauncher, KernelProcess
from grader.execution.outputs import Outputs
from grader.execution.resources import Files, files_under
from grader.execution.workspace import Workspace, tables_read, workspace
from grader.intake.notebook import Notebook

MOST_BYTES = 2048 * bounds.MB
ANSWER_SECONDS = 20
RECORDS = ("trace", "journal")

# A resumed kernel has a new event loop and process id, and its CPU clock starts again.
_OF_THE_PROCESS = re.compile(
    r"\b(?:await|asyncio|nest_asyncio|getpid|psutil|register_at_fork|getrusage|os\.times"
    r"|(?:process|thread)_time(?:_ns)?)\b"
)
_CLOCK_READING = re.compile(
    r"(\w+)\W{0,2} *= *[\w.]{0,40}"
    r"\b(?:time|timer|default_timer|perf_counter|monotonic|now|utcnow)(?:_ns)?\(\)(?! *-)"
)
_FUNCTION = re.compile(r"^( *)def .*(?:\n(?:\1[ \t].*)?(?=\n|$))*|\blambda\b.*", re.MULTILINE)


@dataclass(eq=False)
class Checkpoint:
    """A waiting copy of a kernel, with the grader's side of the run up to there."""

    pid: int
    address: Path
    code: list[str]
    """Of the cells that have run."""
    steps: list[tuple[object, Any]]
    """Each cell and question that the kernel was given, with what came of it."""
    outputs: Outputs
    files: Files
    record_sizes: list[int]
    seconds: float
    memory: int


class Checkpoints:
    """Keeps all the checkpoints of one command within a bound on their memory."""

    def __init__(self, most_bytes: int | None = None) -> None:
        self.most_bytes = most_bytes or min(MOST_BYTES, psutil.virtual_memory().total // 4)
        self.lock = threading.Lock()
        """Held for each run."""
        self.chains: list[Chain] = []

    def trim(self) -> None:
        """End those that save the least time, until the rest are within the bound."""
        while sum(each.memory for t in self.chains for each in t.kept) > self.most_bytes:
            savings = [(*each, chain) for chain in self.chains for each in chain.savings()]
            _, checkpoint, chain = min(savings, key=lambda each: each[0])
            chain.drop(checkpoint)


@dataclass(eq=False)
class Chain:
    """The folder in which one notebook runs from save to save, and its checkpoints in order."""

    launcher: ForkLauncher
    pool: Checkpoints
    job: Job
    """The last that ran here."""
    kept: list[Checkpoint] = field(default_factory=list)
    ready: dict[str, Any] = field(default_factory=dict)
    """What the first kernel announced."""
    first_memory: int = 0
    _stack: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def begin(self, scratch: Path, job: Job) -> KernelProcess:
        """Start the first kernel. Its id stays taken, for the sandbox lets the rest signal it."""
        self.pool.chains.append(self)
        self._stack.callback(self.pool.chains.remove, self)
        self.workspace: Workspace = self._stack.enter_context(workspace(scratch, job))
        self.launcher.ask("allow-adoption")
        process = self.launcher.launch(self.workspace.folder)
        self._stack.callback(self._end, process.pid)
        return replace(process, end=lambda: self.launcher.ask(f"kill {process.pid}"))

    def close(self) -> None:
        for checkpoint in list(self.kept):
            self.drop(checkpoint)
        self._stack.close()

    def rewind(self, job: Job) -> Checkpoint | None:
        """Drop checkpoints until the last is one from which this job can go on."""
        if not self.kept or _conditions(job) != _conditions(self.job):
            return None
        code, files = code_of(job), files_under(self.workspace.home)
        while self.kept:
            last = self.kept[-1]
            done = len(last.code)
            is_same = last.code == code[:done] and last.files.items() <= files.items()
            if is_same and not _is_timing("\n".join(last.code), "\n".join(code[done:])):
                return last
            self.drop(last)
        return None

    def resume(self, checkpoint: Checkpoint) -> KernelProcess:
        """Put the folder back as it was at a checkpoint, and have it fork a kernel."""
        folder = self.workspace.folder
        for name, size in zip(RECORDS, checkpoint.record_sizes, strict=True):
            os.truncate(folder / name, size)
        for address in set((folder / "sockets").iterdir()) - {each.address for each in self.kept}:
            address.unlink()
        later = [path for path in files_under(self.workspace.home) if path not in checkpoint.files]
        self._signal(checkpoint.pid, signal.SIGCONT)
        try:
            pid, output = self.adopt(checkpoint.address, checkpoint.pid, json.dumps(later[::-1]))
        finally:
            self._signal(checkpoint.pid, signal.SIGSTOP)
        return KernelProcess(
            pid,
            output,
            interrupt=lambda: self._signal(pid, signal.SIGINT),
            end=lambda: self.launcher.ask(f"end {pid}"),
        )

    def adopt(self, address: Path, group: int, request: str = "") -> tuple[int, IO[bytes]]:
        """Give the process that answers a group of its own. Returns its id, and what it says."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(ANSWER_SECONDS)
            connection.connect(str(address))
            if request:
                connection.sendall(f"{request}\n".encode())
            output = connection.makefile("rb")
        with contextlib.ExitStack() as stack:
            pid = stack.enter_context(output).readline(10).strip()
            if not (pid.isdigit() and self.launcher.ask(f"adopt {int(pid)} {group}")):
                raise GraderError("The checkpoint did not answer.")
            stack.pop_all()
        return int(pid), output

    def keep(self, checkpoint: Checkpoint) -> None:
        self.kept.append(checkpoint)
        self._signal(checkpoint.pid, signal.SIGSTOP)  # No limit is watched while it waits.

    def drop(self, checkpoint: Checkpoint) -> None:
        self.kept.remove(checkpoint)
        self._end(checkpoint.pid)

    def savings(self) -> Iterator[tuple[float, Checkpoint]]:
        """Each checkpoint, after the seconds that it saves over the one before."""
        before = 0.0
        for each in self.kept:
            yield each.seconds - before, each
            before = each.seconds

    def _signal(self, pid: int, number: int) -> None:
        """Through the fork server, which alone knows that the id is still that process's."""
        self.launcher.ask(f"signal {pid} {number:d}")

    def _end(self, pid: int) -> None:
        with contextlib.suppress(GraderError):  # It has ended with the fork server.
            self.launcher.ask(f"end {pid}")


@contextlib.contextmanager
def ignoring_faults() -> Iterator[None]:
    """A fault in making or using a checkpoint costs only time."""
    try:
        yield
    except (GraderError, OSError, psutil.Error):
        logging.getLogger("grader").debug("Going on without a checkpoint", exc_info=True)


def code_of(job: Job) -> list[str]:
    return [cell.source for cell in job.notebook.cells]


def may_fork_after(job: Job, cells: int) -> bool:
    """Whether the code of the first cells, and of the modules handed in, can go on in a fork."""
    code = "\n".join(code_of(job)[:cells])
    endings = (".py", ".ipynb") if "%run" in code else (".py",)
    modules = (text.decode("latin-1") for name, text in job.files.items() if name.endswith(endings))
    return not any(map(_OF_THE_PROCESS.search, (code, *modules)))


def _conditions(job: Job) -> object:
    """All that the first cells' run depends on, besides their own code."""
    return replace(job, notebook=Notebook(name="", cells=[]), placement=None), tables_read(job)


def _is_timing(before: str, after: str) -> bool:
    """Whether code after a checkpoint may use an earlier clock reading, and so count the wait."""
    users = [after, *(function[0] for function in _FUNCTION.finditer(before))]
    for name in set(_CLOCK_READING.findall(before)):
        first_uses = (re.search(rf"\b{name}\b(\W{{0,2}} *=[^=])?", code) for code in users)
        if any(use and not use[1] for use in first_uses):
            return True
    return False
