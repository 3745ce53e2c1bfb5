"""What the grader asks of an LMS. Each system's file overrides the answers that differ."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import ClassVar

from grader.assignment.table import Table
from grader.errors import InputError
from grader.intake.names import unpadded
from grader.intake.submission import Identity, Submission
from grader.lms.download import Download, Listing
from grader.lms.import_table import GradeItem, ImportTable
from grader.lms.roster import LookupKey, Person, Roster, cell, spelling_keys


@dataclass(frozen=True)
class Feedback:
    """One student's report, with what a system needs to address it."""

    student: str
    name: str
    """Safe in a file's name, and without underscores, at which systems cut such names."""
    lms_id: str | None
    """None unless the work came from the system that the report goes to."""
    submitted_at: datetime | None
    upload_name: str
    roster: Roster | None
    people: list[Person]
    """The work's authors on the roster; empty if it has no match."""
    is_group: bool
    html: bytes
    notebook: Callable[[], bytes]
    """Makes the same report as a notebook."""


class System:
    """An LMS. As it stands, this class answers for plain folders and plain tables."""

    name: ClassVar[str] = ""
    """As stored in results. It never changes."""
    roster_has_ids: ClassVar[bool] = False
    """Its roster and its download give a student the same id."""
    lateness_in_roster: ClassVar[bool] = False
    """Only its roster says who is late, so new work needs a new roster."""
    group_has_member_id: ClassVar[bool] = False
    """A group's files bear the group's name and one member's id."""
    delivers_feedback: ClassVar[bool] = False
    """It takes a zip of reports, and hands each to its student."""
    roster_help: ClassVar[str] = ""
    """Which of its files an export needs, and why."""

    # Downloads

    def read_download(self, listing: Listing) -> Download:
        """The uploads among the entries that follow this system's naming."""
        return Download()

    def user_of(self, lms_id: str) -> str:
        """The part of an id that stays the same from one attempt to the next."""
        return lms_id.casefold()

    def key_of(self, lms_id: str) -> str:
        """What a student is known by from one download to the next, as `KIND:VALUE`."""
        return f"{self.name}:{self.user_of(lms_id)}"

    def attempt_number(self, lms_id: str) -> int:
        """A number that is higher for a later attempt; 0 if ids do not show the order."""
        return 0

    def may_be_renamed(self, known: Identity, name: str, key: str, roster: Roster | None) -> bool:
        """Whether work under a known student's key, but another name, is still theirs."""
        return True

    # Rosters

    def is_own_roster(self, table: Table) -> bool:
        return False

    def read_person(self, table: Table, person: Person) -> Person | None:
        """A row with what this system's columns add to it; None if it is not a student's."""
        student = cell(table, person.row, "Student")
        if student in ("", person.name):
            return person
        return replace(person, login=person.login or student, ids=(*person.ids, student))

    def label(self, person: Person) -> str:
        """What a download would call a person, and so what their student id is made from."""
        return person.login or person.name or person.ids[0]

    def id_keys(self, student: Identity, holders: list[Person]) -> Iterator[LookupKey]:
        """What to look a student up by in this system's own roster, where `holders` have the id."""
        yield "lms", self.user_of(student.lms_id or "")

    def other_keys(self, student: Identity) -> Iterator[LookupKey]:
        """What to look a student up by in any other roster, the surest first."""
        label = student.lms_id or student.student
        yield from (("text", label.casefold()), ("digits", unpadded(label)))
        yield from spelling_keys(label)

    def group_name(self, student: Identity) -> str:
        """The name of the group, should this work be a group's."""
        return student.name or student.lms_id or student.student

    def roster_warnings(self, table: Table) -> list[str]:
        return []

    def apply_status(self, submission: Submission, table: Table, people: list[Person]) -> list[str]:
        """Note on a submission what its authors' rows say of it, and return warnings."""
        return []

    # Exports

    def import_table(self, roster: Roster, item: GradeItem) -> ImportTable:
        """The file that this system imports, made from a roster and not yet filled in."""
        raise self.wrong_roster()

    def stand_in_roster(self, students: list[tuple[str, str]], item: GradeItem) -> list[list[str]]:
        """A header and rows in place of the system's own file, from a download's names and ids."""
        raise InputError(self.roster_help)

    def stand_in_notes(self, item: GradeItem) -> list[str]:
        """What the instructor must know of an export that was made with no roster."""
        return []

    def feedback_file(self, feedback: Feedback) -> tuple[str, bytes] | None:
        """The name and content under which the system delivers a report, if it can."""
        return None

    def wrong_roster(self) -> InputError:
        return InputError(
            f"The roster is not an export from {self.name.title()}. {self.roster_help}"
        )
