"""The way in: a class from a folder or a zip, or one notebook."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.assignment.catalog import Assignment
from grader.errors import InputError
from grader.intake.attempts import assemble
from grader.intake.choosing import Chooser
from grader.intake.enrolling import Arrival, Class, enrol
from grader.intake.files import File, Reader, stem, tidy_name, walk
from grader.intake.identity import Identity
from grader.intake.layout import Layout
from grader.intake.lms.upload import Upload
from grader.intake.names import safe_id
from grader.intake.neighbours import named_files
from grader.intake.reading import Unreadable
from grader.intake.roster import Roster, read_roster
from grader.intake.submission import Submission


@contextmanager
def collect(
    source: Path,
    assignment: Assignment,
    roster: Path | None = None,
    exclude: Sequence[Path] = (),
    known: Iterable[Identity] = (),
    kept: Iterable[Submission] = (),
) -> Iterator[Class]:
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
        layout = Layout(reader, chooser, assignment.rubric.name, _keys(known, people))
        download = layout.read(files, root, path.is_file())
        students: dict[str, list[Upload]] = defaultdict(list)
        for upload in download.uploads:
            students[upload.key].append(upload)
        arrivals = [Arrival(assemble("", each, chooser), each[0]) for each in students.values()]
        if all(e.submission.status == "missing" and not e.submission.lms for e in arrivals):
            raise InputError(f"There are no notebooks (.ipynb) in {source}.")
        found = enrol(arrivals, people, known, kept)
        found.warnings[:0] = download.warnings
        yield found


def single(notebook: Path) -> Submission:
    """One notebook, with the files beside it that it names or imports."""
    file = _named_file(notebook)
    submission = Submission(safe_id(stem(file.name)), notebook=file)
    try:
        submission.files = named_files(file, notebook.absolute().parent.resolve())
    except Unreadable as error:
        submission.status, submission.problem = "unreadable", str(error)
    return submission


def _keys(known: list[Identity], roster: Roster | None) -> set[str]:
    """What a download could call the students whom we know of."""
    keys = {key for each in known for key in (*each.keys, f"file:{each.student}")}
    for person in roster.people if roster else ():
        keys |= {person.key, *(f"file:{text}" for text in (person.name, *person.ids))}
    return keys


def _named_file(path: Path) -> File:
    """A file that the user gave, so a link to it is theirs and is followed."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give one notebook, or use `grader grade`.")
        if not path.is_file():
            raise InputError(f"There is no file at {path}.")
        return File((tidy_name(path.name),), path.stat().st_size, path.resolve())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _list(source: Path, path: Path, reader: Reader, exclude: set[Path]) -> list[File]:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where access is denied)
        raise InputError(f"There is no folder or zip at {source}.")
    if path.is_dir():
        if not os.access(path, os.R_OK | os.X_OK):
            raise InputError(f"Cannot read {source}: permission denied.")
        return list(walk(path, exclude))
    file = _named_file(source)
    if file.is_notebook:
        raise InputError(f"{source} is one notebook. Use `grader check`, or give its folder.")
    try:
        return reader.members_of_class(file)
    except Unreadable as error:
        cause = str(error) if file.is_zip else f"{source} is neither a folder nor a zip."
        raise InputError(cause) from error
