"""What every check is: its base class, what it reads and what it decides."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, cast

import pydantic

from grader.assignment.criteria import Criterion
from grader.assignment.rubric import Rubric
from grader.definitions import TASKS
from grader.results.result import LeakStep

if TYPE_CHECKING:  # Loading a rubric loads its checks, and must not load numpy.
    from grader.evidence.facts import Facts

SUPERVISED = tuple(task.name for task in TASKS.values() if task.supervised)
CLUSTERING = tuple(task.name for task in TASKS.values() if task.finds_clusters)
MODELLING = SUPERVISED + CLUSTERING


@pydantic.dataclasses.dataclass(frozen=True)
class Outcome:
    """What a check decides about one notebook."""

    share: Annotated[float, pydantic.Field(ge=0, le=1)]
    """The share of the criterion's points that is earned."""
    message: str
    hint: str = ""
    cells: Sequence[int] = ()
    remarks: Sequence[str] = ()
    """Advice that costs nothing."""
    review: bool = False
    """The evidence is unclear: a person should look."""
    unseen: bool = False
    """Points are lost for work that was not seen. If some could not be watched, a person looks."""
    lines: Sequence[tuple[int, int]] = ()
    """The cell and line of each statement at fault, to be quoted."""
    steps: Sequence[LeakStep] = ()
    """The steps of a leak, to be drawn."""
    value: float | None = None
    """A score on which students can be ranked."""

    @property
    def is_full(self) -> bool:
        """Whether all the points are earned, allowing for rounding in a sum of shares."""
        return self.share >= 1 - 1e-9


@dataclass(frozen=True)
class Context:
    """What a check reads when it judges a notebook."""

    facts: Facts
    rubric: Rubric
    outcome_of: Callable[[Criterion], Outcome]
    """Gives the outcome of another of the rubric's criteria."""
    files: Mapping[str, bytes]
    """The instructor's files that criteria need, by path from the rubric's folder."""


class Step(StrEnum):
    """A heading of a drafted handout and starter."""

    LOAD = "Load the data"
    EXPLORE = "Explore"
    PREPARE = "Prepare"
    FIT = "Fit the models"
    EVALUATE = "Evaluate"
    DISCUSS = "Discuss"


@dataclass(frozen=True)
class Proposal:
    """A criterion that a check offers for a drafted rubric."""

    id: str
    title: str
    weight: float
    """Its points, before the rubric's are scaled to 100. A model weighs 5."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    comment: str = ""
    """Where its figures come from, for the teacher."""
    position: int | None = None
    """Its place in the rubric, if that is not its check's `position`."""


@dataclass(frozen=True)
class DraftContext:
    """What a check reads when `grader new` drafts a rubric from a solution."""

    facts: Facts
    rubric: Rubric
    """It has the task and the data, but not yet the drafted criteria."""
    families: Sequence[str]
    """The families of the solution's models."""
    metric: str
    """The metric by which models are best compared on this data."""
    imbalanced: bool
    """One class is much rarer than another."""
    margin: Callable[[str], tuple[float, str] | None]
    """Gives the margin below par that a family's correct work needs, and how it was measured."""
    judge: Callable[[type[Check], Proposal], Outcome]
    """Gives what the solution would earn for a proposal."""
    drafted: set[str] = field(default_factory=set)
    """The ids that the rubric has so far."""
    notes: list[str] = field(default_factory=list)
    """Add what the teacher should know of things that are not asked for."""


class Check(Criterion):
    """The class of a criterion. Its fields are the parameters that a rubric gives it.

    A subclass declares `check: Literal["NAME"]`, and has an entry point in `grader.checks`.
    """

    position: ClassVar[int] = 1000
    """Drafted criteria are listed by this number, lowest first."""
    step: ClassVar[Step | None] = None
    """Where a drafted handout asks for it, besides in its table of points."""
    equal_points: ClassVar[bool] = False
    """Rounding must leave all its drafted criteria worth the same."""
    about_real_data: ClassVar[bool] = False
    """A reference may fail it on practice data."""

    @abstractmethod
    def judge(self, context: Context) -> Outcome:
        """Decide what the notebook earns."""

    def describe(self, rubric: Rubric) -> str:
        """Tell students what earns the points, without giving away a result."""
        return f"{self.title}."

    def handout_step(self, rubric: Rubric) -> Step | None:
        """The `step` of this criterion, for a check whose parameters can change it."""
        return self.step

    def handout_note(self, rubric: Rubric) -> str:
        """A paragraph for below the handout's table of points. A repeated one is shown once."""
        return ""

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterable[Proposal]:
        """Offer criteria that ask for what the solution does. Those that it fails are dropped."""
        return ()

    def worth(self, points: int) -> dict[str, Any]:
        """The keys that change when a drafted criterion's weight becomes its points."""
        return {"points": points}


def checks_of(rubric: Rubric) -> Sequence[Check]:
    """A loaded rubric's criteria, typed as the checks that they are."""
    return cast("Sequence[Check]", rubric.criteria)
