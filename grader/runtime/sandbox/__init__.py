"""Confines a process and its children for good, without root: Landlock, seccomp, no privileges."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path

import landlockpy

from ..limits import libc
from . import landlock, semaphores, syscalls, workers

CAPABILITY_VERSION_3 = 0x20080522


class Sandbox:
    """The rules that confine a kernel, worked out once and applied in each."""

    def __init__(self, readable: list[str], private: list[str]) -> None:
        self._abi = landlockpy.abi_version()
        self._rules = landlock.read_rules(map(Path, readable), map(Path, private))
        self._filter = syscalls.build(self._abi)

    def apply(self, home: Path, sockets: Path) -> None:
        # An editable install puts a whole checkout on the path, solutions and all.
        sys.path[:] = [entry for entry in sys.path if landlock.is_library(Path(entry))]
        semaphores.keep_private()
        if self._abi < syscalls.SIGNAL_ABI:
            workers.end_without_signals()
        landlock.restrict(self._rules, home, sockets)
        _drop_capabilities()
        syscalls.load(self._filter, self._abi)


def _drop_capabilities() -> None:
    """Give up root's privileges. Landlock's flag keeps `exec` from bringing them back."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)
    if libc.capset(header, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), "capset")
