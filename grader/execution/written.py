"""Brings back the files that a notebook was asked to write."""

import contextlib
import os
import stat
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from grader.execution import bounds

OTHER_TABLES = 3
"""How many tables under other names come back in place of a file that is missing."""

Stamps = dict[Path, int]


def stamps(home: Path) -> Stamps:
    """When each file under `home` was last written."""
    return {path: found.st_mtime_ns for path, found in _files(home)}


def written_files(home: Path, before: Stamps, wanted: Sequence[str]) -> dict[str, str | None]:
    """The wanted files as `Run.written` holds them. Call it only when the kernel has ended."""
    new = [(path, found) for path, found in _files(home) if before.get(path) != found.st_mtime_ns]
    latest: dict[str, tuple[Path, os.stat_result]] = {}
    for path, found in sorted(new, key=lambda pair: (-pair[1].st_mtime_ns, pair[0])):
        latest.setdefault(path.name.lower(), (path, found))
    names = [name.lower() for name in wanted if name.lower() in latest]
    if len(names) < len(wanted):
        others = (name for name in latest if name.endswith(".csv") and name not in names)
        names += islice(others, OTHER_TABLES)
    files = {}
    for name in names:
        path, found = latest[name]
        with contextlib.suppress(OSError), path.open("rb") as file:
            # A checkpoint is still there, and may have put a link in the way.
            link = Path(f"/proc/self/fd/{file.fileno()}")
            if link.is_symlink() and not link.readlink().is_relative_to(home):
                continue
            fits = found.st_size <= bounds.WRITTEN_BYTES
            shown = name.encode("utf-8", "replace").decode("utf-8")
            files[shown] = file.read(found.st_size).decode("latin-1") if fits else None
    return files


def _files(home: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """The plain files. A link could make the grader read what the notebook itself cannot."""
    folders, count = [home], 0
    while folders and count <= 2 * bounds.FILES:
        with contextlib.suppress(OSError):
            for path in folders.pop().iterdir():
                count += 1
                found = path.lstat()
                if stat.S_ISDIR(found.st_mode):
                    folders.append(path)
                elif stat.S_ISREG(found.st_mode) and found.st_nlink == 1:
                    yield path, found
