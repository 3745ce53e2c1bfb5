"""Makes a notebook's own threads and processes repeatable.

Each piece of work gets random numbers of its own, and a turn by which its events are sorted. Both
follow from the order in which the work was handed out, not from which worker was free.
"""

from __future__ import annotations

import functools
import itertools
import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing.pool import Pool, ThreadPool
from multiprocessing.process import BaseProcess
from typing import Any

from .. import seeding
from ..patching import Function, called_by_student, replace
from ..probe.adapter import entropy
from ..probe.recorder import turn


def install() -> None:
    for worker in (threading.Thread, BaseProcess):
        replace(worker, "start", _start)
    for executor in (ThreadPoolExecutor, ProcessPoolExecutor):
        replace(executor, "submit", _submit)
        replace(executor, "map", _map_of_executor)
    for name in ("apply", "apply_async"):
        replace(Pool, name, _submit)
    for name in ("map", "map_async", "imap", "imap_unordered", "starmap", "starmap_async"):
        replace(Pool, name, functools.partial(_map_of_pool, name.startswith("star")))


class _Work:
    """A function that was handed out. Call it with the item's number, and then its arguments."""

    def __init__(self, function: Function) -> None:
        self._function, self._seed = function, entropy.getrandbits(31)
        self._turn = (*turn.path, turn.handed_out)
        turn.handed_out += 1

    def __call__(self, item: int, /, *args: Any, **kwargs: Any) -> Any:
        turn.path, turn.handed_out = (*self._turn, item), 0
        seeding.start_from(self._seed + item)
        with seeding.own_entropy(self._seed + item):
            return self._function(*args, **kwargs)

    def numbered(self, pair: tuple[int, Any]) -> Any:
        return self(*pair)


def _is_followed(runner: Any) -> bool:
    """Whether the notebook made the call, for threads or forks: other workers lack this module."""
    if not called_by_student():
        return False
    if isinstance(runner, (threading.Thread, ThreadPoolExecutor, ThreadPool)):
        return True
    if not isinstance(runner, (BaseProcess, ProcessPoolExecutor, Pool)):
        return False
    context = getattr(runner, "_mp_context", None) or getattr(runner, "_ctx", multiprocessing)
    return str(getattr(runner, "_start_method", None) or context.get_start_method()) == "fork"


def _start(original: Function, worker: Any) -> Any:
    if _is_followed(worker):
        worker.run = functools.partial(_Work(worker.run), 0)
    return original(worker)


def _submit(original: Function, pool: Any, /, *args: Any, **kwargs: Any) -> Any:
    if args and _is_followed(pool):
        args = (functools.partial(_Work(args[0]), 0), *args[1:])
    return original(pool, *args, **kwargs)


def _map_of_executor(original: Function, pool: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) > 1 and _is_followed(pool):
        args = (_Work(args[0]), itertools.count(), *args[1:])
    return original(pool, *args, **kwargs)


def _map_of_pool(star: bool, original: Function, pool: Any, /, *args: Any, **kwargs: Any) -> Any:
    if len(args) > 1 and _is_followed(pool):
        work, items = _Work(args[0]), enumerate(args[1])
        if star:
            args = (work, [(number, *item) for number, item in items], *args[2:])
        else:
            args = (work.numbered, items, *args[2:])
    return original(pool, *args, **kwargs)
