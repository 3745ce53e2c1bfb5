"""What a notebook may read outside its own folder: one list, for Linux and macOS."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

SYSTEM = """
    /bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec
    /usr/share /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/share/fonts /nix/store
    /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/timezone /etc/mime.types
    /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf /var/cache/fontconfig
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu
"""
# Not all of /System, below which the users' own files have a second name.
MACOS = """
    /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple
    /Library/Fonts /var/db/dyld /var/db/timezone /var/select /etc/apache2/mime.types
    /etc/ssl/cert.pem /opt/homebrew/Cellar /opt/homebrew/lib /opt/homebrew/opt
    /opt/homebrew/etc/openssl@3 /usr/local/Cellar /usr/local/opt /usr/local/etc/openssl@3
"""
# Not the whole prefix: it may be a course folder or a home folder.
IN_PREFIX = "bin lib lib64 pyvenv.cfg fonts etc/fonts share/fonts share/zoneinfo"


def is_library(folder: Path) -> bool:
    """Whether an entry of `sys.path` holds installed packages, rather than someone's work."""
    standard = Path(sysconfig.get_path("stdlib"))
    return folder.name in ("site-packages", "dist-packages", "lib-dynload") or folder == standard


def libraries() -> set[Path]:
    return {Path(entry).resolve() for entry in sys.path if is_library(Path(entry))}


def roots(more: Iterable[str]) -> list[Path]:
    """The real paths of the system, the course's Python and `more`. Some may not exist."""
    system = SYSTEM + MACOS if sys.platform == "darwin" else SYSTEM
    found = [*map(Path, system.split()), *libraries(), *map(Path, more)]
    prefixes = (Path(sys.prefix), Path(sys.base_prefix))
    found += [prefix / name for prefix in prefixes for name in IN_PREFIX.split()]
    if sysconfig.get_config_var("PYTHONFRAMEWORK"):  # macOS's bundle, which holds Python alone.
        found.append(Path(sys.base_prefix))
    return sorted({path.resolve() for path in found})
