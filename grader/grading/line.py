"""One submission of a batch, from its files to its report, reusing what is stored."""

import contextlib

from pydantic import ValidationError

from grader.evidence.facts import Facts
from grader.grading import marking
from grader.grading.kernels import Place
from grader.grading.outcomes import conclude, identify
from grader.grading.plan import Task
from grader.grading.publish import Publisher
from grader.grading.reuse import Keys
from grader.grading.setting import Setting
from grader.intake.reading import Unreadable, read_notebook
from grader.reports.notebook import render_notebook
from grader.results.folder import Record
from grader.results.register import evidence_terms
from grader.results.result import Flag, Result, tidy
from grader.results.settling import unmarked

_NOT_MARKED_AGAIN = Flag(
    kind="unverified",
    message="The output folder has no copy of this work, so it could not be marked again with the "
    "present data and rubric, and has its earlier points. Grade the download that holds it.",
)


class Line:
    """Shared by the batch's threads. It keeps nothing of a student but the keys in use."""

    def __init__(self, setting: Setting, keys: Keys, place: Place, publisher: Publisher):
        self.ran: set[str] = set()
        """The students whose notebooks were run, not reused."""
        self.keys_in_use: set[str] = set()
        self._setting = setting
        self._keys = keys
        self._place = place
        self._publisher = publisher
        self._store = publisher.folder.store

    def grade(self, task: Task) -> None:
        conclude(
            task.submission,
            self._setting.rubric,
            lambda: self._attempt(task),
            lambda result: self._publisher.add(self._record(task, result)),
        )

    def _attempt(self, task: Task) -> None:
        if task.evidence_for is not None:
            self._publisher.add(self._without_files(task))
            return
        submission = task.submission
        stored = self._store.facts(self._run_and_view(task)[1])
        facts = self._examine(task) if stored is None else Facts.model_validate(stored)
        name = submission.notebook_name or ""
        result = marking.mark(facts, self._setting.rubric, submission.student, name)
        record = self._record(task, identify(result, submission))
        record.run, record.view = self._run_and_view(task)
        self._publisher.add(record)

    def _without_files(self, task: Task) -> Record:
        """Mark the stored evidence if it still holds, or else keep the earlier points."""
        rubric, student = self._setting.rubric, task.submission.student
        last = self._publisher.folder.last_record(student)
        if last is None or last.submission != task.digest or not (last.run and last.view):
            raise Unreadable("The output folder has no copy of this work. Grade it again.")
        self.keys_in_use.update((last.run, last.view))
        facts = None
        if task.evidence_for == evidence_terms(rubric) and self._keys.is_on_this_data(last.run):
            with contextlib.suppress(ValidationError):
                facts = Facts.model_validate(self._store.facts(last.view))
        if facts:
            result = marking.mark(facts, rubric, student, last.result.notebook or "")
        else:
            earlier = {(each.id, tidy(each.max_points)): each for each in last.result.criteria}
            criteria = [
                earlier.get((each.id, tidy(each.points))) or unmarked(each, waits=True)
                for each in rubric.criteria
            ]
            again = {_NOT_MARKED_AGAIN.message, *(message for _, message in task.submission.flags)}
            flags = [flag for flag in last.result.flags if flag.message not in again]
            result = last.result.model_copy(
                update={
                    "criteria": criteria,
                    "max_score": rubric.max_score,
                    "flags": [*flags, _NOT_MARKED_AGAIN],
                }
            )
        result = identify(result, task.submission)
        return Record(result=result, submission=task.digest, run=last.run, view=last.view)

    def _examine(self, task: Task) -> Facts:
        setting = self._setting
        content, files = task.submission.load()
        notebook = read_notebook(content, task.submission.notebook_name or "")
        run_key, view_key = self._run_and_view(task)
        run = self._store.run(run_key)
        if run is None:
            run = self._place.run(setting.job(notebook, files))
            self._store.put_run(run_key, run)
            self.ran.add(task.submission.student)
        facts = marking.gather(notebook, run, setting.rubric, setting.dataset, setting.given)
        self._store.put_view(
            view_key,
            facts.model_dump(mode="json"),
            render_notebook(run.cells),
            {cell.number: cell.first_line for cell in run.cells},
        )
        return facts

    def _run_and_view(self, task: Task) -> tuple[str, str]:
        run = self._keys.run(self._keys.job(task.digest, task.submission.notebook_name or ""))
        view = self._keys.view(run)
        self.keys_in_use.update((run, view))
        return run, view

    def _record(self, task: Task, result: Result) -> Record:
        dataset = self._setting.dataset
        result.practice_data = bool(dataset and dataset.practice)
        return Record(result=result, submission=task.digest)
