import math
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import InputError
from grader.evidence.explained_error import ExplainedError
from grader.reports import feedback, overview
from grader.reports.leaderboard import leaderboards
from grader.reports.pages import Axis, Pages
from grader.results.result import Flag, Observed
from tests.reports.samples import criterion, model, report, result, ungraded

FLAGS = [
    Flag(kind="similar", message="Shares code with zebedee."),
    Flag(kind="too-good", message="Suspiciously high."),
]


def error(cell, **fields):
    return ExplainedError(cell=cell, kind="exception", message=f"Error {cell}", **fields)


def order(*criteria, **fields):
    return [each.id for each in feedback.to_fix(result(criteria=list(criteria), **fields))]


def test_the_largest_loss_is_first_and_a_bonus_or_an_unmarked_criterion_is_no_loss():
    assert order(
        criterion("small", 8, 10),
        criterion("large", 5, 10),
        criterion("extra", 0, 9, bonus=True),
        criterion("essay", 0, 9, manual=True, status="review"),
    ) == ["large", "small"]


def test_an_error_is_fixed_before_a_larger_loss():
    criteria = [criterion("runs", 0, 1, cells=[2]), criterion("leakage", 10, 15)]
    assert order(*criteria, errors=[error(2)]) == ["runs", "leakage"]


def test_work_that_is_mostly_undone_is_fixed_in_the_rubrics_order():
    assert order(criterion("load", 0, 1), criterion("leakage", 0, 9)) == ["load", "leakage"]


def test_errors_fold_under_their_first_cause():
    errors = [error(1), error(2, follows=1), error(3, follows=2), error(4), error(5, follows=99)]
    groups = feedback.error_groups(result(errors=errors))
    assert [(g.cause.cell, len(g.followers)) for g in groups] == [(1, 2), (4, 0), (5, 0)]


def test_a_long_search_still_lists_its_best_model():
    models = [model("svm", step / 100) for step in range(60)] + [model("tree", math.nan)]
    listed = feedback.models_of(result(observed=Observed(models=models)))
    assert listed.best == [models[59]]
    assert models[59] in listed.listed
    assert len(listed.listed) + listed.left_out == 61
    assert "0.590" in report(result(observed=Observed(models=models)))


def test_overrides_comments_lateness_and_practice_data_are_shown():
    marked = criterion("leakage", 7.5, 10, automatic_points=5, comment="Fair <b>try</b>.")
    html = report(result(criteria=[marked], late_penalty=2, practice_data=True))
    assert "7.5 points (the grader gave 5). Fair &lt;b&gt;try" in html
    assert "late: 2 points taken off" in html
    assert "simulated practice data" in html
    assert "simulated practice data" not in report(result())


@pytest.mark.parametrize(
    ("automatic", "given", "has_message", "has_hint"),
    [(5, 5, True, True), (5, 8, False, False), (5, 3, False, True), (10, 4, False, False)],
)
def test_an_instructors_mark_keeps_only_what_agrees_with_it(
    automatic, given, has_message, has_hint
):
    marked = criterion("leakage", given, 10, automatic_points=automatic, hint="Split first.")
    html = report(result(criteria=[marked]))
    assert ("Seen for leakage" in html, "Split first." in html) == (has_message, has_hint)


@pytest.mark.parametrize(("metric", "order"), [("accuracy", "bca"), ("rmse", "abc")])
def test_a_leaderboard_has_the_best_first_and_equal_scores_level(metric, order):
    values = {"a": 0.5, "b": 0.9, "c": 0.9, "d": None}
    results = [result(name, [criterion("file", 5, 5, value=v)]) for name, v in values.items()]
    asked = SimpleNamespace(id="file", title="Forecast", check="predictions", metric=metric)
    (board,) = boards = leaderboards(results, SimpleNamespace(criteria=[asked]))
    assert "".join(each.student for _, each, _ in board.rows) == order
    assert len({place for place, _, value in board.rows if value == 0.9}) == 1
    assert "3 of 4 wrote a file" in Pages("Sample").index(results, leaderboards=boards)


def test_a_score_of_zero_is_a_score():
    assert "<b>0</b> / 5" in report(result(criteria=[criterion("runs", 0, 5)]))


@pytest.mark.parametrize("status", ["unreadable", "missing", "grader-error"])
def test_a_result_with_no_score_says_why(status):
    html = report(ungraded("ada", status), [])
    assert "No score" in html
    assert "The file is a web page." in html
    assert "Fix these" not in html


def test_flags_reach_no_student_even_through_a_courses_template(tmp_path):
    flagged = result(flags=FLAGS)
    (tmp_path / "student.html").write_text("{{ result }}", encoding="utf-8")
    for html in (report(flagged), report(flagged, templates=tmp_path)):
        assert "ada" in html
        assert "zebedee" not in html and "Suspiciously" not in html
    assert flagged.flags == FLAGS


def test_a_course_can_replace_one_block(tmp_path):
    own = '{% extends "builtin/student.html" %}{% block footer %}Office hours{% endblock %}'
    (tmp_path / "student.html").write_text(own, encoding="utf-8-sig")
    html = report(result(), templates=tmp_path)
    assert html.startswith("<!doctype html>")
    assert "Office hours" in html and "Split first." in html


@pytest.mark.parametrize(
    ("source", "expected"),
    [("\n{% if %}", "student.html, line 2"), ("{{ nothing }}", "nothing"), ("{{ 1/0 }}", "zero")],
)
def test_a_broken_template_is_named(tmp_path, source, expected):
    (tmp_path / "student.html").write_text(source, encoding="utf-8")
    with pytest.raises(InputError, match=expected):
        report(result(), templates=tmp_path)


def test_marks_that_may_not_be_the_students_fault_lead_the_class():
    results = [
        ungraded("absent", "missing"),
        result("fine"),
        result("doubt", [criterion("runs", 5, 5, status="review")]),
        result("copy", flags=FLAGS),
        ungraded("pdf", "unreadable"),
        result("old", flags=[*FLAGS, Flag(kind="environment", message="No catboost.")]),
        result("cut", flags=[Flag(kind="unreached", message="Saved outputs show an SVR.")]),
        ungraded("ours", "grader-error"),
    ]
    names = [case.result.student for case in overview.cases_in(results)]
    assert names == ["ours", "old", "cut", "pdf", "copy", "doubt", "absent"]
    assert overview.waiting_marks(results) == {"Essay": 4}


def test_class_figures_leave_out_those_with_no_score():
    results = [result(str(n), [criterion("runs", n, 10)]) for n in (0, 5, 10)]
    results.append(ungraded("absent", "missing").model_copy(update={"max_score": 10}))
    scores = overview.scores_in(results)
    assert (scores.graded, scores.median, scores.tenths) == (3, 5, [1, 0, 0, 0, 0, 1, 0, 0, 0, 1])
    assert [(row.title, row.students) for row in overview.most_missed(results)] == [("Runs", 2)]


@pytest.mark.parametrize("results", [[], [ungraded("absent", "missing")]])
def test_a_class_with_no_marks_has_a_dashboard(results):
    assert f"<b>0</b> of {len(results)} graded" in Pages("Sample").index(results)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e6, 1e6) | st.just(math.nan), max_size=5))
def test_an_axis_has_a_few_ticks_and_room_for_every_score_above_zero(values):
    axis = Axis.around(values)
    assert 3 <= len(axis.ticks) <= 8
    assert all(axis.low - 1e-6 <= value <= axis.high + 1e-6 for value in values if value >= 0)
