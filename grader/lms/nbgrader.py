"""nbgrader: `submitted/STUDENT/ASSIGNMENT/`, or the exchange's `STUDENT+ASSIGNMENT+TIME/`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from grader.errors import InputError
from grader.intake.files import File, Reader
from grader.intake.reading import Unreadable
from grader.intake.submission import Upload
from grader.lms.download import Download, DownloadEntry, Listing, doubt_about, entries_of, read_time
from grader.lms.interface import System

_STAMP = "timestamp.txt"
_EXCHANGE = re.compile(r"([^+]+)\+([^+]+)\+([0-9]{4}-[0-9]{2}-[0-9]{2}[^+]*)(?:\+.*)?")


class Nbgrader(System):
    name = "nbgrader"

    def read_download(self, listing: Listing) -> Download:
        folders = [entry for entry in listing.entries if entry.is_folder]
        download = Download(rest=[entry for entry in listing.entries if not entry.is_folder])
        assignments: dict[str, list[Upload]] = defaultdict(list)
        students = set()
        stamps: dict[str, list[str]] = defaultdict(list)
        for entry in folders:
            if found := _EXCHANGE.fullmatch(entry.name):
                assignments[found[2]].append(_upload(found[1], entry.files, read_time(found[3])))
                stamps[found[2]].append(found[3])
            else:
                download.rest.append(entry)
        if not assignments and _is_submitted_folder(folders, listing.root):
            download.rest = [entry for entry in download.rest if not entry.is_folder]
            for entry in folders:
                students.add(entry.name)
                for inner in entries_of(entry.files):
                    if inner.is_folder:
                        stamps[inner.name].append(stamp := _stamp(inner.files, listing.reader))
                        time = read_time(stamp)
                        assignments[inner.name].append(_upload(entry.name, inner.files, time))
        if not assignments:
            return Download()
        chosen = _assignment(assignments, listing.assignment, listing.on_topic)
        if len(assignments) > 1 and chosen.lower() != listing.assignment.lower():
            download.warnings.append(f"Of the nbgrader assignments here, {chosen} was graded.")
        doubts = dict.fromkeys(doubt_about(stamp) for stamp in stamps[chosen] if stamp.strip())
        download.warnings += [doubt for doubt in doubts if doubt][:10]
        absent = students - {upload.key for upload in assignments[chosen]}
        download.uploads = assignments[chosen] + [
            _upload(each, [], None) for each in sorted(absent)
        ]
        return download

    def user_of(self, lms_id: str) -> str:
        return lms_id  # a folder's name, in which letter case counts


def _is_submitted_folder(folders: list[DownloadEntry], root: str) -> bool:
    working = [entry for entry in folders if entry.may_hold_work]
    stamped = [e for e in working if any(file.parts[1:] == (_STAMP,) for file in e.files)]
    if len(stamped) * 2 > len(working):
        return True
    places = [{file.parts[:-1][:1] for file in e.files if file.is_notebook} for e in working]
    counts = Counter(place for found in places for place in found)
    shared = max(counts.values(), default=0) * 2 > len(working)
    return root == "submitted" and shared and () not in counts


def _assignment(found: dict[str, list[Upload]], name: str, on_topic: Callable[[File], bool]) -> str:
    """Which of a course's assignments is to be graded. `name` is the rubric's."""

    def fits(uploads: list[Upload]) -> bool:
        notebooks = ([file for file in each.files if file.is_notebook] for each in uploads[:9])
        return sum(any(map(on_topic, files[:5])) for files in notebooks) * 2 > len(uploads[:9])

    fitting = [key for key in found if key.lower() == name.lower() or len(found) == 1]
    fitting = fitting or [key for key, uploads in found.items() if fits(uploads)]
    if len(fitting) != 1:
        raise InputError(
            f"This nbgrader folder holds several assignments ({', '.join(sorted(found))}). "
            "Set `name` in the rubric to the one to grade."
        )
    return fitting[0]


def _upload(student: str, files: list[File], time: datetime | None) -> Upload:
    work = [file for file in files if file.parts != (_STAMP,)]
    return Upload(student, student, work, None, Nbgrader.name, student, time)


def _stamp(files: list[File], reader: Reader) -> str:
    for file in files:
        if file.parts == (_STAMP,) and file.kind == "file":
            with suppress(Unreadable):
                return reader.read(file, 1000).decode("utf-8-sig", "replace")
    return ""
