"""An assignment with all that is the same for its notebooks: limits, tests, data and texts."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader.assignment.catalog import Assignment, criterion_files, find_assignment
from grader.assignment.criteria import Criterion
from grader.checks.pytest_tests import Pytest
from grader.errors import InputError
from grader.execution.executor import Executor
from grader.execution.job import Job, Selection, Suite
from grader.execution.pytest_bridge.driver.processes import check_suite
from grader.grading.options import Options
from grader.grading.template import LoadedTemplate
from grader.intake.notebook import Cell, Notebook
from grader.intake.reading import Unreadable, read_notebook
from grader.intake.submission import Submission

if TYPE_CHECKING:
    from grader.assignment.dataset import Dataset


class LoadedAssignment:
    """An assignment and its files. The data, and pandas with it, is only loaded when needed."""

    def __init__(self, name: str | Path, options: Options) -> None:
        self.assignment = find_assignment(name)
        self.rubric = self.assignment.rubric
        self.options = options
        self.limits = options.limits(self.rubric.limits)
        self.files = _read_files(self.assignment, self.rubric.criteria)
        """The instructor's files that the criteria need."""
        self.suite = _suite(self.assignment)
        self.template = None
        if template := self.rubric.template:
            self.template = LoadedTemplate(self.assignment, template, self.starter, self.files)
            self.suite = self.template.with_own_tests(self.suite)

    @cached_property
    def dataset(self) -> "Dataset | None":
        if self.rubric.data is None and self.options.data is None:
            return None
        from grader.assignment.data import load_dataset

        return load_dataset(self.assignment, self.options.data)

    @property
    def data_files(self) -> dict[str, bytes]:
        return self.dataset.files if self.dataset else {}

    @cached_property
    def starter(self) -> list[Cell]:
        return _cells_of(self.assignment.starter) or []

    @cached_property
    def reference(self) -> list[Cell] | None:
        return _cells_of(self.assignment.reference)

    @cached_property
    def given(self) -> list[str]:
        """The text that every student got: each cell of the starter, and the handout."""
        texts = [cell.source for cell in self.starter]
        if handout := self.assignment.handout:
            texts.append(handout.read_text(encoding="utf-8-sig", errors="replace"))
        return texts

    def load(self, executor: Executor | None = None) -> None:
        """Read everything now, so that bad input stops the command and not one student."""
        data_files, _ = self.data_files, self.given
        for criterion in self.rubric.criteria:
            criterion.check_files(self.files, self.dataset)
        if self.suite:
            check_suite(self.suite, data_files, executor.pytest_pool if executor else None)

    def read(self, submission: Submission) -> tuple[Notebook, dict[str, bytes]]:
        """The notebook as it will run, and the files beside it. Raises `Unreadable`."""
        content, files = submission.load()
        notebook = read_notebook(content, submission.notebook_name or "")
        return self.template.restore(notebook, files) if self.template else notebook, files

    def job(self, notebook: Notebook, files: Mapping[str, bytes]) -> Job:
        job = Job(
            notebook,
            files,
            data_files=self.data_files,
            limits=self.limits,
            suite=self.suite,
            wanted_files=self.rubric.written_files,
        )
        return self.template.complete(job) if self.template else job


def _read_files(assignment: Assignment, criteria: Iterable[Criterion]) -> dict[str, bytes]:
    paths = {name: path for c in criteria for name, path in criterion_files(assignment, c).items()}
    try:
        return {name: paths[name].read_bytes() for name in sorted(paths)}
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _suite(assignment: Assignment) -> Suite | None:
    criteria = assignment.rubric.criteria_of(Pytest)
    files = _read_files(assignment, criteria)
    # Hidden tests come last, so that a notebook cannot repeat their inputs to a visible one.
    names = sorted({(c.hidden, name, c.seconds) for c in criteria for name in c.tests})
    return Suite(files, tuple(Selection(*entry[1:]) for entry in names)) if names else None


def _cells_of(path: Path | None) -> list[Cell] | None:
    if path is None:
        return None
    try:
        return read_notebook(path.read_bytes(), path.name).cells
    except (OSError, Unreadable) as error:
        raise InputError(f"Cannot read the assignment's {path}: {error}") from None
