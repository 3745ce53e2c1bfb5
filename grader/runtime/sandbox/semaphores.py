"""Lets `multiprocessing` work without /dev/shm, a folder that every program shares."""

from __future__ import annotations

import _multiprocessing  # type: ignore[import-not-found]
import ctypes
import mmap
import multiprocessing
from typing import Any

from ..limits import libc

_Named: Any = _multiprocessing.SemLock
_pages: list[mmap.mmap] = []


class _Unnamed(_Named):  # type: ignore[misc]
    """A semaphore in memory that only this process and its forks share."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        page = mmap.mmap(-1, mmap.PAGESIZE)
        _pages.append(page)
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return _Named._rebuild(address, kind, maxvalue, None)


def keep_private() -> None:
    vars(_multiprocessing).update(SemLock=_Unnamed, sem_unlink=lambda name: None)
    # The other ways to start a worker need named semaphores or a connection.
    default: Any = multiprocessing.context._default_context
    default._default_context = multiprocessing.get_context("fork")
