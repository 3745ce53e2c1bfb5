"""What each LMS wants of an imported file."""

import re
from collections.abc import Callable, Sequence

from grader.assignment.rubric import Rubric
from grader.assignment.table import Table
from grader.errors import InputError
from grader.intake.roster import Roster, is_choice_column, is_group_column
from grader.lms.sheet import Sheet, choose_column, number, with_column
from grader.results.result import Result, tidy

_CANVAS_ITEM = re.compile(r"(.*) \([0-9]+\)")
_BLACKBOARD_ITEM = re.compile(r"(.*?) *(?:\[[^:\]]*: *[^0-9\]]*([0-9.,]*)[^\]]*\])? *\|[0-9]+")
_BRIGHTSPACE_ITEM = re.compile(r"(.*) Points Grade(?: <(?:.*?MaxPoints:([0-9.,]+))?.*>)?")
_END_OF_LINE = "End-of-Line Indicator"
_GROUP = re.compile(
    r"\b(team|group|groupe|gruppe|grupo|groep|[ée]quipe|equipo)(\b|[0-9])", re.IGNORECASE
)
_TICK = (
    'When you upload the worksheet, tick "Allow updating records that have been modified more '
    'recently in Moodle than in the spreadsheet". Otherwise Moodle skips everyone who has been '
    "given a grade or a feedback file since it was downloaded. If you have graded or commented "
    "in Moodle since, export with a new worksheet instead (--roster)."
)


def canvas(table: Table, rubric: Rubric, column: str | None) -> Sheet:
    first = enumerate(table.header[: (table.column("Section") or 0) + 1])
    identity = [at for at, text in first if not (is_choice_column(text) or is_group_column(text))]
    marks = choose_column(table, _titles(table, _CANVAS_ITEM), rubric, column)
    possible = [at for at, row in enumerate(table.rows) if row[0].lower() == "points possible"]
    if marks is not None:
        out_of = number(_cell(table, possible, marks))
        return Sheet(table, [*identity, marks], marks, out_of, preamble=possible)
    title, marks = column or rubric.title, len(table.header)
    table = with_column(table, title, dict.fromkeys(possible, str(tidy(rubric.max_score))))
    note = (
        f"The marks are under {title!r}, out of {tidy(rubric.max_score)}. Unless Canvas has an "
        "assignment of that title, it will ask where they go. --column sets the title."
    )
    return Sheet(table, [*identity, marks], marks, None, notes=[note], preamble=possible)


def moodle(table: Table, rubric: Rubric, column: str | None) -> Sheet:
    if column:
        marks = table.column(column)
    elif (marks := table.column("Grade")) is None:
        # In every language the grade comes just before the maximum, which all rows share.
        shared = [
            at - 1
            for at, cells in enumerate(zip(*table.rows, strict=True))
            if at > 2 and len(set(cells)) == 1 and re.fullmatch(r"\d+[.,]\d+", cells[0])
        ]
        marks = shared[-1] if shared else None
    most = table.column("Maximum Grade")
    if marks is None or (most is None and marks + 1 == len(table.header)):
        raise InputError(f"Name the grade column of {table.name} with --column.")
    if table.column("Scale") is not None:
        raise InputError("This Moodle assignment is graded on a scale. Change it to points.")
    most = marks + 1 if most is None else most
    maximum = next((row[most] for row in table.rows if number(row[most]) is not None), "")
    keep = [at for at, heading in enumerate(table.header) if not is_choice_column(heading)]
    # Feedback follows the last of the columns called "Last modified (...)".
    modified = max((at for at in keep if "(" in table.header[at]), default=len(table.header))
    comments = [at for at in keep if at > max(modified, marks, most)]
    if table.column("Identifier") is not None:
        comments = _positions(table, "Feedback comments")
    decimal = "," if "," in maximum else "."
    return Sheet(table, keep, marks, number(maximum), True, decimal, [_TICK], comments=comments)


def moodle_gradebook(table: Table, rubric: Rubric, column: str | None) -> Sheet:
    """For Grades > Import, where the teacher says which column is which."""
    identity = _positions(table, "Email address", "Email", "ID number", "Username")
    if not identity:
        raise InputError(ROSTER_HELP["moodle"])
    marks = len(table.header)
    note = (
        "The roster is not a grading worksheet, so import this file under Grades > Import, into an "
        f"item that is out of {tidy(rubric.max_score)}."
    )
    return Sheet(
        with_column(table, column or rubric.title), [*identity, marks], marks, None, notes=[note]
    )


