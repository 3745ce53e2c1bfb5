"""A roster, which lists the people of a class, and the keys by which they are looked up."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from grader.assignment.table import Table, heading_key
from grader.intake.names import fold

CHOICE_COLUMN = "Grader student"
"""Added by the instructor to say whose a submission is."""

NAMES = ("Full name", "Name", "Student name", "Student")
FIRST_NAMES = ("First name", "Given name")
LAST_NAMES = ("Last name", "Surname", "Family name")
LOGINS = ("Username", "github_username", "Login", "SIS Login ID", "User", "NetID")
EMAILS = ("Email", "Email address")
IDS = ("ID", "Student ID", "SIS User ID", "OrgDefinedId", "ID number", "Identifier")
GROUPS = (
    *("Group", "Group name", "Team"),
    *("Gruppe", "Groupe", "Grupo", "Gruppo", "Groep", "Grupa", "Grup", "Grupp", "Группа"),
)
HEADINGS = (*NAMES, *FIRST_NAMES, *LAST_NAMES, *LOGINS, *EMAILS, *IDS)
"""Any of these marks a roster's header row."""

LookupKey = tuple[str, str]
"""A kind of key, such as `text` or `digits`, and its value."""


@dataclass(frozen=True, eq=False)
class Person:
    """One student on a roster."""

    row: int
    """A position in the table's rows."""
    name: str
    login: str
    ids: tuple[str, ...]
    """Every username, address and number."""
    choice: str
    """The student id that the instructor wrote under `CHOICE_COLUMN`."""
    group: str
    lms_id: str = ""
    """What stands for them in the same LMS's download; empty if the roster does not have it."""
    key: str = ""
    """What tells them from the others in a later roster too, as `KIND:VALUE`."""

    def __str__(self) -> str:
        known_as = self.login or self.lms_id or next(iter(self.ids), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


@dataclass(frozen=True)
class Roster:
    """A class list: an LMS's own gradebook export or, if `lms` is None, a plain table."""

    table: Table
    lms: str | None
    people: list[Person]


def person_at(table: Table, row: int) -> Person:
    """A row as the usual headings describe it. Its system then corrects or drops it."""
    name = f"{cell(table, row, *FIRST_NAMES)} {cell(table, row, *LAST_NAMES)}".strip(", ")
    return Person(
        row,
        name=name or cell(table, row, *NAMES),
        login=cell(table, row, *LOGINS),
        ids=tuple(_cells(table, row, *LOGINS, *EMAILS, *IDS)),
        choice=cell(table, row, CHOICE_COLUMN),
        group=cell(table, row, *GROUPS),
    )


def cell(table: Table, row: int, *headings: str) -> str:
    """A row's first text under any of these headings."""
    return next(iter(_cells(table, row, *headings)), "")


def _cells(table: Table, row: int, *headings: str) -> list[str]:
    texts = (table.rows[row][at] for at in map(table.column, headings) if at is not None)
    return [text.removeprefix("#") for text in texts if text]  # a gradebook may mark ids with #


def has_columns(table: Table, *headings: str) -> bool:
    return all(table.column(heading) is not None for heading in headings)


def is_heading(heading: str, *among: str) -> bool:
    return heading_key(heading) in map(heading_key, among)


def kind_of(key: str) -> str:
    """The first part of a `KIND:VALUE` key."""
    return key.partition(":")[0]


def name_keys(person: Person) -> Iterator[LookupKey]:
    """The keys of each way in which a download could write a person's name."""
    last, comma, first = person.name.partition(",")
    spellings = [person.name, f"{first} {last}"] if comma else [person.name]
    if not comma and " " in last:  # Canvas writes the family name first, with no space
        given, _, family = last.rpartition(" ")
        spellings.append(f"{family} {given}")
    for spelling in spellings:
        yield from spelling_keys(spelling)


def spelling_keys(name: str) -> Iterator[LookupKey]:
    """The keys of a name without its punctuation or word order, then without accents too."""
    exact = unicodedata.normalize("NFC", name).casefold()
    for kind, text in (("text", exact), ("folded", fold(name))):
        words = re.findall(r"[^\s_,.'\N{RIGHT SINGLE QUOTATION MARK}()-]+", text)
        if words:
            yield kind, " ".join(sorted(words))
            yield kind, "".join(words)
