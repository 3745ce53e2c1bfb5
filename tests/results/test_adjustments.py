import pytest
import yaml

from grader.assignment.rubric import Rubric
from grader.marks.adjustments import adjust
from grader.marks.csv_file import Mark
from grader.marks.gradebook import gradebook_row
from grader.marks.history import Given
from grader.results.folder import OutputFolder, Record
from grader.results.result import CriterionResult, Result
from tests.grading.course import RUBRIC

DEADLINE = "due: 2027-03-01 17:00\nlate_penalty: {share: 0.1, per_day: true, at_most: 0.3}\n"


def rubric(extra=""):
    return Rubric.model_validate(yaml.safe_load(RUBRIC + extra))


def settled(points, marks=None, extra="", **fields):
    criteria = [
        CriterionResult(
            id=each.id, title="", status="partial", points=got, max_points=each.points, message=""
        )
        for each, got in zip(rubric().criteria, points, strict=True)
    ]
    fields = {"status": "graded", "score": sum(points), "criteria": criteria} | fields
    result = Result(student="ada", assignment="tiny", notebook="a", max_score=20, **fields)
    marks = {id: Given(mark, "") for id, mark in (marks or {}).items()}
    record = Record(result=result)
    before = record.model_copy(deep=True)
    final = adjust(record, marks, rubric(extra))
    assert record == before
    return final


def test_the_total_is_the_sum_of_the_points_as_shown():
    result = settled([1 / 3, 1 / 3, 1 / 3, 0])
    assert gradebook_row(result, rubric()) == "ada,graded,0.99,20,0.33,0.33,0.33,0\n"


@pytest.mark.parametrize(("points", "status"), [(0, "failed"), (2.5, "partial"), (5, "passed")])
def test_a_mark_sets_the_status(points, status):
    result = settled([2, 3, 1, 0], {"line": Mark(points, "")})
    assert (result.criteria[2].status, result.score) == (status, 5 + points)


@pytest.mark.parametrize(
    ("handed_in", "score"),
    [
        ("2027-03-01 17:00", 20),
        ("2027-03-01 17:05", 18),
        ("2027-03-03 09:00", 16),
        ("2027-05-01", 14),
    ],
)
def test_lateness_by_the_clock(handed_in, score):
    result = settled([2, 3, 5, 10], extra=DEADLINE, submitted_at=handed_in)
    assert (result.score, result.late_penalty, result.late) == (score, 20 - score, score < 20)


def test_lateness_costs_nothing_unless_the_rubric_says_so():
    assert settled([2, 3, 5, 10], late=True).score == 20


def test_a_penalty_never_makes_a_score_negative():
    result = settled([2, 0, 0, 0], {"late_penalty": Mark(15, "")})
    assert (result.score, result.late_penalty) == (0, 2)


@pytest.mark.parametrize(
    ("status", "mark", "row"),
    [
        ("missing", Mark(None, "Where is it?"), ",20,,,,,"),
        ("missing", Mark(2, ""), "2,20,2,0,0,,0"),
        ("grader-error", Mark(2, ""), "2,20,2,,,,0"),
    ],
)
def test_only_points_give_a_score_to_what_was_not_graded(status, mark, row):
    result = settled([0] * 4, {"runs": mark}, status=status, score=None, criteria=[])
    assert gradebook_row(result, rubric(DEADLINE)) == f"ada,{status},{row}\n"


def test_the_stored_rubric_is_the_rubric(tmp_path):
    with OutputFolder(tmp_path).claim() as folder:
        folder.save_rubric(rubric(DEADLINE))
        assert folder.rubric() == rubric(DEADLINE)
