"""A bulk download: the entries at its top, and the uploads that a system finds in them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from grader.intake.files import File, Reader
from grader.intake.submission import Upload


@dataclass(frozen=True)
class DownloadEntry:
    """A file or a folder at the top of a download."""

    name: str
    files: list[File]
    """For a folder, what it holds, by path within it. For a file, the file."""
    is_folder: bool

    @property
    def may_hold_work(self) -> bool:
        return any(file.is_notebook or file.is_zip for file in self.files)

    def called(self, name: str | None) -> list[File]:
        """The files, with a lone file given back the name that its student chose."""
        if self.is_folder or not name or name in (".", ".."):
            return self.files
        return [file.moved(name) for file in self.files]


@dataclass(frozen=True)
class Listing:
    """One folder of a download, with what a system may need to recognise its own names there."""

    entries: list[DownloadEntry]
    root: str
    """The name of the folder or zip that holds the entries."""
    reader: Reader
    known: Collection[str]
    """The keys of the students who are on the roster or were graded before."""
    assignment: str
    """The rubric's name."""
    on_topic: Callable[[File], bool]
    """Whether a notebook looks like work on this assignment."""


@dataclass
class Download:
    """What a system made of a listing. It has no uploads if the names are not that system's."""

    uploads: list[Upload] = field(default_factory=list)
    rest: list[DownloadEntry] = field(default_factory=list)
    """What does not follow the system's naming."""
    warnings: list[str] = field(default_factory=list)


def entries_of(files: Iterable[File]) -> list[DownloadEntry]:
    folders: dict[str, list[File]] = defaultdict(list)
    entries = []
    for file in files:
        if len(file.parts) > 1:
            folders[file.parts[0]].append(file.moved(*file.parts[1:]))
        elif file.kind == "folder":
            folders.setdefault(file.name, [])
        else:
            entries.append(DownloadEntry(file.name, [file], is_folder=False))
    entries += [DownloadEntry(name, inside, is_folder=True) for name, inside in folders.items()]
    return sorted(entries, key=lambda entry: entry.name)
