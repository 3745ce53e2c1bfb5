import io

import pytest
from rich.console import Console

from grader.grading.publish import publish
from grader.reports import overview
from grader.reports.terminal import print_class
from grader.results.result import Flag
from tests.reports.samples import graded_folder, result, ungraded


@pytest.fixture
def publisher(tmp_path):
    flagged = result("bob", flags=[Flag(kind="environment", message="No catboost.")])
    results = [result(), flagged, ungraded("cyd", "unreadable")]
    return publish(graded_folder(tmp_path / "out", results))


def report(publisher, student):
    return publisher.folder.report_path(student).read_text(encoding="utf-8")


def dashboard(publisher):
    publisher.write_index()
    return publisher.folder.index_path.read_text(encoding="utf-8")


def terminal(publisher):
    console = Console(file=io.StringIO(), width=100)
    print_class(publisher.results, console)
    return console.file.getvalue()


def to_look_at(publisher):
    return [case.result.student for case in overview.cases_in(publisher.results)]


def test_a_mark_is_shown_as_doubtful_until_its_flag_is_settled(publisher):
    assert "1 mark is doubtful" in dashboard(publisher)
    assert "1 mark is doubtful" in terminal(publisher)
    assert "could not be sure of this score" in report(publisher, "bob")
    assert "catboost" not in report(publisher, "bob")

    publisher.settle_flag("bob", "environment")
    assert to_look_at(publisher) == ["cyd"]
    assert "doubtful" not in (dashboard(publisher) + terminal(publisher)).lower()
    assert "Settled: Environment" in dashboard(publisher)
    assert "could not be sure of this score" not in report(publisher, "bob")


def test_work_with_no_score_is_not_counted_as_missing_criteria_or_waiting(publisher):
    assert overview.waiting_marks(publisher.results) == {"Essay": 2}
    assert [(m.title, m.students) for m in overview.most_missed(publisher.results)] == [
        ("Leakage", 2)
    ]
    publisher.save_mark("cyd", "runs", comment="Send it again.")
    shown = report(publisher, "cyd")
    assert "Send it again." in shown and "No score" in shown
    assert "<b>0</b>" not in shown


def test_unreadable_work_that_was_marked_by_hand_says_so(publisher):
    publisher.save_mark("cyd", "runs", 4)
    assert "cyd" in to_look_at(publisher)  # Its essay still waits.
    publisher.save_mark("cyd", "essay", 3)
    assert "cyd" not in to_look_at(publisher)
    shown = report(publisher, "cyd")
    assert "<b>7</b> / 20" in shown and "by hand" in shown and "No score" not in shown
    assert "Unreadable, marked by hand" in dashboard(publisher)
    assert "missed by 2 of 2" in dashboard(publisher)
    assert "cyd: 7 (unreadable, marked by hand)" in terminal(publisher)
