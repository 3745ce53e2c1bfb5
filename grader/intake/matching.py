"""Matching submissions to a roster. A match is exact and has no rival, or it is not made."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from grader.intake.names import fold
from grader.intake.roster import CHOICE_COLUMN, Person, Roster

_BY_HAND = f'To settle it, add a column "{CHOICE_COLUMN}" to the roster and put the id there.'
_NUMBERED_SYSTEMS = ("canvas", "moodle", "blackboard")


class Identified(Protocol):
    """A submission or a result."""

    student: str
    name: str | None
    lms: str | None
    lms_id: str | None


@dataclass
class Matches:
    people: dict[str, Person] = field(default_factory=dict)
    """By student id."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of the other students has no match."""
    absent: list[Person] = field(default_factory=list)
    """Those whom no submission could belong to."""


def match(students: Sequence[Identified], roster: Roster) -> Matches:
    index: dict[tuple[str, str], list[Person]] = defaultdict(list)
    for person in roster.people:
        for key in set(_keys_of(person)):
            index[key].append(person)
    ids = {student.student for student in students}
    settled = {person for person in roster.people if person.choice in ids}

    fits: dict[str, list[Person]] = {}
    for student in students:
        found = ([p for p in index[key] if p not in settled] for key in _keys(student, roster))
        fits[student.student] = index["choice", student.student] or next(filter(None, found), [])
    claims: dict[Person, list[str]] = defaultdict(list)
    for student_id, people in fits.items():
        if len(people) == 1:
            claims[people[0]].append(student_id)

    matches = Matches()
    for student_id, people in fits.items():
        if not people:
            problem = "matches nobody on the roster"
        elif len(people) > 1:
            problem = f"matches {len(people)} people on the roster: {', '.join(map(str, people))}"
        elif rivals := [other for other in claims[people[0]] if other != student_id]:
            problem = f"matches {people[0]} on the roster, but so does {', '.join(rivals)}"
        else:
            matches.people[student_id] = people[0]
            continue
        matches.problems[student_id] = f"{student_id} {problem}. {_BY_HAND}"
    possible = {person for people in fits.values() for person in people}
    matches.absent = [person for person in roster.people if person not in possible]
    return matches


def _keys_of(person: Person) -> Iterator[tuple[str, str]]:
    yield "choice", person.choice
    yield "lms", person.lms_id.casefold()
    yield from (("text", text.casefold()) for text in person.ids)
    last, comma, first = person.name.partition(",")
    spellings = [person.name, f"{first} {last}"] if comma else [person.name]
    if not comma and " " in last:  # Canvas writes the family name first, with no space
        given, _, family = last.rpartition(" ")
        spellings.append(f"{family} {given}")
    for spelling in spellings:
        yield from _spellings(spelling)


def _keys(student: Identified, roster: Roster) -> Iterator[tuple[str, str]]:
    """What to look a student up by, the surest first."""
    if student.lms == roster.lms and student.lms in _NUMBERED_SYSTEMS and student.lms_id:
        # The LMS's own id is the last word: a namesake with another id is another person.
        number = student.lms_id.partition("_")[0] if student.lms == "canvas" else student.lms_id
        yield "lms", number.casefold()
        return
    if student.lms in ("moodle", "brightspace"):
        yield from _spellings(student.name or student.student)
        return
    label = student.student if student.lms == "canvas" else student.lms_id or student.student
    if student.lms != "canvas":  # its squashed names are not usernames
        yield "text", label.casefold()
    yield from _spellings(student.name if student.lms == "blackboard" and student.name else label)


def _spellings(name: str) -> Iterator[tuple[str, str]]:
    """A name without its punctuation or the order of its words; then without accents too."""
    exact = unicodedata.normalize("NFC", name).casefold()
    for kind, text in (("text", exact), ("folded", fold(name))):
        words = re.findall(r"[^\s_,.'\N{RIGHT SINGLE QUOTATION MARK}()-]+", text)
        if words:
            yield kind, " ".join(sorted(words))
            yield kind, "".join(words)
