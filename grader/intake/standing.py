"""What a roster says of a submission: whose it is, and for Moodle whether it is late or a draft."""

from grader.intake.lms.worksheet import Status
from grader.intake.roster import Person, Roster
from grader.intake.submission import Submission


def apply_roster(
    submission: Submission, roster: Roster, fit: list[Person] | str, is_group: bool
) -> list[str]:
    """Return warnings. `fit` is the work's authors, or why they are not known."""
    _drop_flags(submission, "roster")
    if isinstance(fit, str):
        submission.flags.append(("roster", fit))
        return [fit]
    if not is_group:
        submission.name = submission.identity.name = submission.name or fit[0].name or None
        submission.identity.roster_key = fit[0].key
    if roster.lms != "moodle":
        return []
    return _apply_status(submission, [person.status for person in fit])


def _apply_status(submission: Submission, statuses: list[Status]) -> list[str]:
    _drop_flags(submission, "draft", "lateness")
    submission.days_late = min(status.days_late for status in statuses)  # one may have an extension
    submission.late = submission.days_late > 0 or (submission.late and submission.lms != "moodle")
    if all(status.is_draft for status in statuses):
        message = "Moodle has this as a draft that was never submitted. It was graded as it is."
        submission.flags.append(("draft", message))
    if unread := next((status.unread for status in statuses if status.unread), None):
        message = (
            f"Moodle's status says {unread!r}, which may mean late, but no penalty was taken. "
            "Download the worksheet in English, or give the penalty in marks.csv."
        )
    elif all(status.is_absent for status in statuses):
        message = (
            "The grading worksheet shows no submission, so it is not known whether this work is "
            "late. Give a newer worksheet with --roster, or the penalty in marks.csv."
        )
    else:
        return []
    submission.flags.append(("lateness", message))
    return [f"{submission.student}: {message}"]


def _drop_flags(submission: Submission, *kinds: str) -> None:
    submission.flags = [flag for flag in submission.flags if flag[0] not in kinds]
