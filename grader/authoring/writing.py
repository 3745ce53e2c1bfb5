"""Writes a new assignment's files: all of them or none, and never over another."""

import contextlib
import re
from pathlib import Path

from grader.errors import InputError


def require_name(name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise InputError(f"{name!r:.80} cannot be a name. Use up to 64 letters, digits, - and _.")


def require_free(paths: list[Path]) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise InputError(
                f"{path} already exists, and nothing is overwritten. Move it away, or choose "
                "another name."
            )


def write_all(files: dict[Path, bytes]) -> None:
    def remove(path: Path) -> None:
        with contextlib.suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()

    with contextlib.ExitStack() as undo:
        for path, content in files.items():
            try:
                for folder in reversed(path.parents):
                    if not folder.is_dir():
                        folder.mkdir()
                        undo.callback(remove, folder)
                with path.open("xb") as file:
                    undo.callback(remove, path)
                    file.write(content)
            except OSError as error:
                raise InputError(
                    f"Cannot write {path}: {error.strerror or error}. Nothing was kept."
                ) from error
        undo.pop_all()
