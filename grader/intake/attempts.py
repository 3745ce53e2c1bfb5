"""From all that one student uploaded to the submission that is graded."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby
from unicodedata import normalize

from grader.intake import limits
from grader.intake.choosing import Chooser
from grader.intake.collect import code_in
from grader.intake.files import File, Reader, stem
from grader.intake.names import listed
from grader.intake.reading import Unreadable
from grader.intake.submission import Submission, Upload
from grader.intake.unpacking import check_size, unpack


def assemble(student: str, uploads: list[Upload], chooser: Chooser) -> Submission:
    """The submission that a student's uploads make: the latest attempt that has a notebook."""
    uploads = sorted(uploads, key=_newness, reverse=True)
    attempts = [list(group) for _, group in groupby(uploads, lambda each: each.submitted_at)]
    submission = Submission(student)
    _identify(submission, uploads[0])
    try:
        with Reader() as reader:
            _fill(submission, attempts, chooser, reader)
    except Unreadable as error:
        submission.status, submission.problem = "unreadable", str(error)
    return submission


def _newness(upload: Upload) -> tuple[datetime, int]:
    time = upload.submitted_at or datetime.min
    return time if time.tzinfo else time.replace(tzinfo=UTC), upload.order


def _identify(submission: Submission, upload: Upload) -> None:
    submission.name = upload.name and normalize("NFC", upload.name)
    submission.lms, submission.lms_id = upload.lms, upload.lms_id
    submission.late, submission.submitted_at = upload.late, upload.submitted_at
    submission.upload_name = upload.files[0].name if len(upload.files) == 1 else None


def _fill(
    submission: Submission, attempts: list[list[Upload]], chooser: Chooser, reader: Reader
) -> None:
    later: list[File] = []
    problems: list[str] = []
    for position, attempt in enumerate(attempts):
        files, left_out = unpack((file for upload in attempt for file in upload.files), reader)
        problems += left_out
        notebooks = [file for file in files if file.is_notebook]
        if not notebooks:
            later += files
            continue
        notebook, doubt = chooser.choose(notebooks, reader, newest_first=bool(attempt[0].order))
        _identify(submission, _holder(notebook, attempt))
        # Some systems keep each upload apart, so a helper module may have come before or after.
        earlier = [file for each in attempts[position + 1 :] for u in each for file in u.files]
        spare = [file for file in earlier if _is_spare(file)]
        after = [file for file in later if _is_spare(file)]
        needed = _named(after, notebook, files + spare, reader)
        submission.notebook, submission.files = notebook, _beside(notebook, files + needed + spare)
        _date_by_last_file(submission, attempts[: position + 1])
        check_size([notebook, *submission.files.values()])
        if doubt:
            submission.flags.append(("several-notebooks", doubt))
        if position:
            message = "The latest attempt has no notebook, so an earlier one was graded."
            submission.flags.append(("earlier-attempt", message))
        if modules := _modules_out_of_reach(notebook, files, reader):
            problems.append(
                f"The notebook may need {listed(modules)}, but gets only the files in or below "
                "its own folder."
            )
        if problems:
            submission.flags.append(("files-left-out", " ".join(problems[:3])))
        return
    if problems:
        raise Unreadable(" ".join(problems[:3]))
    submission.status, submission.problem = "missing", "No notebook (.ipynb) was handed in."
    if later:
        names = listed([file.path for file in later])
        submission.problem += f" There is only: {names}. Hand in the notebook itself, or a zip."


def _holder(notebook: File, attempt: list[Upload]) -> Upload:
    """The upload that is the notebook, or the zip that it came out of."""
    outer = notebook
    while isinstance(outer.origin, tuple) and isinstance(outer.origin[0], File):
        outer = outer.origin[0]
    holders = (each for each in attempt if any(f.origin == outer.origin for f in each.files))
    return next(holders, attempt[0])


def _is_spare(file: File) -> bool:
    return file.kind == "file" and not (file.is_notebook or file.is_zip)


def _named(files: list[File], notebook: File, others: list[File], reader: Reader) -> list[File]:
    """Those of `files` that the notebook's code names, or a module that it could import."""
    if not files:
        return []
    modules = [file for file in others + files if file.name.endswith(".py")]
    code = [code_in(notebook, reader)]
    with suppress(Unreadable):
        check_size(modules)
        code += [code_in(file, reader) for file in modules]
    words = set(re.findall(r"\w+", "\n".join(code)))
    return [
        file
        for file in files
        if set(re.findall(r"\w+", stem(file.name) if file.name.endswith(".py") else file.name))
        <= words
    ]


def _date_by_last_file(submission: Submission, attempts: list[list[Upload]]) -> None:
    """Make the work as late as the last of the files that it runs with."""
    used = {file.origin for file in submission.files.values()}
    uploads = [u for each in attempts for u in each if any(f.origin in used for f in u.files)]
    submission.late |= any(upload.late for upload in uploads)
    if uploads:
        submission.submitted_at = uploads[0].submitted_at


def _modules_out_of_reach(notebook: File, files: list[File], reader: Reader) -> list[str]:
    folder = notebook.parts[:-1]
    apart = [f.path for f in files if f.name.endswith(".py") and f.parts[: len(folder)] != folder]
    content = reader.read(notebook, limits.NOTEBOOK_BYTES) if apart else b""
    return apart if b"sys.path" in content or b"%run" in content else []


def _beside(notebook: File, files: list[File]) -> dict[str, File]:
    """What lies in or below the notebook's folder. Of two with one path, the first."""
    folder = notebook.parts[:-1]
    beside: dict[str, File] = {}
    for file in files:
        if file.parts[: len(folder)] == folder and file.parts not in (notebook.parts, folder):
            # macOS stores accents apart from their letters, and notebooks type them as one.
            beside.setdefault(normalize("NFC", "/".join(file.parts[len(folder) :])), file)
    return beside
