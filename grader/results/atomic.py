"""Writing a file so that a reader, or a crash, sees all of it or none."""

import contextlib
import os
import secrets
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from grader.errors import InputError, reading

LOCKED_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()
"""Windows cannot replace an open file, and a virus scanner or OneDrive opens each for a moment."""


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Report a full disk, or a file that a spreadsheet holds open, as a message for people."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Put that right and run the same "
            "command again; finished work is kept."
        ) from error


@contextlib.contextmanager
def replacing(path: Path, scratch: Path, *, sync: bool = False) -> Iterator[BinaryIO]:
    """A draft in `scratch`, a folder on the same file system, that replaces `path` when finished.

    `sync` is for what cannot be made again after a power cut.
    """
    draft = scratch / secrets.token_hex(8)
    with writing_to(path):
        scratch.mkdir(exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
                if sync:
                    file.flush()
                    os.fsync(file.fileno())
            _replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for pause in LOCKED_PAUSES:
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    draft.replace(path)


def write_atomically(path: Path, content: bytes, scratch: Path, *, sync: bool = False) -> None:
    if read_if_there(path) != content:
        with replacing(path, scratch, sync=sync) as file:
            file.write(content)


def read_if_there(path: Path) -> bytes | None:
    with reading(), contextlib.suppress(FileNotFoundError, NotADirectoryError):
        return path.read_bytes()
    return None
