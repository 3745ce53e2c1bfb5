"""Moodle: `NAME_NUMBER_assignsubmission_file[_]/FILES`, or the same flat.

The number is a participant's or a group's. Those who are in no group share a folder without one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from grader.assignment.table import Table
from grader.errors import InputError
from grader.intake.names import fold, words_of
from grader.intake.submission import Identity, Submission, Upload
from grader.lms.download import Download, Listing
from grader.lms.import_table import GradeItem, ImportTable, number, positions, with_column
from grader.lms.interface import Feedback, System
from grader.lms.roster import (
    CHOICE_COLUMN,
    LookupKey,
    Person,
    Roster,
    cell,
    has_columns,
    is_heading,
    name_keys,
    spelling_keys,
)

_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
_PARTICIPANT = re.compile(r"(?P<word>\D+)(?P<number>\d+)")
_GROUP = re.compile(
    r"\b(team|group|groupe|gruppe|grupo|groep|[ée]quipe|equipo)(\b|[0-9])", re.IGNORECASE
)
_TICK = (
    'When you upload the worksheet, tick "Allow updating records that have been modified more '
    'recently in Moodle than in the spreadsheet". Otherwise Moodle skips everyone who has been '
    "given a grade or a feedback file since it was downloaded. If you have graded or commented "
    "in Moodle since, export with a new worksheet instead (--roster)."
)

# The grading worksheet is in the teacher's language.
_STATUS_HEADINGS = (
    *("Status", "Statut", "Estado", "Estatus", "Estat", "Stato", "Stan", "Durum"),
    *("Статус", "ステータス", "状态", "狀態"),
)

# These are written as `fold` leaves them. Days are read in every language whose "late" is.
_LATE = re.compile(
    r"\b(late|spat|spater|verspatet|laat|retard|tard|tarde|retraso|despues|atrasado|ritardo)\b"
)
_DAYS = re.compile(r"([0-9]{1,4}) (?:days?|tage?n?|dag(?:en)?|jours?|dias?|dies|giorn[oi])\b")
_YEARS = re.compile(r"([0-9]{1,2}) (?:years?|jahre?|jaar|ans?|anos?|anys?|ann[oi])\b")
_OVERDUE = re.compile(r"overdue|uberfallig|early")
_ABSENT = re.compile(r"no submission|keine abgabe|pas de travail|sin en|geen ingestuurd")
_DATE = re.compile(r"[0-9]{4}")
# In every language seen, a draft alone has a remark in brackets: "Draft (not submitted)".
_DRAFT = re.compile(r"\D*[(\uff08]\D*[)\uff09]|draft\b.*", re.IGNORECASE)


class Moodle(System):
    name = "moodle"
    roster_has_ids = lateness_in_roster = delivers_feedback = True
    roster_help = (
        "Moodle needs its own file. Download the assignment's grading worksheet and pass it "
        "with --roster."
    )

    def read_download(self, listing: Listing) -> Download:
        download = Download()
        names: dict[str, set[str]] = defaultdict(set)
        for entry in listing.entries:
            if (found := _NAME.fullmatch(entry.name)) and (found["name"] or found["id"]):
                name, number = found["name"] or found["id"], found["id"] or found["name"]
                files = entry.called(found["file"])
                download.uploads.append(Upload(number, name, files, name, self.name, number))
                names[number].add(name)
            else:
                download.rest.append(entry)
        for upload in download.uploads:
            if len(names[upload.key]) > 1:  # a group and a participant with one number
                upload.key += f" {upload.name}"
        return download

    def may_be_renamed(self, known: Identity, name: str, key: str, roster: Roster | None) -> bool:
        # Groups and participants are numbered apart, so one number can stand for two.
        old, new = words_of(known.name or ""), words_of(name)
        groups = {words_of(each.group) for each in roster.people if each.group} if roster else ()
        shares_word = bool(set(old) & set(new))
        if new in groups:
            return known.roster_key is None and shares_word
        was_hidden = old == ("participant",)
        return old not in groups and (known.roster_key == key or was_hidden or shares_word)

    def is_own_roster(self, table: Table) -> bool:
        # Judged by its shape, since the headings are in the teacher's language.
        found = [_participant(table, row) for row in table.rows]
        words = [each["word"] for each in found if each]
        translated = len(table.header) >= 7 and sum("(" in text for text in table.header) >= 2
        is_numbered = len(words) * 2 >= len(found) and len(set(words)) == 1
        return is_numbered and (has_columns(table, "Identifier", "Grade") or translated)

    def read_person(self, table: Table, person: Person) -> Person | None:
        row = table.rows[person.row]
        if not (participant := _participant(table, row)):
            return None  # a total or a note
        if not has_columns(table, "Identifier"):
            is_anonymous = table.column(*_STATUS_HEADINGS) == 1
            ids = (row[0], *(text for text in row[2:5] if "@" in text))
            person = replace(person, name="" if is_anonymous else row[1], ids=ids)
        return replace(person, lms_id=participant["number"])

    def label(self, person: Person) -> str:
        return person.name or super().label(person)

    def id_keys(self, student: Identity, holders: list[Person]) -> Iterator[LookupKey]:
        if any(_is_named(student, person) for person in holders):
            yield from super().id_keys(student, holders)

    def other_keys(self, student: Identity) -> Iterator[LookupKey]:
        return spelling_keys(student.name or student.student)

    def roster_warnings(self, table: Table) -> list[str]:
        unknown = f'{table.name} has no column called "Status", so lateness is unknown.'
        return [] if positions(table, *_STATUS_HEADINGS) else [unknown]

    def apply_status(self, submission: Submission, table: Table, people: list[Person]) -> list[str]:
        statuses = [_read_status(cell(table, each.row, *_STATUS_HEADINGS)) for each in people]
        submission.drop_flags("draft", "lateness")
        # The least, since one member of a group may have an extension.
        submission.days_late = min(status.days_late for status in statuses)
        late_elsewhere = submission.late and submission.lms != self.name
        submission.late = submission.days_late > 0 or late_elsewhere
        if all(status.is_draft for status in statuses):
            message = "Moodle has this as a draft that was never submitted. It was graded as it is."
            submission.flags.append(("draft", message))
        if unread := next((status.unread for status in statuses if status.unread), None):
            message = (
                f"Moodle's status says {unread!r}, which may mean late, but no penalty was taken. "
                "Download the worksheet in English, or give the penalty in marks.csv."
            )
        elif all(status.is_absent for status in statuses):
            message = (
                "The grading worksheet shows no submission, so it is not known whether this work "
                "is late. Give a newer worksheet with --roster, or the penalty in marks.csv."
            )
        else:
            return []
        submission.flags.append(("lateness", message))
        return [f"{submission.student}: {message}"]

    def import_table(self, roster: Roster, item: GradeItem) -> ImportTable:
        if roster.lms == self.name:
            return _worksheet(roster.table, item.column)
        if roster.lms:
            raise self.wrong_roster()
        identity = positions(roster.table, "Email address", "Email", "ID number", "Username")
        if not identity:
            raise InputError(self.roster_help)
        marks, table = (
            len(roster.table.header),
            with_column(roster.table, item.column or item.title),
        )
        note = (
            "The roster is not a grading worksheet, so import this file under Grades > Import, "
            f"into an item that is out of {item.out_of}."
        )
        return ImportTable(table, [*identity, marks], marks, None, notes=[note])

    def stand_in_roster(self, students: list[tuple[str, str]], item: GradeItem) -> list[list[str]]:
        if groups := [name for name, id in students if _GROUP.search(name) or not id.isdecimal()]:
            raise InputError(f"{groups[0]} seems to be a group. {self.roster_help}")
        rows = [[f"Participant {id}", name, "", str(item.out_of), "-"] for name, id in students]
        return [
            ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
            *rows,
        ]

    def stand_in_notes(self, item: GradeItem) -> list[str]:
        return [
            "Made without Moodle's grading worksheet, so it suits only work done singly, an "
            f"English interface and a maximum grade of {item.out_of}. See --roster."
        ]

    def feedback_file(self, feedback: Feedback) -> tuple[str, bytes] | None:
        """A folder with the worksheet's number, since Moodle goes by the number alone."""
        id, roster, people = feedback.lms_id, feedback.roster, feedback.people
        if roster and roster.lms == self.name:
            # Some versions read a group's number as a participant's, who may be an outsider.
            if not feedback.is_group:
                id = people[0].lms_id if people else None
            elif not people or any(p.lms_id == id and p not in people for p in roster.people):
                id = None
        if not id or not id.isdecimal():
            return None
        return f"{feedback.name}_{id}_assignsubmission_file_/feedback.html", feedback.html


