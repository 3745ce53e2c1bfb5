"""Blackboard: `ASSIGNMENT_USERNAME_attempt_TIME_FILE`, flat, with a receipt for each attempt."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.assignment.table import Table
from grader.errors import InputError
from grader.intake.files import Reader
from grader.intake.names import unpadded
from grader.intake.reading import Unreadable
from grader.intake.submission import Identity, Upload
from grader.lms.download import Download, DownloadEntry, Listing
from grader.lms.import_table import (
    GradeItem,
    ImportTable,
    choose_column,
    maximum_in,
    positions,
    with_column,
)
from grader.lms.interface import System
from grader.lms.roster import LookupKey, Person, Roster, has_columns, spelling_keys

_NAME = re.compile(
    r"(?P<who>.+?_.+?)_(?P<word>[^_0-9]+)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|\.txt)"
)
_ATTEMPT = {"attempt", "tentative", "intento", "tentativa", "tentativo", "poging", "versuch"}
_STUDENT = re.compile(r"\A[^:\uff1a\n]*[:\uff1a]\s*(.*) \((.+)\)\s*$", re.MULTILINE)
# A receipt gives each file's own name, and on the next line its name in the download.
_RENAMED = re.compile(r"^[^:\n]+: ([^/\\\n]+)\n(?=[^:\n]+: (.+))", re.MULTILINE)
_ITEM = re.compile(r"(.*?) *(?:\[[^:\]]*: *[^0-9\]]*([0-9.,]*)[^\]]*\])? *\|[0-9]+")


class Blackboard(System):
    name = "blackboard"
    roster_has_ids = True
    roster_help = (
        "Blackboard needs the id of the assignment's column, or it makes a text column worth "
        "nothing. Download the Grade Center with that column and pass the file with --roster."
    )

    def read_download(self, listing: Listing) -> Download:
        download = Download()
        fits = [
            None if entry.is_folder else _NAME.fullmatch(entry.name) for entry in listing.entries
        ]
        words = _words_for_attempt([found for found in fits if found])
        named = []
        for entry, found in zip(listing.entries, fits, strict=True):
            if found and found["word"] in words and (time := _time(found["time"])):
                named.append((entry, found["who"], time, found["file"]))
            else:
                download.rest.append(entry)

        # The title and the username may both hold underscores. A receipt says where one ends.
        people: dict[str, tuple[str, str]] = {}
        first_names: dict[str, str] = {}
        for entry, who, _, file in named:
            receipt = "" if file else _receipt(entry, listing.reader)
            if (student := _STUDENT.match(receipt)) and who.endswith(f"_{student[2]}"):
                people[who] = (student[1], student[2])
            own = f"{entry.name.removesuffix('.txt')}_"
            first_names |= {
                new: old for old, new in _RENAMED.findall(receipt) if new.startswith(own)
            }
        titles = [who.removesuffix(username) for who, (_, username) in people.items()]
        title = os.path.commonprefix(titles or [who for _, who, _, _ in named])  # noqa: RUF071
        title = title[: title.rfind("_") + 1]

        for entry, who, time, file in named:
            name, username = people.get(who, (None, who.removeprefix(title)))
            if not titles:  # the names may share more than the title, most of all if there is one
                longer = (who[at + 1 :] for at, letter in enumerate(title) if letter == "_")
                username = next((u for u in longer if self.key_of(u) in listing.known), username)
            files = entry.called(first_names.get(entry.name, file)) if file else []
            upload = Upload(who, username, files, name, self.name, username, time)
            upload.is_id_guessed = not titles
            # The whole name stays the same even where the username is cut out wrongly.
            upload.alias = f"blackboard-upload:{who}"
            download.uploads.append(upload)
        return download

    def is_own_roster(self, table: Table) -> bool:
        has_column_ids = any("|" in heading for heading in table.header)
        return has_columns(table, "Username") and (
            has_columns(table, "Last Access") or has_column_ids
        )

    def read_person(self, table: Table, person: Person) -> Person | None:
        return replace(person, lms_id=person.login)

    def id_keys(self, student: Identity, holders: list[Person]) -> Iterator[LookupKey]:
        user = self.user_of(student.lms_id or "")
        yield from (("lms", user), ("lms-digits", unpadded(user)))

    def other_keys(self, student: Identity) -> Iterator[LookupKey]:
        username = student.lms_id or student.student
        yield from (("text", username.casefold()), ("digits", unpadded(username)))
        yield from spelling_keys(student.name or username)

    def import_table(self, roster: Roster, item: GradeItem) -> ImportTable:
        table = roster.table
        if roster.lms not in (self.name, None) or not has_columns(table, "Username"):
            raise self.wrong_roster()
        identity = positions(table, "Last Name", "First Name", "Username", "Student ID")
        marks = choose_column(table, _ITEM, item)
        if marks is None:
            if not item.column or not _ITEM.fullmatch(item.column):
                raise InputError(self.roster_help)
            marks, table = len(table.header), with_column(table, item.column)
        return ImportTable(table, [*identity, marks], marks, maximum_in(table.header[marks], _ITEM))

    def stand_in_roster(self, students: list[tuple[str, str]], item: GradeItem) -> list[list[str]]:
        return [["Username"], *([username] for _, username in students)]


def _words_for_attempt(names: list[re.Match[str]]) -> set[str]:
    """The words for "attempt", in the teacher's language: not `ada` in `hw_1_ada_TIME_x.ipynb`."""
    words = {found["word"] for found in names}
    if len(words) == 1 and len({found["who"] for found in names}) > 1:
        return words
    return {each["word"] for each in names if not each["file"] or each["word"].lower() in _ATTEMPT}


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None


def _receipt(entry: DownloadEntry, reader: Reader) -> str:
    with suppress(Unreadable):
        if entry.files[0].kind == "file":
            text = reader.read(entry.files[0], 1_000_000).decode("utf-8-sig", "replace")
            return "\n".join(line.strip()[:500] for line in text.splitlines() if line)
    return ""
