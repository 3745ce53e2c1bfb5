import json
import shutil
import threading

import pytest

import grader
from grader.errors import InputError
from grader.grading.publish import publish
from grader.results import folder
from grader.results.folder import OutputFolder
from tests.course.solutions import FUNCTIONS
from tests.grading.course import CAREFUL, contents


def test_the_layout_and_the_gradebook(course):
    public = {name for name in contents(course.out) if not name.startswith(".grader/")}
    assert public == {"index.html", "gradebook.csv", "marks.csv"} | {
        f"students/{student}/{name}"
        for student in ("ada", "bob", "cyd")
        for name in ("report.html", "result.json")
    }
    assert (course.out / "gradebook.csv").read_text(encoding="utf-8").splitlines() == [
        "student,status,score,max_score,runs,gaps,line,essay",
        "ada,graded,10,20,2,3,5,",
        "bob,graded,7,20,2,0,5,",
        "cyd,unreadable,,20,,,,",
    ]


def test_check_and_grade_give_the_same_result(course):
    with grader.Checker(course.rubric) as checker:
        for student in ("ada", "bob", "cyd"):
            result = checker.check(course.submissions / f"{student}.ipynb")
            # In a class, unreadable work also lists the criteria, for the instructor to mark.
            stored = course.result(student) | ({"criteria": []} if student == "cyd" else {})
            assert json.loads(result.model_dump_json()) == stored


def test_a_checker_starts_one_parent(course, kernels):
    with grader.Checker(course.rubric) as checker:
        scores = [checker.check(course.submissions / f"{s}.ipynb").score for s in ("ada", "bob")]
    assert (scores, kernels.starts) == ([10, 7], 1)


def test_an_ordinary_kernel_gives_the_same_result(graded_once):
    result = grader.check(graded_once.submissions / "bob.ipynb", graded_once.rubric, fork=False)
    assert json.loads(result.model_dump_json()) == graded_once.result("bob")


@pytest.mark.parametrize("name", ["notes.txt", "gradebook.csv", "students/ada/report.html"])
def test_a_folder_that_is_not_ours_is_left_alone(course, name):
    shutil.rmtree(course.out)
    (course.out / name).parent.mkdir(parents=True)
    (course.out / name).write_bytes(b"mine")
    with pytest.raises(InputError, match="not an output folder"):
        course.grade()
    assert contents(course.out) == {name: b"mine"}


def test_the_submissions_are_no_output_folder(course):
    before = contents(course.submissions)
    for out in (course.submissions, course.submissions / "ada.ipynb"):
        course.out = out
        with pytest.raises(InputError):
            course.grade()
    assert contents(course.submissions) == before


def test_another_assignment_does_not_take_over_the_folder(course):
    before = contents(course.out)
    course.change_rubric("name: tiny", "name: other")
    with pytest.raises(InputError, match="holds the marks for 'tiny'"):
        course.grade()
    assert contents(course.out) == before


def test_bad_data_changes_nothing_and_leaves_no_new_folder(course):
    before = contents(course.out)
    with pytest.raises(InputError):
        course.grade(data=course.root / "absent.csv")
    assert contents(course.out) == before
    course.out = course.root / "new"
    with pytest.raises(InputError):
        course.grade(data=course.root / "absent.csv")
    assert not course.out.exists()


def test_output_folders_among_the_submissions_are_not_students(course):
    shutil.copytree(course.out, course.submissions / "earlier")
    course.out = shutil.move(course.out, course.submissions / "out")
    course.grade()
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": ""}


def test_an_instructors_own_file_outlives_its_student(course):
    (course.out / "students" / "bob" / "notes.txt").write_bytes(b"mine")
    (course.submissions / "bob.ipynb").unlink()
    course.grade(prune=True)
    assert contents(course.out / "students" / "bob") == {"notes.txt": b"mine"}


def test_a_second_writer_is_turned_away(course, monkeypatch):
    monkeypatch.setattr(folder, "_LOCK_WAIT_SECONDS", 0.05)
    publisher, refusals = publish(course.out), []

    def intrude():
        for action in (course.grade, lambda: publisher.save_mark("ada", "essay", 5)):
            with pytest.raises(InputError, match="Another grader command") as refusal:
                action()
            refusals.append(refusal)

    def meanwhile(done, total):
        if done == 1:
            other = threading.Thread(target=intrude)
            other.start()
            other.join()

    course.grade(progress=meanwhile)
    assert len(refusals) == 2
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": ""}


def test_progress_counts_every_submission(course):
    seen = []
    course.grade(progress=lambda *counts: seen.append(counts))
    assert seen == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_the_roster_and_the_rubric_are_kept(course):
    roster = course.root / "class.csv"
    roster.write_text("student\nada\nbob\ncyd\neve\n", encoding="utf-8")
    saved = roster.read_bytes()
    course.grade(roster=roster)
    roster.unlink()
    course.rubric.unlink()
    out = OutputFolder.open(course.out)
    assert out.roster().read_bytes() == saved
    assert [criterion.id for criterion in out.rubric().criteria] == [
        "runs",
        "gaps",
        "line",
        "essay",
    ]
    assert (out.result("eve").status, course.scores()["eve"]) == ("missing", "")
    assert "isna" in out.cells("ada")[-1].source
    assert out.cells("ada")[-1].outputs
    assert out.cells("eve") == []


def test_a_doubt_about_the_roster_names_classmates_to_the_instructor_alone(course):
    roster = course.root / "class.csv"
    roster.write_text("name,email\nAda,quill@example.org\nAda,reed@example.org\n", encoding="utf-8")
    assert course.grade(roster=roster).warnings
    flags = [flag["message"] for flag in course.result("ada")["flags"] if flag["kind"] == "roster"]
    assert [message.endswith("The warnings say why.") for message in flags] == [True]


def test_a_courses_templates_are_used_also_when_a_mark_is_saved(course):
    templates = course.rubric.parent.parent / "templates"
    templates.mkdir()
    (templates / "student.html").write_text("Ours: {{ result.score }}", encoding="utf-8")
    course.grade()
    assert course.report("ada") == "Ours: 10"
    publish(course.out).save_mark("ada", "essay", 4)
    assert course.report("ada") == "Ours: 14"


def test_copies_are_flagged_for_the_instructor_alone(course):
    # Enough code of their own to be compared; it need not run.
    shared = f"{CAREFUL}# %%\nraise SystemError\n{FUNCTIONS.split('# %%')[1]}"
    course.hand_in("xanthe", shared)
    course.hand_in("yusuf", shared.replace("people", "folk"))
    course.grade()
    for student, other in [("xanthe", "yusuf"), ("yusuf", "xanthe")]:
        assert "similar" in [flag["kind"] for flag in course.result(student)["flags"]]
        for content in contents(course.out / "students" / student).values():
            assert other.encode() not in content
    assert {(pair.first, pair.second) for pair in publish(course.out).pairs} >= {
        ("xanthe", "yusuf")
    }

    before = contents(course.out)
    course.grade()
    assert contents(course.out) == before

    (course.submissions / "yusuf.ipynb").unlink()
    course.grade(prune=True)
    assert "similar" not in [flag["kind"] for flag in course.result("xanthe")["flags"]]
