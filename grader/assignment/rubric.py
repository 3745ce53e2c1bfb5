"""The rubric: data, limits, criteria and points."""

import math
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from pathlib import PureWindowsPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from grader.assignment.criteria import Criterion, Entry, Pytest
from grader.assignment.families import TASK_FAMILIES, Task

FORMAT = 1
GRADEBOOK_COLUMNS = frozenset({"student", "status", "score", "max_score", "late_penalty"})

_METRICS: dict[Task, set[str]] = {
    "regression": {"r2", "mae", "mse", "rmse"},
    "classification": {
        *("accuracy", "balanced_accuracy", "precision", "recall", "f1", "confusion_matrix")
    },
    "clustering": {"inertia", "silhouette"},
    "functions": set(),
}


def _file_name(name: str) -> str:
    if name in ("", "..") or "\0" in name or PureWindowsPath(name).name != name:
        raise ValueError("must be a file's name, with no folder")
    return name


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


class DataSpec(Entry):
    file: FileName = Field(description="The name under which students get the data.")
    target: str | None = Field(None, min_length=1, description="The column to predict.")
    ignore: list[str] = Field([], description="Columns that are not features, such as ids.")
    url: str | None = Field(None, pattern=r"^https?://\S+$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")
    from_sklearn: SklearnCopy | None = Field(None, description="Builds the file, in place of url.")
    practice: FileName | None = Field(
        None, description="Simulated data in the assignment's folder."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.url and not self.sha256:
            raise ValueError("url needs sha256, so that everyone is marked on the same data")
        if self.url and self.from_sklearn:
            raise ValueError("give url or from_sklearn, not both")
        if self.target in self.ignore:
            raise ValueError(f"ignore lists the target, {self.target!r}")
        if self.practice == self.file:
            raise ValueError("practice and file must be different files")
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


class Rubric(Entry):
    format: Literal[1]
    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)
    title: str
    task: Task
    data: DataSpec | None = None
    limits: Limits = Limits()
    requirements: str | None = Field(None, description="A requirements file for the notebooks.")
    due: datetime | None = Field(None, description="A date alone means the end of that day.")
    late_penalty: LatePenalty | None = None
    criteria: list[Criterion] = Field(min_length=1, max_length=200)

    @property
    def max_score(self) -> float:
        return sum(criterion.points for criterion in self.criteria if not criterion.bonus)

    @property
    def tested(self) -> list[Pytest]:
        """The criteria that pytest marks."""
        return [criterion for criterion in self.criteria if isinstance(criterion, Pytest)]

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
    def _is_consistent(self) -> Self:
        problems = [*self._data_problems(), *self._criteria_problems(), *self._secrecy_problems()]
        if self.late_penalty and self.late_penalty.per_day and self.due is None:
            problems.append("late_penalty: per_day needs due")
        if self.max_score <= 0:
            problems.append("criteria: the points, without bonuses, add up to 0")
        if problems:
            raise ValueError("\n".join(problems))
        return self

    def _data_problems(self) -> Iterator[str]:
        if self.data is None:
            if self.task != "functions":
                yield f"data: a {self.task} task needs it"
        elif self.data.target is None and self.task in ("regression", "classification"):
            yield f"data: target: a {self.task} task needs it"

    def _secrecy_problems(self) -> Iterator[str]:
        released = {
            file.lower(): criterion.id
            for criterion in self.tested
            if not criterion.hidden
            for file in (*criterion.test_files, *criterion.files)
        }
        for criterion in self.tested:
            for file in criterion.test_files:
                if criterion.hidden and file.lower() in released:
                    yield (
                        f"criterion {criterion.id!r}: tests: students get {file} for "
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
            if criterion.check == "class_balance" and self.task != "classification":
                yield f"{entry}: check: class_balance does not fit a {self.task} task"
            for field, fitting in (
                ("family", TASK_FAMILIES[self.task]),
                ("metric", _METRICS[self.task]),
                ("metrics", _METRICS[self.task]),
            ):
                value = getattr(criterion, field, None) or []
                for word in [value] if isinstance(value, str) else value:
                    if word not in fitting:
                        yield f"{entry}: {field}: {word} does not fit a {self.task} task"
