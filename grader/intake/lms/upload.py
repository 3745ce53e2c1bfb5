"""What every layout is reduced to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from grader.intake.files import File


@dataclass(frozen=True)
class Entry:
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


@dataclass
class Upload:
    """Files that one student handed in at one time."""

    key: str
    """The same for all of a student's uploads, and for nobody else's."""
    label: str
    """What the student's id is made from."""
    files: list[File]
    name: str | None = None
    lms: str | None = None
    lms_id: str | None = None
    submitted_at: datetime | None = None
    late: bool = False
    order: int = 0
    """Within one attempt, higher is newer."""
    login: str | None = None
    """A username that the download gives beside the LMS's id."""
    is_id_guessed: bool = False
    """`lms_id` was cut out of a longer name, by comparison with the rest of the download."""


@dataclass
class Download:
    uploads: list[Upload] = field(default_factory=list)
    rest: list[Entry] = field(default_factory=list)
    """What does not follow the system's naming."""
    warnings: list[str] = field(default_factory=list)


def entries_of(files: Iterable[File]) -> list[Entry]:
    folders: dict[str, list[File]] = defaultdict(list)
    entries = []
    for file in files:
        if len(file.parts) > 1:
            folders[file.parts[0]].append(file.moved(*file.parts[1:]))
        elif file.kind == "folder":
            folders.setdefault(file.name, [])
        else:
            entries.append(Entry(file.name, [file], is_folder=False))
    entries += [Entry(name, inside, is_folder=True) for name, inside in folders.items()]
    return sorted(entries, key=lambda entry: entry.name)
