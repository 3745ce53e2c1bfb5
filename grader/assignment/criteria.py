"""A rubric's criterion, the registry of its possible checks, and the types of their parameters."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from grader.definitions import FAMILIES, METRICS, Registry

if TYPE_CHECKING:
    from grader.assignment.dataset import Dataset
    from grader.assignment.rubric import Rubric


def one_of(words: Callable[[], Iterable[str]]) -> Any:
    """The annotation for a name from a table that plug-ins extend, and that is read when needed."""

    class OneOf(AfterValidator):
        def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
            return {"type": "string", "enum": list(words())}

    def validate(word: str) -> str:
        if word not in (known := list(words())):
            raise ValueError(f"{word!r:.60} is not one of {', '.join(known)}")
        return word

    return OneOf(validate)


def beside_the_rubric(name: str) -> str:
    path = PureWindowsPath(name)  # Which reads both kinds of slash.
    if path.anchor or ".." in path.parts or not path.parts or "\0" in name:
        raise ValueError("must be a path inside the rubric's folder, such as hw1/test_hw1.py")
    return path.as_posix()


def names_test(name: str, test: str) -> bool:
    """Whether a name in a rubric, of a file, class, function or case, takes in this pytest id."""
    return test == name or test.startswith((f"{name}::", f"{name}["))


Points = Annotated[float, Field(ge=0, le=10_000, strict=True)]
LeakKind = Literal[
    "preprocessing", "preprocessing_cv", "train_on_test", "resampling", "target", "future", "tuning"
]
FamilyName = Annotated[str, one_of(lambda: (f.name for f in FAMILIES.values() if f.tasks))]
MetricName = Annotated[str, one_of(lambda: METRICS)]
ScoreMetricName = Annotated[str, one_of(lambda: (m.name for m in METRICS.values() if m.compute))]
"""The name of a metric that the grader can compute itself."""
InstructorFile = Annotated[str, AfterValidator(beside_the_rubric)]
"""A path from the rubric's folder."""


class Entry(BaseModel):
    """Any mapping in a rubric. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Criterion(Entry):
    """An entry of a rubric's `criteria`: all that can be known of it without a notebook.

    `grader.checks.base.Check` adds how it is judged, described and drafted.
    """

    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)
    title: str = Field(min_length=1)
    points: Points
    hint: str | None = Field(None, description="Replaces the built-in hint.")
    bonus: bool = Field(False, description="Earns points without adding to the maximum.")
    hidden: bool = Field(False, description="Left out of what is released to students.")
    check: str

    tasks: ClassVar[tuple[str, ...] | None] = None
    """The tasks that it fits. None fits any, and a rubric with no task."""
    needs_data: ClassVar[bool] = False
    """Whatever the task, the rubric must have `data`."""
    by_hand: ClassVar[bool] = False
    """The instructor gives its points."""

    @classmethod
    def check_name(cls) -> str:
        """What rubrics write after `check:`."""
        return str(get_args(cls.model_fields["check"].annotation)[0])

    def problems(self, rubric: Rubric) -> Iterable[str]:
        """Reasons why no notebook could meet it. With any, the rubric does not load."""
        return ()

    def needed_files(self) -> Sequence[str]:
        """The instructor's files that judging it needs, by path from the rubric's folder."""
        return ()

    def secret_files(self) -> Sequence[str]:
        """Those of its files that students must not get if it is hidden."""
        return self.needed_files()

    def check_files(self, files: Mapping[str, bytes], dataset: Dataset | None) -> None:
        """Raise an `InputError` if its files, or the data, cannot be used to judge it."""

    def for_students(self) -> Self:
        """The criterion as it is released: without what would give its answer away."""
        return self

    def written_files(self) -> Sequence[str]:
        """The names of the files that a notebook must write for it."""
        return ()

    def test_names(self) -> Sequence[str]:
        """The instructor's pytest tests that must be run for it."""
        return ()

    def definitions(self) -> Iterator[tuple[str, Registry[Any], str]]:
        """The families and metrics that it names: each with its key and its registry."""
        for key, registry in (("family", FAMILIES), ("metric", METRICS), ("metrics", METRICS)):
            value = getattr(self, key, None)
            for name in value if isinstance(value, list | tuple) else [value]:
                if isinstance(name, str) and name in registry:
                    yield key, registry, name


class StoredCriterion(Criterion):
    """A criterion of an output folder that its check no longer accepts, or whose check is gone."""

    model_config = ConfigDict(extra="allow")


def _is_check(value: object) -> bool:
    return (
        isinstance(value, type)
        and issubclass(value, Criterion)
        and hasattr(value, "judge")
        and not inspect.isabstract(value)
        and len(get_args(value.model_fields["check"].annotation)) == 1
    )


CHECKS: Registry[type[Criterion]] = Registry(
    "grader.checks", "check", _is_check, name_of=lambda check: check.check_name()
)
