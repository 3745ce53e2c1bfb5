"""A student's work, each time that it is saved."""

from collections.abc import Callable, Iterator
from pathlib import Path

from watchfiles import watch

from grader.errors import InputError
from grader.grading.reuse import submission_digest
from grader.intake.files import is_litter
from grader.intake.reading import Unreadable
from grader.intake.submission import Submission

QUIET_MS = 40
"""A save is over when nothing has been written for this long."""


def saves(folder: Path, find: Callable[[], Submission]) -> Iterator[Submission]:
    """The work as it is, then after each change to it. A save during a check is not missed."""
    seen = None
    while True:
        folders = _folders(folder, find())
        # Not recursive, for the folder may hold a whole environment or be a home folder.
        events = watch(
            *folders,
            watch_filter=lambda change, path: not is_litter(Path(path).name),
            recursive=False,
            step=QUIET_MS,
            rust_timeout=QUIET_MS,
            yield_on_timeout=True,
        )
        for turn, changes in enumerate(events):
            if turn and not changes:
                continue
            try:
                submission = find()
            except InputError:  # Some editors save by removing the file and writing another.
                continue
            if (state := _state(submission)) != seen:
                seen = state
                yield submission
            if _folders(folder, submission) != folders:
                break


def _folders(folder: Path, submission: Submission) -> set[Path]:
    files = [submission.notebook, *submission.files.values()]
    origins = [file.origin for file in files if file]
    folders = {folder, *(origin.parent for origin in origins if isinstance(origin, Path))}
    return {each for each in folders if each.is_dir()}


def _state(submission: Submission) -> str:
    """A digest of the files that can change a mark, so that a report starts no further check."""
    try:
        content, files = submission.load()
    except Unreadable as error:
        return str(error)
    read = {name: data for name, data in files.items() if not name.endswith(".html")}
    return f"{submission.notebook_name} {submission_digest(content, read)}"
