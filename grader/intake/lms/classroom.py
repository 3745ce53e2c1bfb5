"""GitHub Classroom and Classroom 50: a clone for each student, named `PREFIX-USERNAME`."""

import os
import re
from datetime import datetime

from grader.assignment.table import read_rows
from grader.errors import InputError
from grader.intake.files import Reader
from grader.intake.lms.times import read_time
from grader.intake.lms.upload import Download, Entry, Upload
from grader.intake.reading import Unreadable

_ROOTS = {
    "classroom50": re.compile(r"(.+)_submissions_[0-9]{4}(?:_[0-9]{2}){2}_T(?:_[0-9]{2}){3}"),
    "github-classroom": re.compile(r"(.+)-submissions"),
}
_SCORES = "scores.csv"
_OLD_RESULTS = {("result.json",), ("results.json",)}

Handed = dict[str, tuple[datetime | None, bool]]


def read(entries: list[Entry], root: str, reader: Reader) -> Download:
    download = Download()
    scores = next((entry for entry in entries if entry.name == _SCORES), None)
    try:
        handed = _latest(scores, reader) if scores and not scores.is_folder else {}
    except (InputError, Unreadable) as error:
        handed = {}
        download.warnings.append(f"Lateness is unknown. {error}")
    lms, prefix = _prefix(
        root, [entry.name.lower() for entry in entries if entry.is_folder], handed
    )
    if not prefix:
        return Download()
    for entry in entries:
        user = entry.name[len(prefix) :]
        if entry.is_folder and user and entry.name.lower().startswith(prefix):
            time, late = handed.get(user.lower(), (None, False))
            files = [file for file in entry.files if file.parts not in _OLD_RESULTS]
            download.uploads.append(Upload(user, user, files, None, lms, user, time, late))
        elif entry is not scores:
            download.rest.append(entry)
    return download


def _prefix(root: str, clones: list[str], handed: Handed) -> tuple[str, str]:
    """Every part may hold hyphens, so only a prefix known from elsewhere is taken off."""
    for lms, pattern in _ROOTS.items():
        if found := pattern.fullmatch(root):
            return lms, f"{found[1].lower()}-"
    # In a folder that was renamed, the usernames in scores.csv show where the prefix ends.
    shared = os.path.commonprefix(clones)  # noqa: RUF071 (names, not paths)
    prefixes = [shared[: hyphen.end()] for hyphen in re.finditer("-", shared)]
    fitting = (p for p in prefixes if any(clone.removeprefix(p) in handed for clone in clones))
    return "classroom50", next(fitting, "")


def _latest(scores: Entry, reader: Reader) -> Handed:
    if scores.files[0].kind != "file":
        return {}
    table = read_rows(reader.read(scores.files[0]), _SCORES, ["username", "datetime", "late"])
    user, time, late = (table.column(name) for name in ("username", "datetime", "late"))
    if user is None or time is None:
        return {}
    return {
        row[user].lower(): (
            read_time(row[time]),
            late is not None and row[late].lower() in ("true", "yes", "1", "late"),
        )
        for row in sorted(table.rows, key=lambda row: row[time])
    }
