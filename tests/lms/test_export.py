"""From each LMS's download, through real kernels, to the file that it imports."""

import csv
import io
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
import typer
from typer.testing import CliRunner

import grader
from grader.cli.export import export
from grader.errors import InputError
from grader.export.eligibility import review_note
from grader.export.writer import export_class
from grader.grading.publish import publish
from grader.results.result import CriterionResult, Result
from tests.intake.downloads import CY, DOWNLOADS, GROUP_WORKSHEET, GROUPS, IDS, ROSTERS
from tests.intake.handins import notebook, write_files, zipped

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
    "moodle": ROSTERS["moodle"].lstrip("\ufeff").splitlines()[0].split(",")[:-1],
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
    "canvas": (1, 5, ["101", "102", "103", "104"], "ångströmzoë_101_9007_feedback.ipynb"),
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
    # Out of 20: Zoë's second attempt, Ben less a quarter, Cy, and no row for Di.
    assert [marks.get(student) for student in students] == ["18.5", "12", "8", None]
    assert lms != "brightspace" or {row[-1] for row in rows} == {"#"}
    reports = packed(exported)
    assert len(reports) == exported.filled == 3
    if lms == "canvas":
        assert b"Score: 9.25 / 10" in reports[feedback]
    else:
        assert reports[feedback] == (out / "students" / IDS[lms][0] / "report.html").read_bytes()


def test_missing_manual_marks_need_a_decision(graded, tmp_path):
    out = graded("canvas", tmp_path)
    with pytest.raises(InputError, match="Manual marks are missing for samplecy"):
        export_class(out, "canvas")
    assert not (out / "canvas.csv").exists()
    for unmarked, score, reports in (("blank", None, 2), ("zero", "4", 3)):
        exported = export_class(out, "csv", unmarked=unmarked)
        assert {row[0]: row[3] for row in rows_of(exported.marks)}.get("samplecy") == score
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
    assert (rows[0][-1], rows[2][-1]) == ("Homework 12 (8)", "18.5")


def test_excused_unknown_and_absent_students(graded, tmp_path):
    roster = ROSTERS["canvas"].replace("3.00,,", "3.00,EX,").replace("di,A,,", "di,A,,7")
    rows, notes = with_roster(graded("canvas", tmp_path), "canvas", roster.replace("103", "555"))
    assert [(row[1], row[-1]) for row in rows[1:]] == [("", "20.00"), ("101", "18.5")]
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
    assert "No points rest on `review`." in ran.output


