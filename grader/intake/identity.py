from grader.intake.submission import Identity
from grader.lms.roster import kind_of
from grader.lms.systems import system_of

__all__ = ["Identity", "kind_of", "user_of"]


def user_of(lms: str, lms_id: str) -> str:
    return system_of(lms).user_of(lms_id)
