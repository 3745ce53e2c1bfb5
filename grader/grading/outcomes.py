"""How a submission ends: with marks, without a notebook to mark, or with a fault of ours."""

import logging
from collections.abc import Callable
from typing import Literal, TypeVar

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.grading.kernels import Stopped
from grader.intake.reading import Unreadable
from grader.intake.submission import Submission
from grader.results.result import Flag, Result

Outcome = TypeVar("Outcome")

log = logging.getLogger("grader")

# Intake's own message may name classmates. It is among the class's warnings.
_UNMATCHED = "This work could not be matched to one person on the roster. The warnings say why."


def conclude(
    submission: Submission,
    rubric: Rubric,
    attempt: Callable[[], Outcome],
    without_marks: Callable[[Result], Outcome],
) -> Outcome:
    """Make the attempt, twice if the fault is ours, or else say why there are no marks."""

    def ungraded(status: Literal["unreadable", "missing", "grader-error"], message: str) -> Outcome:
        result = Result(
            student=submission.student,
            assignment=rubric.name,
            notebook=submission.notebook_name,
            status=status,
            max_score=rubric.max_score,
            message=message,
        )
        return without_marks(identify(result, submission))

    if submission.status != "ready":
        return ungraded(submission.status, submission.problem or "No notebook was handed in.")
    for _ in range(2):
        try:
            return attempt()
        except Unreadable as error:
            return ungraded("unreadable", str(error))
        except (InputError, Stopped):
            raise
        except Exception as error:
            log.debug("Fault while grading %r", submission.student, exc_info=True)
            fault = f"{type(error).__name__}: {error}"[:500]
    return ungraded(
        "grader-error",
        "The grader itself failed on this notebook, twice. That is not the student's mistake, "
        f"and no mark was given. Grading again will try once more. ({fault})",
    )


def identify(result: Result, submission: Submission) -> Result:
    """Add who handed the work in and when, and what intake noticed."""
    noticed = [
        Flag(kind=kind, message=_UNMATCHED if kind == "roster" else message)
        for kind, message in submission.flags
    ]
    return result.model_copy(
        update={
            "name": submission.name,
            "lms": submission.lms,
            "lms_id": submission.lms_id,
            "submitted_at": submission.submitted_at,
            "late": submission.late,
            "days_late": submission.days_late,
            "flags": noticed + result.flags,
        }
    )
