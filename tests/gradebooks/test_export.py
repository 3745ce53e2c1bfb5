"""From each LMS's download, through real kernels, to the file that it imports."""

import csv
import io
import shutil
import zipfile

import pytest
import typer
from typer.testing import CliRunner

import grader
from grader.cli.export import export
from grader.errors import InputError
from grader.platforms.gradebooks.export import export_class
from tests.intake.downloads import CY, DOWNLOADS, IDS, ROSTERS
from tests.intake.handins import write_files, zipped

RUBRIC = """\
format: 1
name: hw
title: "Homework 1: first steps"
task: functions
due: 2027-03-01
late_penalty: 0.25
criteria:
  - {id: runs, title: Runs, points: 4, check: runs}
  - {id: style, title: Style, points: 6, check: manual}
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Gives a fresh copy of a class that was graded once, with manual marks for all but Cy."""
    home = tmp_path_factory.mktemp("course")

    def graded(lms, into, roster=True, files=None):
        folder = home / f"{lms}-{roster}"
        if not folder.exists():
            download = zipped(files or DOWNLOADS[lms])
            write_files(folder, {"hw.yaml": RUBRIC, "a.zip": download})
            listed = write_files(folder, {"r.csv": ROSTERS[lms]}) / "r.csv" if roster else None
            grader.grade(
                folder / "a.zip", folder / "hw.yaml", folder / "out", roster=listed, sandbox=False
            )
        out = shutil.copytree(folder / "out", into / "out")
        if lms in IDS:
            mark(out, f"{IDS[lms][0]},style,5.25,\n{IDS[lms][1]},style,4,\n")
        return out

    return graded


def mark(out, rows):
    with (out / "marks.csv").open("a", encoding="utf-8") as marks:
        marks.write(rows)


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))


def packed(exported):
    with zipfile.ZipFile(exported.feedback) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


HEADERS = {
    "canvas": ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1 (8)"],
    "moodle": ROSTERS["moodle"].lstrip("\ufeff").splitlines()[0].split(","),
    "blackboard": [
        *("Last Name", "First Name", "Username", "Student ID"),
        "Homework 1 [Total Pts: 20 Score] |8",
    ],
    "brightspace": [
        *("OrgDefinedId", "Username"),
        *("Homework 1 Points Grade <Numeric MaxPoints:20 Weight:10>", "End-of-Line Indicator"),
    ],
}
# The column that names the student, the column of marks, the students, and Zoë's feedback.
EXPECTED = {
    "canvas": (1, 5, ["101", "102", "103", "104"], "ångströmzoë_101_9007_feedback.html"),
    "moodle": (
        *(0, 4, [f"Participant {n}" for n in range(101, 105)]),
        "Zoë Ångström_101_assignsubmission_file_/feedback.html",
    ),
    "blackboard": (2, 4, ["z_ang", "ben", "cy", "di"], "z_ang.html"),
    "brightspace": (
        *(1, 2, ["#z_ang", "#ben", "#cy", "#di"]),
        "101-77 - Zoë Ångström - Mar 1, 2027 105 PM/feedback.html",
    ),
}


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_round_trip(graded, tmp_path, lms):
    out = graded(lms, tmp_path)
    mark(out, f"{IDS[lms][2]},style,0,\n")
    exported = export_class(out, lms)
    header, *rows = rows_of(out / f"{lms}.csv")
    key, column, students, feedback = EXPECTED[lms]
    marks = {row[key]: row[column] for row in rows}
    assert header == HEADERS[lms]
    # Out of 20: Zoë's second attempt, Ben less a quarter, Cy, and no zero for Di.
    assert [marks[student] for student in students] == ["18.5", "12", "8", ""]
    assert lms != "brightspace" or {row[-1] for row in rows} == {"#"}
    reports = packed(exported)
    assert len(reports) == exported.filled == 3
    assert reports[feedback] == (out / "students" / IDS[lms][0] / "report.html").read_bytes()


