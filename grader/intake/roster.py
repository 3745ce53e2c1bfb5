"""The class list, read from an LMS's own gradebook export or from a plain table."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from grader.assignment.table import Table, heading_key, read_file, read_rows
from grader.errors import InputError
from grader.intake.lms.worksheet import STATUS_HEADINGS, Status, read_status
from grader.intake.names import unpadded

CHOICE_COLUMN = "Grader student"
"""Added by the instructor to say whose a submission is."""

_NAMES = ("Full name", "Name", "Student name", "Student")
_FIRST = ("First name", "Given name")
_LAST = ("Last name", "Surname", "Family name")
_LOGINS = ("Username", "github_username", "Login", "SIS Login ID", "User", "NetID")
_EMAILS = ("Email", "Email address")
_IDS = ("ID", "Student ID", "SIS User ID", "OrgDefinedId", "ID number", "Identifier")
_GROUPS = (
    *("Group", "Group name", "Team"),
    *("Gruppe", "Groupe", "Grupo", "Gruppo", "Groep", "Grupa", "Grup", "Grupp", "Группа"),
)
_PARTICIPANT = re.compile(r"(?P<word>\D+)(?P<number>\d+)")
_CANVAS_TEST_STUDENT = {"student, test", "test student"}


@dataclass(frozen=True, eq=False)
class Person:
    row: int
    """A position in the table's rows."""
    name: str
    lms_id: str
    """What stands for them in the same LMS's download; empty if the roster does not have it."""
    login: str
    ids: tuple[str, ...]
    """Every username, address and number."""
    choice: str
    status: Status
    group: str
    key: str
    """What tells them from the others in a later roster too, as `KIND:VALUE`."""

    def __str__(self) -> str:
        known_as = self.login or self.lms_id or next(iter(self.ids), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


@dataclass(frozen=True)
class Roster:
    table: Table
    lms: str | None
    people: list[Person]

    def label(self, person: Person) -> str:
        """What a download would call them, and so what their id is made from."""
        if self.lms == "canvas":
            return re.sub(r"\W", "", person.name.lower()) or person.lms_id
        if self.lms in ("moodle", "brightspace"):
            return person.name or person.login or person.ids[0]
        return person.login or person.name or person.ids[0]


def read_roster(path: Path) -> Roster:
    known = (*_NAMES, *_FIRST, *_LAST, *_LOGINS, *_EMAILS, *_IDS)
    return roster_of(read_rows(read_file(path), str(path), known))


def roster_of(table: Table) -> Roster:
    lms = _system(table)
    people = [person for row in range(len(table.rows)) if (person := _person(table, row, lms))]
    if not people:
        raise InputError(
            f"{table.name} lists no students. A roster is the LMS's gradebook export, or a "
            "table with a column called name, student, username or email."
        )
    seen: Counter[str] = Counter()
    for at, person in enumerate(people):  # only their order tells bare namesakes apart
        seen[person.key] += 1
        if seen[person.key] > 1:
            people[at] = replace(person, key=f"{person.key}#{seen[person.key]}")
    return Roster(table, lms, people)


def _system(table: Table) -> str | None:
    def has(*names: str) -> bool:
        return all(table.column(name) is not None for name in names)

    if has("ID", "Section") and (has("Student") or has("LastName", "FirstName")):
        return "canvas"
    if has("End-of-Line Indicator") or has("OrgDefinedId"):
        return "brightspace"
    if has("Username") and (has("Last Access") or any("|" in text for text in table.header)):
        return "blackboard"
    # Moodle's worksheet is in the teacher's language, so its shape has to tell.
    found = [_participant(table, row) for row in table.rows]
    words = [each["word"] for each in found if each]
    translated = len(table.header) >= 7 and sum("(" in text for text in table.header) >= 2
    if (
        len(words) * 2 >= len(found)
        and len(set(words)) == 1
        and (has("Identifier", "Grade") or translated)
    ):
        return "moodle"
    return None


def _participant(table: Table, row: list[str]) -> re.Match[str] | None:
    return _PARTICIPANT.fullmatch(row[table.column("Identifier") or 0])


def _person(table: Table, position: int, lms: str | None) -> Person | None:
    row = table.rows[position]

    def cells(names: tuple[str, ...]) -> list[str]:
        columns = (table.column(name) for name in names)
        # Brightspace puts # before every id.
        return [row[at].removeprefix("#") for at in columns if at is not None and row[at]]

    def cell(*names: str) -> str:
        return next(iter(cells(names)), "")

    name, login, lms_id = cell(*_NAMES), cell(*_LOGINS), ""
    if cell(*_FIRST) or cell(*_LAST):
        order = "{1}, {0}" if lms == "canvas" else "{0} {1}"
        name = order.format(cell(*_FIRST), cell(*_LAST)).strip(", ")
    ids = cells((*_LOGINS, *_EMAILS, *_IDS))
    if lms == "canvas":
        lms_id = unpadded(cell("ID"))
        if not lms_id or name.lower() in _CANVAS_TEST_STUDENT:
            return None  # also "Points Possible" and the other rows below the header
    elif lms == "moodle":
        if not (participant := _participant(table, row)):
            return None  # a total or a note
        lms_id = participant["number"]
        if table.column("Identifier") is None:
            is_anonymous = table.column(*STATUS_HEADINGS) == 1
            name = "" if is_anonymous else row[1]
            ids = [row[0], *(text for text in row[2:5] if "@" in text)]
    elif lms == "blackboard":
        lms_id = login
    elif lms is None and cell("Student") not in ("", name):
        login = login or cell("Student")
        ids.append(cell("Student"))
    if not name and (not ids or row[0].lower() == "total"):
        return None
    ids += [text.partition("@")[0] for text in ids if "@" in text[1:]]
    status = read_status(cell(*STATUS_HEADINGS)) if lms == "moodle" else Status()
    keys = [(lms, lms_id), ("login", login), ("email", cell(*_EMAILS)), ("id", cell(*_IDS))]
    key = next(
        f"{kind}:{unpadded(text.casefold())}"
        for kind, text in [*keys, ("name", name or ids[0])]
        if text
    )
    choice, group = cell(CHOICE_COLUMN), cell(*_GROUPS)
    return Person(position, name, lms_id, login, tuple(ids), choice, status, group, key)


def is_group_column(heading: str) -> bool:
    return heading_key(heading) in map(heading_key, _GROUPS)


def is_choice_column(heading: str) -> bool:
    return heading_key(heading) == heading_key(CHOICE_COLUMN)
