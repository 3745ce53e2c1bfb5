"""GitHub Classroom and Classroom 50: a clone for each student, named `PREFIX-USERNAME`."""

import os
import re
from datetime import datetime

from grader.assignment.table import read_rows
from grader.errors import InputError
from grader.intake.files import Reader
from grader.intake.reading import Unreadable
from grader.intake.submission import Upload
from grader.lms.download import Download, DownloadEntry, Listing, read_time
from grader.lms.interface import System

_SCORES = "scores.csv"
_OLD_RESULTS = {("result.json",), ("results.json",)}

_Pushes = dict[str, tuple[datetime | None, bool]]
"""By username: when the latest work came, and whether it was late."""


class GitHubClassroom(System):
    name = "github-classroom"
    _root = re.compile(r"(.+)-submissions")

    def read_download(self, listing: Listing) -> Download:
        download = Download()
        scores = next((entry for entry in listing.entries if entry.name == _SCORES), None)
        try:
            pushes = _latest(scores, listing.reader) if scores and not scores.is_folder else {}
        except (InputError, Unreadable) as error:
            pushes = {}
            download.warnings.append(f"Lateness is unknown. {error}")
        if not (prefix := self._prefix(listing, pushes)):
            return Download()
        for entry in listing.entries:
            user = entry.name[len(prefix) :]
            if entry.is_folder and user and entry.name.lower().startswith(prefix):
                time, late = pushes.get(user.lower(), (None, False))
                files = [file for file in entry.files if file.parts not in _OLD_RESULTS]
                download.uploads.append(
                    Upload(user, user, files, None, self.name, user, time, late)
                )
            elif entry is not scores:
                download.rest.append(entry)
        return download

    def key_of(self, lms_id: str) -> str:
        return f"github:{self.user_of(lms_id)}"

    def _prefix(self, listing: Listing, pushes: _Pushes) -> str:
        """What comes before each username. It may hold hyphens, so it is never guessed."""
        found = self._root.fullmatch(listing.root)
        return f"{found[1].lower()}-" if found else ""


class Classroom50(GitHubClassroom):
    name = "classroom50"
    _root = re.compile(r"(.+)_submissions_[0-9]{4}(?:_[0-9]{2}){2}_T(?:_[0-9]{2}){3}")

    def _prefix(self, listing: Listing, pushes: _Pushes) -> str:
        # In a folder that was renamed, the usernames in scores.csv show where the prefix ends.
        clones = [entry.name.lower() for entry in listing.entries if entry.is_folder]
        shared = os.path.commonprefix(clones)  # noqa: RUF071 (names, not paths)
        prefixes = [shared[: hyphen.end()] for hyphen in re.finditer("-", shared)]
        fitting = (p for p in prefixes if any(clone.removeprefix(p) in pushes for clone in clones))
        return super()._prefix(listing, pushes) or next(fitting, "")


def _latest(scores: DownloadEntry, reader: Reader) -> _Pushes:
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
