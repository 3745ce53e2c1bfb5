"""From all that one student uploaded to the submission that is graded."""

from itertools import groupby
from unicodedata import normalize

from grader.intake import limits
from grader.intake.choosing import Chooser
from grader.intake.files import File, Reader
from grader.intake.lms.upload import Upload
from grader.intake.names import listed
from grader.intake.reading import Unreadable
from grader.intake.submission import Submission
from grader.intake.unpacking import check_size, unpack


def assemble(student: str, uploads: list[Upload], chooser: Chooser) -> Submission:
    """Take the latest attempt that has a notebook."""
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


def _newness(upload: Upload) -> tuple[str, int]:
    return upload.submitted_at.isoformat() if upload.submitted_at else "", upload.order


def _identify(submission: Submission, upload: Upload) -> None:
    submission.name = upload.name and normalize("NFC", upload.name)
    submission.lms, submission.lms_id = upload.lms, upload.lms_id
    submission.late, submission.submitted_at = upload.late, upload.submitted_at


def _fill(
    submission: Submission, attempts: list[list[Upload]], chooser: Chooser, reader: Reader
) -> None:
    later: list[File] = []
    troubles: list[str] = []
    for position, attempt in enumerate(attempts):
        files, left_out = unpack((file for upload in attempt for file in upload.files), reader)
        troubles += left_out
        notebooks = [file for file in files if file.is_notebook]
        if not notebooks:
            later += files
            continue
        notebook, doubt = chooser.choose(notebooks, reader, newest_first=bool(attempt[0].order))
        _identify(submission, next((u for u in attempt if notebook in u.files), attempt[0]))
        # Some systems keep each upload apart, so a helper module may have come before or after.
        earlier = [file for each in attempts[position + 1 :] for u in each for file in u.files]
        spare = [f for f in later + earlier if f.kind == "file" and not (f.is_notebook or f.is_zip)]
        submission.notebook, submission.files = notebook, _beside(notebook, files + spare)
        check_size([notebook, *submission.files.values()])
        if doubt:
            submission.flags.append(("several-notebooks", doubt))
        if position:
            message = "The latest attempt has no notebook, so an earlier one was graded."
            submission.flags.append(("earlier-attempt", message))
        if modules := _modules_out_of_reach(notebook, files, reader):
            troubles.append(
                f"The notebook may need {listed(modules)}, but gets only the files in or below "
                "its own folder."
            )
        if troubles:
            submission.flags.append(("files-left-out", " ".join(troubles[:3])))
        return
    if troubles:
        raise Unreadable(" ".join(troubles[:3]))
    submission.status, submission.problem = "missing", "No notebook (.ipynb) was handed in."
    if later:
        names = listed([file.path for file in later])
        submission.problem += f" There is only: {names}. Hand in the notebook itself, or a zip."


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
