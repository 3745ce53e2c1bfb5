"""Everything that checks may know about a run. It is plain data, so it can be stored."""

import base64
from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import BaseModel

from grader.assignment.criteria import LeakKind
from grader.evidence.errors import ExplainedError
from grader.evidence.prose import Prose
from grader.execution.run import Verdict

Scores = dict[str, float]


class RowSet(BaseModel, frozen=True):
    """A set of the data's rows, stored as one bit for each row."""

    bits: str

    @staticmethod
    def of(ids: Iterable[int]) -> "RowSet":
        mask = np.bincount(np.fromiter(ids, dtype=np.int64)) > 0
        return RowSet(bits=base64.b64encode(np.packbits(mask).tobytes()).decode())

    @property
    def ids(self) -> frozenset[int]:
        """The rows' positions in the data, from 0."""
        mask = np.unpackbits(np.frombuffer(base64.b64decode(self.bits), dtype=np.uint8))
        return frozenset(np.flatnonzero(mask).tolist())


class RunCell(BaseModel, frozen=True):
    """A cell of the notebook, with what it showed in this run."""

    number: int
    kind: str
    source: str
    code: str = ""
    output: str = ""
    shown: tuple[float, ...] = ()
    shown_steps: tuple[float, ...] = ()


class ScoreSet(BaseModel):
    """A model's scores on one scale of the target, and par's on the same rows and scale."""

    scores: Scores
    par: dict[str, Scores] = {}
    """By family."""


class Evaluation(BaseModel):
    cell: int
    kind: Literal["holdout", "cv", "contaminated", "training", "untraced", "clustering"]
    """`contaminated` rows were treated as a test, but the model had trained on them."""
    train_rows: int
    test_rows: int
    score_sets: list[ScoreSet] = []
    """In the data's own units first; then, for a logged target, on the student's scale."""
    leaky: bool = False
    unscaled_input: bool = False
    """The model was trained on scaled features and then given raw ones."""

    trained_on: RowSet | None = None
    tested_on: RowSet | None = None

    @property
    def readings(self) -> list[ScoreSet]:
        return self.score_sets

    @property
    def held_out(self) -> bool:
        return self.kind in ("holdout", "cv")

    @property
    def is_honest(self) -> bool:
        """Whether its scores can be held against par. A clustering has nothing to hold out."""
        return self.held_out or self.kind == "clustering"


class FittedModel(BaseModel):
    family: str
    variants: list[str] = []
    """Narrower families that it also belongs to, such as `polynomial`."""
    estimator: str
    settings: dict[str, bool | int | float | str | None] = {}
    cell: int
    on_task: bool
    """It predicts the assignment's target from its data, or clusters that data."""
    train_rows: int
    scaled: bool
    from_search: bool = False
    """The cross-validation of a search's best candidate."""
    has_gaps: bool = False
    seeded: bool = True
    categoricals: list[str] = []
    """The data's text columns that reach it."""
    integer_coded: list[str] = []
    """Those of them with three or more values that reach it as one column of codes."""
    rows_used: int = 0
    """For training and testing together."""
    evaluations: list[Evaluation] = []
    metrics: list[str] = []

    def belongs_to(self, family: str) -> bool:
        return family == self.family or family in self.variants


class Leak(BaseModel):
    kind: LeakKind
    cell: int
    """Where the test rows were learned from."""
    model_cell: int
    """Where a model that it reaches was scored."""
    estimator: str
    what: str
    """The cause in plain words, to follow "In cell N,"."""
    sure: bool = True


class Remark(BaseModel):
    topic: Literal["selection", "swapped", "mse_as_rmse"]
    cell: int


class LocatedVerdict(Verdict):
    cells: list[int]
    """Where the names that the test asked for are defined."""
    failed_cell: int | None = None
    """The one of them whose error may be why a name is missing."""
    environment: bool = False
    """It may have failed because of the grading machine's packages."""


class DataFacts(BaseModel):
    rows: int = 0
    rows_with_gaps: int = 0
    categoricals: list[str] = []


class Facts(BaseModel):
    cells: tuple[RunCell, ...] = ()
    data: DataFacts = DataFacts()
    own_code: bool = False
    """The notebook has code beyond the starter's."""
    own_work: bool = False
    """That, and where the assignment has data, the notebook got hold of it."""
    errors: list[ExplainedError] = []
    models: list[FittedModel] = []
    other_data: list[FittedModel] = []
    """Models of something other than the assignment's data."""
    leaks: list[Leak] = []
    remarks: list[Remark] = []
    metrics: dict[str, int] = {}
    """Like the next two: each word, with the first cell that shows it."""
    exploration: dict[str, int] = {}
    plots: dict[str, int] = {}
    gaps_cell: int | None = None
    balance_cell: int | None = None
    test_fraction: float | None = None
    elbow_cell: int | None = None
    chosen_clusters: dict[int, int] = {}
    """Each number of clusters that was settled on, with the cell."""
    writing: dict[int, int] = {}
    """For each cell after the first model, how many words of the student's own it holds."""
    tried: dict[str, dict[str, list[str]]] = {}
    """By family and setting, the different values that were fitted on the task."""
    prose: Prose = Prose()
    saved_scores: dict[str, list[float]] = {}
    verdicts: list[LocatedVerdict] = []
    too_good: list[str] = []
    model_calls: int = 0
    traced_calls: int = 0
    trace_complete: bool = True
    probe_faults: list[str] = []
    notes: list[str] = []
    versions: dict[str, str] = {}
    practice_data: bool = False

    def evaluated(self, family: str | None = None) -> list[FittedModel]:
        """The models that can earn points: on the task, and tried on rows of the data."""
        models = [model for model in self.models if model.on_task and model.evaluations]
        return [model for model in models if family is None or model.belongs_to(family)]


ModelFact = FittedModel
