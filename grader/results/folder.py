"""The output folder: its layout, its lock and what it stores.

    index.html  gradebook.csv  marks.csv  students/STUDENT/{report.html,result.json}
    .grader/    class.json, rubric.json, published.json, roster.*, records/STUDENT.json,
                store/KEY.zip, register.json, submissions/DIGEST, history.jsonl, marking-notes.json

Grading cannot make `marks.csv` or the last four again.
"""

import contextlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO, Literal, Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from grader.assignment.rubric import STORED, Rubric
from grader.errors import InputError
from grader.intake.notebook import Cell
from grader.intake.submission import Identity
from grader.results.atomic import read_if_there, replacing, write_atomically, writing_to
from grader.results.register import Register, entry_from
from grader.results.result import Result
from grader.results.store import Store

Stored = TypeVar("Stored", bound=BaseModel)

_FILE_MANAGER_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_LOCK_WAIT_SECONDS = 3


class Manifest(BaseModel):
    """The class as it was last graded."""

    format: Literal[1] = 1
    assignment: str
    students: list[str]
    former: list[str] = []
    """Those who were removed. Their ids and marks are still theirs."""
    finished: bool = False
    """False while grading runs, and after it was cut short."""
    warnings: list[str] = []
    templates: Path | None = None
    roster: str | None = None
    """The name of the roster's copy."""
    pairs: list[dict[str, Any]] = []
    """Similar submissions. For the instructor only."""
    pairs_key: str = ""


class MarkedWork(BaseModel):
    """A mark of the instructor's, and the submission that it was given for."""

    points: float | None
    comment: str
    submission: str


class Record(BaseModel):
    """A student's automatic result, before `marks.csv` and any late penalty."""

    format: Literal[1] = 1
    result: Result
    submission: str = ""
    """A digest of the files handed in."""
    run: str | None = None
    view: str | None = None
    """With `run`, keys in the store."""
    refits: list[str] = []
    """The keys of the runs that checked its models."""
    marked: dict[str, MarkedWork] = {}
    """By criterion. Only in folders from before the history, which is begun from it."""

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.run, self.view, *self.refits) if key]


class Published(BaseModel):
    """What the last `grade` wrote, so that the next need not write it again."""

    students: dict[str, tuple[str, list[str]]] = {}
    """A digest of each one's files and their sources, and their keys in the store."""
    index: str = ""


class OutputFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self.index_path = self.path / "index.html"
        self.gradebook_path = self.path / "gradebook.csv"
        self.marks_path = self.path / "marks.csv"
        self.private = self.path / ".grader"
        self.manifest_path = self.private / "class.json"
        self.history_path = self.private / "history.jsonl"
        self.marking_notes_path = self.private / "marking-notes.json"
        self.copies = self.private / "submissions"
        self._register = self.private / "register.json"
        self._rubric = self.private / "rubric.json"
        self._published = self.private / "published.json"
        self._records = self.private / "records"
        self._scratch = self.private / "scratch"
        self.store = Store(self.private / "store", self._scratch)
        self._lock = FileLock(self.private / "lock", timeout=_LOCK_WAIT_SECONDS)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """The folder of a finished `grade`."""
        folder = cls(path)
        folder.manifest()
        return folder

    @property
    def is_ours(self) -> bool:
        return self._records.is_dir()

    @contextlib.contextmanager
    def claim(self) -> Iterator[Self]:
        """Take a new folder, an empty one or one of ours, for the length of a `grade`."""
        with writing_to(self.path):
            is_new = not self.path.exists()
            if not is_new and not self._is_empty() and not self.is_ours:
                raise InputError(
                    f"{self.path} is already there and is not an output folder of grader. "
                    "Choose a new or empty folder for the output."
                )
            self._records.mkdir(parents=True, exist_ok=True)
        try:
            with self.lock():
                shutil.rmtree(self._scratch, ignore_errors=True)
                is_new = is_new and self._is_empty()
                yield self
        except _Busy:
            raise
        except InputError:
            if is_new and self._is_empty() and not self.manifest_path.exists():
                shutil.rmtree(self.path, ignore_errors=True)
            raise

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Be the only writer. The system frees the lock of a process that was killed."""
        with writing_to(self.private):
            try:
                self._lock.acquire(poll_interval=0.005)
            except Timeout:
                raise _Busy(
                    f"Another grader command is writing to {self.path}. "
                    "Try again when it has finished."
                ) from None
        try:
            yield
        finally:
            self._lock.release()

    def write(self, path: Path, content: str | bytes, *, sync: bool = False) -> None:
        """Replace a file of this folder atomically."""
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        write_atomically(path, data, self._scratch, sync=sync)

    def replacing(self, path: Path) -> AbstractContextManager[BinaryIO]:
        """Replace atomically a file that is too large to hold in memory."""
        return replacing(path, self._scratch)

    def report_path(self, student: str) -> Path:
        return self.path.joinpath("students", student, "report.html")

    def result_path(self, student: str) -> Path:
        return self.path.joinpath("students", student, "result.json")

    def last_manifest(self) -> Manifest | None:
        """What the last `grade` left, finished or not."""
        return _load(Manifest, self.manifest_path)

    def manifest(self) -> Manifest:
        manifest = self.last_manifest()
        if manifest is None:
            raise InputError(f"{self.path} holds no graded class. Run `grader grade` first.")
        if not manifest.finished:
            raise InputError(
                f"The grading of {self.path} has not finished. If it was cut short, run the "
                "same `grader grade` command again."
            )
        return manifest

    def save_manifest(self, manifest: Manifest) -> None:
        self.write(self.manifest_path, manifest.model_dump_json(), sync=True)

    def published(self) -> Published:
        return _load(Published, self._published) or Published()

    def save_published(self, published: Published) -> None:
        self.write(self._published, published.model_dump_json())
        with writing_to(self._published):
            self._published.touch()

    def published_at(self) -> int:
        """When the last `grade` ended, in nanoseconds; 0 in a folder from before this was kept."""
        return self._published.stat().st_mtime_ns if self._published.exists() else 0

    def rubric(self) -> Rubric:
        """The rubric by which the class was graded."""
        return self._need(Rubric, self._rubric)

    def save_rubric(self, rubric: Rubric) -> None:
        self.write(self._rubric, rubric.model_dump_json(exclude_unset=True))

    def roster(self) -> Path | None:
        """The copy of the roster with which the class was graded."""
        name = self.manifest().roster
        return self.private / name if name else None

    def last_roster(self) -> Path | None:
        """The copy of the latest roster, even if grading was cut short."""
        copies = self.private.glob("roster*")
        return max(copies, key=lambda copy: copy.stat().st_mtime_ns, default=None)

    def save_roster(self, roster: Path | None) -> str | None:
        copy = self.private / f"roster{roster.suffix}" if roster else None
        if roster and copy:
            self.write(copy, roster.read_bytes(), sync=True)
        with writing_to(self.private):
            for older in set(self.private.glob("roster*")) - {copy}:
                older.unlink()
        return copy.name if copy else None

    def register(self) -> Register:
        """The stored register or, if the folder has none, one made from its records."""
        if self._register.exists():
            register = _load(Register, self._register)
            if register is None:
                raise InputError(
                    f"{self._register} is damaged. Put back a copy; or delete it, and grade "
                    "every download again."
                )
            return register
        register, manifest, rubric = Register(), self.last_manifest(), _load(Rubric, self._rubric)
        former = set(self.recorded()).difference(manifest.students) if manifest else ()
        for student in self.recorded():
            if record := self.last_record(student):
                entry = entry_from(record.result, record.submission, rubric)
                entry.notebook = (name, "") if (name := record.result.notebook) else None
                entry.removed = student in former
                register.students[student] = entry
        return register

    def save_register(self, register: Register) -> None:
        """Store the register, and drop the copies of work that no longer stands."""
        self.write(self._register, register.model_dump_json(), sync=True)
        entries = register.students.values()
        used = {name for entry in entries for name in entry.files.values()}
        used.update(entry.notebook[1] for entry in entries if entry.notebook)
        with writing_to(self.copies):
            for copy in self.copies.glob("*"):
                if copy.name not in used:
                    copy.unlink()

    def identities(self) -> dict[str, Identity]:
        """The identity of everyone whom the folder has ever known, by student id."""
        return {student: entry.identity for student, entry in self.register().students.items()}

    def recorded(self) -> list[str]:
        """The students who have a record."""
        return sorted(path.stem for path in self._records.glob("*.json"))

    def last_record(self, student: str) -> Record | None:
        return _load(Record, self.record_path(student))

    def record(self, student: str) -> Record:
        return self._need(Record, self.record_path(student))

    def save_record(self, record: Record) -> None:
        self.write(self.record_path(record.result.student), record.model_dump_json())

    def result(self, student: str) -> Result:
        """A result as last published. `grading.publish` brings it up to date with `marks.csv`."""
        return self._need(Result, self.result_path(student))

    def last_result(self, student: str) -> Result | None:
        return _load(Result, self.result_path(student))

    def results(self) -> list[Result]:
        return [self.result(student) for student in self.manifest().students]

    def cells(self, student: str) -> list[Cell]:
        """The student's notebook with the outputs of its run; empty if it did not run."""
        key = self.record(student).run
        run = self.store.run(key) if key else None
        return run.cells if run else []

    def keep_only(self, students: Collection[str]) -> None:
        """Remove what we wrote about anyone else. Files that people added stay."""
        with writing_to(self.path):
            for student in set(self.recorded()).difference(students):
                self.result_path(student).unlink(missing_ok=True)
                self.report_path(student).unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    self.result_path(student).parent.rmdir()
                self.record_path(student).unlink()

    def record_path(self, student: str) -> Path:
        return self._records / f"{student}.json"

    def _is_empty(self) -> bool:
        return self.path.is_dir() and all(
            entry.name in _FILE_MANAGER_LITTER or entry == self.private
            for entry in self.path.iterdir()
        )

    def _need(self, model: type[Stored], path: Path) -> Stored:
        stored = _load(model, path)
        if stored is None:
            raise InputError(f"{path} is missing or damaged. Run `grader grade` again to mend it.")
        return stored


class _Busy(InputError):
    """Another process holds the folder's lock."""


def _load(model: type[Stored], path: Path) -> Stored | None:
    try:
        # A stored rubric opens even if it would now be refused, or its plug-in is gone.
        return model.model_validate_json(read_if_there(path) or b"", context=STORED)
    except ValidationError:
        return None
