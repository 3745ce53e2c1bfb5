"""Which workers may be given a notebook just now."""

import contextlib
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass


@dataclass(eq=False)
class Worker:
    """One admission: a worker that comes back at the same address is a new one."""

    address: str
    free: int
    """Its threads that have no notebook."""


class Crew:
    """Thread-safe. A notebook leaves only for a free thread, so nothing queues on the cluster."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._workers: set[Worker] = set()
        self._failure: Callable[[], Exception] | None = None

    def __len__(self) -> int:
        return len(self._workers)

    def __contains__(self, worker: object) -> bool:
        return worker in self._workers

    def add(self, worker: Worker) -> None:
        with self._changed:
            self._workers.add(worker)
            self._changed.notify_all()

    def remove(self, worker: Worker) -> None:
        with self._changed:
            self._workers.discard(worker)
            self._changed.notify_all()

    def disband(self, failure: Callable[[], Exception]) -> None:
        """From now on, whoever wants a worker gets the first such failure."""
        with self._changed:
            self._failure = self._failure or failure
            self._workers.clear()
            self._changed.notify_all()

    def raise_if_disbanded(self) -> None:
        if self._failure:
            raise self._failure()

    @contextlib.contextmanager
    def borrow(self, avoid: Collection[Worker]) -> Iterator[Worker]:
        """Wait for a free thread. One of `avoid` is taken only if there is no other worker."""
        with self._changed:
            while not (worker := self._freest(avoid)):
                self._changed.wait()
            worker.free -= 1
        try:
            yield worker
        finally:
            with self._changed:
                worker.free += 1
                self._changed.notify_all()

    def _freest(self, avoid: Collection[Worker]) -> Worker | None:
        self.raise_if_disbanded()
        able = [each for each in self._workers.difference(avoid) or self._workers if each.free]
        return max(able, key=lambda each: each.free, default=None)
