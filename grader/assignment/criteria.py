"""The check types that a rubric can use, each with its parameters."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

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
    | Manual,
    Field(discriminator="check"),
]
