"""Which files a notebook may read and write."""

from __future__ import annotations

import contextlib
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/share /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share/fonts /nix/store
    /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/timezone /etc/mime.types
    /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf /var/cache/fontconfig
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu
"""
# Not the whole prefix: it may be a course folder or a home folder.
IN_PREFIX = "bin lib lib64 pyvenv.cfg fonts etc/fonts share/fonts share/zoneinfo"

READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
READ_FOLDER = READ_FILE | AccessFS.READ_DIR
OWN_FOLDER = (
    READ_FOLDER
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.REMOVE_DIR
    | AccessFS.REMOVE_FILE
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_FIFO
    | AccessFS.MAKE_SYM
    | AccessFS.REFER
)

Rule = tuple[Path, AccessFS]


def is_library(folder: Path) -> bool:
    """Whether an entry of `sys.path` holds installed packages, rather than someone's work."""
    standard = Path(sysconfig.get_path("stdlib"))
    return folder.name in ("site-packages", "dist-packages", "lib-dynload") or folder == standard


def read_rules(readable: Iterable[Path], private: Iterable[Path]) -> list[Rule]:
    """The system and the course's Python, less the private folders that lie inside them."""
    libraries = {Path(entry).resolve() for entry in sys.path if is_library(Path(entry))}
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    roots = [*map(Path, SYSTEM.split()), *libraries, *readable]
    roots += [prefix / name for prefix in prefixes for name in IN_PREFIX.split()]
    hidden = [path.resolve() for path in private]
    rules = {rule for root in roots for rule in _around(root.resolve(), hidden)}
    # Imports list these folders. Names below them show, but not contents.
    return [*rules, *((folder, AccessFS.READ_DIR) for folder in libraries)]


def _around(path: Path, hidden: list[Path]) -> Iterator[Rule]:
    """Landlock can only allow, so a folder with a private part is allowed piece by piece."""
    if path in hidden:
        return
    with contextlib.suppress(PermissionError):
        if any(path in secret.parents for secret in hidden):
            for child in path.iterdir():
                if not child.is_symlink():
                    yield from _around(child, hidden)
        elif path.exists():
            yield path, READ_FOLDER if path.is_dir() else READ_FILE


def restrict(rules: list[Rule], home: Path, sockets: Path) -> None:
    # Kept open: /proc forgets an entry that nobody holds, and the rule with it.
    os.open("/proc/self", os.O_PATH)
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as ruleset:
        for path, access in rules:
            with contextlib.suppress(FileNotFoundError):
                ruleset.allow_path(path, access)
        ruleset.allow_path("/proc/self", READ_FOLDER)
        ruleset.allow_path(os.devnull, READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        ruleset.allow_path(home, OWN_FOLDER)
        # Nothing but new sockets: a link here could lead the grader to connect elsewhere.
        ruleset.allow_path(sockets, AccessFS.MAKE_SOCK)
        ruleset.restrict()
