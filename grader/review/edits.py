"""The requests by which the review page changes marks, flags and reusable comments."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from flask import abort, request
from pydantic import BaseModel, Field, ValidationError

from grader.errors import InputError
from grader.grading.publish import Publisher
from grader.marks import reusable
from grader.marks.csv_file import MAX_COMMENT, Mark, storable
from grader.marks.history import Loss
from grader.marks.reusable import MarkingNotes
from grader.marks.tracking import KEEP, Conflict, Edit
from grader.results.result import tidy
from grader.review.queue import Item, across_class, through_student
from grader.review.review_session import ReviewSession

Body = TypeVar("Body", bound=BaseModel)
Deduction = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Fields(BaseModel, strict=True):
    points: float | None = None
    """None leaves the grader's points."""
    comment: str = ""


class _Change(_Fields):
    """A change to one row of `marks.csv`. A field that is left out stays as it is."""

    student: str
    criterion: str
    seen: _Fields | None = None

    @property
    def edit(self) -> Edit:
        given = self.model_fields_set
        return Edit(
            self.points if "points" in given else KEEP,
            self.comment if "comment" in given else KEEP,
            Mark(self.seen.points, self.seen.comment) if self.seen else None,
        )


class _MarkRequest(_Change):
    submission: str | None = None
    """The digest of the work that the marker was shown."""
    take_off: Deduction | None = None
    """Makes a deduction of the comment's new line."""
    toggle: list[str] = []
    """Reusable lines to give or, if the student has them, to take away."""


class _Changes(BaseModel, strict=True):
    changes: list[_Change]
    grading: str
    """Tells the grading that the marker was shown from a later one."""


class _FlagChange(BaseModel, strict=True):
    student: str
    kind: str
    settled: bool


class _LineChange(BaseModel, strict=True):
    criterion: str
    line: str
    text: str | None
    """None takes the line off the list, and from nobody's comment."""
    take_off: Deduction = 0


class _ModelAnswer(BaseModel, strict=True):
    criterion: str
    text: str = Field(max_length=MAX_COMMENT)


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
        key = change.student, change.criterion
        with self._session.changing() as publisher:
            if not (marks := through_student(publisher.result(change.student), change.criterion)):
                abort(404, "There is no such mark in this class.")
            if change.submission not in (None, publisher.folder.record(change.student).submission):
                abort(409, "Newer work has been graded since this was shown. Reload the page.")
            before = publisher.mark(*key)
            try:
                publisher.save_marks({key: self._edit_for(change, marks.here)})
            except Conflict as conflict:
                return {"conflict": True, "mark": conflict.current._asdict()}
            mark = publisher.mark(*key)
            if mark.comment != before.comment:
                had = reusable.lines_of(before)
                new = [line for line in reusable.lines_of(mark) if line not in had]
                _keep_for_reuse(publisher, change.criterion, new)
            return {"mark": mark._asdict()}

    def save_together(self) -> dict[str, Any]:
        """Save all the changes or none, and answer with the request that would undo them."""
        body = _body(_Changes)
        edits = {(each.student, each.criterion): each.edit for each in body.changes}
        with self._session.changing() as publisher:
            if body.grading != publisher.grading:
                abort(409, "The class has been graded again since this was shown. Reload the page.")
            before = {key: publisher.mark(*key) for key in edits}
            publisher.save_marks(edits)
            undoing = [
                {"student": key[0], "criterion": key[1], "seen": publisher.mark(*key)._asdict()}
                | mark._asdict()
                for key, mark in before.items()
            ]
            return {"undo": {"changes": undoing, "grading": body.grading}}

    def settle(self) -> dict[str, Any]:
        change = _body(_FlagChange)
        with self._session.changing() as publisher:
            publisher.settle_flag(change.student, change.kind, change.settled)
        return {"undo": change.model_dump() | {"settled": not change.settled}}

    def change_line(self) -> dict[str, Any]:
        """Change a reusable line, for every student who has it."""
        change = _body(_LineChange)
        old = change.line
        new = "" if change.text is None else reusable.line_of(change.text, change.take_off)
        with self._session.changing() as publisher:
            notes = MarkingNotes.read(publisher.folder)
            lines = notes.of(change.criterion).lines
            marks = across_class(publisher.results, change.criterion, None)
            if not (marks and old and old in lines):
                abort(409, "That comment has been changed elsewhere. Reload the page.")
            if new and new != old and new in lines:
                raise InputError("The list already has that comment.")
            _check_deduction(change.take_off, marks.here)
            edits = {}
            for item in marks.items:
                if new and old in (held := reusable.lines_of(item.mark)):
                    renamed = dict.fromkeys(new if line == old else line for line in held)
                    mark = self._with_lines(item, item.mark, list(renamed))
                    edits[item.result.student, change.criterion] = Edit(*mark, confirms=False)
            publisher.save_marks(edits)
            lines[lines.index(old)] = new
            notes.write(publisher.folder)
        text, take_off = reusable.parts_of(old)
        undo = {"criterion": change.criterion, "line": new, "text": text, "take_off": take_off}
        return {"undo": undo if new else None}

    def set_model_answer(self) -> dict[str, Any]:
        change = _body(_ModelAnswer)
        with self._session.changing() as publisher:
            notes = MarkingNotes.read(publisher.folder)
            before = notes.of(change.criterion).model_answer
            notes.of(change.criterion).model_answer = storable(change.text)
            notes.write(publisher.folder)
        return {"undo": {"criterion": change.criterion, "text": before}}

    def end_losses(self) -> dict[str, Any]:
        choice = _body(_LossChoice)
        with self._session.changing() as publisher:
            if choice.listing != digest(publisher.losses):
                abort(409, "The marks have changed since this list was made. Reload the page.")
            end = publisher.restore if choice.restore else publisher.accept
            end([choice.key] if choice.key else None)
        return {}

    def _edit_for(self, change: _MarkRequest, item: Item) -> Edit:
        """The edit that a request comes to, once its deductions are worked out."""
        edit = change.edit
        if change.take_off is None and not change.toggle:
            return edit
        seen = edit.seen or item.mark
        typed = seen if edit.comment is KEEP else Mark(seen.points, storable(edit.comment))
        lines = reusable.lines_of(typed)
        if change.take_off is not None:
            _check_deduction(change.take_off, item)
            is_new = lines and lines[-1] not in reusable.lines_of(seen)
            lines.append(reusable.line_of(lines.pop() if is_new else "Deduction", change.take_off))
        mark = self._with_lines(item, seen, reusable.toggled(lines, change.toggle))
        return Edit(mark.points if edit.points is KEEP else edit.points, mark.comment, seen)

    def _with_lines(self, item: Item, mark: Mark, lines: Sequence[str]) -> Mark:
        automatic, most = self._session.automatic_points(item), item.criterion.max_points
        return reusable.with_lines(mark, lines, most if automatic is None else automatic, most)


def _check_deduction(points: float, item: Item) -> None:
    if points > item.criterion.max_points:
        raise InputError(f"At most {tidy(item.criterion.max_points)} points can be taken off.")


def _keep_for_reuse(publisher: Publisher, criterion: str, lines: Sequence[str]) -> None:
    notes = MarkingNotes.read(publisher.folder)
    kept = notes.of(criterion).lines
    kept += [line for line in dict.fromkeys(lines) if line not in kept]
    notes.write(publisher.folder)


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
