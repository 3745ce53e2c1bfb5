"""What the kernel and the workers that it forks must agree on, to write one trace together."""

from __future__ import annotations

import mmap
import os
import threading
from typing import BinaryIO

ROOM, FITS, CELL, ARRAYS = range(4)
HEADER_BYTES, DIGEST_BYTES = 32, 16
# The grader reads no more events than this.
MAX_ARRAYS = 300_000


class SharedState:
    """Counters and the arrays' digests, in memory that forks share. Change them under `with`."""

    def __init__(self, stream: BinaryIO | None = None) -> None:
        self._memory = mmap.mmap(-1, HEADER_BYTES + MAX_ARRAYS * DIGEST_BYTES)
        self.counters = memoryview(self._memory)[:HEADER_BYTES].cast("q")
        self.numbers: dict[bytes, int] = {}
        """The number of each array that this process knows of, by its digest."""
        self._stream, self._read, self._depth, self._forked = stream, 0, 0, False
        self._lock = threading.RLock()
        if stream and hasattr(os, "register_at_fork"):
            os.register_at_fork(before=self._share, after_in_child=self._start_worker)

    def _share(self) -> None:
        with self._lock:
            self._forked = True

    def _start_worker(self) -> None:
        self._lock, self._depth = threading.RLock(), 0

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1
        if self._forked and self._depth == 1:
            self._lock_file(True)

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if self._forked and not self._depth:
            self._lock_file(False)
        self._lock.release()

    def _lock_file(self, held: bool) -> None:
        """A lock on a file ends with its process, so a worker that is killed blocks nobody."""
        import fcntl

        if self._stream and not self._stream.closed:
            fcntl.lockf(self._stream, fcntl.LOCK_EX if held else fcntl.LOCK_UN)

    def find(self, digest: bytes) -> int | None:
        """The number that any process gave to the array with this digest."""
        for number in range(self._read, self.counters[ARRAYS]):
            self.numbers[self._memory[_place(number)]] = number
        self._read = self.counters[ARRAYS]
        return self.numbers.get(digest)

    def add(self, digest: bytes) -> int:
        number = self.counters[ARRAYS]
        if number == MAX_ARRAYS:
            self.counters[ROOM] = 0
        else:
            self._memory[_place(number)] = digest
            self.counters[ARRAYS] += 1
        return number


def _place(number: int) -> slice:
    start = HEADER_BYTES + number * DIGEST_BYTES
    return slice(start, start + DIGEST_BYTES)
