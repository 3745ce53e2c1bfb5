"""The way in: a class from a folder or a zip, or one notebook."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.catalog import Assignment
from grader.errors import InputError
from grader.intake.attempts import assemble
from grader.intake.choosing import Chooser
from grader.intake.files import File, Reader, stem, tidy_name, walk
from grader.intake.layout import Layout
from grader.intake.lms.upload import Upload
from grader.intake.matching import match
from grader.intake.names import fold, safe_id, unique_ids
from grader.intake.neighbours import named_files
from grader.intake.reading import Unreadable
from grader.intake.roster import Person, Roster, read_roster
from grader.intake.submission import Submission


@dataclass
class Class:
    submissions: list[Submission]
    warnings: list[str]
    """For the instructor."""


@contextmanager
def collect(
    source: Path, assignment: Assignment, roster: Path | None = None, exclude: Sequence[Path] = ()
) -> Iterator[Class]:
    """Find each student's work. It can be loaded, from any thread, until the block ends."""
    people = read_roster(roster) if roster else None
    chooser = Chooser(assignment)
    with Reader() as reader:
        path = Path(os.path.realpath(source))
        files = _list(source, path, reader, {Path(os.path.realpath(each)) for each in exclude})
        root = tidy_name(path.name if path.is_dir() else stem(path.name))
        download = Layout(reader, chooser, assignment.rubric.name).read(files, root, path.is_file())
        students: dict[str, list[Upload]] = defaultdict(list)
        for upload in download.uploads:
            students[upload.key].append(upload)
        ids = unique_ids([(uploads[0].label, key) for key, uploads in students.items()])
        pairs = zip(ids, students.values(), strict=True)
        found = Class([assemble(*pair, chooser) for pair in pairs], download.warnings)
        if all(each.status == "missing" and not each.lms for each in found.submissions):
            raise InputError(f"There are no notebooks (.ipynb) in {source}.")
        if people:
            _enrol(found, people)
        found.submissions.sort(key=lambda each: (fold(each.student), each.student))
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


def _enrol(found: Class, roster: Roster) -> None:
    """Give submissions the roster's names, and add those who handed in nothing."""
    matches = match(found.submissions, roster)
    found.warnings += matches.problems.values()
    for submission in found.submissions:
        if person := matches.people.get(submission.student):
            submission.late |= person.late
            submission.name = submission.name or person.name or None
        else:
            submission.flags.append(("roster", matches.problems[submission.student]))
    labels = [(_label(person, roster), person.lms_id or str(person)) for person in matches.absent]
    ids = unique_ids(labels, taken=[each.student for each in found.submissions])
    found.submissions += [
        Submission(
            student,
            name=person.name or None,
            status="missing",
            problem="On the roster, but nothing was handed in.",
        )
        for student, person in zip(ids, matches.absent, strict=True)
    ]


def _label(person: Person, roster: Roster) -> str:
    """As the download would have named them, so that the id stays when their work comes."""
    if roster.lms == "canvas":
        return re.sub(r"\W", "", person.name.lower()) or person.lms_id
    if roster.lms in ("moodle", "brightspace"):
        return person.name or person.login or person.ids[0]
    return person.login or person.name or person.ids[0]