def test_a_doubtful_mark_stops_the_export_until_it_is_settled(graded, tmp_path):
    files = {"a_1_91_hw.ipynb": notebook("import no_such_package"), "b_2_92_hw.ipynb": CY}
    out = graded("doubt", tmp_path, roster=False, files=files)
    mark(out, "a,style,6,\nb,style,6,\n")
    command = [sys.executable, "-m", "grader", "export", str(out), "--to", "canvas"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 2
    assert "a (environment" in ran.stderr
    assert not list(out.glob("canvas*"))
    for doubtful, users in (("blank", ["2"]), ("keep", ["1", "2"])):
        exported = export_class(out, "canvas", doubtful=doubtful)
        assert [row[1] for row in rows_of(exported.marks)[2:]] == users
        assert len(packed(exported)) == len(users)
        assert "a (environment" in " ".join(exported.notes)
    kinds = {flag.kind for flag in publish(out).results[0].doubtful}
    mark(out, "".join(f"a,flag:{kind},,\n" for kind in kinds))
    assert export_class(out, "canvas").filled == 2


def test_points_that_rest_on_review_are_counted():
    def result(student, *criteria):
        marked = [
            CriterionResult(
                id="c", title="", message="", max_points=5, status=s, points=p, manual=m
            )
            for s, p, m in criteria
        ]
        common = {"assignment": "hw", "notebook": None, "status": "graded", "max_score": 10}
        return Result(student=student, criteria=marked, **common)

    results = [
        result("a", ("review", 5, False), ("review", 2.5, False), ("passed", 5, False)),
        result("b", ("review", 0, True)),
        result("c", ("review", 1, False)),
    ]
    assert review_note(results).startswith("8.5 points still rest on `review`: a (7.5), c (1).")


@pytest.mark.parametrize("lms", DOWNLOADS)
def test_the_hand_mark_of_a_missing_student_goes_out(graded, tmp_path, lms):
    out = graded(lms, tmp_path)
    mark(out, f"{IDS[lms][3]},style,3,Shown in class\n")
    exported = export_class(out, lms, unmarked="blank")
    key, column, students, _ = EXPECTED[lms]
    marks = {row[key]: row[column] for row in rows_of(exported.marks)}
    assert [marks.get(student) for student in students] == ["18.5", "12", None, "6"]
    assert sum(b"Shown in class" in report for report in packed(exported).values()) == 1


def test_canvas_feedback_is_of_the_type_that_was_handed_in(graded, tmp_path):
    files = {
        "a_1_91_hw.ipynb": notebook("print('seen')", "6 * 7", "1 / 0"),
        "b_2_92_work.zip": zipped({"hw.ipynb": CY}),
        "b_2_93_notes.pdf": "",
        "c_3_94_hw.ipynb": "{",
    }
    out = graded("types", tmp_path, roster=False, files=files)
    mark(out, "a,style,1,Tidy it\nc,style,2,Marked from the PDF\n")
    exported = export_class(out, "canvas", unmarked="zero")
    assert rows_of(exported.marks)[-1] == ["c", "3", "", "2"]
    reports = packed(exported)
    first, unreadable = (
        nbformat.reads(reports[f"{name}_feedback.ipynb"].decode(), 4)
        for name in ("a_1_91", "c_3_94")
    )
    nbformat.validate(first)
    assert "Tidy it" in first.cells[0].source
    assert first.cells[1].outputs[0].text == "seen\n"
    assert "Marked from the PDF" in unreadable.cells[0].source
    assert zipfile.ZipFile(io.BytesIO(reports["b_2_92_feedback.zip"])).namelist() == [
        "feedback.html"
    ]


def test_a_moodle_groups_mark_reaches_its_members_and_nobody_else(graded, tmp_path):
    out = graded("groups", tmp_path, roster=False, files=GROUPS)
    mark(out, "Team Red,style,5,\nTeam Blue,style,1,\n")
    rows, notes = with_roster(out, "moodle", GROUP_WORKSHEET)
    assert [(row[1], row[4], row[-1]) for row in rows[1:]] == [
        *(("Sample One", "9", "- see me"), ("Sample Two", "9", "")),
        ("Sample Three", "1", "=well done"),
    ]
    assert 'tick "Allow updating records' in notes
    # 7 is also the number of Sample Three, who must not read Team Red's feedback.
    names = zipfile.ZipFile(out / "moodle-feedback.zip").namelist()
    assert names == ["Team Blue_20_assignsubmission_file_/feedback.html", "Team Red.html"]
    rows, _ = with_roster(out, "csv", GROUP_WORKSHEET)
    assert [row[1] for row in rows if row[0] == "Team Red"] == ["Sample One", "Sample Two"]
    with pytest.raises(InputError, match="no graded student is on the roster"):
        with_roster(out, "moodle", GROUP_WORKSHEET.replace(",Group,", ",Other,"))
    with pytest.raises(InputError, match="seems to be a group"):
        export_class(out, "moodle")


def test_a_canvas_groups_mark_reaches_its_members(graded, tmp_path):
    out = graded("canvas-group", tmp_path, roster=False, files={"teamred_2_91_hw.ipynb": CY})
    roster = "Student,ID,Group,Section,hw (8)\nA,1,Team Red,S,\nB,2,Team Red,S,\nC,3,Team Blue,S,\n"
    assert with_roster(out, "canvas", roster)[0] == [
        *(["Student", "ID", "Section", "hw (8)"], ["A", "1", "S", "4"], ["B", "2", "S", "4"])
    ]


def test_moodles_days_late_reach_the_export(tmp_path):
    late = ROSTERS["moodle"].replace("8 hours late", "4 days 2 hours late")
    rubric = RUBRIC.replace("0.25", "{share: 0.1, per_day: true}")
    write_files(tmp_path, {"hw.yaml": rubric, "r.csv": late})
    source = write_files(tmp_path / "in", {"Ben Sample_102_assignsubmission_file/hw.ipynb": CY})
    out = tmp_path / "out"
    grader.grade(source, tmp_path / "hw.yaml", out, roster=tmp_path / "r.csv", sandbox=False)
    mark(out, "Ben Sample,style,6,\n")
    assert [row[4] for row in rows_of(export_class(out, "moodle").marks)[1:]] == ["10"]  # of 20


def test_a_worksheet_with_its_columns_moved_and_a_total(graded, tmp_path):
    roster = (
        "Maximum Grade,Last modified (grade),Grade,Full name,Identifier\n"
        "20.00,-,,Zoë Ångström,Participant 101\n20,,,,Total\n"
    )
    rows, _ = with_roster(graded("moodle", tmp_path), "moodle", roster)
    assert rows[1:] == [["20.00", "-", "18.5", "Zoë Ångström", "Participant 101"]]