def blackboard(table: Table, rubric: Rubric, column: str | None) -> Sheet:
    identity = _positions(table, "Last Name", "First Name", "Username", "Student ID")
    marks = choose_column(table, _titles(table, _BLACKBOARD_ITEM), rubric, column)
    if marks is None:
        if not column or not _BLACKBOARD_ITEM.fullmatch(column):
            raise InputError(ROSTER_HELP["blackboard"])
        marks, table = len(table.header), with_column(table, column)
    return Sheet(table, [*identity, marks], marks, _out_of(table, marks, _BLACKBOARD_ITEM))


def brightspace(table: Table, rubric: Rubric, column: str | None) -> Sheet:
    identity = _positions(table, "OrgDefinedId", "Username")
    if not identity:
        raise InputError(ROSTER_HELP["brightspace"])
    marks = choose_column(table, _titles(table, _BRIGHTSPACE_ITEM), rubric, column)
    notes = []
    if marks is None:
        title = (column or rubric.title).removesuffix(" Points Grade")
        marks, table = len(table.header), with_column(table, f"{title} Points Grade")
        notes = [f"Brightspace needs an item {title!r}, out of {tidy(rubric.max_score)}."]
    end = len(table.header)
    table = with_column(table, _END_OF_LINE, dict.fromkeys(range(len(table.rows)), "#"))
    out_of = _out_of(table, marks, _BRIGHTSPACE_ITEM)
    return Sheet(table, [*identity, marks, end], marks, out_of, notes=notes)


ROSTER_HELP = {
    "canvas": "Canvas needs its own ids. Export its gradebook and pass that file with --roster.",
    "moodle": "Moodle needs its own file. Download the assignment's grading worksheet and pass it "
    "with --roster.",
    "blackboard": "Blackboard needs the id of the assignment's column, or it makes a text column "
    "worth nothing. Download the Grade Center with that column and pass the file with --roster.",
    "brightspace": "Brightspace needs usernames, which its download does not have. Export its "
    "grades and pass that file with --roster.",
}
_FORMATS: dict[str, Callable[[Table, Rubric, str | None], Sheet]] = {
    "canvas": canvas,
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
}


def sheet_for(lms: str, roster: Roster, rubric: Rubric, column: str | None) -> Sheet:
    if roster.lms is None and lms == "moodle":
        return moodle_gradebook(roster.table, rubric, column)
    by_username = lms in ("blackboard", "brightspace") and _positions(roster.table, "Username")
    if roster.lms != lms and not (roster.lms is None and by_username):
        raise InputError(f"The roster is not an export from {lms.title()}. {ROSTER_HELP[lms]}")
    return _FORMATS[lms](roster.table, rubric, column)


def table_from_download(lms: str, results: Sequence[Result], rubric: Rubric) -> Table:
    """Stand in for the LMS's own file, where the download's names say enough."""
    known = [(each.name or each.student, each.lms_id or "") for each in results if each.lms == lms]
    if lms == "canvas":
        header = ["Student", "ID", "Section"]
        users = [[name, user.partition("_")[0], ""] for name, user in known]
        rows = [["Points Possible", "", ""], *(row for row in users if row[1].isdigit())]
    elif lms == "moodle":
        if groups := [name for name, user in known if _GROUP.search(name) or not user.isdecimal()]:
            raise InputError(f"{groups[0]} seems to be a group. {ROSTER_HELP[lms]}")
        header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        maximum = str(tidy(rubric.max_score))
        rows = [[f"Participant {user}", name, "", maximum, "-"] for name, user in known]
    else:
        header, rows = ["Username"], [[user] for _, user in known if lms == "blackboard"]
    if len(rows) <= (lms == "canvas"):
        raise InputError(ROSTER_HELP[lms])
    return Table("the download", header, rows, list(range(len(rows))))


def _titles(table: Table, item: re.Pattern[str]) -> dict[int, str]:
    return {at: found[1] for at, text in enumerate(table.header) if (found := item.fullmatch(text))}


def _out_of(table: Table, marks: int, item: re.Pattern[str]) -> float | None:
    found = item.fullmatch(table.header[marks])
    return number(found[2] or "") if found else None


def _positions(table: Table, *names: str) -> list[int]:
    return sorted(at for name in names if (at := table.column(name)) is not None)


def _cell(table: Table, rows: list[int], column: int) -> str:
    return table.rows[rows[0]][column] if rows else ""
