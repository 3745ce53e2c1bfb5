"""Canvas: `NAME[_LATE]_USER_FILEID_FILE`, flat."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from grader.assignment.table import Table
from grader.errors import InputError
from grader.intake.files import is_notebook_name
from grader.intake.names import unpadded
from grader.intake.submission import Identity, Upload
from grader.lms.download import Download, Listing
from grader.lms.import_table import GradeItem, ImportTable, choose_column, number, with_column
from grader.lms.interface import Feedback, System
from grader.lms.roster import (
    CHOICE_COLUMN,
    FIRST_NAMES,
    GROUPS,
    LAST_NAMES,
    LookupKey,
    Person,
    Roster,
    cell,
    has_columns,
    is_heading,
    spelling_keys,
)

_NAME = re.compile(
    r"(?:(?P<anonymous>(?P<late_>LATE_)?anon_[A-Za-z0-9]{5})"
    r"|(?P<name>[\w\u0300-\U0010ffff]*?)_(?P<late>LATE_)?(?P<user>[0-9]+))"
    r"_(?:(?P<id>[1-9][0-9]{1,17})_(?P<file>.+)|(?P<page>text|link)\.html)"
)
# Canvas numbers a file whose name the student has used before: helper.py becomes helper-1.py.
_RENUMBERED = re.compile(r"-[0-9]{1,2}(?=\.\w+$)")
_ITEM = re.compile(r"(.*) \([0-9]+\)")
_TEST_STUDENT = {"student, test", "test student"}


class Canvas(System):
    name = "canvas"
    roster_has_ids = group_has_member_id = delivers_feedback = True
    roster_help = "Canvas needs its own ids. Export its gradebook and pass that file with --roster."

    def read_download(self, listing: Listing) -> Download:
        download = Download()
        students: dict[str, list[Upload]] = defaultdict(list)
        for entry in listing.entries:
            found = None if entry.is_folder else _NAME.fullmatch(entry.name)
            if not found:
                download.rest.append(entry)
                continue
            user = found["user"] or found["anonymous"].removeprefix("LATE_")
            upload = Upload(
                key=user,
                label=found["name"] or user,
                files=entry.called(found["file"] or f"{found['page']}.html"),
                lms=self.name,
                # Feedback goes back under both numbers.
                lms_id=f"{user}_{found['id']}" if found["id"] else user,
                late=bool(found["late"] or found["late_"]),
                order=int(found["id"] or 0),
            )
            students[user].append(upload)
        is_sure = all(
            f"canvas:{user}" in listing.known or each[0].late for user, each in students.items()
        )
        if not is_sure and not _could_be_canvas(list(students.values())):
            return Download()
        download.uploads = [upload for uploads in students.values() for upload in _current(uploads)]
        return download

    def user_of(self, lms_id: str) -> str:
        return "_".join(lms_id.split("_")[: 2 if lms_id.startswith("anon_") else 1])

    def attempt_number(self, lms_id: str) -> int:
        """The file's id: Canvas gives no times, but numbers files as they come."""
        return int(lms_id.removeprefix(self.user_of(lms_id))[1:] or 0)

    def is_own_roster(self, table: Table) -> bool:
        is_named = has_columns(table, "Student") or has_columns(table, "LastName", "FirstName")
        return is_named and has_columns(table, "ID", "Section")

    def read_person(self, table: Table, person: Person) -> Person | None:
        last, first = cell(table, person.row, *LAST_NAMES), cell(table, person.row, *FIRST_NAMES)
        name = f"{last}, {first}".strip(", ") or person.name
        lms_id = unpadded(cell(table, person.row, "ID"))
        if not lms_id or name.lower() in _TEST_STUDENT:
            return None  # also "Points Possible" and the other rows below the header
        return replace(person, name=name, lms_id=lms_id)

    def label(self, person: Person) -> str:
        return re.sub(r"\W", "", person.name.lower()) or person.lms_id

    def other_keys(self, student: Identity) -> Iterator[LookupKey]:
        return spelling_keys(student.student)  # its squashed names are not usernames

    def group_name(self, student: Identity) -> str:
        return re.sub(r"-[0-9]+$", "", student.student)

    def import_table(self, roster: Roster, item: GradeItem) -> ImportTable:
        if roster.lms != self.name:
            raise self.wrong_roster()
        table = roster.table
        first = enumerate(table.header[: (table.column("Section") or 0) + 1])
        identity = [at for at, text in first if not is_heading(text, CHOICE_COLUMN, *GROUPS)]
        marks = choose_column(table, _ITEM, item)
        possible = [at for at, row in enumerate(table.rows) if row[0].lower() == "points possible"]
        if marks is not None:
            out_of = number(table.rows[possible[0]][marks]) if possible else None
            return ImportTable(table, [*identity, marks], marks, out_of, preamble=possible)
        title, marks = item.column or item.title, len(table.header)
        table = with_column(table, title, dict.fromkeys(possible, str(item.out_of)))
        note = (
            f"The marks are under {title!r}, out of {item.out_of}. Unless Canvas has an "
            "assignment of that title, it will ask where they go. --column sets the title."
        )
        return ImportTable(table, [*identity, marks], marks, None, notes=[note], preamble=possible)

    def stand_in_roster(self, students: list[tuple[str, str]], item: GradeItem) -> list[list[str]]:
        rows = [[name, user, ""] for name, id in students if (user := self.user_of(id)).isdigit()]
        if not rows:
            raise InputError(self.roster_help)
        return [["Student", "ID", "Section"], ["Points Possible", "", ""], *rows]

    def feedback_file(self, feedback: Feedback) -> tuple[str, bytes] | None:
        """A file of the type that the student handed in, since Canvas shows it under that name."""
        word = "".join(filter(str.isalpha, feedback.student)) or "student"
        start = f"{word}_{feedback.lms_id}_feedback"
        if feedback.lms_id and is_notebook_name(feedback.upload_name):
            return f"{start}.ipynb", feedback.notebook()
        if feedback.lms_id and feedback.upload_name.lower().endswith(".zip"):
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w") as archive:
                archive.writestr("feedback.html", feedback.html)
            return f"{start}.zip", packed.getvalue()
        return None


