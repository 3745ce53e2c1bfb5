"""The private folder of one run.

job.json, trace, journal, sockets/     out of a sandboxed notebook's reach
home/work/                             its own files and the data: where it starts
home/input/                            the data again, where Kaggle keeps it
home/tmp/
"""

import contextlib
import json
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath

from pydantic import TypeAdapter, ValidationError

from grader.errors import GraderError
from grader.execution import bounds
from grader.execution.job import Job
from grader.execution.run import CellError, Note
from grader.execution.variables import home_variables
from grader.execution.written import stamps, written_files

LOW_DISK_BYTES = bounds.MB
_READ = re.compile(r"""^\w+ *= *[\w.]*read_\w+\(\s*r?["']([^"'\n]{1,500})["']""", re.MULTILINE)
_ENTRY: TypeAdapter[CellError | Note] = TypeAdapter(CellError | Note)


class Workspace:
    def __init__(self, folder: Path, job: Job, stack: contextlib.ExitStack) -> None:
        self.folder = folder
        self.home = folder / "home"
        work, sockets = self.home / "work", folder / "sockets"
        for made in (work, sockets, self.home / "tmp", self.home / "input", self.home / ".ipython"):
            made.mkdir(parents=True)
        files = [name for name, content in job.files.items() if _place(work, name, content)]
        data = {PurePosixPath(name).name: content for name, content in job.data_files.items()}
        for name, content in data.items():
            (self.home / "input" / name).write_bytes(content)
            _place(work, name, content)
        self._wanted = job.wanted_files
        self._before = stamps(self.home) if self._wanted else {}
        self.connection = {"key": secrets.token_hex(16)} | (
            {"transport": "tcp", "ip": "127.0.0.1"}
            if sys.platform == "win32"
            else {"transport": "ipc", "ip": str(sockets / "k")}
        )
        settings = {
            "home": str(self.home),
            "work": str(work),
            "sockets": str(sockets),
            "data": [str(self.home / "input" / name) for name in data],
            "read": tables_read(job),
            "files": files,
            "variables": home_variables(self.home),
            "connection": self.connection,
            "memory_bytes": job.limits.memory_mb * bounds.MB,
            "file_bytes": bounds.FILE_BYTES,
            "trace_bytes": bounds.TRACE_BYTES,
        }
        (folder / "job.json").write_text(json.dumps(settings), encoding="utf-8")
        # Held open, so that they outlast even a notebook that runs unconfined and deletes them.
        self._trace = stack.enter_context((folder / "trace").open("w+b"))
        self._journal = stack.enter_context((folder / "journal").open("w+b"))

    def trace(self) -> bytes:
        size = self._trace.seek(0, 2)
        self._trace.seek(0)
        return self._trace.read(min(size, bounds.TRACE_BYTES))

    def written(self) -> dict[str, str | None]:
        """The files that the job wants back. Call it once the kernel has ended."""
        return written_files(self.home, self._before, self._wanted) if self._wanted else {}

    def journal(self) -> Iterator[CellError | Note]:
        self._journal.seek(0)
        for line in self._journal.read(bounds.JOURNAL_BYTES).splitlines():
            with contextlib.suppress(ValidationError):  # Cut off, or written by the notebook.
                yield _ENTRY.validate_json(line)

    def check_disk(self) -> None:
        """Raise if the disk is full, which fails a notebook through no fault of its own."""
        if shutil.disk_usage(self.folder.parent).free < LOW_DISK_BYTES:
            raise GraderError(f"The disk that holds {self.folder.parent.parent} is full.")


@contextlib.contextmanager
def workspace(scratch: Path, job: Job) -> Iterator[Workspace]:
    folder = Path(tempfile.mkdtemp(prefix="", dir=scratch))
    with contextlib.ExitStack() as stack:
        stack.callback(remove, folder)
        yield Workspace(folder, job, stack)


def remove(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if sys.platform != "win32" and folder.exists():
        # Left too deep or unreadable. Neither command follows a link inside the folder.
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)


def tables_read(job: Job) -> list[str]:
    """The paths that the notebook reads tables from, outside any `if`, `try` or function."""
    code = (cell.source for cell in job.notebook.cells if cell.kind == "code")
    return [path for source in code for path in _READ.findall(source)][: bounds.FILES]


def _place(work: Path, name: str, content: bytes) -> bool:
    """Write one file of the submission, unless its name leads outside or is taken."""
    path = PureWindowsPath(name) if sys.platform == "win32" else PurePosixPath(name)
    if path.anchor or ".." in path.parts:
        return False
    file = work.joinpath(*path.parts)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        stream = file.open("xb")
    except (OSError, ValueError):  # A name that this file system cannot hold, or holds already.
        return False
    with stream:
        stream.write(content)
    return True
