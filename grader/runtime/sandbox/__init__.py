"""Confines a process and its children for good, without root.

On Linux that takes Landlock, seccomp and no privileges. On macOS, `seatbelt` does it all.
"""

from __future__ import annotations

import ctypes
import os
import sys
from functools import partial
from pathlib import Path

from ..limits import libc
from .readable import is_library

CAPABILITY_VERSION_3 = 0x20080522


class Sandbox:
    """The rules that confine a kernel on Linux, worked out once and applied in each.

    Without `with_landlock`, files are left to their owners: the kernel must be another user.
    """

    def __init__(self, readable: list[str], private: list[str], with_landlock: bool) -> None:
        # These load only on Linux. A fork server imports them here, once for all its kernels.
        from . import semaphores, syscalls, workers  # noqa: F401

        self._abi = 0
        if with_landlock:
            import landlockpy

            from . import landlock

            self._abi = landlockpy.abi_version()
            rules = landlock.read_rules(readable, private)
            self._restrict_files = partial(landlock.restrict, rules)
        self._with_landlock = with_landlock
        self._filter = syscalls.build(self._abi)

    def apply(self, home: Path, sockets: Path) -> None:
        from . import semaphores, syscalls, workers

        keep_only_libraries()
        semaphores.keep_private()
        if self._abi < syscalls.SIGNAL_ABI:
            workers.end_without_signals()
        if self._with_landlock:
            self._restrict_files(home, sockets)
        _drop_capabilities()
        syscalls.load(self._filter, self._abi)


def keep_only_libraries() -> None:
    """An editable install puts a whole checkout on the path, solutions and all."""
    sys.path[:] = [entry for entry in sys.path if is_library(Path(entry))]


def _drop_capabilities() -> None:
    """Give up root's privileges. Landlock's flag keeps `exec` from bringing them back."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    if libc.capset(header, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), "capset")
