"""`gradebook.csv`: a row for each student and a column for each criterion."""

from grader.assignment.rubric import Rubric
from grader.lms.spreadsheet import to_csv
from grader.marks.csv_file import LATE_PENALTY
from grader.results.result import Result, tidy


def gradebook_header(rubric: Rubric) -> str:
    ids = [criterion.id for criterion in rubric.criteria]
    lateness = [LATE_PENALTY] if rubric.late_penalty else []
    return to_csv([["student", "status", "score", "max_score", *ids, *lateness]])


def gradebook_row(result: Result, rubric: Rubric) -> str:
    """A student's row, in which a mark that has not been given is blank, never zero."""
    points = {each.id: tidy(each.points) for each in result.criteria if not each.manual}
    if result.score is None:
        points = {}
    score = None if result.score is None else tidy(result.score)
    row = [result.student, result.status, score, tidy(result.max_score)]
    row += [points.get(criterion.id) for criterion in rubric.criteria]
    if rubric.late_penalty:
        row.append(None if score is None else tidy(result.late_penalty))
    return to_csv([row])
