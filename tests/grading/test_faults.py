"""A fault of ours is tried again, then shown as ours. It is never a student's zero."""

import errno
import logging
from pathlib import Path

import pytest

import grader
from grader.errors import GraderError, InputError
from grader.grading import marking, similar_pairs, student
from grader.grading.publish import publish
from grader.reports.pages import Pages
from tests.grading.course import CAREFUL, gradebook

STAGES = {
    "gather": (marking, "gather", lambda notebook, *_: notebook.name == "dee.ipynb"),
    "mark": (marking, "mark", lambda facts, rubric, student, *_: student == "dee"),
    "notebook": (student, "render_notebook", lambda cells: True),
    "report": (Pages, "student", lambda pages, result, *_: result.student == "dee"),
}


def break_stage(stage, times, kernels, monkeypatch):
    faults = []

    def fail():
        if len(faults) < times:
            faults.append(stage)
            raise GraderError("a slip") if stage == "run" else KeyError("a slip")

    if stage == "run":
        monkeypatch.setattr(kernels, "before_run", lambda job: fail())
        return faults
    owner, name, is_dees = STAGES[stage]
    real = getattr(owner, name)

    def faulty(*arguments):
        if is_dees(*arguments):
            fail()
        return real(*arguments)

    monkeypatch.setattr(owner, name, faulty)
    return faults


@pytest.mark.parametrize("stage", ["run", *STAGES])
def test_one_fault_costs_nothing(course, kernels, monkeypatch, stage):
    course.hand_in("dee", CAREFUL)
    faults = break_stage(stage, 1, kernels, monkeypatch)
    course.grade()
    assert faults == [stage]
    assert course.scores()["dee"] == "10"


@pytest.mark.parametrize("stage", ["run", *STAGES])
def test_a_lasting_fault_is_a_grader_error_until_it_is_mended(course, kernels, stage):
    course.hand_in("dee", CAREFUL)
    with pytest.MonkeyPatch.context() as monkeypatch:
        faults = break_stage(stage, 99, kernels, monkeypatch)
        course.grade()
    # The page that reports the fault is one more use of the broken stage.
    assert len(faults) == (3 if stage == "report" else 2)
    assert gradebook(course.out)["dee"]["status"] == "grader-error"
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": "", "dee": ""}
    assert "a slip" in course.report("dee")

    assert course.grade().ran == ({"dee"} if stage == "run" else set())
    assert course.scores()["dee"] == "10"


def test_check_gives_a_fault_a_result_too(course, kernels, monkeypatch):
    faults = break_stage("run", 99, kernels, monkeypatch)
    result = grader.check(course.submissions / "ada.ipynb", course.rubric)
    assert (result.status, result.score, len(faults)) == ("grader-error", None, 2)


def test_a_fault_in_comparing_is_a_warning_and_is_tried_again(course, caplog):
    (course.submissions / "dee.ipynb").write_bytes(b"")
    with pytest.MonkeyPatch.context() as monkeypatch, caplog.at_level(logging.WARNING):
        monkeypatch.setattr(similar_pairs, "find_similar", lambda *_: 1 / 0)
        results = grader.grade(course.submissions, course.rubric, course.out, sandbox=False)
    assert results[0].score == 10
    assert "could not be compared" in caplog.text
    assert course.grade(sandbox=False).warnings == []


@pytest.mark.parametrize("victim", [".zip", "result.json", "gradebook.csv", "index.html"])
def test_a_failed_write_stops_clearly_and_the_same_command_goes_on(course, kernels, victim):
    course.hand_in("dee", CAREFUL)
    replace = Path.replace

    def full(draft, target):
        if str(target).endswith(victim):
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(draft, target)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(Path, "replace", full)
        with pytest.raises(InputError, match="No space left on device"):
            course.grade()
    assert course.scores()["ada"] == "10"
    with pytest.raises(InputError, match="has not finished"):
        publish(course.out)

    assert course.grade().ran == ({"dee"} if victim == ".zip" else set())
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": "", "dee": "10"}
    assert not list((course.out / ".grader" / "scratch").glob("*"))
