"""Grades one student of a batch, reusing what the output folder has stored."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic import ValidationError

from grader.environments.executor import chosen_again, switched_off
from grader.evidence.facts import Facts
from grader.execution.code_only import active_cells, carried_over
from grader.execution.executor import Executor
from grader.execution.job import Job
from grader.execution.run import Run
from grader.grading import marking
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.pipeline import Cache, examine, identify, with_retry
from grader.grading.plan import PlannedSubmission
from grader.grading.publish import Publisher
from grader.grading.reuse import Keys
from grader.intake.notebook import Cell
from grader.intake.reading import Unreadable
from grader.marks.adjustments import unmarked
from grader.reports.notebook_html import render_notebook
from grader.results.folder import Record
from grader.results.register import evidence_terms
from grader.results.result import Flag, Result, tidy
from grader.results.store import Store

_NOT_MARKED_AGAIN = Flag(
    kind="unverified",
    message="The output folder has no copy of this work, so it could not be marked again with the "
    "present data and rubric, and has its earlier points. Grade the download that holds it.",
)


@dataclass
class _StoreCache(Cache):
    """One submission's run and facts in the output folder's store."""

    store: Store
    keys: Keys
    run_key: str
    view_key: str
    last: Record | None
    chooses_libraries: bool
    has_run: bool = False
    refits: list[str] = field(default_factory=list)

    def run(self, job: Job, execute: Callable[[Job], Run]) -> Run:
        run = self.store.run(self.run_key)
        if run is None or run.not_installed:  # They may install this time.
            code = self.keys.code(job)
            if (run := self._run_of_same_code(job, code)) is None:
                run, self.has_run = execute(job), True
            self.store.put_run(self.run_key, run, code, active_cells(job))
        return run

    def _run_of_same_code(self, job: Job, code: str) -> Run | None:
        found = self.last and self.last.run and self.store.run_of_code(self.last.run, code)
        if not found or found[0].not_installed:
            return None
        run = carried_over(*found, job)
        return chosen_again(job.notebook, run) if self.chooses_libraries else run

    def refit(self, job: Job, execute: Callable[[Job], Run]) -> Run:
        self.refits.append(key := self.keys.code(job))
        if (run := self.store.run(key)) is None:
            self.store.put_run(key, run := execute(job))
        return run

    def facts(self) -> Facts | None:
        stored = self.store.facts(self.view_key)
        facts = None if stored is None else Facts.model_validate(stored)
        return None if facts and facts.not_installed else facts

    def keep_facts(self, facts: Facts, cells: list[Cell]) -> None:
        first_lines = {cell.number: cell.first_line for cell in cells}
        self.store.put_view(
            self.view_key, facts.model_dump(mode="json"), render_notebook(cells), first_lines
        )


class StudentGrader:
    """Grades and publishes one student of a batch at a time, from any number of threads."""

    def __init__(
        self, loaded: LoadedAssignment, keys: Keys, executor: Executor, publisher: Publisher
    ):
        self.ran: set[str] = set()
        """The students whose notebooks were run, not reused."""
        self.keys_in_use: set[str] = set()
        self._loaded = loaded
        self._keys = keys
        self._executor = executor
        self._publisher = publisher
        self._store = publisher.folder.store
        given = loaded.options.python or loaded.assignment.requirements
        self._chooses_libraries = not (given or switched_off())

    def grade(self, planned: PlannedSubmission) -> None:
        with_retry(
            planned.submission,
            self._loaded.rubric,
            lambda: self._attempt(planned),
            lambda result: self._add_unmarked(planned, result),
        )

    def _attempt(self, planned: PlannedSubmission) -> None:
        if planned.evidence_for is not None:
            self._publisher.add(self._without_files(planned))
            return
        submission = planned.submission
        run = self._keys.run(self._keys.job(planned.digest, submission.notebook_name or ""))
        view = self._keys.view(run)
        self.keys_in_use.update((run, view))
        sources = self._keys.record(view, submission)
        if sources and (keys := self._publisher.keep(submission.student, sources)):
            self.keys_in_use.update(keys)
            return
        last = self._publisher.folder.last_record(submission.student)
        cache = _StoreCache(self._store, self._keys, run, view, last, self._chooses_libraries)
        try:
            examined = examine(submission, self._loaded, self._executor, cache)
        finally:
            if cache.has_run:
                self.ran.add(submission.student)
        refits = cache.refits or (last.refits if last and last.view == view else [])
        self.keys_in_use.update(refits)
        record = Record(
            result=examined.result, submission=planned.digest, run=run, view=view, refits=refits
        )
        may_install = examined.facts and examined.facts.not_installed
        self._publisher.add(record, "" if may_install else sources)

    def _without_files(self, planned: PlannedSubmission) -> Record:
        """Mark the stored evidence if it still holds, or else keep the earlier points."""
        rubric, student = self._loaded.rubric, planned.submission.student
        last = self._publisher.folder.last_record(student)
        if last is None or last.submission != planned.digest or not (last.run and last.view):
            raise Unreadable("The output folder has no copy of this work. Grade it again.")
        self.keys_in_use.update((last.run, last.view))
        facts = None
        if planned.evidence_for == evidence_terms(rubric) and self._keys.is_on_this_data(last.run):
            with contextlib.suppress(ValidationError):
                facts = Facts.model_validate(self._store.facts(last.view))
        if facts:
            name = last.result.notebook or ""
            result = marking.mark(facts, rubric, student, name, self._loaded.files)
        else:
            earlier = {(each.id, tidy(each.max_points)): each for each in last.result.criteria}
            criteria = [
                earlier.get((each.id, tidy(each.points))) or unmarked(each, waits=True)
                for each in rubric.criteria
            ]
            again = {
                _NOT_MARKED_AGAIN.message,
                *(message for _, message in planned.submission.flags),
            }
            flags = [flag for flag in last.result.flags if flag.message not in again]
            result = last.result.model_copy(
                update={
                    "criteria": criteria,
                    "max_score": rubric.max_score,
                    "flags": [*flags, _NOT_MARKED_AGAIN],
                }
            )
        result = identify(result, planned.submission)
        return Record(result=result, submission=planned.digest, run=last.run, view=last.view)

    def _add_unmarked(self, planned: PlannedSubmission, result: Result) -> None:
        dataset = self._loaded.dataset
        result.practice_data = bool(dataset and dataset.practice)
        self._publisher.add(Record(result=result, submission=planned.digest))
