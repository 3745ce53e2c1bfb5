"""Matching submissions to a roster. A match is exact and has no rival, or it is not made."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from grader.intake.identity import Identity, kind_of, user_of
from grader.intake.names import fold, safe_id, suffixed, unpadded, words_of
from grader.intake.roster import CHOICE_COLUMN, Person, Roster

BY_HAND = f'To settle it, add a column "{CHOICE_COLUMN}" to the roster and put the id there.'
_NUMBERED_SYSTEMS = ("canvas", "moodle", "blackboard")

Key = tuple[str, str]


@dataclass
class Matches:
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
    def __init__(self, roster: Roster, ids: set[str]) -> None:
        self._roster = roster
        self._kinds = {kind_of(person.key) for person in roster.people}
        self._chosen: dict[str, list[Person]] = defaultdict(list)
        self._people: dict[Key, list[Person]] = defaultdict(list)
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
        # Canvas names a group's files by the group, and by one member's id.
        is_shared = student.lms == "canvas" and set(own) <= set(members)
        if members and (not own or is_shared):
            return chosen + members, True
        return chosen or own, len(chosen) > 1

    def _members(self, student: Identity) -> list[Person]:
        if student.roster_key and not student.keys:
            return []
        name = student.name or student.lms_id or student.student
        if student.lms == "canvas":
            name = re.sub(r"-[0-9]+$", "", student.student)
        return self._people["group", _squashed(name)]

    def _keys(self, student: Identity) -> Iterator[Key]:
        """What to look a student up by, the surest first."""
        listed = ("key", student.roster_key or "")
        if not student.keys and not student.lms:
            yield listed
            if kind_of(listed[1]) in self._kinds - {"name"}:
                return  # they have left the roster: a namesake is another person
            if student.name:
                yield from (("id", student.student), ("text", student.student.casefold()))
                yield from _spellings(student.name)
        if student.lms == self._roster.lms and student.lms in _NUMBERED_SYSTEMS and student.lms_id:
            # The LMS's own id is the last word: a namesake with another id is another person.
            key = ("lms", _number(student))
            if student.lms != "moodle" or any(_is_named(student, p) for p in self._people[key]):
                yield key
            if student.lms == "blackboard":
                yield "lms-digits", unpadded(key[1])
            return
        if student.login:
            yield from (("text", student.login.casefold()), ("digits", unpadded(student.login)))
        if student.lms in ("moodle", "brightspace"):
            yield from _spellings(student.name or student.student)
        elif student.lms == "canvas":  # its squashed names are not usernames
            yield from _spellings(student.student)
        else:
            label = student.lms_id or student.student
            yield "text", label.casefold()
            yield "digits", unpadded(label)
            is_named = student.lms == "blackboard" and student.name
            yield from _spellings(student.name or label if is_named else label)
        yield listed  # their name has changed since


def _number(student: Identity) -> str:
    return user_of(student.lms or "", student.lms_id or "")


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
    return is_within or bool({*_spellings(name)} & {*_names_of(person)})


def _keys_of(person: Person, roster: Roster) -> Iterator[Key]:
    yield "key", person.key
    yield "id", suffixed(safe_id(roster.label(person)), person.lms_id or str(person))
    if person.lms_id:
        yield "lms", person.lms_id.casefold()
        yield "lms-digits", unpadded(person.lms_id)
    if group := _squashed(person.group):
        yield "group", group
    for text in person.ids:
        yield "text", text.casefold()
        if unpadded(text).isdecimal():  # a spreadsheet drops leading zeros
            yield "digits", unpadded(text)
    yield from _names_of(person)


def _names_of(person: Person) -> Iterator[Key]:
    last, comma, first = person.name.partition(",")
    spellings = [person.name, f"{first} {last}"] if comma else [person.name]
    if not comma and " " in last:  # Canvas writes the family name first, with no space
        given, _, family = last.rpartition(" ")
        spellings.append(f"{family} {given}")
    for spelling in spellings:
        yield from _spellings(spelling)


def _squashed(name: str) -> str:
    """What is left of a group's name once an LMS has made a file name of it."""
    return "".join(words_of(name))


def _spellings(name: str) -> Iterator[Key]:
    """A name without its punctuation or the order of its words; then without accents too."""
    exact = unicodedata.normalize("NFC", name).casefold()
    for kind, text in (("text", exact), ("folded", fold(name))):
        words = re.findall(r"[^\s_,.'\N{RIGHT SINGLE QUOTATION MARK}()-]+", text)
        if words:
            yield kind, " ".join(sorted(words))
            yield kind, "".join(words)
