"""The instructor's marks, through regrades and resubmissions."""

import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from grader.errors import InputError
from grader.grading.publish import publish
from tests.grading.course import CAREFUL, CARELESS, contents, gradebook


def is_stale(course, student):
    return "stale-override" in [flag["kind"] for flag in course.result(student)["flags"]]


def test_marks_from_a_spreadsheet_reach_everything_and_survive_regrades(course):
    course.write_marks("bob,gaps,1.5,Seen in your plot", "bob,essay,0,", "ada,runs,,Tidy work")
    saved = (course.out / "marks.csv").read_bytes()
    publish(course.out)
    assert course.scores() == {"ada": "10", "bob": "8.5", "cyd": ""}
    assert [gradebook(course.out)[student]["essay"] for student in ("ada", "bob")] == ["", "0"]
    gaps = course.result("bob")["criteria"][1]
    assert (gaps["points"], gaps["automatic_points"], gaps["status"]) == (1.5, 0, "partial")

    course.change_rubric("points: 5", "points: 6")
    course.grade(cell_timeout=50)
    assert course.scores() == {"ada": "11", "bob": "9.5", "cyd": ""}
    assert "Seen in your plot" in course.report("bob")
    assert "Tidy work" in course.report("ada")
    assert not is_stale(course, "bob")
    assert (course.out / "marks.csv").read_bytes() == saved

    course.write_marks()
    publish(course.out)
    assert course.scores()["bob"] == "8"
    assert "Seen in your plot" not in course.report("bob")


def test_saving_a_mark_rewrites_only_what_it_touches(course):
    publisher = publish(course.out)
    before = contents(course.out)
    assert publisher.save_mark("bob", "essay", 9, "Clear").score == 16
    assert {
        name for name, content in contents(course.out).items() if content != before.get(name)
    } == {
        "marks.csv",
        "gradebook.csv",
        "students/bob/report.html",
        "students/bob/result.json",
        ".grader/history.jsonl",
    }
    assert publisher.save_mark("bob", "essay", None, "").score == 7
    assert (course.out / "marks.csv").read_bytes() == before["marks.csv"]


def test_a_mark_from_before_a_resubmission_counts_but_is_flagged_until_confirmed(course):
    course.write_marks("bob,essay,4,", "ada,essay,5,")
    course.hand_in("bob", CAREFUL)
    for _ in range(2):
        course.grade()
        assert (is_stale(course, "bob"), is_stale(course, "ada")) == (True, False)
    assert course.scores()["bob"] == "14"
    publish(course.out).save_mark("bob", "essay", 4)
    course.grade()
    assert not is_stale(course, "bob")

    course.hand_in("bob", CARELESS)
    course.grade()
    assert is_stale(course, "bob")
    course.write_marks("bob,essay,4,Read again")
    publish(course.out)
    assert not is_stale(course, "bob")


def test_a_resubmission_is_noticed_after_a_time_away(course):
    course.write_marks("bob,essay,4,")
    (course.submissions / "bob.ipynb").unlink()
    course.grade(prune=True)
    assert "bob" not in course.scores()
    course.hand_in("bob", CAREFUL)
    course.grade()
    assert (course.scores()["bob"], is_stale(course, "bob")) == ("14", True)


def test_bad_rows_are_reported_and_kept(course):
    bad = ["zed,runs,1,", "ada,style,1,", "ada,runs,3,", "cyd,essay,x,"]
    course.write_marks(*bad, "bob,essay,2,")
    warnings = course.grade().warnings
    assert [warning.split(":")[0] for warning in warnings] == [
        f"marks.csv, row {number}" for number in (2, 3, 4, 5)
    ]
    assert "row 3" in (course.out / "index.html").read_text(encoding="utf-8")
    publish(course.out).save_mark("ada", "essay", 1)
    assert course.scores() == {"ada": "11", "bob": "9", "cyd": ""}
    assert (course.out / "marks.csv").read_text(encoding="utf-8").splitlines()[1:5] == bad


