"""From a graded folder to the files that go back to the LMS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.grading.publish import publish
from grader.intake.identity import Identity, identity_of
from grader.intake.matching import Matches, match
from grader.intake.names import listed
from grader.intake.roster import Roster, read_roster, roster_of
from grader.lms.feedback import Feedback
from grader.lms.formats import sheet_for, table_from_download
from grader.lms.selection import Doubtful, Unmarked, review_note, select
from grader.lms.sheet import EXCUSED, Sheet, number
from grader.results.result import Result, tidy
from grader.results.spreadsheet import to_csv

Target = Literal["canvas", "moodle", "blackboard", "brightspace", "csv"]


@dataclass(frozen=True)
class Exported:
    marks: Path
    feedback: Path
    filled: int
    """How many students' marks are in the file."""
    notes: list[str]
    review: str
    """A sentence on the points that still rest on `review`."""


def export_class(
    out: Path,
    to: Target,
    *,
    roster: Path | None = None,
    column: str | None = None,
    unmarked: Unmarked = "refuse",
    doubtful: Doubtful = "refuse",
) -> Exported:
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
    identities = {each.student: _identity(each, stored.get(each.student)) for each in results}
    path = roster or folder.roster()
    feedback = Feedback(folder, to, identities)
    if to == "csv" and not path:
        text, filled = _plain(results, scores, Matches())
    else:
        people = read_roster(path) if path else roster_of(table_from_download(to, results, rubric))
        # Someone who handed in nothing and has no mark is no rival for a row.
        claiming = [e for e in results if e.status != "missing" or e.lms or e.score is not None]
        matches = match([identities[each.student] for each in claiming], people)
        if to == "csv":
            text, filled = _plain(results, scores, matches)
        else:
            sheet = sheet_for(to, people, rubric, column)
            _fill(sheet, matches, scores, rubric)
            text, filled = sheet.written(), len(sheet.filled)
            notes += [*sheet.notes, *_without_worksheet(people, path, rubric)]
            feedback.address(people, matches)
    if any(result.practice_data for result in results):
        notes.append("These marks come from simulated practice data, not the assignment's own.")
    with folder.lock():
        notes += feedback.pack(
            [e for e in results if e.score is None or e.student in scores], packed
        )
        folder.write(marks, text)
    review = review_note([each for each in results if each.student in scores])
    return Exported(marks, packed, filled, notes, review)


def _identity(result: Result, stored: Identity | None) -> Identity:
    return stored or identity_of(result.student, result.lms, result.lms_id, result.name)


def _without_worksheet(people: Roster, path: Path | None, rubric: Rubric) -> list[str]:
    if path or people.lms != "moodle":
        return []
    return [
        "Made without Moodle's grading worksheet, so it suits only work done singly, an English "
        f"interface and a maximum grade of {tidy(rubric.max_score)}. See --roster."
    ]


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


def _fill(sheet: Sheet, matches: Matches, scores: dict[str, float], rubric: Rubric) -> None:
    problems = [why for student, why in matches.problems.items() if student in scores]
    sheet.notes += [f"Not exported: {why}" for why in problems]
    scale = sheet.out_of / rubric.max_score if sheet.out_of else 1
    if scale != 1:
        sheet.notes.append(
            f"Marks are scaled from {tidy(rubric.max_score)} to the gradebook's {sheet.out_of:g}."
        )
    replaced = []
    for student, people in matches.people.items():
        for person in people if student in scores else ():
            who = f"{person} of {student}" if student in matches.groups else student
            row = sheet.table.rows[person.row]
            if row[sheet.marks].lower() in EXCUSED:
                sheet.notes.append(f"{who} is excused in the gradebook, and stays so.")
                continue
            mark = tidy(scores[student] * scale)
            if sheet.capped and sheet.out_of and mark > sheet.out_of:
                mark = tidy(sheet.out_of)
                sheet.notes.append(f"{who} is held to {mark}, the most that the LMS takes.")
            if number(row[sheet.marks]) not in (None, mark):
                replaced.append(who)
            row[sheet.marks] = str(mark).replace(".", sheet.decimal)
            sheet.filled.add(person.row)
    if replaced:
        sheet.notes.append(f"The gradebook had another mark for {listed(replaced)}.")
    if problems and not sheet.filled:
        raise InputError(
            "Nothing was exported: no graded student is on the roster. Is it this class's? "
            + problems[0]
        )