def test_missing_manual_marks_need_a_decision(graded, tmp_path):
    out = graded("canvas", tmp_path)
    with pytest.raises(InputError, match="Manual marks are missing for samplecy"):
        export_class(out, "canvas")
    assert not (out / "canvas.csv").exists()
    for unmarked, score, reports in (("blank", "", 2), ("zero", "4", 3)):
        exported = export_class(out, "csv", unmarked=unmarked)
        assert {row[0]: row[3] for row in rows_of(exported.marks)}["samplecy"] == score
        assert len(packed(exported)) == reports


def test_a_mark_that_is_not_applied_stops_the_export(graded, tmp_path):
    out = graded("canvas", tmp_path)
    mark(out, "samplcy,style,3,\n")
    with pytest.raises(InputError, match="row 4"):
        export_class(out, "canvas", unmarked="zero")


def with_roster(out, lms, roster, **options):
    path = write_files(out.parent, {"newer.csv": roster}) / "newer.csv"
    exported = export_class(out, lms, roster=path, unmarked="zero", **options)
    return rows_of(exported.marks), " ".join(exported.notes)


def test_another_assignments_marks_are_never_overwritten(graded, tmp_path):
    out = graded("canvas", tmp_path)
    several = ROSTERS["canvas"].replace("Homework 1", "Homework 12")
    for roster in (several, several.replace(" (8)", "")):
        with pytest.raises(InputError, match=r"--column: 'Quiz \(7\)'"):
            with_roster(out, "canvas", roster)
    rows, _ = with_roster(out, "canvas", several, column="homework 12")
    assert (rows[0][-1], rows[3][-1]) == ("Homework 12 (8)", "18.5")


def test_excused_unknown_and_absent_students(graded, tmp_path):
    roster = ROSTERS["canvas"].replace("3.00,,", "3.00,EX,").replace("di,A,,", "di,A,,7")
    rows, notes = with_roster(graded("canvas", tmp_path), "canvas", roster.replace("103", "555"))
    assert [row[-1] for row in rows[3:7]] == ["18.5", "EX", "", "7"]
    assert "Not exported: samplecy matches nobody" in notes


def test_a_worksheet_in_another_language(graded, tmp_path):
    roster = (
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);"
        "Zuletzt geändert (Bewertung)\nTeilnehmer/in101;Zoë Ångström;abgegeben;;10,00;-;-\n"
    )
    rows, _ = with_roster(graded("moodle", tmp_path), "moodle", roster)
    assert rows[1] == ["Teilnehmer/in101", "Zoë Ångström", "abgegeben", "9,25", "10,00", "-", "-"]


def test_blackboards_tab_separated_utf_16(graded, tmp_path):
    roster = ROSTERS["blackboard"].replace(",", "\t").encode("utf-16")
    rows, _ = with_roster(graded("blackboard", tmp_path), "blackboard", roster)
    assert rows[1] == ["Ångström", "Zoë", "z_ang", "s1", "18.5"]


def test_without_a_roster(graded, tmp_path):
    out = graded("canvas", tmp_path, roster=False)
    assert rows_of(export_class(out, "canvas", unmarked="zero", column="HW").marks)[:3] == [
        ["Student", "ID", "Section", "HW"],
        ["Points Possible", "", "", "10"],
        ["ångströmzoë", "101", "", "9.25"],
    ]
    for lms in ("moodle", "blackboard", "brightspace"):
        with pytest.raises(InputError, match="--roster"):
            export_class(out, lms, unmarked="zero")


def test_no_name_becomes_a_formula(graded, tmp_path):
    files = {"=SUM(A1)_7_assignsubmission_file/hw.ipynb": CY}
    out = graded("formula", tmp_path, roster=False, files=files)
    for target in ("moodle", "csv"):
        row = rows_of(export_class(out, target, unmarked="zero").marks)[1]
        assert "'=SUM(A1)" in row
        assert not any(cell.startswith("=") for cell in row)


def test_the_command(graded, tmp_path):
    app, out = typer.Typer(), graded("canvas", tmp_path)
    app.command()(export)
    ran = CliRunner().invoke(app, [str(out), "--to", "Canvas", "--unmarked", "blank"])
    assert ran.exit_code == 0
    assert f"Marks for 2 students: {out / 'canvas.csv'}" in ran.output
    assert "absentdi (missing)" in ran.output
