"""After any sequence of an instructor's steps, no mark is lost or belongs to another student."""

import contextlib
import csv
import itertools
import random
from pathlib import Path

import pytest

from grader.errors import InputError
from grader.export.writer import export_class
from grader.grading.publish import publish
from grader.marks.csv_file import Mark
from tests.grading.course import CAREFUL, CARELESS, Course

NAMES = {101: "sampleone", 102: "sampleone", 103: "sampleone", 104: "sampletwo"}
ATTEMPTS = [CARELESS, CAREFUL]


class Killed(BaseException):
    pass


class Week:
    """The steps, and what must be true after them. Students go by their Canvas numbers."""

    def __init__(self, course, seed):
        self.course, self.random, self.numbers = course, random.Random(seed), itertools.count(1)
        self.sheet = course.out / "marks.csv"
        self.attempts, self.ids, self.marks = {}, {}, {}
        self.line, self.copies = 5, [b""]

    def grade(self, *, prune=False, kill=False):
        users = self.random.sample(sorted(NAMES), self.random.randint(1, 3))
        attempts = {user: self.random.randrange(2) for user in users}
        work = {f"{NAMES[u]}_{u}_{u}{at}_hw": ATTEMPTS[at] for u, at in attempts.items()}
        self.course.download(f"download-{next(self.numbers)}", work)
        if kill:
            with self._killed_at(self.random.randrange(12)):
                self.course.grade(jobs=1)
            if self.random.random() < 0.5:
                self.revert()
        self.course.grade(prune=prune)
        if prune:
            self.attempts = {}
        for user, attempt in attempts.items():
            self.attempts[user] = max(attempt, self.attempts.get(user, 0))

    def prune(self):
        self.grade(prune=True)

    def kill(self):
        self.grade(kill=True)

    def mark(self):
        user, criterion, mark = self._new_mark()
        publish(self.course.out).save_mark(self.ids[user], criterion, *mark)

    def edit(self):
        user, criterion, mark = self._new_mark()
        lines = self.sheet.read_text(encoding="utf-8").splitlines() if self.sheet.exists() else []
        start = f"{self.ids[user]},{criterion},"
        rows = [line for line in lines[1:] if not line.startswith(start)]
        self.course.write_marks(*rows, f"{start}{mark.points},{mark.comment}")

    def revert(self):
        self.sheet.write_bytes(self.random.choice(self.copies))
        if self.random.random() < 0.2:
            self.sheet.unlink()

    def restore(self):
        publisher = publish(self.course.out)
        publisher.restore([loss.key for loss in publisher.losses if loss.dropped])
        assert self._differences(publisher) == {}

    def change_rubric(self):
        self.course.change_rubric(f"points: {self.line},", f"points: {self.line ^ 1},")
        self.line ^= 1
        self.grade()

    def export(self):
        options = {"unmarked": "zero", "doubtful": "keep"}
        if self._differences(publish(self.course.out)):
            with pytest.raises(InputError, match="has lost"):
                export_class(self.course.out, "csv", **options)
            return
        with export_class(self.course.out, "csv", **options).marks.open(encoding="utf-8") as file:
            scores = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
        assert scores == pytest.approx({self.ids[u]: self._score(u) for u in self.attempts})

    def check(self):
        publisher = publish(self.course.out)
        results = {int(each.lms_id.partition("_")[0]): each for each in publisher.results}
        assert len(results) == len(publisher.results)
        assert {user: int(each.lms_id[-1]) for user, each in results.items()} == self.attempts
        for user, result in results.items():
            assert self.ids.setdefault(user, result.student) == result.student
            assert all(c.comment.startswith(f"For {user}") for c in result.criteria if c.comment)
        assert len(set(self.ids.values())) == len(self.ids)
        dropped = {loss.key: loss.lost for loss in publisher.losses if loss.dropped}
        assert dropped == self._differences(publisher)
        if self.sheet.exists():
            self.copies.append(self.sheet.read_bytes())

    def _differences(self, publisher):
        """The marks that were last given, where others count now."""
        return {
            (self.ids[user], criterion): mark
            for (user, criterion), mark in self.marks.items()
            if user in self.attempts and publisher.mark(self.ids[user], criterion) != mark
        }

    def _score(self, user):
        points = {"runs": 2, "gaps": 3 * self.attempts[user], "line": self.line, "essay": 0}
        points |= {id: mark.points for (whose, id), mark in self.marks.items() if whose == user}
        return sum(points.values())

    def _new_mark(self):
        user, number = self.random.choice(sorted(self.attempts)), next(self.numbers)
        key = user, self.random.choice(["gaps", "essay"])
        self.marks[key] = Mark(number / 100, f"For {user}: {number}")
        return *key, self.marks[key]

    @contextlib.contextmanager
    def _killed_at(self, last):
        """From one write on, nothing reaches the disk."""
        writes, replace = itertools.count(), Path.replace

        def dying(draft, target):
            if next(writes) >= last:
                raise Killed
            return replace(draft, target)

        with pytest.MonkeyPatch.context() as monkeypatch, contextlib.suppress(Killed):
            monkeypatch.setattr(Path, "replace", dying)
            yield


@pytest.mark.parametrize("seed", range(4))
def test_no_mark_is_lost_or_misplaced(tmp_path, kernels, seed):
    week = Week(Course(tmp_path).create(), seed)
    steps = [week.grade, week.prune, week.kill, week.change_rubric]
    steps += 2 * [week.restore, week.export] + 4 * [week.mark, week.edit, week.revert]
    for step in [week.grade, *week.random.choices(steps, k=50), week.restore, week.export]:
        step()
        week.check()
