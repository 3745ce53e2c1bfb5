"""The events of a trace. The probe writes them, and `trace.py` reads them."""

from typing import Annotated, Literal, NewType

from pydantic import AfterValidator, BaseModel, Field, JsonValue

from grader.definitions import METRICS

ArrayId = NewType("ArrayId", int)
"""The number of an earlier `array` or `view` event."""
Count = Annotated[int, Field(ge=0, le=10**9)]
Word = Annotated[str, Field(max_length=300)]
MetricName = Annotated[Word, AfterValidator(lambda name: METRICS[name].name)]
"""The name of a defined metric. Any other raises KeyError, and its event is dropped."""
HyperparameterValue = bool | int | float | Word | None


class Matrix(BaseModel, frozen=True):
    """A table or a vector, as numbers. Text is a code, which `Trace.texts` turns back."""

    values: ArrayId
    index: ArrayId | None = None
    names: tuple[Word, ...] = ()
    """A frame's headers, for the columns of `values`."""
    dtype: Word = ""
    """The type of an array's numbers, unless that is `float64`."""
    sparse: bool = False
    width: Count | None = None
    """The number of columns, where `values` holds only some.

    Those are the first and last ones or, where most cells are zero, the well-filled ones among
    them and two weighted sums of each row. Equal rows have equal sums, sparse or dense.
    """


class Specification(BaseModel, frozen=True):
    """What it takes to fit a model again."""

    model: dict[str, JsonValue]
    classes: ArrayId | None = None
    random_state: ArrayId | None = None


class Estimator(BaseModel, frozen=True):
    classes: list[Word]
    """The library classes of the model that does the work, most specific first."""
    steps: list[Word]
    """Those of everything that the data passes through."""
    settings: dict[Word, HyperparameterValue]
    held: "Estimator | None" = None
    """The model inside a selector that can also predict with it."""


class Inner(BaseModel, frozen=True):
    """The data that reached the model inside a wrapper, such as a Pipeline."""

    x: Matrix | None = None
    given_y: Matrix | None = None
    y: Matrix | None = None
    """What a target transformer made of `given_y`."""


class TableSample(BaseModel, frozen=True):
    rows: Count
    names: list[Word]
    sample: ArrayId


class Event(BaseModel, frozen=True):
    cell: Count
    line: Count = 0
    order: int = 0
    """The event's place in the trace, as if the notebook's workers had taken turns."""
    turn: tuple[Count, ...] = ()
    """Its place among the work that the notebook handed to threads and processes."""
    seal: Word = ""
    """The same for all events that the probe wrote of its own accord."""


class Array(Event, frozen=True):
    event: Literal["array"]
    id: ArrayId
    size: Count


class View(Event, frozen=True):
    event: Literal["view"]
    id: ArrayId
    of: ArrayId
    positions: ArrayId


class SplitArray(BaseModel, frozen=True):
    whole: Matrix
    train: ArrayId
    test: ArrayId


class Split(Event, frozen=True):
    event: Literal["split"]
    pieces: list[SplitArray] = Field(min_length=1)
    train: ArrayId
    test: ArrayId
    seeded: bool


class Folds(Event, frozen=True):
    """A splitter that the notebook loops over by itself."""

    event: Literal["folds"]
    count: Count
    rows: Count


class Fit(Event, frozen=True):
    event: Literal["fit"]
    id: int
    estimator: Estimator
    x: Matrix
    y: Matrix | None = None
    inner: Inner = Inner()
    labels: Matrix | None = None
    inertia: float | None = None
    kept: ArrayId | None = None
    """The columns that a selector chose."""
    specification: Specification | None = None


class Transform(Event, frozen=True):
    event: Literal["transform"]
    fit: int | None
    estimator: Estimator
    x: Matrix
    out: Matrix


class Resample(Event, frozen=True):
    event: Literal["resample"]
    fit: int
    x: Matrix
    out: Matrix
    out_y: Matrix
    origins: ArrayId | None = None
    """The position in `x` of each row of `out`, or -1 for a synthetic row."""


