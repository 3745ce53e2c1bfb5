"""Writing an export: the file of marks, and the zip of reports."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from grader.assignment.table import Table
from grader.enrolment.roster_matching import Matches, match
from grader.errors import InputError
from grader.export.eligibility import Doubtful, Unmarked, review_note, select
from grader.grading.publish import publish
from grader.intake.names import listed, safe_id
from grader.intake.notebook import notebook_json
from grader.intake.submission import Identity
from grader.lms.import_table import EXCUSED, GradeItem, ImportTable, number
from grader.lms.interface import Feedback, System
from grader.lms.roster import Roster
from grader.lms.spreadsheet import to_csv
from grader.lms.systems import SYSTEMS, identity_of, read_roster, roster_of
from grader.reports.markdown import render_markdown
from grader.results.folder import OutputFolder
from grader.results.result import Result, tidy


@dataclass(frozen=True)
class Exported:
    """The files that an export wrote, and what the instructor should be told."""

    marks: Path
    feedback: Path
    filled: int
    """How many students' marks are in the file."""
    notes: list[str]
    review: str
    """A sentence on the points that still rest on `review`."""


def export_class(
    out: Path,
    to: str,
    *,
    roster: Path | None = None,
    column: str | None = None,
    unmarked: Unmarked = "refuse",
    doubtful: Doubtful = "refuse",
) -> Exported:
    """Write the marks and reports for the system called `to`, or for none if it is `csv`."""
    published = publish(out)
    folder, rubric, results = published.folder, published.rubric, published.results
    if published.problems:
        raise InputError(
            "Nothing was exported, because these rows of marks.csv are not applied:\n  "
            + "\n  ".join(published.problems[:20])
        )
    published.refuse_dropped()
    marks, packed = folder.path / f"{to}.csv", folder.path / f"{to}-feedback.zip"
    if roster and roster.resolve() == marks.resolve():
        raise InputError(f"The export would overwrite {roster}. Give the roster another name.")
    selection = select(results, unmarked, doubtful)
    scores, notes = selection.scores, [*map(str, published.losses), *selection.notes]
    stored = folder.identities()
    identities = {
        e.student: stored.get(e.student) or identity_of(e.student, e.lms, e.lms_id, e.name)
        for e in results
    }
    system = SYSTEMS.get(to)
    item = GradeItem(rubric.name, rubric.title, tidy(rubric.max_score), column)
    path = roster or folder.roster()
    people = read_roster(path) if path else _stand_in(system, results, item) if system else None
    # Someone whom only the roster knows claims no row and gets no report, until they are marked.
    present = [e for e in results if e.status != "missing" or e.lms or e.score is not None]
    matches = match([identities[each.student] for each in present], people) if people else Matches()
    if system and people:
        table = system.import_table(people, item)
        _fill(table, matches, scores, rubric.max_score)
        text, filled = table.written(), len(table.filled)
        notes += table.notes + ([] if path else system.stand_in_notes(item))
    else:
        text, filled = _plain(results, scores, matches)
    if any(result.practice_data for result in results):
        notes.append("These marks come from simulated practice data, not the assignment's own.")
    with folder.lock():
        reports = (
            _feedback(folder, each, identities[each.student], to, people, matches)
            for each in present
            if each.score is None or each.student in scores
        )
        with folder.replacing(packed) as file:
            notes += _pack(reports, system or System(), file)
        folder.write(marks, text)
    review = review_note([each for each in results if each.student in scores])
    return Exported(marks, packed, filled, notes, review)


def _stand_in(system: System, results: list[Result], item: GradeItem) -> Roster:
    """A roster in place of the system's own file, where the download's names say enough."""
    students = [(e.name or e.student, e.lms_id or "") for e in results if e.lms == system.name]
    if not students:
        raise InputError(system.roster_help)
    header, *rows = system.stand_in_roster(students, item)
    return roster_of(Table("the download", header, rows, list(range(len(rows)))))


