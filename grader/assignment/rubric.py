"""The rubric: data, limits, criteria and points."""

import math
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from importlib.metadata import Distribution, distribution
from pathlib import PureWindowsPath
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from grader.assignment.criteria import CHECKS, Criterion, Entry, StoredCriterion, one_of
from grader.assignment.template import Template
from grader.definitions import TASKS, task_named
from grader.errors import InputError

FORMAT = 1
MAX_CRITERIA = 200
MAX_DATA_FILES = 50
GRADEBOOK_COLUMNS = frozenset({"student", "status", "score", "max_score", "late_penalty"})
STORED = {"stored": True}
"""The validation context for an output folder's rubric, which opens even if now impossible."""

C = TypeVar("C", bound=Criterion)


def _file_name(name: str) -> str:
    if name in ("", "..") or "\0" in name or PureWindowsPath(name).name != name:
        raise ValueError("must be a file's name, with no folder")
    return name


def _requirement(text: str) -> str:
    from packaging.requirements import Requirement

    if Requirement(text).url:
        raise ValueError("name a package and its version, not an address")
    return text


FileName = Annotated[str, Field(max_length=200), AfterValidator(_file_name)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]


class SklearnCopy(Entry):
    """How to lay out, as a CSV file, one of the data sets that scikit-learn ships."""

    dataset: Literal["breast_cancer", "diabetes", "digits", "iris", "wine"]
    columns: list[str] = Field(
        description='The header. "" is an empty column; apart from it, row_number and label, '
        "the names go to scikit-learn's features in order."
    )
    row_number: str | None = Field(None, description="The column that counts rows from 1.")
    label: str = Field(description="The column that holds scikit-learn's target.")
    labels: list[str] = Field([], description="What to write for class 0, class 1 and so on.")

    @model_validator(mode="after")
    def _names_are_columns(self) -> Self:
        for key, name in (("row_number", self.row_number), ("label", self.label)):
            if name is not None and name not in self.columns:
                raise ValueError(f"{key} is {name!r}, which columns does not list")
        return self


class DataFile(Entry):
    """A file that students get, and where it is published."""

    file: FileName = Field(description="The name under which students get it.")
    url: str | None = Field(None, pattern=r"^https?://\S+$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")

    @model_validator(mode="after")
    def _has_checksum(self) -> Self:
        if self.url and not self.sha256:
            raise ValueError("url needs sha256, so that everyone is marked on the same data")
        return self


def _bare_name(entry: object) -> object:
    return {"file": entry} if isinstance(entry, str) else entry


