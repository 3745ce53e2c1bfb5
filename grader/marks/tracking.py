"""The instructor's marks: `marks.csv` says what counts, and the history what it has lost."""

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Final, NamedTuple

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.marks.csv_file import FLAG, NO_MARK, Mark, MarksFile, storable
from grader.marks.history import (
    ChangeSource,
    Given,
    Loss,
    MarkChange,
    MarkHistory,
    MarkKey,
    describe,
)
from grader.results.atomic import read_if_there
from grader.results.folder import Manifest, OutputFolder


class Keep(enum.Enum):
    KEEP = enum.auto()


KEEP: Final = Keep.KEEP
"""In place of points or a comment: leave that part as it is."""


class Edit(NamedTuple):
    """A change that the instructor makes to one mark."""

    points: float | Keep | None = KEEP
    comment: str | Keep = KEEP
    seen: Mark | None = None
    """The mark as the instructor last saw it."""
    confirms: bool = True
    """The instructor has looked at the work that is there now."""


class Conflict(InputError):
    """Someone else has changed the mark since the marker last saw it."""

    def __init__(self, current: Mark) -> None:
        super().__init__(f"Someone else has changed this mark. It is now {describe(current, 200)}.")
        self.current = current


class Marks:
    """`marks.csv` and its history, kept in step. They change only under the folder's lock."""

    def __init__(
        self,
        folder: OutputFolder,
        manifest: Manifest,
        rubric: Rubric,
        subject: Callable[[MarkKey], str | None],
    ) -> None:
        self._subject = subject
        """What a mark would be given for now; None if the student has no result yet."""
        self.history = MarkHistory(folder.history_path)
        self._folder = folder
        self._rubric = rubric
        self._students = set(manifest.students)
        # Former students too, so that their rows are never taken for a similar id's.
        self._known = [*manifest.students, *manifest.former]
        self.file = MarksFile(read_if_there(folder.marks_path), self._known, rubric)

    def mark(self, key: MarkKey) -> Mark:
        return self.file.marks_of(key[0]).get(key[1], NO_MARK)

    def given(self, student: str) -> dict[str, Given]:
        """A student's marks, by criterion."""
        given = {}
        for criterion, mark in self.file.marks_of(student).items():
            last = self.history.last((student, criterion))
            given[criterion] = Given(mark, last.subject if last else None)
        return given

    @property
    def losses(self) -> list[Loss]:
        return [
            Loss(*key, last.lost.mark, last.mark, last.dropped)
            for key, (*_, last) in self.history.changes.items()
            if last.lost and key[0] in self._students and self.file.has(key[1])
        ]

    def follow(self, *, always: bool = False) -> set[str] | None:
        """Take in edits to the file. Returns whose marks may have changed; None if no edit."""
        before, known = self.file, self.history.changes
        elsewhere = self.history.read()
        content = read_if_there(self._folder.marks_path)
        if content != before.content:
            self.file = MarksFile(content, self._known, self._rubric)
        elif not (always or elsewhere):
            return None
        if not (self._folder.history_path.exists() or self._folder.published_at()):
            self.history.add(self._from_records())
        keys = [(student, id) for student in self._known for id in self.file.marks_of(student)]
        keys = [k for k in dict.fromkeys([*keys, *self.history.changes]) if self.file.has(k[1])]
        edits = self._edits([key for key in keys if not key[1].startswith(FLAG)])
        if any(edit.dropped for edit in edits):
            # The file is old, so whoever edited it had not seen the page's marks.
            for edit in edits:
                edit.dropped = edit.lost is not None
        self.history.add(edits)
        # Second, because the flags depend on the marks.
        self.history.add(self._edits([key for key in keys if key[1].startswith(FLAG)]))
        changed = {key[0] for key in keys if known.get(key) is not self.history.changes.get(key)}
        return {
            each
            for each in self._students
            if each in changed or before.marks_of(each) != self.file.marks_of(each)
        }

    def edited(self, key: MarkKey, edit: Edit) -> Mark:
        """The mark with the parts given, if it is possible and overwrites nothing unseen."""
        now, (points, comment, seen, _) = self.mark(key), edit
        mark = Mark(
            now.points if points is KEEP else points,
            now.comment if comment is KEEP else storable(comment),
        )
        self.file.check(key[1], mark)
        if points is KEEP and key in self.file.unusable:
            raise InputError("marks.csv holds impossible points for this mark. Give points too.")
        if seen:
            saw = Mark(seen.points, storable(seen.comment))
            if any(held not in (old, new) for held, old, new in zip(now, saw, mark, strict=True)):
                raise Conflict(now)
        return mark

    def save(self, marks: Mapping[MarkKey, Mark], edits: Mapping[MarkKey, Edit]) -> None:
        """Write the marks that these edits came to."""
        self._write(marks)
        changes = []
        for key, edit in edits.items():
            last = self.history.last(key)
            subject = last.subject if last and not edit.confirms else self._subject(key)
            changes.append(_change(key, Given(self.mark(key), subject), "page"))
            if last:
                _carry_loss(last, changes[-1], edit.confirms and edit.points is not KEEP)
        self.history.add(changes)

    def end_losses(self, losses: Sequence[Loss], *, restore: bool) -> None:
        """Put the lost marks back, or else let the file stand."""
        if restore and losses:
            self._write({loss.key: loss.lost for loss in losses})
        lasts = {loss.key: self.history.changes[loss.key][-1] for loss in losses}
        source: ChangeSource = "restored" if restore else "accepted"
        kept = {key: last.lost if restore else _given(last) for key, last in lasts.items()}
        self.history.add([_change(key, given, source) for key, given in kept.items() if given])

    def _write(self, marks: Mapping[MarkKey, Mark]) -> None:
        file = self.file.with_marks(marks)
        self._folder.write(self._folder.marks_path, file.content or b"", sync=True)
        self.file = file

    def _edits(self, keys: Sequence[MarkKey]) -> list[MarkChange]:
        edits = []
        for key in keys:
            mark, past = self.mark(key), self.history.changes.get(key, [])
            if mark == (past[-1].mark if past else NO_MARK):
                continue
            if mark == NO_MARK and key in self.file.unusable:
                continue  # The row is still there, and is reported.
            # A value that comes back with an old file is no judgement of newer work.
            earlier = next((each for each in reversed(past) if each.mark == mark), None)
            subject = earlier.subject if earlier else self._subject(key)
            if subject is None and not past:
                continue
            edit = _change(key, Given(mark, subject), "marks.csv")
            if past:
                _note_loss(past, edit, is_earlier=earlier is not None)
            edits.append(edit)
        return edits

    def _from_records(self) -> list[MarkChange]:
        """The start of the history of a folder that was graded without one."""
        changes = []
        for student in self._folder.recorded():
            record = self._folder.last_record(student)
            if not record or not record.marked:
                continue
            # A record also remembers marks that were taken back; the published result does not.
            result = self._folder.last_result(student)
            criteria = result.criteria if result else []
            applied = {c.id for c in criteria if c.comment or c.automatic_points is not None}
            for criterion, work in record.marked.items():
                key, mark = (student, criterion), Mark(work.points, work.comment)
                if not result or criterion in applied or mark == self.mark(key):
                    changes.append(_change(key, Given(mark, work.submission), "marks.csv"))
        return changes