def _plain(results: list[Result], scores: dict[str, float], matches: Matches) -> tuple[str, int]:
    """A row for each student with a mark. Those of a group's members share the group's id."""
    rows: list[list[str | float | None]] = []
    for each in results:
        if each.student in scores:
            members = matches.people.get(each.student) if each.student in matches.groups else None
            mark = [each.status, tidy(scores[each.student]), tidy(each.max_score)]
            lateness = ["yes" if each.late else "no", tidy(each.late_penalty)]
            for name in [p.name or str(p) for p in members] if members else [each.name]:
                rows.append([each.student, name, *mark, *lateness])
    header = ["student", "name", "status", "score", "max_score", "late", "late_penalty"]
    return to_csv([header, *rows]), len(rows)


def _fill(table: ImportTable, matches: Matches, scores: dict[str, float], out_of: float) -> None:
    problems = [why for student, why in matches.problems.items() if student in scores]
    table.notes += [f"Not exported: {why}" for why in problems]
    scale = table.out_of / out_of if table.out_of else 1
    if scale != 1:
        table.notes.append(
            f"Marks are scaled from {tidy(out_of)} to the gradebook's {table.out_of:g}."
        )
    replaced = []
    for student, people in matches.people.items():
        for person in people if student in scores else ():
            who = f"{person} of {student}" if student in matches.groups else student
            row = table.roster.rows[person.row]
            if row[table.marks].lower() in EXCUSED:
                table.notes.append(f"{who} is excused in the gradebook, and stays so.")
                continue
            mark = tidy(scores[student] * scale)
            if table.capped and table.out_of and mark > table.out_of:
                mark = tidy(table.out_of)
                table.notes.append(f"{who} is held to {mark}, the most that the LMS takes.")
            if number(row[table.marks]) not in (None, mark):
                replaced.append(who)
            row[table.marks] = str(mark).replace(".", table.decimal)
            table.filled.add(person.row)
    if replaced:
        table.notes.append(f"The gradebook had another mark for {listed(replaced)}.")
    if problems and not table.filled:
        raise InputError(
            "Nothing was exported: no graded student is on the roster. Is it this class's? "
            + problems[0]
        )


def _feedback(
    folder: OutputFolder,
    result: Result,
    identity: Identity,
    to: str,
    roster: Roster | None,
    matches: Matches,
) -> Feedback:
    return Feedback(
        student=result.student,
        name=safe_id(result.name or result.student).replace("_", " "),
        lms_id=result.lms_id if result.lms == to else None,
        submitted_at=result.submitted_at,
        upload_name=identity.upload_name or result.notebook or "",
        roster=roster,
        people=matches.people.get(result.student, []),
        is_group=result.student in matches.groups,
        html=folder.report_path(result.student).read_bytes(),
        notebook=partial(_as_notebook, folder, result),
    )


def _pack(reports: Iterable[Feedback], system: System, file: BinaryIO) -> list[str]:
    """Zip each report under the name by which the system hands it back, and return notes."""
    by_hand = []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for report in reports:
            addressed = system.feedback_file(report)
            archive.writestr(*addressed or (f"{report.student}.html", report.html))
            by_hand += [] if addressed else [report.student]
    if not by_hand or not system.delivers_feedback:
        return []
    return [
        f"{system.name.title()} may not deliver the feedback of {listed(by_hand)}. "
        "It is in the zip as STUDENT.html, to hand back yourself."
    ]


def _as_notebook(folder: OutputFolder, result: Result) -> bytes:
    """A notebook of the feedback, then the student's cells with the outputs of their run."""
    cells = folder.cells(result.student)
    text = render_markdown(result, {cell.number: cell.first_line for cell in cells})
    written: list[dict[str, object]] = [{"cell_type": "markdown", "source": text}]
    for cell in cells:
        written.append({"cell_type": cell.kind, "source": cell.source})
        if cell.kind == "code":  # the prompt shows the number that the feedback gives the cell
            written[-1] |= {"execution_count": cell.number, "outputs": cell.outputs}
    return notebook_json(written).encode("utf-8", "replace")
