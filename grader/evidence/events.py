"""The events of a trace. A number named after an array refers to an earlier `array` or `view`."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Count = Annotated[int, Field(ge=0, le=10**9)]
Word = Annotated[str, Field(max_length=300)]
Setting = bool | int | float | Word | None


class Matrix(BaseModel, frozen=True):
    values: int
    index: int | None = None


class Estimator(BaseModel):
    classes: list[Word]
    """The library classes of the model that does the work, most specific first."""
    steps: list[Word]
    """Those of everything that the data passes through."""
    settings: dict[Word, Setting]


class Inner(BaseModel):
    """What reached the model inside a wrapper. A target transformer made `y` of `given_y`."""

    x: Matrix | None = None
    given_y: Matrix | None = None
    y: Matrix | None = None


class Glance(BaseModel):
    rows: Count
    names: list[Word]
    sample: int


class Event(BaseModel):
    cell: Count
    line: Count = 0
    order: int = 0
    """The event's place in the trace."""


class Array(Event):
    event: Literal["array"]
    id: int
    size: Count


class View(Event):
    event: Literal["view"]
    id: int
    of: int
    positions: int


class Piece(BaseModel):
    whole: Matrix
    train: int
    test: int


class Split(Event):
    event: Literal["split"]
    pieces: list[Piece] = Field(min_length=1)
    train: int
    test: int
    seeded: bool


class Folds(Event):
    """A splitter that the notebook loops over by itself."""

    event: Literal["folds"]
    count: Count
    rows: Count


class Fit(Event):
    event: Literal["fit"]
    id: int
    estimator: Estimator
    x: Matrix
    y: Matrix | None = None
    inner: Inner = Inner()
    labels: Matrix | None = None
    inertia: float | None = None
    kept: int | None = None
    """The columns that a selector chose."""


class Transform(Event):
    event: Literal["transform"]
    fit: int | None
    estimator: Estimator
    x: Matrix
    out: Matrix


class Resample(Event):
    event: Literal["resample"]
    fit: int
    x: Matrix
    out: Matrix
    out_y: Matrix


class Predict(Event):
    event: Literal["predict"]
    fit: int | None
    estimator: Estimator | None = None
    x: Matrix
    out: Matrix
    chances: Matrix | None = None


class CrossValidation(Event):
    event: Literal["cv"]
    estimator: Estimator
    x: Matrix
    y: Matrix
    search: bool
    searched: dict[Word, list[Setting]] = {}
    """The values that a search tried for each setting."""
    fold_sizes: list[Count] = Field(min_length=1)
    tested: int
    """The positions in `x` of each fold's test rows, fold after fold."""
    predictions: int
    last_trained: int
    """The positions that `inner` holds."""
    inner: Inner = Inner()
    metrics: list[Word]
    out: Matrix | None = None


class MetricCall(Event):
    event: Literal["metric"]
    names: list[Word]
    first: Matrix
    second: Matrix


class Look(Event):
    event: Literal["look"]
    kind: Literal["load", "gaps", "summary", "correlation"]
    table: Glance
    result: int | None = None


class Counts(Event):
    event: Literal["counts"]
    name: Word
    counts: list[Count]


class Importances(Event):
    event: Literal["importances"]
    fit: int | None


class Plot(Event):
    event: Literal["plot"]
    kind: Word
    tables: list[Glance] = Field(min_length=1)
    values: list[int]


class Variables(Event):
    event: Literal["variables"]
    numbers: dict[str, float]


class Trouble(Event):
    """The trace is `full`, or the probe met a `fault` and missed one call."""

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
    | Look
    | Counts
    | Importances
    | Plot
    | Variables
    | Trouble,
    Field(discriminator="event"),
]
