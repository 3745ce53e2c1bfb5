"""A bulk download: the entries at its top, the uploads found in them, and its timestamps."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone

from grader.intake.files import File, Reader
from grader.intake.submission import Upload

# Hours east of UTC. Abbreviations that several zones share (CST, IST, BST, PST) are not here.
_ZONES = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"MSK": 3, "SAST": 2, "HKT": 8, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PDT": -7, "HST": -10},
}
_ZONE = re.compile(r"(.*\d) +([A-Za-z][A-Za-z/_]*|[+-][0-9:]+)")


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


def read_time(text: str) -> datetime | None:
    """A timestamp: in UTC if it names no zone, and a clock time if its zone is not known."""
    found = _ZONE.fullmatch(text.strip())
    clock, zone = found.groups() if found else (text.strip(), "")
    try:
        time = datetime.fromisoformat(clock + zone if zone.startswith(("+", "-")) else clock)
    except ValueError:
        return None
    if time.tzinfo or (zone and zone not in _ZONES):
        return time
    return time.replace(tzinfo=timezone(timedelta(hours=_ZONES[zone])) if zone else UTC)


def doubt_about(text: str) -> str | None:
    """What the instructor should know of a time that could not be read in full."""
    time = read_time(text)
    if time is None:
        return f"The timestamp {text.strip()[:60]!r} cannot be read, so its lateness is unknown."
    if time.tzinfo is None:
        return (
            f"The offset of the time zone {text.split()[-1][:40]} is not known, so those "
            "timestamps are compared with `due` as clock times. Give `due` in that zone."
        )
    return None
