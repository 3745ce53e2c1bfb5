"""Who a student id stands for, as the output folder remembers it from one download to the next."""

from pydantic import BaseModel

_GITHUB = ("github-classroom", "classroom50")


class Identity(BaseModel):
    """One student, or one group that hands in together."""

    student: str
    name: str | None = None
    lms: str | None = None
    lms_id: str | None = None
    login: str | None = None
    upload_name: str | None = None
    """What they called the file that `lms_id` stands for. Canvas hands feedback back under it."""
    keys: list[str] = []
    """What downloads have called them, as `KIND:VALUE`: `canvas:102`, `file:ada.ipynb`."""
    roster_key: str | None = None
    """The `Person.key` of their row on the roster."""


def identity_of(
    student: str, lms: str | None = None, lms_id: str | None = None, name: str | None = None
) -> Identity:
    """The identity that a result's own fields show, for a folder that has stored none."""
    keys = [lms_key(lms, lms_id)] if lms and lms_id else []
    return Identity(student=student, name=name, lms=lms, lms_id=lms_id, keys=keys)


def lms_key(lms: str, lms_id: str) -> str:
    return f"{'github' if lms in _GITHUB else lms}:{user_of(lms, lms_id)}"


def user_of(lms: str, lms_id: str) -> str:
    """The part of an LMS's id that stays the same from one attempt to the next."""
    if lms == "canvas" and not lms_id.startswith("anon_"):
        return lms_id.partition("_")[0]
    if lms == "canvas":
        return "_".join(lms_id.split("_")[:2])
    if lms == "brightspace":
        return lms_id.partition("-")[0]
    return lms_id if lms == "nbgrader" else lms_id.casefold()


def kind_of(key: str) -> str:
    return key.partition(":")[0]
