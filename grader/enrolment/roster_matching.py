"""Matching submissions to a roster. A match is exact and has no rival, or it is not made."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.intake.names import safe_id, suffixed, unpadded, words_of
from grader.intake.submission import Identity
from grader.lms.roster import (
    CHOICE_COLUMN,
    LookupKey,
    Person,
    Roster,
    kind_of,
    name_keys,
    spelling_keys,
)
from grader.lms.systems import system_of

BY_HAND = f'To settle it, add a column "{CHOICE_COLUMN}" to the roster and put the id there.'


@dataclass
class Matches:
    """Who on a roster each submission belongs to."""

    people: dict[str, list[Person]] = field(default_factory=dict)
    """By student id: one person, or the members of a group."""
    groups: set[str] = field(default_factory=set)
    """The ids that stand for a group."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of the other students has no match."""
    fits: dict[str, list[Person]] = field(default_factory=dict)
    """Everyone to whom each submission could belong."""
    absent: list[Person] = field(default_factory=list)
    """Those whom no submission could belong to."""


def match(students: Sequence[Identity], roster: Roster) -> Matches:
    index = _Index(roster, {student.student for student in students})
    matches = Matches()
    for student in students:
        people, is_group = index.find(student)
        matches.fits[student.student] = people
        if is_group:
            matches.groups.add(student.student)
    claims: dict[Person, list[str]] = defaultdict(list)
    for student_id, people in matches.fits.items():
        if len(people) == 1 or student_id in matches.groups:
            for person in people:
                claims[person].append(student_id)

    for student_id, people in matches.fits.items():
        shared = next((person for person in people if len(claims[person]) > 1), None)
        if not people:
            problem = "matches nobody on the roster"
        elif len(people) > 1 and student_id not in matches.groups:
            problem = f"matches {len(people)} people on the roster: {', '.join(map(str, people))}"
        elif shared:
            rivals = [other for other in claims[shared] if other != student_id]
            problem = f"matches {shared} on the roster, but so does {', '.join(rivals)}"
        else:
            matches.people[student_id] = people
            continue
        matches.problems[student_id] = f"{student_id} {problem}. {BY_HAND}"
    possible = {person for people in matches.fits.values() for person in people}
    matches.absent = [person for person in roster.people if person not in possible]
    return matches


class _Index:
    """A roster's people under every key by which a download could name them."""

    def __init__(self, roster: Roster, ids: set[str]) -> None:
        self._roster = roster
        self._kinds = {kind_of(person.key) for person in roster.people}
        self._chosen: dict[str, list[Person]] = defaultdict(list)
        self._people: dict[LookupKey, list[Person]] = defaultdict(list)
        for person in roster.people:
            if person.choice in ids:
                self._chosen[person.choice].append(person)
            else:
                for key in set(_keys_of(person, roster)):
                    self._people[key].append(person)

    def find(self, student: Identity) -> tuple[list[Person], bool]:
        """Whose the work could be, and whether it is all of theirs."""
        chosen = self._chosen[student.student]
        own = next(filter(None, (self._people[key] for key in self._keys(student))), [])
        members = self._members(student)
        is_shared = system_of(student.lms).group_has_member_id and set(own) <= set(members)
        if members and (not own or is_shared):
            return chosen + members, True
        return chosen or own, len(chosen) > 1

    def _members(self, student: Identity) -> list[Person]:
        if student.roster_key and not student.keys:
            return []
        return self._people["group", _squashed(system_of(student.lms).group_name(student))]

    def _keys(self, student: Identity) -> Iterator[LookupKey]:
        """What to look a student up by, the surest first."""
        system = system_of(student.lms)
        listed = ("key", student.roster_key or "")
        if not student.keys and not student.lms:
            yield listed
            if kind_of(listed[1]) in self._kinds - {"name"}:
                return  # they have left the roster: a namesake is another person
            if student.name:
                yield from (("id", student.student), ("text", student.student.casefold()))
                yield from spelling_keys(student.name)
        if student.lms == self._roster.lms and system.roster_has_ids and student.lms_id:
            # The LMS's own id is the last word: a namesake with another id is another person.
            yield from system.id_keys(student, self._people["lms", system.user_of(student.lms_id)])
            return
        if student.login:
            yield from (("text", student.login.casefold()), ("digits", unpadded(student.login)))
        yield from system.other_keys(student)
        yield listed  # their name has changed since


def _keys_of(person: Person, roster: Roster) -> Iterator[LookupKey]:
    yield "key", person.key
    yield "id", suffixed(safe_id(system_of(roster.lms).label(person)), person.lms_id or str(person))
    if person.lms_id:
        yield "lms", person.lms_id.casefold()
        yield "lms-digits", unpadded(person.lms_id)
    if group := _squashed(person.group):
        yield "group", group
    for text in person.ids:
        yield "text", text.casefold()
        if unpadded(text).isdecimal():  # a spreadsheet drops leading zeros
            yield "digits", unpadded(text)
    yield from name_keys(person)


def _squashed(name: str) -> str:
    """What is left of a group's name once an LMS has made a file name of it."""
    return "".join(words_of(name))
