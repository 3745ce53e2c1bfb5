"""All that a check may know of a run. It is frozen, plain data, so it can be stored."""

import base64
from collections.abc import Mapping
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from grader.assignment.criteria import LeakKind
from grader.assignment.scores import Ints
from grader.definitions import ANY
from grader.evidence.explained_error import ExplainedError
from grader.evidence.text import Numbers, OwnProse, Prose
from grader.evidence.unverified import Suspect, Unverified
from grader.evidence.values import Value
from grader.evidence.written import Written
from grader.execution.run import Verdict

Scores = Mapping[str, float]
"""A score for each metric, by its name."""
FirstCells = Mapping[str, int]
"""Names, each with the first cell that shows it."""
EvaluationKind = Literal["holdout", "cv", "contaminated", "training", "untraced", "clustering"]
"""`contaminated` rows were treated as a test, but the model had trained on them."""
MismatchCause = Literal[
    "training_rows",
    "mispaired",
    "broadcast",
    "formula",
    "mixed_units",
    "scaled_units",
    "wrong_class",
    "swapped",
    "averaging",
    "classes_as_scores",
    "adjusted",
]
HARMLESS: tuple[MismatchCause, ...] = ("swapped", "averaging", "classes_as_scores", "adjusted")


class RunCell(BaseModel, frozen=True):
    """A cell of the notebook, with what it showed in this run."""

    number: int
    kind: str
    source: str
    labels: tuple[str, ...] = ()
    """What an imported assignment calls it."""
    code: str = ""
    """The source of a code cell, without comments and imports."""
    output: str = ""
    """The beginning of its output, as text."""
    shown: tuple[float, ...] = ()
    """The numbers that it printed, charted or left in a variable, without their signs.

    A number that the code spells out is not among them.
    """
    shown_steps: tuple[float, ...] = ()
    """For each of `shown`, the worth of its last digit."""

    def shows(self, value: float, digits: int = 2) -> bool:
        """Whether the cell worked out this value, rounded to at least `digits` digits."""
        numbers = Numbers(np.array(self.shown), np.array(self.shown_steps), [])
        return bool((numbers.showing(np.array([value])) & (numbers.digits >= digits)).any())


class RowSet(BaseModel, frozen=True):
    """A set of the data's rows, stored as one bit for each row."""

    bits: str

    @staticmethod
    def of(ids: Ints) -> "RowSet":
        """The set of these row numbers, less the -1 of rows that are not the data's."""
        packed = np.packbits(np.bincount(ids[ids >= 0]) > 0)
        return RowSet(bits=base64.b64encode(packed.tobytes()).decode())

    @property
    def ids(self) -> frozenset[int]:
        """The rows' positions in the data, from 0."""
        mask = np.unpackbits(np.frombuffer(base64.b64decode(self.bits), dtype=np.uint8))
        return frozenset(np.flatnonzero(mask).tolist())


class Mismatch(BaseModel, frozen=True):
    """Why the notebook's number for a metric is not the held-out score that the grader gets."""

    metric: str
    cause: MismatchCause
    cell: int
    line: int = 0
    theirs: float | None = None
    ours: float | None = None

    @property
    def costs(self) -> bool:
        """Whether the notebook's number earns nothing."""
        return self.cause not in HARMLESS


class ScoreSet(BaseModel, frozen=True):
    """A model's scores on one scale of the target, and par's on the same rows and scale."""

    scores: Scores
    par: Mapping[str, Scores] = {}
    """Par's scores, by family."""
    constant: Scores = {}
    """The scores of always giving one answer: the mean, or the commonest class."""
    has_skill: bool = False
    """The predictions go with the true values, as an overfitted tree's do and guesses do not."""


class Evaluation(BaseModel, frozen=True):
    """One set of a model's predictions on rows, with its scores."""

    cell: int
    kind: EvaluationKind
    train_rows: int
    test_rows: int
    trained_on: RowSet | None = None
    """The training rows, where they were traced. In a cross-validation, those of any fold."""
    tested_on: RowSet | None = None
    """The rows that the scores are of, where they were traced."""
    score_sets: tuple[ScoreSet, ...] = ()
    """The scores in the data's own units; then, for a reshaped target, on the student's scale."""
    leaky: bool = False
    unscaled_input: bool = False
    """The model was trained on scaled features and then given raw ones."""
    line: int = 0
    metrics: tuple[str, ...] = ()
    """The metrics that the notebook computed rightly from these predictions."""
    mismatches: tuple[Mismatch, ...] = ()
    is_constant: bool = False
    """Every row got the same answer."""

    @property
    def held_out(self) -> bool:
        return self.kind in ("holdout", "cv")

    @property
    def is_honest(self) -> bool:
        """Whether its scores can be held against par. A clustering has nothing to hold out."""
        return self.held_out or self.kind == "clustering"


class FittedModel(BaseModel, frozen=True):
    """A model that the notebook fitted, with its evaluations."""

    family: str
    variants: tuple[str, ...] = ()
    """Narrower families that it also belongs to, such as `polynomial`."""
    estimator: str
    settings: Mapping[str, bool | int | float | str | None] = {}
    cell: int
    line: int = 0
    on_task: bool
    """It predicts the assignment's target from its data, or clusters that data."""
    train_rows: int
    scaled: bool
    stacked: bool = False
    """Its features are another model's output, such as a forest's leaves."""
    from_search: bool = False
    """It stands for the cross-validation of a search's best candidate."""
    training_seen: bool = True
    """False for a hand-written model: its features and training rows are not known."""
    form: str | None = None
    """The family whose predictions a hand-written model gives, where they show that."""
    columns_seen: bool = True
    """False where its matrix was too wide for the trace to keep every column."""
    has_gaps: bool = False
    seeded: bool = True
    categoricals: tuple[str, ...] = ()
    """The data's text columns that reach it."""
    integer_coded: tuple[str, ...] = ()
    """The text columns with three or more values that reach it as one column of codes."""
    rows_used: int = 0
    """How many of the data's rows it had, for training and testing together."""
    evaluations: tuple[Evaluation, ...] = ()
    metrics: tuple[str, ...] = ()
    """The metrics that the notebook computed rightly from its test predictions."""
    mismatches: tuple[Mismatch, ...] = ()
    """The first of each cause for each metric, from all its evaluations."""

    def belongs_to(self, family: str) -> bool:
        return family in (ANY, self.family, *self.variants)


