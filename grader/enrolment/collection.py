"""Collecting a class from a folder or a zip: how it is laid out, and so whose each file is."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.assignment.catalog import Assignment
from grader.enrolment.student_ids import Enrolment, Incoming, enrol
from grader.errors import InputError
from grader.intake.attempts import assemble
from grader.intake.choosing import Chooser
from grader.intake.collect import given_file
from grader.intake.files import File, Reader, stem, tidy_name, walk
from grader.intake.names import listed
from grader.intake.reading import Unreadable
from grader.intake.submission import Identity, Submission, Upload
from grader.lms.download import Download, DownloadEntry, Listing, entries_of
from grader.lms.roster import Roster
from grader.lms.systems import SYSTEMS, read_roster

_MAX_WRAPPERS = 3
_CLASS_NAME = re.compile(r"submissions|^submitted$|^class\b|^students$|download", re.IGNORECASE)
_NOT_STUDENTS = {"data", "datasets", "figures", "images", "img", "input", "models", "output"}
_NBGRADER_FOLDERS = {"source", "release", "autograded", "feedback", "nbgrader_config.py"}
_OTHER_WORK = (".pdf", ".html", ".py", ".doc", ".docx", ".rar", ".7z", ".gz", ".tar", ".tgz")


@contextmanager
def collect(
    source: Path,
    assignment: Assignment,
    roster: Path | None = None,
    exclude: Sequence[Path] = (),
    known: Iterable[Identity] = (),
    kept: Iterable[Submission] = (),
) -> Iterator[Enrolment]:
    """Find each student's work. It can be loaded, from any thread, until the block ends.

    Those who are `known` keep their ids, which nobody else gets. `kept` is their earlier work: it
    is given what the roster now says of it, unless this download has work of theirs.
    """
    people = read_roster(roster) if roster else None
    known = list(known)
    chooser = Chooser(assignment)
    with Reader() as reader:
        path = Path(os.path.realpath(source))
        files = _list(source, path, reader, {Path(os.path.realpath(each)) for each in exclude})
        root = tidy_name(path.name if path.is_dir() else stem(path.name))
        layout = _Layout(reader, chooser, assignment.rubric.name, _keys(known, people))
        download = layout.read(files, root, path.is_file())
        students: dict[str, list[Upload]] = defaultdict(list)
        for upload in download.uploads:
            students[upload.key].append(upload)
        incoming = [Incoming(assemble("", each, chooser), each[0]) for each in students.values()]
        if all(e.submission.status == "missing" and not e.submission.lms for e in incoming):
            raise InputError(f"There are no notebooks (.ipynb) in {source}.")
        found = enrol(incoming, people, known, kept)
        found.warnings[:0] = download.warnings
        yield found


def _keys(known: list[Identity], roster: Roster | None) -> set[str]:
    """What a download could call the students whom we know of."""
    keys = {key for each in known for key in (*each.keys, f"file:{each.student}")}
    for person in roster.people if roster else ():
        keys |= {person.key, *(f"file:{text}" for text in (person.name, *person.ids))}
    return keys


def _list(source: Path, path: Path, reader: Reader, exclude: set[Path]) -> list[File]:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where access is denied)
        raise InputError(f"There is no folder or zip at {source}.")
    if path.is_dir():
        if not os.access(path, os.R_OK | os.X_OK):
            raise InputError(f"Cannot read {source}: permission denied.")
        return list(walk(path, exclude))
    file = given_file(source)
    if file.is_notebook:
        raise InputError(f"{source} is one notebook. Use `grader check`, or give its folder.")
    try:
        return reader.members_of_class(file)
    except Unreadable as error:
        cause = str(error) if file.is_zip else f"{source} is neither a folder nor a zip."
        raise InputError(cause) from error


class _Layout:
    """Tells which system made a download, looking inside any folder or zip that wraps it."""

    def __init__(
        self, reader: Reader, chooser: Chooser, assignment: str, known: Collection[str]
    ) -> None:
        """`known` holds the keys of the students who are on the roster or were graded before."""
        self._known = known
        self._reader, self._chooser, self._assignment = reader, chooser, assignment

    def read(self, files: list[File], root: str, zipped: bool) -> Download:
        """Sort into uploads the files of the folder or zip that is called `root`."""
        entries = entries_of(files)
        download = self._named(entries, root) or self._wrapped(entries, root, zipped) or Download()
        if not download.uploads:
            download.rest = entries
        elif strays := [entry.name for entry in download.rest if entry.may_hold_work]:
            download.warnings.append(
                f"Not named like the rest, so graded under their own names: {listed(strays)}."
            )
        _add_plain(download)
        return download

    def _named(self, entries: list[DownloadEntry], root: str) -> Download | None:
        """The download as an LMS named it, if most of the work in it follows that naming."""
        listing = Listing(
            entries, root, self._reader, self._known, self._assignment, self._on_topic
        )
        for system in SYSTEMS.values():
            download = system.read_download(listing)
            strays = sum(entry.may_hold_work for entry in download.rest)
            if download.uploads and len(download.uploads) >= strays:
                return download
        return None

    def _wrapped(
        self, entries: list[DownloadEntry], root: str, zipped: bool, depth: int = 0
    ) -> Download | None:
        """The class inside a lone folder or zip, unless that is one student's own."""
        if _NBGRADER_FOLDERS.intersection(entry.name for entry in entries):
            entries = [entry for entry in entries if entry.name == "submitted"] or entries
        wrappers = [entry for entry in entries if entry.may_hold_work]
        folders = [e for e in entries if e.is_folder and e.name.lower() not in _NOT_STUDENTS]
        if len(wrappers) != 1 or len(folders) > 1 or depth == _MAX_WRAPPERS:
            return None
        wrapper = wrappers[0]
        name = wrapper.name if wrapper.is_folder else stem(wrapper.name)
        if f"file:{name}" in self._known:
            return None  # one late student
        inside = self._inside(wrapper, name)
        is_class = _CLASS_NAME.search(name) is not None
        rezipped = not wrapper.is_folder and (zipped or is_class)
        if found := self._named(inside, name) or self._wrapped(inside, name, rezipped, depth + 1):
            return found
        # Zipping a class's folder puts that folder at the top of the zip.
        several = sum(entry.may_hold_work for entry in inside) > 1
        if inside and (is_class or (zipped and (several or name == root))):
            download = Download(rest=inside)
            _add_plain(download)
            return download
        return None

    def _inside(self, wrapper: DownloadEntry, name: str) -> list[DownloadEntry]:
        if wrapper.is_folder:
            return entries_of(wrapper.files)
        file = wrapper.files[0]
        try:
            if not file.is_zip:
                return []
            if not _CLASS_NAME.search(name):
                self._reader.members(file)  # perhaps a student's, so first within their limits
            return entries_of(self._reader.members_of_class(file))
        except Unreadable:
            return []

    def _on_topic(self, notebook: File) -> bool:
        return notebook.kind == "file" and self._chooser.examine(notebook, self._reader).on_topic


def _add_plain(download: Download) -> None:
    """Make one student of each remaining folder, notebook or zip. Other files are nobody's."""
    named = bool(download.uploads)
    loose = []
    for entry in download.rest:
        if entry.is_folder:
            if entry.may_hold_work or not (named or entry.name.lower() in _NOT_STUDENTS):
                download.uploads.append(Upload(f"{entry.name}/", entry.name, entry.files))
            else:
                loose.append(entry.name)
        elif entry.may_hold_work or (entry.files[0].kind != "file" and "." not in entry.name):
            download.uploads.append(Upload(entry.name, stem(entry.name), entry.files))
        else:
            loose.append(entry.name)
    labels = {upload.label for upload in download.uploads}
    work = [
        name for name in loose if name.lower().endswith(_OTHER_WORK) and stem(name) not in labels
    ]
    if work:
        download.warnings.append(
            f"Not graded, and given to no student, as they are not notebooks: {listed(work)}."
        )
    download.rest = []