class Predict(Event, frozen=True):
    event: Literal["predict"]
    fit: int | None
    estimator: Estimator | None = None
    x: Matrix
    out: Matrix
    """The predicted numbers or classes. From class scores, the class with the highest."""
    chances: Matrix | None = None
    """The last column of what a call that gives class scores returned."""
    method: Word = "predict"
    scores: Matrix | None = None
    """A probability or decision value for each row and class. Two classes have two columns."""
    classes: list[float] = []
    """The class of each column of `scores`, as the model's target holds it."""
    refitted: bool = False
    """A loop refitted the model before each row, without that row. `fit` is its first turn."""
    model_x: Matrix | None = None
    """What reached a model that has a specification, inside any wrapper."""


class Forecast(Event, frozen=True):
    """A forecaster's values for consecutive periods. Its `fit` has the series as `x` and `y`."""

    event: Literal["forecast"]
    fit: int
    start: Count
    """The first period, counted from the series' start: its length is the first one unseen."""
    out: Matrix
    horizon: Count | None = None
    """How far ahead of the true values each was made, as in a walk forward. None: all at once."""


class CrossValidation(Event, frozen=True):
    event: Literal["cv"]
    estimator: Estimator
    x: Matrix
    y: Matrix
    search: bool
    searched: dict[Word, list[HyperparameterValue]] = {}
    """The values that a search tried for each setting."""
    fold_sizes: list[Count] = Field(min_length=1)
    tested: ArrayId
    """The positions in `x` of each fold's test rows, fold after fold."""
    predictions: ArrayId
    last_trained: ArrayId
    """The positions that `inner` holds."""
    inner: Inner = Inner()
    metrics: list[MetricName]
    out: Matrix | None = None
    scores: ArrayId | None = None
    """Class scores, row for row with `predictions`, where the notebook asked for them."""
    classes: list[float] = []
    specification: Specification | None = None


class MetricCall(Event, frozen=True):
    event: Literal["metric"]
    names: list[MetricName]
    first: Matrix
    second: Matrix
    value: float | None = None
    """What the call returned, if that is one number."""
    settings: dict[Word, HyperparameterValue] = {}
    """Its other keyword arguments, such as `average`."""


class Inspection(Event, frozen=True):
    event: Literal["look"]
    kind: Literal["load", "gaps", "summary", "correlation", "series"]
    table: TableSample
    result: ArrayId | None = None


class Counts(Event, frozen=True):
    event: Literal["counts"]
    name: Word
    counts: list[Count]


class Importances(Event, frozen=True):
    event: Literal["importances"]
    fit: int | None


class Plot(Event, frozen=True):
    event: Literal["plot"]
    kind: Word
    tables: list[TableSample] = Field(min_length=1)
    values: list[ArrayId]


class Variables(Event, frozen=True):
    event: Literal["variables"]
    numbers: dict[str, float]
    captions: list[str] = []
    """Text with numbers that was written on a figure."""


class Vector(Event, frozen=True):
    """New numbers that a cell left in a variable: perhaps a hand-written model's predictions."""

    event: Literal["vector"]
    name: Word
    """The variable, `frame[column]` or, as given to a metric of its own, `function(parameter)`."""
    values: Matrix


class Labels(Event, frozen=True):
    """The texts behind codes that no earlier event explains. A long one is cut short."""

    event: Literal["labels"]
    texts: dict[int, str]


class Values(Event, frozen=True):
    """The small values that a cell left in variables, as text."""

    event: Literal["values"]
    texts: dict[str, str]


class Integrity(Event, frozen=True):
    """The start of the watch for tampering, a cell that failed, or something that was changed."""

    event: Literal["integrity"]
    kind: Literal["start", "failed", "library", "grader", "errors"]
    name: Word = ""


class ProbeFault(Event, frozen=True):
    """Work that the probe missed: all after the trace was `full`, or one call for a `fault`."""

    event: Literal["full", "fault"]
    message: Word = ""


AnyEvent = Annotated[
    Array
    | View
    | Split
    | Folds
    | Fit
    | Transform
    | Resample
    | Predict
    | Forecast
    | CrossValidation
    | MetricCall
    | Inspection
    | Counts
    | Importances
    | Plot
    | Variables
    | Vector
    | Labels
    | Values
    | Integrity
    | ProbeFault,
    Field(discriminator="event"),
]
