"""A graded class in memory, and the files that are written from it."""

import html
import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from grader.assignment.rubric import Rubric
from grader.errors import InputError
from grader.grading.reuse import submission_digest
from grader.marks.adjustments import adjust, subject
from grader.marks.csv_file import FLAG
from grader.marks.gradebook import gradebook_header, gradebook_row
from grader.marks.history import MarkKey
from grader.marks.tracking import Marks
from grader.reports.pages import Pages
from grader.reports.pairs import SimilarPair
from grader.results.atomic import read_if_there
from grader.results.folder import Manifest, OutputFolder, Record
from grader.results.result import Flag, Result
from grader.similarity import similar_flags

# A student's folder may be handed back, so only the index says with whom.
_SIMILAR = Flag(kind="similar", message="Shares code with other work. The class's index shows it.")


class ClassFiles:
    """The results of one grading, with their reports and gradebook. A regrade gets a new one."""

    def __init__(self, folder: OutputFolder, manifest: Manifest, rubric: Rubric) -> None:
        self.folder = folder
        self.manifest = manifest
        self.rubric = rubric
        templates = manifest.templates
        self.pages = Pages(rubric.title, templates if templates and templates.is_dir() else None)
        self.results: dict[str, Result] = {}
        self.marks = Marks(folder, manifest, rubric, self._subject)
        self._gradebook_rows: dict[str, str] = {}
        self.read_pairs()

    def read_pairs(self) -> None:
        self.pairs = [SimilarPair.model_validate(pair) for pair in self.manifest.pairs]
        self.similar = similar_flags(self.pairs)

    def naming_partners(self, result: Result) -> Result:
        """A result whose `similar` flag says with whom, for the instructor's eyes alone."""
        if result.student not in self.similar:
            return result
        (named, *_) = self.similar[result.student]
        flags = [
            flag.model_copy(update={"message": named.message}) if flag.kind == named.kind else flag
            for flag in result.flags
        ]
        return result.model_copy(update={"flags": flags})

    def republish(self, students: Iterable[str]) -> None:
        for student in students:
            self.publish(self.folder.record(student))
        self._write_gradebook()

    def _adjusted(self, record: Record) -> Result:
        student = record.result.student
        similar = [_SIMILAR] if student in self.similar else []
        return adjust(record, self.marks.given(student), self.rubric, similar)

    def _subject(self, key: MarkKey) -> str | None:
        student, criterion = key
        record = self.folder.last_record(student)
        if record and criterion.startswith(FLAG):
            return subject(record, self._adjusted(record).flags, criterion.removeprefix(FLAG))
        return record.submission if record else None

    def publish(self, record: Record, *, rewrite: bool = False) -> None:
        student = record.result.student
        result = self._adjusted(record)
        content = (result.model_dump_json(indent=2) + "\n").encode("utf-8")
        if rewrite or content != read_if_there(self.folder.result_path(student)):
            self.folder.write(self.folder.report_path(student), self._report(result, record))
            # Last, so that an up-to-date result.json vouches for the report beside it.
            self.folder.write(self.folder.result_path(student), content)
        self.hold(result)

    def hold(self, result: Result) -> None:
        """Take a result whose files are written."""
        self.results[result.student] = result
        self._gradebook_rows[result.student] = gradebook_row(result, self.rubric)

    def sources(self, student: str) -> str:
        """What a student's files depend on here, besides their record and the grader's code."""
        return f"{self.class_sources} {student in self.similar} {self.marks.given(student)}"

    @cached_property
    def class_sources(self) -> str:
        folder = self.manifest.templates
        walk = os.walk(folder, followlinks=True) if folder else ()
        paths = sorted(Path(parent, name) for parent, _, names in walk for name in names)
        templates = {str(path): read_if_there(path) or b"" for path in paths}
        return submission_digest(self.rubric.model_dump_json().encode(), templates)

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
