"""The table of systems, and reading a roster from whichever of them wrote it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from grader.assignment.table import Table, read_file, read_rows
from grader.errors import InputError
from grader.intake.names import unpadded
from grader.intake.submission import Identity
from grader.lms.blackboard import Blackboard
from grader.lms.brightspace import Brightspace
from grader.lms.canvas import Canvas
from grader.lms.classroom import Classroom50, GitHubClassroom
from grader.lms.interface import System
from grader.lms.moodle import Moodle
from grader.lms.nbgrader import Nbgrader
from grader.lms.roster import EMAILS, HEADINGS, IDS, Person, Roster, cell, person_at

SYSTEMS: dict[str | None, System] = {
    system.name: system()
    for system in (Moodle, Blackboard, Brightspace, Canvas, GitHubClassroom, Classroom50, Nbgrader)
}
"""A download is tried in this order, and a roster in the reverse: the strictest test first."""


def system_of(name: str | None) -> System:
    """The system of that name, or else the one for plain folders and tables."""
    return SYSTEMS.get(name) or System()


def identity_of(
    student: str, lms: str | None = None, lms_id: str | None = None, name: str | None = None
) -> Identity:
    """The identity that a result's own fields show, for a folder that has stored none."""
    keys = [system_of(lms).key_of(lms_id)] if lms and lms_id else []
    return Identity(student=student, name=name, lms=lms, lms_id=lms_id, keys=keys)


def read_roster(path: Path) -> Roster:
    return roster_of(read_rows(read_file(path), str(path), HEADINGS))


def roster_of(table: Table) -> Roster:
    lms = next((name for name in reversed(SYSTEMS) if SYSTEMS[name].is_own_roster(table)), None)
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


def _person(table: Table, row: int, lms: str | None) -> Person | None:
    person = system_of(lms).read_person(table, person_at(table, row))
    if not person or not (person.name or (person.ids and table.rows[row][0].lower() != "total")):
        return None
    keys = [
        (lms, person.lms_id),
        ("login", person.login),
        ("email", cell(table, row, *EMAILS)),
        ("id", cell(table, row, *IDS)),
        ("name", person.name or person.ids[0]),
    ]
    key = next(f"{kind}:{unpadded(text.casefold())}" for kind, text in keys if text)
    users = [text.partition("@")[0] for text in person.ids if "@" in text[1:]]
    return replace(person, ids=(*person.ids, *users), key=key)