def _participant(table: Table, row: list[str]) -> re.Match[str] | None:
    return _PARTICIPANT.fullmatch(row[table.column("Identifier") or 0])


def _is_named(student: Identity, person: Person) -> bool:
    """Whether a Moodle folder is this participant's, and not a group's with the same number."""
    if student.roster_key == person.key:
        return True
    name = student.name or student.student
    if not person.name:  # marking is anonymous, and the folder bears the identifier's word
        return any(words_of(text)[:1] == words_of(name) for text in person.ids)
    # A folder may add a username or a group to the name, and either may lack a middle name.
    ours, theirs = set(words_of(name)), set(words_of(person.name))
    is_within = theirs <= ours or (ours < theirs and len(ours) > 1) or ours == {"participant"}
    return is_within or bool({*spelling_keys(name)} & {*name_keys(person)})


def _worksheet(table: Table, column: str | None) -> ImportTable:
    """The grading worksheet, as Moodle takes it back."""
    if column:
        marks = table.column(column)
    elif (marks := table.column("Grade")) is None:
        # In every language the grade comes just before the maximum, which all rows share.
        shared = [
            at - 1
            for at, cells in enumerate(zip(*table.rows, strict=True))
            if at > 2 and len(set(cells)) == 1 and re.fullmatch(r"\d+[.,]\d+", cells[0])
        ]
        marks = shared[-1] if shared else None
    most = table.column("Maximum Grade")
    if marks is None or (most is None and marks + 1 == len(table.header)):
        raise InputError(f"Name the grade column of {table.name} with --column.")
    if table.column("Scale") is not None:
        raise InputError("This Moodle assignment is graded on a scale. Change it to points.")
    most = marks + 1 if most is None else most
    maximum = next((row[most] for row in table.rows if number(row[most]) is not None), "")
    keep = [at for at, heading in enumerate(table.header) if not is_heading(heading, CHOICE_COLUMN)]
    # Feedback follows the last of the columns called "Last modified (...)".
    modified = max((at for at in keep if "(" in table.header[at]), default=len(table.header))
    comments = [at for at in keep if at > max(modified, marks, most)]
    if table.column("Identifier") is not None:
        comments = positions(table, "Feedback comments")
    decimal = "," if "," in maximum else "."
    return ImportTable(
        table, keep, marks, number(maximum), True, decimal, [_TICK], comments=comments
    )


@dataclass(frozen=True)
class _Status:
    """What the worksheet's status column says of one participant's work."""

    days_late: int = 0
    """Days begun."""
    is_draft: bool = False
    is_absent: bool = False
    unread: str = ""
    """A part that gives a length of time, in words that are not known."""


def _read_status(text: str) -> _Status:
    """Read a status: the state, then lateness, an extension and more, joined by dashes."""
    parts = [part.strip() for part in re.split(r"\s-(?:\s|$)", text)]
    if _ABSENT.match(fold(parts[0])):
        return _Status(is_absent=True)
    is_draft = _DRAFT.fullmatch(parts[0]) is not None
    for part in parts:
        words = fold(part)
        if not re.search(r"\d", words):
            if re.search(r"\blate\b", words):
                return _Status(1, is_draft)
        elif not _DATE.search(words) and not _OVERDUE.search(words):
            if not _LATE.search(words):
                return _Status(0, is_draft, unread=part)
            # Moodle rounds down, so "4 days" is in the fifth.
            days = sum(map(int, _DAYS.findall(words))) + 365 * sum(map(int, _YEARS.findall(words)))
            return _Status(days + 1, is_draft)
    return _Status(0, is_draft)
