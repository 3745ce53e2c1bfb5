"""A second download adds to the class, and takes nothing away."""

import shutil

import pytest

import grader
from grader.errors import InputError
from grader.grading.publish import publish
from tests.grading.course import CAREFUL, CARELESS, contents, worksheet

MOODLE = "{}_assignsubmission_file/hw"


@pytest.fixture
def new(course):
    shutil.rmtree(course.out)
    return course


def test_a_late_student_is_added_and_the_absent_are_named(course):
    reports = contents(course.out / "students")
    graded = course.download("late", {"dee": CAREFUL}).grade()
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": "", "dee": "10"}
    assert contents(course.out / "students").items() >= reports.items()
    assert graded.ran == {"dee"}
    assert graded.warnings == [
        "Not in this download, and kept (--prune removes them): ada, bob, cyd."
    ]


def test_the_absent_follow_the_rubric_and_the_data(course):
    course.hand_in("eve/work", CAREFUL + "# %%\nimport helper")
    (course.submissions / "eve" / "helper.py").write_text("x = 1", encoding="utf-8")
    course.grade()
    shutil.rmtree(course.submissions)
    course.change_rubric("points: 5", "points: 6")
    assert course.download("late", {"dee": CAREFUL}).grade().ran == {"dee"}
    scores = {"ada": "11", "bob": "8", "cyd": "", "dee": "11", "eve": "11"}
    assert course.scores() == scores
    with course.data.open("a", encoding="utf-8") as data:
        data.write("0.5,0.5,1.5\n")
    assert course.grade().ran == {"ada", "bob", "dee", "eve"}
    assert course.scores() == scores


def test_prune_removes_the_absent_and_their_files_but_not_their_marks(course):
    publish(course.out).save_mark("bob", "essay", 4)
    (course.submissions / "bob.ipynb").unlink()
    results = grader.grade(course.submissions, course.rubric, course.out, sandbox=False, prune=True)
    assert [each.student for each in results] == ["ada", "cyd"]
    assert len(contents(course.out / ".grader" / "submissions")) == 2
    assert publish(course.out).problems == []
    course.download("back", {"bob": CARELESS}).grade(sandbox=False)
    assert (course.scores()["bob"], publish(course.out).result("bob").doubtful) == ("11", [])


def test_the_roster_and_lateness_are_remembered(new):
    new.change_rubric("criteria:", "late_penalty: 0.5\ncriteria:")
    roster = worksheet(
        new.root / "roster.csv",
        (1, "Sample One", "Submitted for grading - 8 hours late"),
        (2, "Sample Two", "Submitted for grading"),
        (3, "Sample Three", "No submission"),
    )
    new.download("monday", {MOODLE.format("Sample One_1"): CAREFUL}).grade(roster=roster)
    roster.unlink()
    new.grade()
    assert new.scores() == {"Sample One": "5", "Sample Two": "", "Sample Three": ""}
    graded = new.download("wednesday", {MOODLE.format("Sample Two_2"): CARELESS}).grade()
    assert new.scores() == {"Sample One": "5", "Sample Two": "7", "Sample Three": ""}
    assert any("older than the work of Sample Two" in each for each in graded.warnings)


@pytest.mark.parametrize("prune", [False, True])
def test_a_namesake_never_gets_anothers_id_or_mark(new, prune):
    (first,) = new.download("monday", {"sampleone_102_901_hw": CARELESS}).grade().results
    publish(new.out).save_mark(first.student, "essay", 9, "For 102 alone")
    results = (
        new.download("wednesday", {"sampleone_103_902_hw": CAREFUL}).grade(prune=prune).results
    )
    (second,) = [each for each in results if each.lms_id == "103_902"]
    assert (second.student != first.student, second.score) == (True, 10)
    assert "For 102 alone" not in new.report(second.student)
    new.download("monday", {}).grade()
    assert new.scores() == {first.student: "16", second.student: "10"}


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("sampleone_1_901_hw", "sampleone_1_950_hw"),
        ("HW_one_attempt_2027-03-01-08-00-00_hw", "HW_one_attempt_2027-03-02-08-00-00_hw"),
    ],
)
def test_an_attempt_that_the_lms_shows_to_be_older_is_not_taken(new, older, newer):
    new.download("wednesday", {newer: CAREFUL}).grade()
    graded = new.download("monday", {older: CARELESS}).grade()
    assert [each.score for each in graded.results] == [10]
    assert "the newer one was kept" in graded.warnings[0]
    graded = new.grade(prune=True)
    assert [each.score for each in graded.results] == [7]
    assert "An older attempt has replaced a newer one" in graded.warnings[0]


def test_grading_the_first_download_again_keeps_a_resubmission(new):
    new.download("monday", {"bob": CARELESS}).grade()
    assert "has replaced their" in new.download("wednesday", {"bob": CAREFUL}).grade().warnings[0]
    assert "newer one was kept: bob" in new.download("monday", {}).grade().warnings[0]
    assert new.scores() == {"bob": "10"}


def test_an_empty_folder_does_not_replace_work(course):
    (course.root / "late" / "bob").mkdir(parents=True)
    graded = course.download("late", {"dee": CAREFUL}).grade()
    assert course.scores()["bob"] == "7"
    assert "earlier work was kept: bob" in graded.warnings[0]


def test_a_damaged_copy_is_not_graded_as_the_students_work(course):
    for copy in (course.out / ".grader" / "submissions").iterdir():
        copy.write_bytes(b"{")
    graded = course.download("late", {"dee": CAREFUL + "1"}).grade()
    assert (course.scores()["ada"], course.scores()["bob"]) == ("10", "7")
    assert any("no copy of the work of ada, bob" in each for each in graded.warnings)


def test_a_damaged_register_stops_grading(course):
    (course.out / ".grader" / "register.json").write_bytes(b"{")
    before = contents(course.out)
    with pytest.raises(InputError, match="is damaged"):
        course.grade()
    assert contents(course.out) == before
