"""What a kernel holds besides its memory, seen from outside: a fork loses it, or shares it."""

import contextlib
import os
import stat
import time
from pathlib import Path

import psutil

from grader.execution import bounds

SHARED_BYTES = 64 * bounds.MB
CLOCK_TICK = 0.011
"""A file's times are this coarse, at worst."""

Files = dict[str, tuple[int, ...]]


class KernelResources:
    """Made before the kernel runs a cell, when all that it holds is the grader's own."""

    def __init__(self, pid: int) -> None:
        self._pid, self._proc = pid, Path(f"/proc/{pid}")
        self._threads, self._own = set(os.listdir(self._proc / "task")), self._descriptors()  # noqa: PTH208

    def memory(self) -> int:
        """The bytes that a copy of it can come to take up."""
        pages = (self._proc / "statm").read_text(encoding="ascii").split()
        return (int(pages[1]) - int(pages[2])) * os.sysconf("SC_PAGE_SIZE")

    def for_checkpoint(self) -> dict[str, object] | None:
        """The arguments of the runtime's `Checkpoint`; none if a copy would not be the same."""
        if set(os.listdir(self._proc / "task")) != self._threads or self._has_processes():  # noqa: PTH208
            return None
        files, channels = [], []
        for number, target in self._descriptors().items():
            # Each thread that has printed leaves an event descriptor of ipykernel's behind.
            if self._own.get(number) == target or target == "anon_inode:[eventfd]":
                channels += [number] * target.startswith(("socket:", "anon_inode:"))
            if target.startswith("/") and self._is_file_being_read(number, target):
                files.append(number)
            elif self._own.get(number) != target and number not in channels:
                return None
        shared = self._shared_memory()
        return None if shared is None else {"shared": shared, "files": files, "channels": channels}

    def _descriptors(self) -> dict[int, str]:
        found = {}
        for link in (self._proc / "fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                found[int(link.name)] = str(link.readlink())
        return found

    def _is_file_being_read(self, number: int, target: str) -> bool:
        link = self._proc / "fd" / str(number)
        file, is_written = link.stat(), link.lstat().st_mode & stat.S_IWUSR
        is_file = stat.S_ISREG(file.st_mode) or stat.S_ISCHR(file.st_mode)
        return is_file and file.st_nlink > 0 and not (is_written or target.startswith("/proc/"))

    def _has_processes(self) -> bool:
        for pid in psutil.pids():
            with contextlib.suppress(OSError):
                if pid != self._pid and os.getpgid(pid) == self._pid:
                    return True
        return False

    def _shared_memory(self) -> list[tuple[int, int]] | None:
        """The start and size of each piece; none if one is a file's, or they are too large."""
        pieces = []
        for line in (self._proc / "maps").read_bytes().splitlines():
            if b" rw-s " in line:
                if not line.endswith(b" /dev/zero (deleted)"):
                    return None
                start, end = (int(part, 16) for part in line.split()[0].split(b"-"))
                pieces.append((start, end - start))
        return pieces if sum(size for _, size in pieces) <= SHARED_BYTES else None


def files_under(home: Path) -> Files:
    """Each path with a stamp that any later change to it alters. A folder precedes its files."""
    found: Files = {}
    folders, newest = [str(home)], 0.0
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                found[entry.path] = (status.st_mode, status.st_ino)
                if stat.S_ISDIR(status.st_mode):
                    folders.append(entry.path)
                else:
                    found[entry.path] += (status.st_size, status.st_ctime_ns)
                    newest = max(newest, status.st_ctime)
                if len(found) > bounds.FILES:
                    raise OSError("There are too many files.")
    if time.time() - newest < 2 * CLOCK_TICK:
        time.sleep(CLOCK_TICK)
    return found
