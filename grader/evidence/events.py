"""The events of a trace. The probe writes them, and `trace.py` reads them."""

from typing import Annotated, Literal, NewType

from pydantic import AfterValidator, BaseModel, Field

from grader.definitions import METRICS

ArrayId = NewType("ArrayId", int)
"""The number of an earlier `array` or `view` event."""
Count = Annotated[int, Field(ge=0, le=10**9)]
Word = Annotated[str, Field(max_length=300)]
MetricName = Annotated[Word, AfterValidator(lambda name: METRICS[name].name)]
"""The name of a defined metric. Any other raises KeyError, and its event is dropped."""
HyperparameterValue = bool | int | float | Word | None


class Matrix(BaseModel, frozen=True):
    values: ArrayId
    index: ArrayId | None = None


class Estimator(BaseModel, frozen=True):
    classes: list[Word]
    """The library classes of the model that does the work, most specific first."""
    steps: list[Word]
    """Those of everything that the data passes through."""
    settings: dict[Word, HyperparameterValue]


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
    """The event's place in the trace."""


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


class Predict(Event, frozen=True):
    event: Literal["predict"]
    fit: int | None
    estimator: Estimator | None = None
    x: Matrix
    out: Matrix
    chances: Matrix | None = None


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


class MetricCall(Event, frozen=True):
    event: Literal["metric"]
    names: list[MetricName]
    first: Matrix
    second: Matrix


class Inspection(Event, frozen=True):
    event: Literal["look"]
    kind: Literal["load", "gaps", "summary", "correlation"]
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
    | CrossValidation
    | MetricCall
    | Inspection
    | Counts
    | Importances
    | Plot
    | Variables
    | ProbeFault,
    Field(discriminator="event"),
]