class Leak(BaseModel, frozen=True):
    """A way in which a model learned from its test rows or from its target."""

    kind: LeakKind
    cell: int
    """Where the test rows were learned from."""
    model_cell: int
    """Where a model that it reaches was scored."""
    estimator: str
    what: str
    """The cause in plain words, to follow "In cell N,"."""
    sure: bool = True
    fit_cell: int = 0
    """Where that model was fitted."""
    line: int = 0
    """The line in `cell`, from 1, or 0 where it is not known."""
    code: str = ""
    advice: str = ""
    step: str = ""
    """What did the learning, such as "scaler"."""
    train_rows: int = 0
    test_rows: int = 0
    step_train_rows: int = 0
    step_test_rows: int = 0
    """How many of the evaluation's training and test rows reached the step."""


class Remark(BaseModel, frozen=True):
    """A slip that is worth advice and costs no points."""

    topic: Literal["selection", "swapped", "mse_as_rmse"]
    cell: int


class LocatedVerdict(Verdict):
    """The verdict of an instructor's test, with the cells that it is about."""

    model_config = ConfigDict(frozen=True)

    cells: tuple[int, ...]
    """Where the names that the test asked for are defined."""
    failed_cell: int | None = None
    """The defining cell whose error may be why a name is missing."""
    environment: bool = False
    """It may have failed because of the grading machine's packages."""


class DataFacts(BaseModel, frozen=True):
    """What checks need to know of the assignment's data."""

    rows: int = 0
    rows_with_gaps: int = 0
    categoricals: tuple[str, ...] = ()


class TaskFacts(BaseModel, frozen=True):
    """The facts about a notebook's models, which each kind of task works out in its own way."""

    models: tuple[FittedModel, ...] = ()
    other_data: tuple[FittedModel, ...] = ()
    """Models of something other than the assignment's data."""
    leaks: tuple[Leak, ...] = ()
    unchecked: tuple[str, ...] = ()
    """What could not be checked for leaks."""
    remarks: tuple[Remark, ...] = ()
    metrics: FirstCells = {}
    """Every metric that was computed for a model, on whatever rows and however wrongly."""
    hand_written_cell: int | None = None
    """Where a model seems to be written by hand, if no such model was seen to be evaluated."""
    unexplained: FirstCells = {}
    """Each family of which a model seems to work on the data, though it could not be followed."""
    copied: tuple[tuple[int, int], ...] = ()
    """The cell and line of each score whose predictions seem to be made from the true values."""
    tried: Mapping[str, Mapping[str, tuple[str, ...]]] = {}
    """The different values that were fitted on the task, by family and hyperparameter."""
    too_good: tuple[str, ...] = ()
    """A message for each score that is too far above par to be believed."""
    suspects: tuple[Suspect, ...] = ()
    """The predictions that verification refits."""
    test_fraction: float | None = None
    elbow_cell: int | None = None
    chosen_clusters: Mapping[int, int] = {}
    """Each number of clusters that was settled on, with the cell."""

    def evaluated(self, family: str | None = None) -> list[FittedModel]:
        """The models that can earn points: on the task, and tried on rows of the data."""
        models = [model for model in self.models if model.on_task and model.evaluations]
        return [model for model in models if family is None or model.belongs_to(family)]


class Facts(TaskFacts, frozen=True):
    """All that is stored of a run for marking it."""

    cells: tuple[RunCell, ...] = ()
    values: tuple[Value, ...] = ()
    data: DataFacts = DataFacts()
    own_code: bool = False
    """The notebook has code beyond the starter's."""
    own_work: bool = False
    """The notebook has code of its own, which got hold of the data if the assignment has any."""
    errors: tuple[ExplainedError, ...] = ()
    exploration: FirstCells = {}
    plots: FirstCells = {}
    gaps_cell: int | None = None
    balance_cell: int | None = None
    writing: Mapping[int, int] = {}
    """How many words of the student's own each cell holds, from the first model on."""
    own_prose: OwnProse = OwnProse()
    prose: Prose = Prose()
    saved_scores: Mapping[str, list[float]] = {}
    """The scores in the outputs that the notebook was handed in with, by family."""
    named_in_outputs: tuple[str, ...] = ()
    """The families that this run's outputs name beside a score, rightly or not."""
    verdicts: tuple[LocatedVerdict, ...] = ()
    written: Written = Written()
    model_calls: int = 0
    traced_calls: int = 0
    """How many of the calls of `fit` and `predict` were traced to rows of the data."""
    trace_complete: bool = True
    """False where a limit of size or effort left later work unseen."""
    unverified: tuple[Unverified, ...] = ()
    probe_faults: tuple[str, ...] = ()
    """A message for each call that the probe missed, or whose record could not be read."""
    notes: tuple[str, ...] = ()
    versions: Mapping[str, str] = {}
    libraries: str = ""
    """The library set that the notebook ran on. Empty for the usual environment."""
    not_installed: str = ""
    """Why libraries that the notebook may have needed could not be installed."""
    practice_data: bool = False
