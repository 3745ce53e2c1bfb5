"""Measures, from outside, what a kernel and all its processes use."""

import contextlib
import os
import stat
import sys
import time
from pathlib import Path

import psutil

from grader.execution import bounds, cores

SHORTEST_PAUSE = 0.08
"""Many cells take less time than a reading does."""
LONGEST_PAUSE = 1.0
"""A longer gap between two readings is the machine's doing, such as a closed lid."""
DISK_INTERVAL = 0.5
MEMORY_SLACK = 192 * bounds.MB
"""Room for library code that is paged in, so that one process meets its own limit first."""


class Meter:
    def __init__(self, pid: int, home: Path, memory_bytes: int) -> None:
        self._kernel = psutil.Process(pid)
        self._home = home
        self._share = cores.Share(home.parent)
        self._share.renew()
        self._tree = self._processes()
        self._start_memory = _memory(self._tree)
        self._memory_bytes = memory_bytes
        self._cpu = self._cpu_seconds()
        self._read_at = self._disk_read_at = time.monotonic()
        self.seconds = 0.0
        """CPU time, plus time spent asleep. Waiting for a turn on a busy machine is free."""
        self.waited = 0.0
        """The time spent waiting for a turn."""
        self.nearly_out_of_memory = False

    @property
    def alive(self) -> bool:
        try:
            return self._kernel.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
        except psutil.Error:
            return False

    def read(self) -> bool:
        """Take a new reading, unless the last is recent. Returns whether it did."""
        if time.monotonic() - self._read_at < SHORTEST_PAUSE:
            return False
        self._share.renew()
        self._tree = self._processes()
        now, cpu = time.monotonic(), self._cpu_seconds()
        if cpu < self._cpu:  # A child's time passed to its parent between our looks at the two.
            cpu = self._cpu_seconds()
        passed, used = min(now - self._read_at, LONGEST_PAUSE), max(cpu - self._cpu, 0)
        self._read_at, self._cpu = now, cpu
        is_busy = used > passed / 4 or self._wants_cpu()
        self.seconds += used if is_busy else passed
        self.waited += max(passed - used, 0) if is_busy else 0
        return True

    def skip_pause(self) -> None:
        """Charge nothing for the time since the last reading, in which the kernel only waited."""
        if time.monotonic() - self._read_at >= SHORTEST_PAUSE:
            self._read_at, self._cpu = time.monotonic(), self._cpu_seconds()

    def over_memory(self) -> bool:
        """Whether the notebook needs too much. The workers on spare cores are ended first."""
        workers = [process for process in self._tree[1:] if _is_worker(process)]
        own = [process for process in self._tree if process not in workers]
        self.nearly_out_of_memory = _memory(own) - self._start_memory > 0.8 * self._memory_bytes
        if not self._exceeds(self._tree):
            return False
        if not workers:
            return True
        self._share.keep_to_one()
        for worker in workers:
            with contextlib.suppress(psutil.Error):
                worker.kill()
        return self._exceeds(own)

    def _exceeds(self, processes: list[psutil.Process]) -> bool:
        allowed = self._start_memory + self._memory_bytes + MEMORY_SLACK
        # Forked processes share pages, which the quick measure counts once for each of them.
        return _memory(processes) > allowed and _memory(processes, exact=True) > allowed

    def over_limit(self) -> str | None:
        """What the notebook has too much of, other than time and memory."""
        if len(self._tree) > bounds.PROCESSES:
            return f"started more than {bounds.PROCESSES} processes"
        threads = 0
        for process in self._tree:
            with contextlib.suppress(psutil.Error):
                threads += process.num_threads()
        if threads > bounds.THREADS:
            return f"started more than {bounds.THREADS:,} threads"
        if time.monotonic() - self._disk_read_at < DISK_INTERVAL:
            return None
        self._disk_read_at = time.monotonic()
        return self._over_disk()

    def _processes(self) -> list[psutil.Process]:
        if sys.platform == "win32":
            with contextlib.suppress(psutil.Error):
                return [self._kernel, *self._kernel.children(recursive=True)]
            return []
        tree, group = [self._kernel], self._kernel.pid
        for pid in psutil.pids():
            try:
                if os.getpgid(pid) == group and pid != group:
                    tree.append(psutil.Process(pid))
            except (OSError, psutil.Error):
                continue
            if len(tree) > bounds.PROCESSES:
                break
        return tree

    def _cpu_seconds(self) -> float:
        total = 0.0
        for process in self._tree:
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def _wants_cpu(self) -> bool:
        if sys.platform != "linux":  # Elsewhere a sleeping process is called running too.
            return False
        # A process's own state is that of its main thread, which may only wait for the others.
        for process in self._tree:
            with contextlib.suppress(OSError):
                for thread in Path(f"/proc/{process.pid}/task").iterdir():
                    with contextlib.suppress(OSError):
                        if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in (b"R", b"D"):
                            return True
        return False

    def _over_disk(self) -> str | None:
        size, count, folders = self._deleted_but_open(), 0, [str(self._home)]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        count += 1
                        if count > bounds.FILES:
                            return f"made more than {bounds.FILES:,} files"
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        with contextlib.suppress(FileNotFoundError):
                            size += entry.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return "made a folder that cannot be measured"
        if size > bounds.DISK_BYTES:
            return f"wrote more than {bounds.DISK_BYTES // bounds.MB:,} MB of files"
        return None

    def _deleted_but_open(self) -> int:
        sizes = {}
        for process in self._tree if sys.platform == "linux" else ():
            with contextlib.suppress(OSError):
                for link in Path(f"/proc/{process.pid}/fd").iterdir():
                    with contextlib.suppress(OSError):
                        found = link.stat()
                        if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                            sizes[found.st_ino] = found.st_size
        return sum(sizes.values())


def _is_worker(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return sys.platform == "linux" and process.name() == cores.WORKER_NAME
    return False


def _memory(processes: list[psutil.Process], *, exact: bool = False) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            size = process.memory_info().rss
            if exact and sys.platform == "linux":  # Only Linux reports shares of pages.
                with contextlib.suppress(psutil.AccessDenied):
                    size = getattr(process.memory_full_info(), "pss", size)
            total += size
    return total
