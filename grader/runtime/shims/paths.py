"""Decides which file here stands for a path or address from the student's machine."""

from __future__ import annotations

import base64
import io
import os
import re
import sys
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from .. import journal

ADDRESS = re.compile(r"\s*(https?|ftp|s3|gs|hf)://", re.IGNORECASE)
TABLES = (".csv", ".tsv", ".data")
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".jfif")
SYSTEM = ("/dev", "/proc", "/sys", "/etc", "/usr", "/lib", "/System", "/Library")
GIVEN = "the assignment's data"
GREY_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGO4c+cOAAUsApUYk4oFAAAAAElFTkSuQmCC"
)

_exists = os.path.exists
_is_file = os.path.isfile
_mkdir = os.mkdir


def as_text(path: Any) -> str | None:
    """A path or address as text; None for a buffer, a descriptor or anything else."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    return text if isinstance(text, str) and text and not {"\0", "\n"} & set(text) else None


def name_of(text: str) -> str:
    """The last part of an address, or of any system's path, in lower case."""
    if ADDRESS.match(text):
        text = unquote(urlsplit(text.strip()).path)
    return PurePosixPath(text.replace("\\", "/")).name.lower()


class PathResolver:
    """Maps the paths that a notebook names to files in its folder, once `enter` is called."""

    active = False
    data: Path | None = None
    """The assignment's data, in a folder that holds nothing else."""

    def enter(self, home: Path, work: Path, data: str | None, handed_in: list[str]) -> None:
        self.home, self.work = home, work
        self.data = Path(data) if data else None
        self._handed_in = sorted(handed_in, key=lambda file: (file.count("/"), file))
        self._saved: dict[str, Path] = {}
        self._data_read_as: str | None = None
        libraries = [entry for entry in sys.path if entry.endswith("-packages")]
        installed = [Path(sys.base_prefix, "lib"), Path(sys.prefix, "share")]
        roots = (*SYSTEM, *libraries, *installed, Path(__file__).parent.parent)
        self._system = tuple(_comparable(str(root)) for root in roots)
        self._home = _comparable(str(home))
        self.active = True

    def to_read(self, path: Any, *, table: bool = False) -> Any:
        """What to read for `path`, which is returned when it needs or has no stand-in.

        `table` says that the reader expects data, whatever the file is called.
        """
        text = as_text(path)
        if not self.active or text is None or self._is_system(text):
            return path
        name = name_of(text)
        if self.data and name == self.data.name.lower():
            self._data_read_as = self._data_read_as or name
        if self.is_here(text):
            return path
        if found := self.known(text):
            if found not in self._saved.values():
                which = GIVEN if self.is_given(str(found)) else f"your file {found.name}"
                journal.note(f"{text} is not here, so {which} was read instead.")
            return str(found)
        if name.endswith(PICTURES):
            journal.note(f"The picture {text} was not handed in, so a blank one stands for it.")
            return str(self._blank_picture())
        if self.data and (table or name.endswith(TABLES)):
            if self._data_read_as in (None, name):
                self._data_read_as = name
                journal.note(f"{text} is not here, so {GIVEN} was read instead.")
                return str(self.data)
        elif self.data and name.endswith(".zip"):
            journal.note(f"{text} is not here, so a zip of {GIVEN} stands for it.")
            return str(self._zipped(self.data))
        return path

    def to_write(self, path: Any) -> Any:
        """Where to save `path`: always in the notebook's own folder, in a folder that exists."""
        text = as_text(path)
        if not self.active or text is None or self._is_system(text):
            return path
        target = self.inside(text)
        if target == _absolute(text) and _exists(target.parent):
            return str(target) if "\\" in text else path
        self.make_folder(target.parent)
        self._saved[name_of(text)] = target
        journal.note(f"The folder for {text} is not here, so a temporary one was used.")
        return str(target)

    def known(self, text: str) -> Path | None:
        """The file that the notebook saved, handed in or was given under the same name."""
        name = name_of(text)
        candidates = [] if ADDRESS.match(text) else [self.inside(text)]
        candidates += [self.work / file for file in self._matching(text)]
        if _exists(self.work):
            candidates += [file for file in self.work.iterdir() if file.name.lower() == name]
        candidates += [self._saved[name]] if name in self._saved else []
        candidates += [self.data] if self.data and name == self.data.name.lower() else []
        return next((file for file in candidates if _is_file(file)), None)

    def data_bytes(self) -> bytes:
        """The data, without this counting as the notebook's one read of a missing file."""
        with io.FileIO(str(self.data)) as file:
            return file.readall()

    def is_here(self, text: str) -> bool:
        """Whether a path exists for the notebook. One outside its folder never does."""
        return self._is_system(text) or (not self.is_foreign(text) and _exists(text))

    def is_given(self, file: str) -> bool:
        """Whether this is one of the two copies of the data that the grader put here."""
        if not self.data:
            return False
        copies = (self.data, self.work / self.data.name)
        return Path(file) in copies and not self._was_handed_in(Path(file))

    def is_foreign(self, text: str) -> bool:
        return not _absolute(text).is_relative_to(self.home) and not self._is_system(text)

    def make_folder(self, folder: Path) -> None:
        for part in (*reversed(folder.parents), folder):
            if not _exists(part):
                _mkdir(part)

    def stand_in(self, text: str) -> Path | None:
        """The folder or file that the notebook made under a foreign path, if it made one."""
        return self.inside(text) if _exists(self.inside(text)) else None

    def inside(self, text: str) -> Path:
        path = _absolute(text)
        if path.is_relative_to(self.home):
            return path
        return self.home.joinpath("elsewhere", *path.parts[1:])

    def _is_system(self, text: str) -> bool:
        path = _comparable(text)
        return text == os.devnull or (
            path.startswith(self._system) and not path.startswith(self._home)
        )

    def _matching(self, text: str) -> list[str]:
        """Handed-in files of that name, those whose folders match too coming first."""
        name, whole = name_of(text), "/" + text.replace("\\", "/").lower()
        files = [file for file in self._handed_in if name_of(file) == name]
        return sorted(files, key=lambda file: -len(file) * whole.endswith("/" + file.lower()))

    def _was_handed_in(self, file: Path) -> bool:
        return any(self.work / name == file for name in self._handed_in)

    def _blank_picture(self) -> Path:
        file = self.home / "blank.png"
        file.write_bytes(base64.b64decode(GREY_PIXEL))
        return file

    def _zipped(self, data: Path) -> Path:
        file = self.home / "data.zip"
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(data.name, self.data_bytes())
        return file


def _absolute(text: str) -> Path:
    """The absolute path, with `..` resolved but not links, and `\\` read as a separator."""
    return Path(os.path.abspath(text.replace("\\", "/")))  # noqa: PTH100


def _comparable(text: str) -> str:
    """A path as text that starts with the same form of each folder around it."""
    return os.path.normcase(os.path.abspath(text)) + os.sep  # noqa: PTH100


resolver = PathResolver()
