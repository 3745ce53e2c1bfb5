"""The result of grading one submission: what `result.json` holds and every report shows."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, PlainSerializer

from grader.evidence.explained_error import ExplainedError


def tidy(points: float) -> int | float:
    """Points as people write them: 5, not 5.0, and two decimals at most."""
    rounded = round(float(points), 2)
    return int(rounded) if rounded.is_integer() else rounded


Points = Annotated[float, PlainSerializer(tidy)]

DOUBTFUL = (
    "environment",
    "unreached",
    "unobserved",
    "limit",
    "unverified",
    "several-notebooks",
    "stale-override",
    "faulty-check",
)
"""The kinds of flag that say that the mark itself may be wrong."""


class QuotedLine(BaseModel):
    """A statement of the student's own that a criterion is about."""

    cell: int
    line: int
    code: str


class LeakStep(BaseModel):
    """One step on the way from the data to a score, with the rows that it was given."""

    name: str
    cell: int
    train_rows: int
    test_rows: int
    faulty: bool = False


class CriterionResult(BaseModel):
    id: str
    title: str
    status: Literal["passed", "partial", "failed", "review"]
    points: Points
    max_points: Points
    message: str
    """What was seen, and why it matters."""
    hint: str = ""
    """What to try."""
    cells: list[int] = []
    lines: list[QuotedLine] = []
    """The lines at fault, the most important first."""
    steps: list[LeakStep] = []
    remarks: list[str] = []
    """Advice that costs nothing."""
    value: float | None = None
    """A score on which students can be ranked, such as that on hidden answers."""
    manual: bool = False
    """Waits for the instructor's mark."""
    bonus: bool = False
    hidden: bool = False
    automatic_points: Points | None = None
    """What the grader gave, where the instructor's mark has replaced it."""
    comment: str = ""
    """The instructor's, with or without a mark."""


class Flag(BaseModel):
    """A reason for the instructor to look at this submission."""

    kind: str
    message: str
    settled: bool = False
    """The instructor has looked, and the mark stands."""

    @property
    def doubtful(self) -> bool:
        return self.kind in DOUBTFUL and not self.settled


class ObservedModel(BaseModel):
    family: str
    estimator: str
    cell: int
    scaled: bool
    train_rows: int
    test_rows: int
    """0 for a model that was never tried on held-out rows."""
    scores: dict[str, float] = {}
    par: dict[str, float] = {}


class ObservedLeak(BaseModel):
    kind: str
    cell: int
    line: int = 0
    """The line in `cell`, from 1, or 0 where it is not known."""
    code: str = ""
    step: str = ""
    """What did the learning, such as "scaler"."""
    train_rows: int = 0
    test_rows: int = 0
    step_train_rows: int = 0
    step_test_rows: int = 0
    """How many of the evaluation's training and test rows reached the step."""


class Observed(BaseModel):
    """What the notebook was seen to do, whatever the rubric asks."""

    models: list[ObservedModel] = []
    metrics: list[str] = []
    exploration: list[str] = []
    plots: list[str] = []
    missing_values_checked: bool = False
    class_balance_checked: bool = False
    test_fraction: float | None = None
    leakage: list[ObservedLeak] = []
    named_winner: str | None = None
    model_calls: int = 0
    traced_calls: int = 0
    """How many of the calls to models were traced to rows of the data."""


class Result(BaseModel):
    format: Literal[1] = 1
    student: str
    assignment: str
    notebook: str | None
    status: Literal["graded", "unreadable", "missing", "grader-error"]
    score: Points | None = None
    """None unless graded or marked by the instructor: never a silent zero."""
    max_score: Points
    message: str = ""
    """Why there is no score, and what to do about it."""
    criteria: list[CriterionResult] = []
    errors: list[ExplainedError] = []
    flags: list[Flag] = []
    observed: Observed = Observed()
    notes: list[str] = []
    versions: dict[str, str] = {}
    libraries: str = ""
    """The library set that the notebook ran on. Empty for the usual environment."""
    practice_data: bool = False
    name: str | None = None
    """The student's name, where an LMS or a roster gives it."""
    lms: str | None = None
    lms_id: str | None = None
    submitted_at: datetime | None = None
    late: bool = False
    days_late: int = 0
    """Days begun, where the LMS says how late the work is."""
    late_penalty: Points = 0
    """The points already taken off `score` for lateness."""

    @property
    def doubtful(self) -> list[Flag]:
        """The unsettled flags that put the mark in doubt."""
        return [flag for flag in self.flags if flag.doubtful]
