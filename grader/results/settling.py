"""From the automatic result to the final one: the instructor's marks, then lateness."""

from collections.abc import Mapping

from grader.assignment.rubric import Rubric
from grader.results.folder import Record
from grader.results.overrides import LATE_PENALTY, Mark
from grader.results.result import CriterionResult, Flag, Result, tidy


def settle(record: Record, marks: Mapping[str, Mark], rubric: Rubric) -> Result:
    automatic = record.result
    result = automatic.model_copy(update={"flags": list(automatic.flags)})
    result.late = rubric.days_late(automatic.late, automatic.submitted_at) > 0
    if result.status != "graded":
        return result

    result.criteria = [
        _overridden(criterion, marks[criterion.id]) if criterion.id in marks else criterion
        for criterion in automatic.criteria
    ]
    earned = sum(tidy(criterion.points) for criterion in result.criteria)
    penalty = earned * rubric.late_share(automatic.late, automatic.submitted_at)
    if excuse := marks.get(LATE_PENALTY):
        penalty = penalty if excuse.points is None else excuse.points
        if excuse.comment:
            result.notes = [*result.notes, f"On lateness: {excuse.comment}"]
    result.late_penalty = tidy(min(penalty, earned))
    result.score = tidy(earned - result.late_penalty)

    if stale := [id for id in marks if record.marked[id].submission != record.submission]:
        result.flags.append(
            Flag(
                kind="stale-override",
                message=f"The instructor's mark for {', '.join(stale)} was given before this "
                "resubmission. It still counts. To confirm it, save it again on the review "
                "page, or edit its comment in marks.csv.",
            )
        )
    return result


def _overridden(criterion: CriterionResult, mark: Mark) -> CriterionResult:
    changed = criterion.model_copy(update={"comment": mark.comment})
    if mark.points is not None:
        changed.automatic_points = criterion.points
        changed.points = mark.points
        changed.manual = False
        if mark.points >= tidy(criterion.max_points):
            changed.status, changed.hint = "passed", ""
        else:
            changed.status = "partial" if mark.points else "failed"
    return changed
