"""What is the same for every notebook of one assignment: rubric, limits, Python, tests, data."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from grader.assignment.catalog import Assignment, criterion_files, find_assignment
from grader.assignment.rubric import Limits
from grader.errors import InputError
from grader.execution.environment import find_environment
from grader.execution.job import Job, Selection, Suite
from grader.intake.notebook import Cell, Notebook
from grader.intake.reading import Unreadable, read_notebook

if TYPE_CHECKING:
    from grader.assignment.dataset import Dataset


class Setting:
    """Quick to make: the data, and pandas with it, wait until a kernel parent is warming up."""

    def __init__(
        self,
        assignment: str | Path,
        *,
        data: str | Path | None = None,
        python: str | Path | None = None,
        cell_timeout: float | None = None,
        memory: int | None = None,
    ) -> None:
        self.assignment = find_assignment(assignment)
        self.rubric = self.assignment.rubric
        self.limits = _limits(self.rubric.limits, cell_timeout, memory)
        self.environment = find_environment(
            Path(python) if python else None, self.assignment.requirements
        )
        self.suite = _suite(self.assignment)
        self._data = data

    @cached_property
    def dataset(self) -> "Dataset | None":
        from grader.assignment.data import load_dataset

        return load_dataset(self.assignment, self._data)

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

    def load(self) -> None:
        """Read everything now, so that bad input stops the command and not one student."""
        dataset, _ = self.dataset, self.given
        if self.suite:
            from grader.execution.pytest_bridge.driver.testers import check_suite

            check_suite(self.suite, (dataset.file_name, dataset.content) if dataset else None)

    def job(self, notebook: Notebook, files: Mapping[str, bytes]) -> Job:
        dataset = self.dataset
        return Job(
            notebook=notebook,
            files=files,
            data_name=dataset.file_name if dataset else None,
            data=dataset.content if dataset else None,
            limits=self.limits,
            suite=self.suite,
        )


def _suite(assignment: Assignment) -> Suite | None:
    criteria = assignment.rubric.tested
    paths = {name: path for c in criteria for name, path in criterion_files(assignment, c).items()}
    try:
        files = {name: paths[name].read_bytes() for name in sorted(paths)}
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    # Hidden tests come last, so that a notebook cannot repeat their inputs to a visible one.
    names = sorted({(c.hidden, name, c.seconds) for c in criteria for name in c.tests})
    return Suite(files, tuple(Selection(*entry[1:]) for entry in names)) if names else None


def _limits(limits: Limits, cell_timeout: float | None, memory: int | None) -> Limits:
    values = limits.model_dump()
    if cell_timeout is not None:
        # One cell can only have its time if the notebook has at least as much.
        values["notebook_seconds"] = max(limits.notebook_seconds, cell_timeout)
        values["cell_seconds"] = cell_timeout
    if memory is not None:
        values["memory_mb"] = memory
    try:
        return Limits.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = "memory limit" if problem["loc"] == ("memory_mb",) else "cell timeout"
        raise InputError(f"The {name} cannot be {problem['input']}. {problem['msg']}.") from None


def _cells_of(path: Path | None) -> list[Cell] | None:
    if path is None:
        return None
    try:
        return read_notebook(path.read_bytes(), path.name).cells
    except (OSError, Unreadable) as error:
        raise InputError(f"Cannot read the assignment's {path}: {error}") from None
