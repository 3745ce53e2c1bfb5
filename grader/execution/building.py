"""Building a folder of the cache once, with uv or another installer."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from grader.assignment.cache import cache_folder

_LONGEST_SECONDS = 3600
_POLL_SECONDS = 0.5


class Stopped(Exception):
    """The executor was closed, so the job has no run."""


class BuildError(Exception):
    """An installer failed. The message is the end of what it said."""


class Builder:
    """Builds folders of the cache, safely beside other threads and processes."""

    def __init__(self) -> None:
        self._stopped = threading.Event()

    def stop(self) -> None:
        """End the installers. Whoever waits for one gets `Stopped`."""
        self._stopped.set()

    def once(self, what: str, recipe: Iterable[bytes], build: Callable[[Path], None]) -> Path:
        """The folder for a recipe, which `build` fills unless that has been done."""
        from filelock import FileLock, Timeout

        name = hashlib.sha256(b"\0".join(recipe)).hexdigest()[:16]
        folder = cache_folder() / "environments" / name
        finished, lock = folder / "finished", FileLock(folder.with_suffix(".lock"))
        if _is_whole(folder):  # Needs no lock, so that the cache may be read-only.
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        while not self._stopped.is_set():
            with contextlib.suppress(Timeout), lock.acquire(timeout=_POLL_SECONDS):
                if not _is_whole(folder):
                    print(f"Building {what}, once...", file=sys.stderr)
                    shutil.rmtree(folder, ignore_errors=True)
                    try:
                        build(folder)
                        finished.touch()
                        for each in (folder.parent, folder):
                            each.chmod(each.stat().st_mode | 0o055)
                    except BaseException:
                        shutil.rmtree(folder, ignore_errors=True)
                        raise
                return folder
        raise Stopped

    def uv(self, *arguments: str | Path, cwd: Path) -> str:
        from uv import find_uv_bin

        return self.run([find_uv_bin(), "--quiet", *arguments], cwd)

    def run(self, command: Sequence[str | Path], cwd: Path, **variables: str) -> str:
        """What a command prints. Raises `BuildError` if it fails."""
        deadline = time.monotonic() + _LONGEST_SECONDS
        with subprocess.Popen(
            command,
            cwd=cwd,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            umask=0o022,  # A host may run notebooks as another user.
        ) as process:
            try:
                while not self._stopped.is_set():
                    if time.monotonic() > deadline:
                        raise BuildError("It took more than an hour.")
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        printed, complaint = process.communicate(timeout=_POLL_SECONDS)
                        if process.returncode:
                            raise BuildError(complaint.strip()[-2000:])
                        return printed
                raise Stopped
            finally:
                process.kill()


def python_in(folder: Path) -> Path:
    """The interpreter of a virtual environment."""
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _is_whole(folder: Path) -> bool:
    """Whether it was finished and, if it is a virtual environment, its Python is still there."""
    is_environment = (folder / "pyvenv.cfg").exists()
    return (folder / "finished").exists() and (not is_environment or python_in(folder).exists())
