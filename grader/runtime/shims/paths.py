"""Decides which file here stands for a path or address from the student's machine."""

from __future__ import annotations

import base64
import csv
import io
import os
import sys
import zipfile
from itertools import cycle
from pathlib import Path
from typing import Any

from .. import journal
from .callers import named_by_student
from .names import (
    ADDRESS,
    TABLES,
    as_text,
    is_another_data_set,
    is_another_part,
    is_sample_submission,
    name_of,
    near,
)

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".jfif")
SYSTEM = ("/dev", "/proc", "/sys", "/etc", "/usr", "/lib", "/System", "/Library")
GIVEN = "the assignment's data"
TOP_BYTES = 20_000
GREY_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGO4c+cOAAUsApUYk4oFAAAAAElFTkSuQmCC"
)

_exists = os.path.exists
_is_file = os.path.isfile
_mkdir = os.mkdir


class PathResolver:
    """Maps the paths that a notebook names to files in its folder, once `enter` is called."""

    active = False
    data: Path | None = None
    """The file that is analysed, in a folder that holds only the assignment's files."""

    def enter(
        self, home: Path, work: Path, data: list[str], handed_in: list[str], read: list[str]
    ) -> None:
        """`data` starts with the file that is analysed. `read` is what the code plainly reads."""
        self.home, self.work = home, work
        self.given = {name_of(file): Path(file) for file in data}
        self.data = Path(data[0]) if data else None
        self._handed_in = sorted(handed_in, key=lambda file: (file.count("/"), file))
        self._saved: dict[str, Path] = {}
        # If any cell reads the data by its own name, no other name is the data.
        names = (name_of(path) for path in read)
        self._data_read_as = next((n for n in names if self._given_as(n) == self.data), None)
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
        if self.data and self._given_as(name) == self.data:
            self._data_read_as = self._data_read_as or name
        if self.is_here(text):
            return path
        if not self.is_students(text):
            made = None if ADDRESS.match(text) else self.stand_in(text)
            return str(made) if made else path
        if found := self.known(text):
            if found not in self._saved.values():
                which = self._label(found) if self.is_given(found) else f"your file {found.name}"
                journal.note(f"{text} is not here, so {which} was read instead.")
            return str(found)
        if name.endswith(PICTURES):
            journal.note(f"The picture {text} was not handed in, so a blank one stands for it.")
            return str(self._blank_picture())
        if table or name.endswith(TABLES):
            if found := self.table_for(text):
                journal.note(f"{text} is not here, so {self._label(found)} was read instead.")
                return str(found)
            if is_sample_submission(name) and (found := self._sample_submission()):
                journal.note(f"{text} is not here, so one with dummy predictions stands for it.")
                return str(found)
        elif name.endswith(".zip") and self.may_hold_data(name):
            journal.note(f"{text} is not here, so a zip of {GIVEN} stands for it.")
            return str(self._zipped())
        return path

    def table_for(self, text: str) -> Path | None:
        """The assignment's file that a missing table plainly is, if any."""
        name = name_of(text)
        if not self.data or not self.may_hold_data(name):
            return None
        if found := self._given_as(name):
            return found
        if is_another_part(name, self.data.name):
            return None
        # The addresses of shared files differ only in their ids.
        called = text if ADDRESS.match(text) and "." not in name else name
        self._data_read_as = self._data_read_as or called
        return self.data if self._data_read_as == called else None

    def may_hold_data(self, name: str) -> bool:
        """Whether there is data, and this is not the name of some other data set."""
        return self.data is not None and not is_another_data_set(name, self.data.name, self.top())

    def top(self) -> str:
        """The start of the data, where its header is."""
        return content_of(self.data, TOP_BYTES).decode("latin-1") if self.data else ""

    def is_students(self, text: str) -> bool:
        return named_by_student(text, str(self.home))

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
        if self.is_students(text) or self.is_students(text.rpartition(".")[0] or text):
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
        candidates += [self.given[name]] if name in self.given else []
        return next((file for file in candidates if _is_file(file)), None)

    def is_here(self, text: str) -> bool:
        """Whether a path exists for the notebook. One outside its folder never does."""
        return self._is_system(text) or (not self.is_foreign(text) and _exists(text))

    def is_given(self, file: Path) -> bool:
        """Whether this is one of the two copies of a file that the grader put here."""
        given = self.given.get(file.name.lower())
        copies = (given, self.work / given.name) if given else ()
        return file in copies and not self._was_handed_in(file)

    def is_foreign(self, text: str) -> bool:
        return not self._is_in_home(_absolute(text)) and not self._is_system(text)

    def make_folder(self, folder: Path) -> None:
        for part in (*reversed(folder.parents), folder):
            if not _exists(part):
                _mkdir(part)

    def stand_in(self, text: str) -> Path | None:
        """The folder or file that the notebook made under a foreign path, if it made one."""
        return self.inside(text) if _exists(self.inside(text)) else None

    def inside(self, text: str) -> Path:
        path = _absolute(text)
        if self._is_in_home(path):
            return path
        return self.home.joinpath("elsewhere", *path.parts[1:])

    def _is_in_home(self, path: Path) -> bool:
        return self.home in (path, *path.parents)

    def _given_as(self, name: str) -> Path | None:
        return self.given.get(name) or self.given.get(near(name, list(self.given)) or "")

    def _label(self, file: Path) -> str:
        return GIVEN if len(self.given) == 1 else f"the assignment's {file.name}"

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

    def _sample_submission(self) -> Path | None:
        """The keys of the file that lacks the target, beside two of its values in turn."""
        tables = [_rows_of(file) for file in self.given.values() if file.suffix == ".csv"]
        for header, *rows in tables[1:]:
            lacking = [k for k, name in enumerate(tables[0][0]) if name not in header]
            if len(lacking) == 1:
                target, *values = dict.fromkeys("".join(r[lacking[0] :][:1]) for r in tables[0])
                made = [(header[0], target), *zip((row[0] for row in rows), cycle(values[:2]))]
                text, file = io.StringIO(), self.home / "sample_submission.csv"
                csv.writer(text).writerows(made)
                file.write_bytes(text.getvalue().encode())
                return file
        return None

    def _zipped(self) -> Path:
        file = self.home / "data.zip"
        with zipfile.ZipFile(file, "w") as archive:
            for given in self.given.values():
                archive.writestr(given.name, content_of(given))
        return file


def content_of(file: Path, size: int = -1) -> bytes:
    """A file's bytes, without this counting as one of the notebook's own reads."""
    with io.FileIO(str(file)) as stream:
        return stream.read(size)


def _rows_of(file: Path) -> list[list[str]]:
    text = content_of(file).decode("utf-8-sig", errors="replace")
    return [row for row in csv.reader(io.StringIO(text, newline="")) if row] or [[]]


def _absolute(text: str) -> Path:
    """The absolute path, with `..` resolved but not links, and `\\` read as a separator."""
    return Path(os.path.abspath(text.replace("\\", "/")))  # noqa: PTH100


def _comparable(text: str) -> str:
    """A path as text that starts with the same form of each folder around it."""
    return os.path.normcase(os.path.abspath(text)) + os.sep  # noqa: PTH100


resolver = PathResolver()
