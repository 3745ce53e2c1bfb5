"""The check types that a rubric can use, each with its parameters."""

from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from grader.assignment.families import Family, Metric

Points = Annotated[float, Field(ge=0, le=10_000, strict=True)]
Exploration = Literal["correlation_heatmap", "feature_importance", "summary_statistics", "pca"]
PlotKind = Literal["scatter", "box", "pair", "bar", "histogram", "heatmap", "line"]
LeakKind = Literal["preprocessing", "preprocessing_cv", "train_on_test", "resampling", "target"]
ScoreMetric = Literal["r2", "accuracy", "balanced_accuracy", "f1", "silhouette"]


class Entry(BaseModel):
    """Any mapping in a rubric. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class BaseCriterion(Entry):
    id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)
    title: str = Field(min_length=1)
    points: Points
    hint: str | None = Field(None, description="Replaces the built-in hint.")
    bonus: bool = Field(False, description="Earns points without adding to the maximum.")
    hidden: bool = Field(False, description="Left out of what is released to students.")


class Runs(BaseCriterion):
    """The student's work runs from top to bottom without an error."""

    check: Literal["runs"]


class MissingValues(BaseCriterion):
    """Looked for gaps and, where the data has some, dealt with them."""

    check: Literal["missing_values"]


class ClassBalance(BaseCriterion):
    """Counted or plotted the target's classes."""

    check: Literal["class_balance"]


class Explored(BaseCriterion):
    """Explored the data in enough of the listed ways."""

    check: Literal["exploration"]
    any_of: list[Exploration] = Field(min_length=1)
    at_least: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.at_least > len(set(self.any_of)):
            raise ValueError("at_least is more than any_of lists")
        return self


class Plots(BaseCriterion):
    """Drew enough of the listed kinds of plot. Each kind earns an equal share."""

    check: Literal["plots"]
    kinds: list[PlotKind] = Field(min_length=1)
    at_least: int = Field(1, ge=1)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.at_least > len(set(self.kinds)):
            raise ValueError("at_least is more than kinds lists")
        return self


class Encoding(BaseCriterion):
    """Categorical columns reach a model as numbers."""

    check: Literal["encoding"]


class Split(BaseCriterion):
    """Scored on rows not trained on, with more training rows than test rows."""

    check: Literal["split"]


class Scaling(BaseCriterion):
    """The given family (without one, any model) gets features on comparable scales."""

    check: Literal["scaling"]
    family: Family | None = None


class Leakage(BaseCriterion):
    """Nothing is learned from test rows, and the target is not among the features."""

    check: Literal["leakage"]
    costs: dict[LeakKind, Annotated[float, Field(ge=0, le=1)]] = Field(
        {}, description="The share of the points that a kind of leak costs."
    )


class Bounds(Entry):
    """What a numeric setting may be."""

    at_least: float | None = None
    at_most: float | None = None
    odd: bool | None = None


class Model(BaseCriterion):
    """A model of this family is trained on the data and evaluated."""

    check: Literal["model"]
    family: Family
    settings: dict[str, bool | int | float | str | Bounds | None] = Field(
        {}, description="Required settings, by scikit-learn's names: a value, or bounds."
    )


class Sweep(BaseCriterion):
    """A model of this family is fitted with enough different values of one setting."""

    check: Literal["sweep"]
    family: Family
    setting: str = Field(description="By scikit-learn's name, such as n_clusters or eps.")
    at_least: int = Field(2, ge=2, description="How many different values.")


class Elbow(BaseCriterion):
    """Plots K-means' within-cluster sum of squares for three or more numbers of clusters."""

    check: Literal["elbow"]


class ClusterCount(BaseCriterion):
    """Chooses a number of clusters, in the text or by fitting K-means with it alone."""

    check: Literal["cluster_count"]
    at_least: int = Field(ge=1)
    at_most: int = Field(ge=1)


class Explanation(BaseCriterion):
    """Writes about the results, after the first model, in words beyond the starter's."""

    check: Literal["explanation"]
    words: int = Field(25, ge=1, description="The fewest words that earn the points.")


class Score(BaseCriterion):
    """The family's best held-out score is near par."""

    check: Literal["score"]
    family: Family
    metric: ScoreMetric
    within: float = Field(ge=0, description="How far below par the score may be.")
    at_least: float | None = Field(None, description="A fixed floor, whatever par is.")


class Metrics(BaseCriterion):
    """The listed metrics are computed for the trained models. Each earns an equal share."""

    check: Literal["metrics"]
    metrics: list[Metric] = Field(min_length=1)
    each_model: bool = Field(
        False, description="A metric's share is split over the required models that were trained."
    )


class Discussion(BaseCriterion):
    """Names the model that won in this run, and explains why."""

    check: Literal["discussion"]
    metric: ScoreMetric
    winner_points: Points = Field(description="For the name; the rest is for the explanation.")
    within: float = Field(0.02, ge=0, description="A model this close to the best also counts.")

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.winner_points > self.points:
            raise ValueError("winner_points is more than points")
        return self


def _beside_the_rubric(name: str) -> str:
    path = PureWindowsPath(name)  # Which reads both kinds of slash.
    if path.anchor or ".." in path.parts or not path.parts or "\0" in name:
        raise ValueError("must be a path inside the rubric's folder, such as hw1/test_hw1.py")
    return path.as_posix()


def _test_name(name: str) -> str:
    file, separator, test = name.partition("::")
    if PurePosixPath(file).suffix != ".py" or (separator and not test):
        raise ValueError("write it as FILE.py or FILE.py::TEST")
    return _beside_the_rubric(file) + separator + test


def names_test(name: str, test: str) -> bool:
    """Whether a name in a rubric, of a file, class, function or case, takes in this pytest id."""
    return test == name or test.startswith((f"{name}::", f"{name}["))


class Pytest(BaseCriterion):
    """The instructor's own pytest tests pass. Each test function earns an equal share."""

    check: Literal["pytest"]
    tests: list[Annotated[str, AfterValidator(_test_name)]] = Field(
        min_length=1, description="Each is FILE.py or FILE.py::TEST, from the rubric's folder."
    )
    files: list[Annotated[str, AfterValidator(_beside_the_rubric)]] = Field(
        [], description="Other files that the tests read, from the rubric's folder."
    )
    partial: bool = Field(True, description="If false, one failed test loses all the points.")
    seconds: float = Field(
        10, gt=0, le=86_400, description="CPU time for one call to the student's code."
    )

    @property
    def test_files(self) -> list[str]:
        return list(dict.fromkeys(name.partition("::")[0] for name in self.tests))

    @field_validator("tests", "files", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Manual(BaseCriterion):
    """Marked by the instructor."""

    check: Literal["manual"]


Criterion = Annotated[
    Runs
    | MissingValues
    | ClassBalance
    | Explored
    | Plots
    | Encoding
    | Split
    | Scaling
    | Leakage
    | Model
    | Sweep
    | Elbow
    | ClusterCount
    | Explanation
    | Score
    | Metrics
    | Discussion
    | Pytest
    | Manual,
    Field(discriminator="check"),
]
