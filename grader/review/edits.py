"""The requests by which the review page changes marks and flags."""

import hashlib
from collections.abc import Sequence
from typing import Any, TypeVar

from flask import abort, request
from pydantic import BaseModel, ValidationError

from grader.marks.csv_file import Mark
from grader.marks.history import Loss
from grader.marks.tracking import KEEP, Conflict
from grader.review.queue import through_student
from grader.review.review_session import ReviewSession

Body = TypeVar("Body", bound=BaseModel)


class _Fields(BaseModel, strict=True):
    points: float | None = None
    """None leaves the grader's points."""
    comment: str = ""


class _MarkRequest(_Fields):
    """A request to change a mark. A field that is left out stays as it is."""

    student: str
    criterion: str
    seen: _Fields | None = None
    submission: str | None = None
    """The digest of the work that the marker was shown."""


class _FlagChange(BaseModel, strict=True):
    student: str
    kind: str
    settled: bool


class _LossChoice(BaseModel, strict=True):
    restore: bool
    listing: str
    """The digest of the losses that the marker was shown."""
    key: tuple[str, str] | None = None
    """A student and a criterion; None for all."""


class Edits:
    """The routes that change something."""

    def __init__(self, session: ReviewSession) -> None:
        self._session = session

    def save(self) -> dict[str, Any]:
        change = _body(_MarkRequest)
        given = change.model_fields_set
        seen = Mark(change.seen.points, change.seen.comment) if change.seen else None
        with self._session.changing() as publisher:
            if not through_student(publisher.result(change.student), change.criterion):
                abort(404, "There is no such mark in this class.")
            if change.submission not in (None, publisher.folder.record(change.student).submission):
                abort(409, "Newer work has been graded since this was shown. Reload the page.")
            try:
                publisher.save_mark(
                    change.student,
                    change.criterion,
                    change.points if "points" in given else KEEP,
                    change.comment if "comment" in given else KEEP,
                    seen=seen,
                )
            except Conflict as conflict:
                return {"conflict": True, "mark": conflict.current._asdict()}
            return {"mark": publisher.mark(change.student, change.criterion)._asdict()}

    def settle(self) -> dict[str, Any]:
        change = _body(_FlagChange)
        with self._session.changing() as publisher:
            publisher.settle_flag(change.student, change.kind, change.settled)
        return {}

    def end_losses(self) -> dict[str, Any]:
        choice = _body(_LossChoice)
        with self._session.changing() as publisher:
            if choice.listing != digest(publisher.losses):
                abort(409, "The marks have changed since this list was made. Reload the page.")
            end = publisher.restore if choice.restore else publisher.accept
            end([choice.key] if choice.key else None)
        return {}


def digest(losses: Sequence[Loss]) -> str:
    return hashlib.sha256(ascii(losses).encode("ascii")).hexdigest()


def _body(model: type[Body]) -> Body:
    if not request.is_json:
        abort(415, "A change is sent as JSON.")
    try:
        return model.model_validate_json(request.get_data())
    except ValidationError as error:
        first = error.errors()[0]
        abort(400, f"{'.'.join(map(str, first['loc'])) or 'The request'}: {first['msg']}.")