class DataSpec(DataFile):
    """The table that is analysed, and the other files that notebooks get."""

    target: str | None = Field(None, min_length=1, description="The column to predict.")
    ignore: list[str] = Field([], description="Columns that are not features, such as ids.")
    time: str | None = Field(
        None, min_length=1, description="The rows are a series in this column's order."
    )
    day_first: bool | None = Field(
        None, description="Whether 01/02/2027 is in February. Needed only if no date shows it."
    )
    files: list[
        Annotated[DataFile, BeforeValidator(_bare_name, json_schema_input_type=str | DataFile)]
    ] = Field([], max_length=MAX_DATA_FILES, description="Other files that notebooks get.")
    from_sklearn: SklearnCopy | None = Field(None, description="Builds the file, in place of url.")
    practice: FileName | None = Field(
        None, description="Simulated data in the assignment's folder."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.url and self.from_sklearn:
            raise ValueError("give url or from_sklearn, not both")
        if self.target in self.ignore:
            raise ValueError(f"ignore lists the target, {self.target!r}")
        if self.practice == self.file:
            raise ValueError("practice and file must be different files")
        if self.time is not None and self.time == self.target:
            raise ValueError("time and target must be different columns")
        names = [self.file.lower(), *(entry.file.lower() for entry in self.files)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"files: {twice[0]} is named twice")
        return self


class Limits(Entry):
    cell_seconds: float = Field(300, gt=0, description="CPU time for one cell.")
    notebook_seconds: float = Field(1200, gt=0, description="CPU time for the notebook.")
    memory_mb: int = Field(4096, gt=0)


class LatePenalty(Entry):
    share: Share = Field(description="The share of the score that late work loses: 0.1 is 10%.")
    per_day: bool = Field(False, description="Lose it again for each day begun after `due`.")
    at_most: Share = Field(1, description="The largest share that can be lost.")

    @model_validator(mode="before")
    @classmethod
    def _bare_share(cls, value: object) -> object:
        return {"share": value} if isinstance(value, int | float | str) else value


def _as_its_check(entry: object, info: ValidationInfo) -> object:
    """Validate a criterion by the class that its `check` names."""
    if not isinstance(entry, dict):
        return entry
    try:
        name = entry.get("check")
        if name is None:
            raise ValueError("check: this key is required")
        if not isinstance(name, str) or name not in CHECKS:
            raise ValueError(
                f"check: {name!r:.60} is not one of {', '.join(CHECKS)}; if it comes from a "
                "plug-in, install that"
            )
        return CHECKS[name].model_validate(entry)
    except (ValueError, InputError):
        if info.context != STORED:
            raise
        return StoredCriterion.model_validate(entry)


class Rubric(Entry):
    """How an assignment is marked."""

    format: Literal[1]
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)
    title: str
    task: Annotated[str, one_of(lambda: TASKS)] = Field(
        task_named(None).name, description="May be left out when no criterion needs one."
    )
    data: DataSpec | None = None
    limits: Limits = Limits()
    requirements: str | None = Field(None, description="A requirements file for the notebooks.")
    packages: dict[
        Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")],
        Annotated[str, AfterValidator(_requirement)],
    ] = Field({}, description="More packages for notebooks that import them, by import name.")
    template: Template | None = Field(None, description="Written by `grader import`.")
    due: datetime | None = Field(None, description="A date alone means the end of that day.")
    late_penalty: LatePenalty | None = None
    criteria: list[Annotated[SerializeAsAny[Criterion], BeforeValidator(_as_its_check)]] = Field(
        min_length=1, max_length=MAX_CRITERIA
    )

    @property
    def max_score(self) -> float:
        return sum(criterion.points for criterion in self.criteria if not criterion.bonus)

    @property
    def test_names(self) -> list[str]:
        """The instructor's pytest tests that must be run."""
        return sorted({name for criterion in self.criteria for name in criterion.test_names()})

    @property
    def written_files(self) -> tuple[str, ...]:
        """The names of the files that notebooks must write."""
        return tuple(sorted({name for c in self.criteria for name in c.written_files()}))

    def criteria_of(self, check: type[C]) -> list[C]:
        """The criteria that use a check."""
        return [criterion for criterion in self.criteria if isinstance(criterion, check)]

    def days_late(self, marked_late: bool, submitted_at: datetime | None, lms_days: int = 0) -> int:
        """Days begun after `due`; at least as many as the LMS counts, or one for its late mark."""
        least = max(int(marked_late), lms_days)
        if self.due is None or submitted_at is None:
            return least
        due = self.due.replace(second=59, microsecond=999_999)  # 23:59 lasts a minute
        if submitted_at.tzinfo is None:  # an LMS writes the course's own clock time
            due = due.replace(tzinfo=None)
        elif due.tzinfo is None:
            due = due.astimezone()
        return max(least, math.ceil((submitted_at - due) / timedelta(days=1)))

    def late_share(
        self, marked_late: bool, submitted_at: datetime | None, lms_days: int = 0
    ) -> float:
        """The share of its score that a submission loses for being late."""
        penalty, days = self.late_penalty, self.days_late(marked_late, submitted_at, lms_days)
        if penalty is None or not days:
            return 0.0
        return min(penalty.at_most, penalty.share * (days if penalty.per_day else 1))

    @field_validator("due", mode="before")
    @classmethod
    def _end_of_day(cls, value: object) -> object:
        if value is None:
            return None
        if not isinstance(value, date | str) or not re.match(r"[12]\d{3}-\d\d-\d\d", str(value)):
            raise ValueError("write it as 2027-03-01 or 2027-03-01 17:00")
        return f"{value} 23:59" if len(str(value)) == len("2027-03-01") else value

    @model_validator(mode="after")
    def _is_consistent(self, info: ValidationInfo) -> Self:
        if info.context == STORED:
            return self
        problems = [*self._data_problems(), *self._criteria_problems(), *self._secrecy_problems()]
        if self.late_penalty and self.late_penalty.per_day and self.due is None:
            problems.append("late_penalty: per_day needs due")
        if self.packages and self.requirements:
            problems.append("packages: with requirements, list them in that file instead")
        if self.max_score <= 0:
            problems.append("criteria: the points, without bonuses, add up to 0")
        if problems:
            raise ValueError("\n".join(problems))
        return self

    def _data_problems(self) -> Iterator[str]:
        task = TASKS[self.task]
        if self.data is None:
            if task.needs_data:
                yield f"data: a {self.task} task needs it"
        elif self.data.target is None and task.supervised:
            yield f"data: target: a {self.task} task needs it"

    def _secrecy_problems(self) -> Iterator[str]:
        released = {
            file.lower(): criterion.id
            for criterion in self.criteria
            if not criterion.hidden
            for file in criterion.needed_files()
        }
        for criterion in self.criteria:
            for file in criterion.secret_files():
                if criterion.hidden and file.lower() in released:
                    yield (
                        f"criterion {criterion.id!r}: students get {file} for "
                        f"{released[file.lower()]!r}; put hidden tests in a file of their own"
                    )

    def _criteria_problems(self) -> Iterator[str]:
        seen: set[str] = set()
        for criterion in self.criteria:
            entry, key = f"criterion {criterion.id!r}", criterion.id.lower()
            if key in seen:
                yield f"{entry}: id: another criterion has it too"
            if key in GRADEBOOK_COLUMNS:
                yield f"{entry}: id: the gradebook has a column of that name; choose another"
            seen.add(key)
            for problem in list(self._misfits(criterion)) or criterion.problems(self):
                yield f"{entry}: {problem}"

    def _misfits(self, criterion: Criterion) -> Iterator[str]:
        """The ways in which a criterion does not fit the task or the data."""
        if criterion.tasks is not None and self.task not in criterion.tasks:
            if "task" in self.model_fields_set:
                yield f"check: {criterion.check} does not fit a {self.task} task"
            else:
                yield f"check: {criterion.check} needs a task: {', '.join(criterion.tasks)}"
            return
        if criterion.needs_data and self.data is None:
            yield f"check: {criterion.check} needs the rubric to have data"
        for key, registry, name in criterion.definitions():
            if self.task not in registry[name].tasks:
                yield f"{key}: {name} does not fit a {self.task} task"


def plugins_used(rubric: Rubric) -> list[Distribution]:
    """The other packages whose checks, families or metrics a rubric names."""
    plugins = {CHECKS.plugin_of(criterion.check) for criterion in rubric.criteria}
    for criterion in rubric.criteria:
        plugins |= {registry.plugin_of(name) for _, registry, name in criterion.definitions()}
    return [distribution(plugin.distribution) for plugin in sorted(filter(None, plugins))]
