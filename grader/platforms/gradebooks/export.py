"""From a graded folder to the files that go back to the LMS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.assignment.rubric import Rubric
from grader.assignment.table import write_rows
from grader.errors import InputError
from grader.grading.publish import publish
from grader.intake.identity import identity_of
from grader.intake.matching import match
from grader.intake.names import listed
from grader.intake.roster import Roster, read_roster, roster_of
from grader.platforms.gradebooks.feedback import pack_feedback
from grader.platforms.gradebooks.formats import sheet_for, table_from_download
from grader.platforms.gradebooks.sheet import EXCUSED, Sheet, number
from grader.results.result import Result, tidy
from grader.results.spreadsheet import guarded, to_csv

Target = Literal["canvas", "moodle", "blackboard", "brightspace", "csv"]
Unmarked = Literal["refuse", "blank", "zero"]


@dataclass(frozen=True)
class Exported:
    marks: Path
    feedback: Path
    filled: int
    """How many students' marks are in the file."""
    notes: list[str]


def export_class(
    out: Path,
    to: Target,
    *,
    roster: Path | None = None,
    column: str | None = None,
    unmarked: Unmarked = "refuse",
) -> Exported:
    published = publish(out)
    folder, rubric, results = published.folder, published.rubric, published.results
    if published.problems:
        raise InputError(
            "Nothing was exported, because these rows of marks.csv are not applied:\n  "
            + "\n  ".join(published.problems[:20])
        )
    if roster and roster.resolve() == (folder.path / f"{to}.csv").resolve():
        raise InputError(f"The export would overwrite {roster}. Give the roster another name.")
    scores, notes = _scores(results, unmarked)
    if to == "csv":
        text, filled = _plain(results, scores), len(scores)
    else:
        if path := roster or folder.roster():
            people = read_roster(path)
        else:
            people = roster_of(table_from_download(to, results, rubric))
            if to == "moodle":
                notes.append(
                    "Made without Moodle's grading worksheet, so it suits only an English "
                    f"interface and a maximum grade of {tidy(rubric.max_score)}. See --roster."
                )
        sheet = sheet_for(to, people, rubric, column)
        filled = _fill(sheet, people, results, scores, rubric)
        text, notes = _written(sheet), notes + sheet.notes
    if any(result.practice_data for result in results):
        notes.append("These marks come from simulated practice data, not the assignment's own.")
    exported = Exported(
        folder.path / f"{to}.csv", folder.path / f"{to}-feedback.zip", filled, notes
    )
    ready = [each for each in results if each.score is None or each.student in scores]
    with folder.lock():
        pack_feedback(folder, ready, to, exported.feedback)
        folder.write(exported.marks, text)
    return exported


def _scores(results: list[Result], unmarked: Unmarked) -> tuple[dict[str, float], list[str]]:
    """The marks that may go out. A student with no mark is left blank, never given a zero."""
    scores = {each.student: each.score for each in results if each.score is not None}
    notes = []
    if others := [f"{each.student} ({each.status})" for each in results if each.score is None]:
        notes.append(f"No mark for {listed(others)}.")
    waiting = [
        result.student
        for result in results
        if result.student in scores and any(c.manual and not c.bonus for c in result.criteria)
    ]
    if waiting and unmarked == "refuse":
        raise InputError(
            f"Manual marks are missing for {listed(waiting)}. Give them with `grader review` or "
            "in marks.csv. Or use --unmarked blank to leave these students out, or --unmarked "
            "zero to count the missing marks as 0."
        )
    if waiting and unmarked == "blank":
        scores = {student: scores[student] for student in scores.keys() - waiting}
        notes.append(f"Left out until their manual marks are given: {listed(waiting)}.")
    elif waiting:
        notes.append(f"Missing manual marks count as 0 for {listed(waiting)}.")
    return scores, notes


def _plain(results: list[Result], scores: dict[str, float]) -> str:
    rows: list[list[str | float | None]] = [
        ["student", "name", "status", "score", "max_score", "late", "late_penalty"]
    ]
    for each in results:
        score = tidy(scores[each.student]) if each.student in scores else None
        row = [each.student, each.name, each.status, score, tidy(each.max_score)]
        rows.append([*row, "yes" if each.late else "no", tidy(each.late_penalty)])
    return to_csv(rows)


def _fill(
    sheet: Sheet, roster: Roster, results: list[Result], scores: dict[str, float], rubric: Rubric
) -> int:
    matches = match(
        [
            identity_of(e.student, e.lms, e.lms_id, e.name)
            for e in results
            if e.status != "missing" or e.lms
        ],
        roster,
    )
    sheet.notes += [
        f"Not exported: {why}" for who, why in matches.problems.items() if who in scores
    ]
    scale = sheet.out_of / rubric.max_score if sheet.out_of else 1
    if scale != 1:
        sheet.notes.append(
            f"Marks are scaled from {tidy(rubric.max_score)} to the gradebook's {sheet.out_of:g}."
        )
    filled, replaced = 0, []
    for student, person in ((s, p) for s, people in matches.people.items() for p in people):
        row = sheet.table.rows[person.row]
        if student not in scores:
            continue
        if row[sheet.marks].lower() in EXCUSED:
            sheet.notes.append(f"{student} is excused in the gradebook, and stays so.")
            continue
        mark = tidy(scores[student] * scale)
        if sheet.capped and sheet.out_of and mark > sheet.out_of:
            mark = tidy(sheet.out_of)
            sheet.notes.append(f"{student} is held to {mark}, the most that the LMS takes.")
        if number(row[sheet.marks]) not in (None, mark):
            replaced.append(student)
        row[sheet.marks] = str(mark).replace(".", sheet.decimal)
        filled += 1
    if replaced:
        sheet.notes.append(f"The gradebook had another mark for {listed(replaced)}.")
    if scores and not filled and matches.problems:
        raise InputError(
            "Nothing was exported: no graded student is on the roster. Is it this class's? "
            + next(iter(matches.problems.values()))
        )
    return filled


def _written(sheet: Sheet) -> str:
    # A lone dash is Moodle's "never", and no formula.
    return write_rows(
        [row[at] if row[at] == "-" else guarded(row[at]) for at in sheet.keep]
        for row in (sheet.table.header, *sheet.table.rows)
    )
