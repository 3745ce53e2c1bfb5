"""Each student's report, packed under the name by which the LMS hands it back."""

import zipfile
from pathlib import Path

from grader.intake.lms.brightspace import MONTHS
from grader.intake.names import safe_id
from grader.results.folder import OutputFolder
from grader.results.result import Result


def pack_feedback(folder: OutputFolder, results: list[Result], lms: str, path: Path) -> None:
    with (
        folder.replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for result in results:
            # Someone whom only the roster knows has no submission to attach a report to.
            if result.status != "missing" or result.lms:
                name = _name(result) if result.lms == lms else f"{result.student}.html"
                archive.writestr(name, folder.report_path(result.student).read_bytes())


def _name(result: Result) -> str:
    # Canvas and Moodle find the student by the numbers between underscores.
    name = safe_id(result.name or result.student).replace("_", " ")
    match result.lms, result.submitted_at:
        case "canvas", _:
            word = "".join(filter(str.isalpha, result.student)) or "student"
            return f"{word}_{result.lms_id}_feedback.html"
        case "moodle", _:
            return f"{name}_{result.lms_id}_assignsubmission_file_/feedback.html"
        case "brightspace", time if time:
            day = f"{MONTHS[time.month - 1]} {time.day}, {time.year}"
            clock = f"{time.hour % 12 or 12}{time.minute:02} {'PM' if time.hour >= 12 else 'AM'}"
            return f"{result.lms_id} - {name} - {day} {clock}/feedback.html"
    return f"{result.student}.html"
