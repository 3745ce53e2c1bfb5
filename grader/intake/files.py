"""Files on disk and in zips, listed and read in one way.

Nothing is ever unpacked under its own name, and no link is followed, so neither can lead outside.
"""

import io
import os
import stat
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Literal, cast

from grader.intake import limits
from grader.intake.reading import Unreadable

Parts = tuple[str, ...]
FileKind = Literal["file", "folder", "link", "outside", "closed", "too-deep"]

_LITTER = {
    *("__macosx", "__pycache__", "node_modules", "site-packages", "anaconda_projects"),
    *("thumbs.db", "desktop.ini"),
}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_NOTEBOOK_ENDINGS = (".ipynb", ".ipynb.txt", ".ipynb.json")  # browsers add the last two
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)
_CHUNK = 1 << 20
_SHARED_ZIP = threading.Lock()


@dataclass(frozen=True, slots=True, eq=False)
class File:
    """A file on disk or in a zip, by its path within what was handed in."""

    parts: Parts
    size: int
    origin: "Path | tuple[zipfile.ZipFile | File, zipfile.ZipInfo]"
    kind: FileKind = "file"

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        return self.kind != "folder" and is_notebook_name(self.name)

    @property
    def is_zip(self) -> bool:
        return self.kind == "file" and self.name.lower().endswith(".zip")

    def moved(self, *parts: str) -> "File":
        return replace(self, parts=parts)


def is_notebook_name(name: str) -> bool:
    return name.lower().endswith(_NOTEBOOK_ENDINGS)


def stem(name: str) -> str:
    ending = next((end for end in _NOTEBOOK_ENDINGS if name.lower().endswith(end)), None)
    return name[: -len(ending)] if ending else name.rpartition(".")[0] or name


def tidy_name(name: str) -> str:
    """A name that UTF-8 can hold, and that still differs from every other."""
    return name.encode("utf-8", "backslashreplace").decode("utf-8")


def is_litter(name: str) -> bool:
    """Whether a name is hidden, or of what systems and editors leave behind."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def walk(folder: Path, exclude: Collection[Path] = (), above: Parts = ()) -> Iterator[File]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        yield File(above or (folder.name,), 0, folder, "closed")
        return
    if above:
        names = {entry.name for entry in entries}
        if names & _ENVIRONMENT_MARKS and not any(name.endswith(".ipynb") for name in names):
            return
        yield File(above, 0, folder, "folder" if len(above) <= limits.FOLDER_DEPTH else "too-deep")
        if len(above) > limits.FOLDER_DEPTH:
            return
    for entry in entries:
        path, parts = Path(entry.path), (*above, tidy_name(entry.name))
        if is_litter(entry.name) or path in exclude:
            continue
        try:
            status = entry.stat(follow_symlinks=False)
        except OSError:
            yield File(parts, 0, path, "closed")
            continue
        is_junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # a link on Windows
        if stat.S_ISLNK(status.st_mode) or is_junction:
            yield File(parts, 0, path, "link")
        elif stat.S_ISDIR(status.st_mode):
            yield from walk(path, exclude, parts)
        elif stat.S_ISREG(status.st_mode):
            yield File(parts, status.st_size, path)


class Reader(ExitStack):
    """Reads files, keeping the zips that it had to open until it is closed. For one thread."""

    def __init__(self) -> None:
        super().__init__()
        self._zips: dict[object, zipfile.ZipFile] = {}

    def read(self, file: File, limit: int = limits.SUBMISSION_BYTES) -> bytes:
        content = io.BytesIO()
        self._copy(file, content, limit)
        return content.getvalue()

    def members(self, file: File) -> list[File]:
        """List a student's zip. Its members open it again when they are read."""
        return _listing(self._zip(file), file)

    def members_of_class(self, file: File) -> list[File]:
        """List a zip of any length. Its members can be read, by any thread, until this closes."""
        with _explained(file):
            archive = zipfile.ZipFile(self._seekable(file, limits.CLASS_BYTES))
        return _listing(archive, archive)

    def _zip(self, file: File) -> zipfile.ZipFile:
        if file.origin not in self._zips:
            with _explained(file):
                stream = _ShortReads(self._seekable(file, limits.SUBMISSION_BYTES), file.name)
                self._zips[file.origin] = zipfile.ZipFile(cast(IO[bytes], stream))
        return self._zips[file.origin]

    def _seekable(self, file: File, limit: int) -> IO[bytes]:
        if isinstance(file.origin, Path):
            return self.enter_context(file.origin.open("rb"))
        copy = self.enter_context(tempfile.SpooledTemporaryFile(16 * limits.MB))  # noqa: SIM115
        self._copy(file, copy, limit)
        return copy

    def _copy(self, file: File, target: IO[bytes], limit: int) -> None:
        size = file.size
        with _explained(file), self._open(file) as source:
            while size <= limit and (chunk := source.read(_CHUNK)):
                target.write(chunk)
                size = target.tell()
        if size > limit:
            raise Unreadable(
                f"{file.name} is larger than the limit of {limit // limits.MB:,} MB. "
                "Hand in the work again with saved outputs cleared and large files left out."
            )

    @contextmanager
    def _open(self, file: File) -> Iterator[IO[bytes]]:
        if isinstance(file.origin, Path):
            with file.origin.open("rb") as stream:
                yield stream
            return
        holder, member = file.origin
        if member.flag_bits & 1:
            raise Unreadable(f"{file.name} is in a zip with a password. Zip it without one.")
        # Python puts no bound on what one block of the other methods unpacks to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"{file.name} is packed in an unusual way. Make an ordinary zip.")
        if isinstance(holder, File):
            with self._zip(holder).open(member) as inner:
                yield inner
        else:
            with _SHARED_ZIP, holder.open(member) as shared:
                yield shared


