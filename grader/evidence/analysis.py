"""What the trace shows of a notebook's work on the data."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from grader.evidence.facts import DataFacts, TaskFacts

if TYPE_CHECKING:
    from grader.evidence.exploration import DataExploration


@dataclass(frozen=True)
class Analysis:
    """The facts that need data. They are empty for an assignment that has none."""

    data: DataFacts = field(default_factory=DataFacts)
    modelling: TaskFacts = field(default_factory=TaskFacts)
    explored: "DataExploration | None" = None
    calls: tuple[int, int] = (0, 0)
    complete: bool = True
