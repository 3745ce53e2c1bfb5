"""The history of the instructor's marks: a line for each change, never rewritten."""

import contextlib
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from grader.marks.csv_file import FLAG, NAME, NO_MARK, Mark
from grader.results.atomic import read_if_there, writing_to
from grader.results.result import tidy

MarkKey = tuple[str, str]
"""A student and a criterion."""
ChangeSource = Literal["page", "marks.csv", "restored", "accepted"]


class Given(NamedTuple):
    """A mark, and what it was given for."""

    mark: Mark
    subject: str | None
    """A digest of the work, with the flag if it settles one. None until the work is graded."""


class MarkChange(BaseModel):
    """A mark as it stood after one change."""

    student: str
    criterion: str
    points: float | None
    comment: str
    subject: str | None
    source: ChangeSource
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    lost: Given | None = None
    """What restoring would put back."""
    dropped: bool = False

    @property
    def mark(self) -> Mark:
        return Mark(self.points, self.comment)


class Loss(NamedTuple):
    """A mark that a saved `marks.csv` took away."""

    student: str
    criterion: str
    lost: Mark
    now: Mark
    dropped: bool
    """The file looks old or emptied. Otherwise it may well have been meant."""

    @property
    def key(self) -> MarkKey:
        return self.student, self.criterion

    def __str__(self) -> str:
        if self.criterion.startswith(FLAG):
            return f"{NAME} no longer settles {self.criterion} for {self.student}."
        verb = "has lost" if self.dropped else "has replaced"
        return (
            f"{NAME} {verb} the mark for {self.criterion} of {self.student}: it was "
            f"{describe(self.lost, 60)}, and is now {describe(self.now, 60)}."
        )


def describe(mark: Mark, longest: int | None = None) -> str:
    if mark == NO_MARK:
        return "not given"
    comment = mark.comment[:longest] + ("..." if mark.comment[:longest] != mark.comment else "")
    points = [] if mark.points is None else [str(tidy(mark.points))]
    return " with ".join(points + ([f'the comment "{comment}"'] if comment else []))


class MarkHistory:
    """The changes in `history.jsonl`, by mark. It is read and written under the folder's lock."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._size = 0
        self.changes: dict[MarkKey, list[MarkChange]] = {}

    def read(self) -> bool:
        """Take in what another process has added, and say whether there was any."""
        if not self._path.exists() or self._path.stat().st_size == self._size:
            return False
        content = read_if_there(self._path) or b""
        changes = []
        for line in content[self._size :].split(b"\n"):
            # A line that a crash cut short is made again from marks.csv.
            with contextlib.suppress(ValidationError):
                changes.append(MarkChange.model_validate_json(line))
        self._hold(changes, len(content))
        return True

    def add(self, changes: Sequence[MarkChange]) -> None:
        if not changes:
            return
        # The break comes first, to end any line that was cut short.
        text = "".join(f"\n{change.model_dump_json()}" for change in changes)
        with writing_to(self._path), self._path.open("ab") as file:
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
            self._hold(changes, file.tell())

    def last(self, key: MarkKey) -> MarkChange | None:
        return self.changes[key][-1] if key in self.changes else None

    def of(self, student: str, criterion: str | None = None) -> list[MarkChange]:
        if criterion:
            return list(self.changes.get((student, criterion), []))
        own = (changes for key, changes in self.changes.items() if key[0] == student)
        return sorted((each for changes in own for each in changes), key=lambda each: each.at)

    def _hold(self, changes: Sequence[MarkChange], size: int) -> None:
        # A new table, since other threads read it without the lock.
        held = dict(self.changes)
        for change in changes:
            key = change.student, change.criterion
            held[key] = [*held.get(key, []), change]
        self.changes, self._size = held, size