def _change(key: MarkKey, given: Given, source: ChangeSource) -> MarkChange:
    (student, criterion), ((points, comment), subject) = key, given
    return MarkChange(
        student=student,
        criterion=criterion,
        points=points,
        comment=comment,
        subject=subject,
        source=source,
    )


def _given(change: MarkChange) -> Given:
    return Given(change.mark, change.subject)


def _note_loss(past: Sequence[MarkChange], edit: MarkChange, *, is_earlier: bool) -> None:
    """Note on an edit of the file what it takes away, unless that was plainly meant."""
    last = past[-1]
    takes_points = last.points is not None and edit.points != last.points
    takes = takes_points or last.comment not in edit.comment
    emptied = edit.mark == NO_MARK or (takes_points and edit.points is None)
    if edit.criterion.startswith(FLAG):
        # The flag is open again, which is enough to hold back a doubtful mark.
        edit.lost = _given(last) if emptied else None
    elif emptied or is_earlier:
        lost = last.lost if last.dropped else _given(last)
        if lost and lost.mark != edit.mark and (lost.mark != NO_MARK or last.source == "page"):
            edit.lost, edit.dropped = lost, True
    elif last.dropped or not takes:
        _carry_loss(last, edit, with_points=False)
    elif last.source in ("page", "restored"):
        edit.lost = _given(last)


def _carry_loss(last: MarkChange, change: MarkChange, with_points: bool) -> None:
    """Keep open the part of a loss that a new mark does not speak to."""
    if not last.lost or change.criterion.startswith(FLAG):
        return
    lost = last.lost.mark
    if with_points or change.points != last.points:
        lost = lost._replace(points=change.points)
    if change.comment != last.comment:
        lost = lost._replace(comment=change.comment)
    if lost != change.mark:
        change.lost, change.dropped = Given(lost, last.lost.subject), last.dropped
