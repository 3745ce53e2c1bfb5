"""Brightspace: `USER-ASSIGNMENT - [USERNAME - ]NAME - TIME/FILES`, or flat with ` - FILE`."""

import re
from collections.abc import Iterator
from datetime import datetime

from grader.assignment.table import Table
from grader.errors import InputError
from grader.intake.submission import Identity, Upload
from grader.lms.download import Download, Listing
from grader.lms.import_table import (
    GradeItem,
    ImportTable,
    choose_column,
    maximum_in,
    positions,
    with_column,
)
from grader.lms.interface import Feedback, System
from grader.lms.roster import LookupKey, Person, Roster, has_columns, spelling_keys

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_NAME = re.compile(
    r"(?P<id>(?P<user>[0-9]+)-[0-9]+) ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?!- ).)*(?<![0-9A-Za-z])20[0-9]{2}(?![0-9])(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_TIME = re.compile(
    r"(?:(?P<day_first>\d\d?) )?(?P<month>[a-z]{3})[a-z]*\.?,? (?:(?P<day>\d\d?),? )?"
    r"(?P<year>\d{4}),? (?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?:\s?(?P<half>[ap])\.?m)?",
    re.IGNORECASE,
)
_ITEM = re.compile(r"(.*) Points Grade(?: <(?:.*?MaxPoints:([0-9.,]+))?.*>)?")
_END_OF_LINE = "End-of-Line Indicator"


class Brightspace(System):
    name = "brightspace"
    delivers_feedback = True
    roster_help = (
        "Brightspace needs usernames, which its download does not have. Export its grades and "
        "pass that file with --roster."
    )

    def read_download(self, listing: Listing) -> Download:
        download = Download()
        for entry in listing.entries:
            if found := _NAME.fullmatch(entry.name):
                (login, name), time = _who(found["name"]), _time(found["time"])
                # Where the time is in another language, no attempt may cover another's files.
                files = entry.called(found["file"])
                if time is None and entry.is_folder:
                    files = [file.moved(found["time"], *file.parts) for file in files]
                upload = Upload(found["user"], name, files, name, self.name, found["id"], time)
                upload.login = login
                download.uploads.append(upload)
            elif entry.name != "index.html":
                download.rest.append(entry)
        if any(upload.submitted_at is None for upload in download.uploads):
            download.warnings.append(
                "Some dates in this Brightspace download are not in English, so lateness and the "
                "order of attempts are unknown for them."
            )
        return download

    def user_of(self, lms_id: str) -> str:
        return lms_id.partition("-")[0]

    def is_own_roster(self, table: Table) -> bool:
        return bool(positions(table, _END_OF_LINE, "OrgDefinedId"))

    def read_person(self, table: Table, person: Person) -> Person | None:
        return person

    def label(self, person: Person) -> str:
        return person.name or super().label(person)

    def other_keys(self, student: Identity) -> Iterator[LookupKey]:
        return spelling_keys(student.name or student.student)

    def import_table(self, roster: Roster, item: GradeItem) -> ImportTable:
        table = roster.table
        if roster.lms != self.name and (roster.lms or not has_columns(table, "Username")):
            raise self.wrong_roster()
        identity = positions(table, "OrgDefinedId", "Username")
        if not identity:
            raise InputError(self.roster_help)
        marks, notes = choose_column(table, _ITEM, item), []
        if marks is None:
            title = (item.column or item.title).removesuffix(" Points Grade")
            marks, table = len(table.header), with_column(table, f"{title} Points Grade")
            notes = [f"Brightspace needs an item {title!r}, out of {item.out_of}."]
        keep, out_of = [*identity, marks, len(table.header)], maximum_in(table.header[marks], _ITEM)
        table = with_column(table, _END_OF_LINE, dict.fromkeys(range(len(table.rows)), "#"))
        return ImportTable(table, keep, marks, out_of, notes=notes)

    def feedback_file(self, feedback: Feedback) -> tuple[str, bytes] | None:
        if not feedback.lms_id or not (time := feedback.submitted_at):
            return None
        day = f"{_MONTHS[time.month - 1]} {time.day}, {time.year}"
        clock = f"{time.hour % 12 or 12}{time.minute:02} {'PM' if time.hour >= 12 else 'AM'}"
        return f"{feedback.lms_id} - {feedback.name} - {day} {clock}/feedback.html", feedback.html


def _who(text: str) -> tuple[str | None, str]:
    """The username, where the site puts one before or after the name, and the name."""
    first, _, rest = text.partition(" - ")
    if rest and " " not in first:
        return first, rest
    return (rest, first) if rest and " " not in rest else (None, text)


def _time(text: str) -> datetime | None:
    found = _TIME.match(text)
    if not found:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    try:
        month = _MONTHS.index(found["month"].title()) + 1
        day = int(found["day"] or found["day_first"] or 0)
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None