def test_unreadable_marks_stop_a_regrade_before_it_drops_them(course):
    course.write_marks("bob,essay,2,")
    course.grade()
    (course.out / "marks.csv").write_bytes(b"PK\x03\x04 a workbook")
    before = contents(course.out)
    with pytest.raises(InputError, match=r"marks\.csv"):
        course.grade()
    assert contents(course.out) == before


def test_an_open_review_follows_spreadsheets_and_regrades(course):
    publisher = publish(course.out)
    assert not publisher.refresh()
    course.write_marks("ada,essay,3,")
    publisher.save_mark("bob", "essay", 1)
    assert course.scores() == {"ada": "13", "bob": "8", "cyd": ""}

    course.change_rubric("points: 10", "points: 30")
    course.hand_in("dee", CAREFUL)
    course.grade()
    publisher.save_mark("dee", "essay", 25)
    assert course.scores() == {"ada": "13", "bob": "8", "cyd": "", "dee": "35"}


def test_a_spreadsheet_saved_during_a_batch_counts(course):
    course.grade(progress=lambda done, total: done == total and course.write_marks("ada,essay,3,"))
    assert course.scores()["ada"] == "13"


def test_marks_saved_at_once_are_all_kept(course):
    publishers = [publish(course.out), publish(course.out)]
    marks = [(student, id) for student in ("ada", "bob") for id in ("runs", "gaps", "essay")]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda at: publishers[at % 2].save_mark(*marks[at], 1), range(len(marks))))
    assert course.scores() == {"ada": "8", "bob": "8", "cyd": ""}


@pytest.mark.parametrize(
    "mark",
    [
        ("zed", "runs", 1),
        ("ada", "style", 1),
        ("ada", "runs", 2.5),
        ("ada", "runs", -1),
        ("ada", "runs", float("nan")),
    ],
)
def test_an_impossible_mark_is_not_saved(course, mark):
    before = contents(course.out)
    with pytest.raises(InputError):
        publish(course.out).save_mark(*mark)
    assert contents(course.out) == before


def test_a_mark_outlives_a_failure_to_write_the_report(course):
    publisher, replace = publish(course.out), Path.replace

    def locked(draft, target):
        if target.name == "report.html":
            raise OSError(errno.EACCES, "Permission denied")
        return replace(draft, target)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Path, "replace", locked)
        with pytest.raises(InputError, match=r"report\.html"):
            publisher.save_mark("ada", "essay", 6, "Well argued")
    publisher.refresh()
    assert course.scores()["ada"] == "16"
    assert "Well argued" in course.report("ada")


def test_late_work_loses_its_share_unless_excused(course):
    shutil.rmtree(course.submissions)
    course.hand_in("quillada_LATE_11_901_hw", CAREFUL)
    course.hand_in("reedbob_12_902_hw", CAREFUL)
    shutil.rmtree(course.out)
    course.change_rubric("criteria:", "late_penalty: 0.25\ncriteria:")
    late, punctual = sorted(course.grade().results, key=lambda result: result.lms_id)
    assert (late.late, late.late_penalty, late.score) == (True, 2.5, 7.5)
    assert (punctual.late, punctual.score) == (False, 10)
    assert gradebook(course.out)[late.student]["late_penalty"] == "2.5"

    publisher = publish(course.out)
    assert publisher.save_mark(late.student, "essay", 10).score == 15
    assert publisher.save_mark(late.student, "late_penalty", 0, "Extension").score == 20


def test_a_name_is_no_formula_and_can_still_be_marked(course):
    (course.submissions / "ada.ipynb").rename(course.submissions / "=1+1.ipynb")
    student = next(each.student for each in course.grade().results if "1" in each.student)
    publish(course.out).save_mark(student, "essay", 1, "=SUM(A1)")
    for name in ("gradebook.csv", "marks.csv"):
        text = (course.out / name).read_text(encoding="utf-8")
        assert not [cell for cell in text.replace("\n", ",").split(",") if cell.startswith("=")]
    assert publish(course.out).result(student).criteria[3].comment == "=SUM(A1)"