def _could_be_canvas(students: list[list[Upload]]) -> bool:
    """Whether the names are Canvas's, and not such as hw_2_1004_ada.ipynb, of the same shape."""
    for uploads in students:
        ids = [upload.order for upload in uploads if upload.order]
        if len(set(ids)) < len(ids) or len({upload.label for upload in uploads}) > 1:
            return False
    labels = {upload.label for uploads in students for upload in uploads}
    work = [
        {_RENUMBERED.sub("", file.name) for u in uploads for file in u.files if file.is_notebook}
        for uploads in students
    ]
    # One "name" before several notebooks is a course's prefix.
    if len(labels) == 1 and len(set().union(*work)) > 2:
        return False
    return len(students) != 1 or len(work[0]) <= 1


def _current(uploads: list[Upload]) -> list[Upload]:
    """Drop files that a renumbered one replaces, and offer that one under its first name too."""
    uploads = sorted(uploads, key=lambda upload: -upload.order)
    names = {upload.files[0].name for upload in uploads}
    current, seen = [], set()
    for upload in uploads:
        file = upload.files[0]
        first_name = _RENUMBERED.sub("", file.name)
        is_work = file.is_notebook or file.is_zip
        # part-1.ipynb and part-2.ipynb, with no part.ipynb, need not be two attempts.
        if file.name in seen or (first_name in seen and first_name in names):
            continue
        if first_name not in seen and first_name != file.name and not is_work:
            upload.files = [file, file.moved(first_name)]
        seen.add(first_name)
        current.append(upload)
    return current
