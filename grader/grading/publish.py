"""Applying `marks.csv` and writing what people read. No notebook is run."""

import contextlib
import html
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.grading.similarity import similar_flags
from grader.reports.pages import Pages
from grader.reports.pairs import SimilarPair
from grader.results.files import read_if_there
from grader.results.folder import Manifest, MarkedWork, OutputFolder, Record
from grader.results.gradebook import gradebook_header, gradebook_row
from grader.results.overrides import MarkSheet, blank_sheet
from grader.results.result import Flag, Result
from grader.results.settling import settle

# A student's folder may be handed back, so only the index says with whom.
_SIMILAR = Flag(kind="similar", message="Shares code with other work. The class's index shows it.")


def publish(out: str | Path | OutputFolder) -> "Publisher":
    """Bring a graded folder up to date with its `marks.csv`, and return its class."""
    folder = out if isinstance(out, OutputFolder) else OutputFolder(out)
    publisher = Publisher(folder, folder.manifest(), folder.rubric())
    publisher.refresh()
    publisher.write_index()
    return publisher


class Publisher:
    """A graded class, held in memory so that one mark can be saved at once. See `publish`.

    Every public method but `add` holds the folder's lock, against other threads as well as other
    processes, and raises `InputError` while the folder is being graded.
    """

    def __init__(self, folder: OutputFolder, manifest: Manifest, rubric: Rubric) -> None:
        self.folder = folder
        self.manifest = manifest
        self.rubric = rubric
        templates = manifest.templates
        self.pages = Pages(rubric.title, templates if templates and templates.is_dir() else None)
        self._stamp: tuple[int, int] | None = None
        self._results: dict[str, Result] = {}
        self._gradebook_rows: dict[str, str] = {}
        self._sheet = self._read_sheet()
        self._read_pairs()

    @property
    def results(self) -> list[Result]:
        return [self._results[student] for student in self.manifest.students]

    def result(self, student: str) -> Result:
        if student not in self._results:
            raise InputError(f"There is no student {student!r} in this class.")
        return self._results[student]

    @property
    def problems(self) -> list[str]:
        """The rows of `marks.csv` that are not applied, each with the reason."""
        ungraded = {each.student: each.status for each in self.results if each.score is None}
        return self._sheet.problems(ungraded)

    @property
    def warnings(self) -> list[str]:
        return self.manifest.warnings + self.problems

    @property
    def marked_strangers(self) -> set[str]:
        """Names in `marks.csv` that are not in the class."""
        return self._sheet.strangers

    def refresh(self) -> bool:
        """Follow a regrade or an edit of `marks.csv`, and say whether there was one.

        Reports and the gradebook are rewritten; the index waits for `write_index`.
        """
        with self.folder.lock(), self._changing():
            regraded = self._stamp != self._manifest_stamp()
            if regraded:
                self._reload()
            changed = self._follow_marks() or regraded
            if changed:
                self._write_gradebook()
            return changed

    def save_mark(
        self, student: str, criterion: str, points: float | None, comment: str = ""
    ) -> Result:
        """Save a mark, then that student's report and the gradebook; not the index.

        With no points the automatic mark stands; with no comment either, the row is removed.
        """
        with self.folder.lock():
            self.refresh()
            if self.result(student).score is None:
                raise InputError(f"{student} has no graded notebook to mark.")
            sheet = self._sheet.with_mark(student, criterion, points, comment)
            with self._changing():
                self.folder.write(self.folder.marks_path, sheet.content or b"", sync=True)
                self._sheet = sheet
                record = self.folder.record(student)
                # Even an unchanged mark is now one for the work that is there.
                record.marked.pop(criterion, None)
                self._publish(record, save=True)
                self._write_gradebook()
            return self._results[student]

    def write_index(self) -> None:
        # Rendered before the lock is taken: a large class would hold up the next mark.
        page = self.pages.index(
            [self._naming_partners(each) for each in self.results], self.warnings, self.pairs
        )
        with self.folder.lock():
            if self._stamp == self._manifest_stamp():
                self.folder.write(self.folder.index_path, page)

    def add(self, record: Record) -> None:
        """Take a newly graded submission. For the threads of a batch, which holds the lock."""
        earlier = self.folder.last_record(record.result.student)
        if earlier:
            # Marks that we have not yet seen were given for the earlier work.
            self._note_marks(earlier)
            record.marked = earlier.marked
        self._publish(record, save=True, rewrite=True)

    def finish(self, pairs: Sequence[SimilarPair]) -> None:
        """End a batch in which every student has been added."""
        with self.folder.lock():
            before = self._similar
            self.manifest.pairs = [pair.model_dump(mode="json") for pair in pairs]
            self._read_pairs()
            for student in self.manifest.students:
                if (student in before) != (student in self._similar):
                    self._publish(self.folder.record(student))
            self._follow_marks()
            if not self.folder.marks_path.exists():
                self.folder.write(self.folder.marks_path, blank_sheet())
            self._write_gradebook()
            self._stamp = self._manifest_stamp()
            self.write_index()
            self.manifest.finished = True
            self.folder.save_manifest(self.manifest)

    def _naming_partners(self, result: Result) -> Result:
        if result.student not in self._similar:
            return result
        flags = [flag for flag in result.flags if flag != _SIMILAR]
        return result.model_copy(update={"flags": flags + self._similar.get(result.student, [])})

    def _read_pairs(self) -> None:
        self.pairs = [SimilarPair.model_validate(pair) for pair in self.manifest.pairs]
        self._similar = similar_flags(self.pairs)

    def _read_sheet(self) -> MarkSheet:
        content = read_if_there(self.folder.marks_path)
        return MarkSheet(content, self.manifest.students, self.rubric)

    def _manifest_stamp(self) -> tuple[int, int]:
        status = self.folder.manifest_path.stat()
        return status.st_mtime_ns, status.st_ino

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            # Some files may now be behind `marks.csv`: go over them all next time.
            self._stamp = None
            raise

    def _reload(self) -> None:
        fresh = Publisher(self.folder, self.folder.manifest(), self.folder.rubric())
        for student in fresh.manifest.students:
            fresh._publish(self.folder.record(student))
        fresh._stamp = self._manifest_stamp()
        # In one step, since other threads read `results` without the lock.
        vars(self).update(vars(fresh))

    def _follow_marks(self) -> bool:
        if read_if_there(self.folder.marks_path) == self._sheet.content:
            return False
        before, self._sheet = self._sheet, self._read_sheet()
        for student in self.manifest.students:
            if before.marks_of(student) != self._sheet.marks_of(student):
                self._publish(self.folder.record(student))
        return True

    def _note_marks(self, record: Record) -> bool:
        """Tie each new or changed mark to this record's submission. True if there was one."""
        changed = False
        for criterion, mark in self._sheet.marks_of(record.result.student).items():
            known = record.marked.get(criterion)
            if not known or (known.points, known.comment) != mark:
                record.marked[criterion] = MarkedWork(
                    points=mark.points, comment=mark.comment, submission=record.submission
                )
                changed = True
        return changed

    def _publish(self, record: Record, *, save: bool = False, rewrite: bool = False) -> None:
        student = record.result.student
        if self._note_marks(record) or save:
            self.folder.save_record(record)
        result = settle(record, self._sheet.marks_of(student), self.rubric)
        if student in self._similar:
            result.flags.append(_SIMILAR)
        content = (result.model_dump_json(indent=2) + "\n").encode("utf-8")
        if rewrite or content != read_if_there(self.folder.result_path(student)):
            self.folder.write(self.folder.report_path(student), self._report(result, record))
            # Last, so that an up-to-date result.json vouches for the report beside it.
            self.folder.write(self.folder.result_path(student), content)
        self._results[student] = result
        self._gradebook_rows[student] = gradebook_row(result, self.rubric)

    def _report(self, result: Result, record: Record) -> str:
        page = self.folder.store.page(record.view) if record.view else None
        notebook, first_lines = page or ("", {})
        try:
            return self.pages.student(result, notebook, first_lines)
        except Exception as error:
            if result.status == "graded" or isinstance(error, InputError):
                raise
            # The fault that this page reports may be in the making of pages.
            return f'<!doctype html><meta charset="utf-8"><p>{html.escape(result.message)}</p>'

    def _write_gradebook(self) -> None:
        rows = "".join(self._gradebook_rows[student] for student in self.manifest.students)
        self.folder.write(self.folder.gradebook_path, gradebook_header(self.rubric) + rows)
