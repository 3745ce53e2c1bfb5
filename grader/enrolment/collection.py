"""Collecting a class's submissions from a folder or a zip."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.assignment.catalog import Assignment
from grader.enrolment.layout import Layout
from grader.enrolment.student_ids import Enrolment, Incoming, enrol
from grader.errors import InputError
from grader.intake.attempts import assemble
from grader.intake.choosing import Chooser
from grader.intake.collect import given_file
from grader.intake.files import File, Reader, stem, tidy_name, walk
from grader.intake.reading import Unreadable
from grader.intake.submission import Identity, Submission, Upload
from grader.lms.roster import Roster
from grader.lms.systems import read_roster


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
        layout = Layout(reader, chooser, assignment.rubric.name, _keys(known, people))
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
