"""From the automatic result to the final one: the instructor's marks, lateness, then flags."""

import hashlib
import json
from collections.abc import Mapping, Sequence

from grader.assignment.criteria import Criterion
from grader.assignment.rubric import Rubric
from grader.marks.csv_file import FLAG, LATE_PENALTY, Mark
from grader.marks.history import Given
from grader.results.folder import Record
from grader.results.result import CriterionResult, Flag, Result, tidy

_LEFT = "The instructor has left this without a score."


def adjust(
    record: Record, given: Mapping[str, Given], rubric: Rubric, flags: Sequence[Flag] = ()
) -> Result:
    """A student's final result. `flags` are those that come from the class as a whole."""
    automatic = record.result
    result = automatic.model_copy()
    lateness = automatic.late, automatic.submitted_at, automatic.days_late
    result.late = rubric.days_late(*lateness) > 0
    marks = {id: each.mark for id, each in given.items() if not id.startswith(FLAG)}
    # After a fault of ours, nothing may count as 0 for want of a mark.
    criteria = automatic.criteria or [
        unmarked(each, waits=each.by_hand or automatic.status == "grader-error")
        for each in rubric.criteria
    ]
    result.criteria = [_overridden(c, marks[c.id]) if c.id in marks else c for c in criteria]

    if result.status == "graded" or any(c.automatic_points is not None for c in result.criteria):
        earned = sum(tidy(criterion.points) for criterion in result.criteria)
        penalty = earned * rubric.late_share(*lateness)
        if excuse := marks.get(LATE_PENALTY):
            penalty = penalty if excuse.points is None else excuse.points
            if excuse.comment:
                result.notes = [*result.notes, f"On lateness: {excuse.comment}"]
        result.late_penalty = tidy(min(penalty, earned))
        result.score = tidy(earned - result.late_penalty)

    raised = [*automatic.flags]
    if stale := earlier_marks(record, given):
        raised.append(
            Flag(
                kind="stale-override",
                message=f"The instructor's mark for {', '.join(stale)} was given before this "
                "resubmission. It still counts. To confirm it, save it again on the review "
                "page, or edit its comment in marks.csv.",
            )
        )
    raised += flags
    settled = {
        flag.kind
        for flag in raised
        if (row := given.get(FLAG + flag.kind))
        and row.subject == subject(record, raised, flag.kind)
    }
    result.flags = [flag.model_copy(update={"settled": flag.kind in settled}) for flag in raised]
    left = given.get(FLAG + result.status) if result.score is None else None
    if left and left.subject == subject(record, (), result.status):
        result.flags.append(Flag(kind=result.status, message=_LEFT, settled=True))
    return result


def earlier_marks(record: Record, given: Mapping[str, Given]) -> list[str]:
    """The criteria whose marks were given before the student's latest work came."""
    return sorted(
        id
        for id, each in given.items()
        if not id.startswith(FLAG) and each.subject not in (None, record.submission)
    )


def subject(record: Record, flags: Sequence[Flag], kind: str) -> str:
    """What a settlement holds for: this work, and these very flags."""
    messages = (flag.message for flag in flags if flag.kind == kind and flag.message != _LEFT)
    said = [record.submission, *messages]
    return hashlib.sha256(json.dumps(said).encode("ascii")).hexdigest()[:32]


def unmarked(criterion: Criterion, *, waits: bool) -> CriterionResult:
    """A criterion that the grader could not judge, for the instructor to mark."""
    return CriterionResult(
        id=criterion.id,
        title=criterion.title,
        status="review" if waits else "failed",
        points=0,
        max_points=criterion.points,
        message="The grader could not check this.",
        manual=waits,
        bonus=criterion.bonus,
        hidden=criterion.hidden,
    )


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