class _ShortReads:
    """Stops `zipfile` from loading a list of millions of names, which it reads in one piece."""

    def __init__(self, stream: IO[bytes], name: str) -> None:
        self._stream, self._name = stream, name

    def read(self, size: int = -1) -> bytes:
        if size > limits.ARCHIVE_INDEX_BYTES:
            raise Unreadable(f"{self._name} holds far more files than the limit allows.")
        return self._stream.read(size)

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


@contextmanager
def _explained(file: File) -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        what = "is not a zip, or is damaged" if file.is_zip else "is in a zip that is damaged"
        raise Unreadable(f"{file.name} {what} or cut off. Zip or download it again.") from error
    except OSError as error:
        raise Unreadable(f"{file.name} cannot be read: {error.strerror}.") from error


def _listing(archive: zipfile.ZipFile, holder: zipfile.ZipFile | File) -> list[File]:
    files = []
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        name = tidy_name(name).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        kind: FileKind = "folder" if name.endswith("/") else "file"
        if ".." in parts or (parts and parts[0].endswith(":")):
            kind, parts = "outside", tuple(part for part in parts if part != "..")
        elif stat.S_ISLNK(member.external_attr >> 16):
            kind = "link"
        elif len(parts) > limits.FOLDER_DEPTH:
            kind, parts = "too-deep", (*parts[: limits.FOLDER_DEPTH], parts[-1])
        if parts and not any(map(is_litter, parts)):
            files.append(File(parts, member.file_size, (holder, member), kind))
    return _without_environments(files)


def _without_environments(files: Iterable[File]) -> list[File]:
    files = list(files)
    roots = {
        file.parts[:depth]
        for file in files
        for depth, part in enumerate(file.parts)
        if depth and part in _ENVIRONMENT_MARKS
    } - {file.parts[:-1] for file in files if file.is_notebook}
    return [
        file
        for file in files
        if not roots
        or not any(file.parts[: depth + 1] in roots for depth in range(len(file.parts)))
    ]
