"""The metrics that rubrics can name."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from grader.definitions.lazy import Lazy
from grader.definitions.registry import Registry
from grader.definitions.tasks import TASKS

if TYPE_CHECKING:
    from grader.definitions.formulas import Floats


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a model says of some rows. Indexing it picks rows."""

    labels: Floats
    """For each row, the predicted number, class or cluster. Classes are numbered from 0."""
    scores: Floats | None = None
    """For each row and class, a probability or a decision value, where those are known."""

    def __getitem__(self, rows: Any) -> Predictions:
        return Predictions(self.labels[rows], None if self.scores is None else self.scores[rows])


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A measure of a model's predictions: how to compute it, and how to see a student do so."""

    name: str
    label: str
    tasks: tuple[str, ...]
    compute: Callable[[Floats, Predictions, int], float | None] | None = None
    """The score, from the true values, the predictions and the number of classes (or 0).

    A clustering has its points in place of true values. None where the grader computes no score.
    """
    needs: Literal["labels", "scores"] = "labels"
    higher_is_better: bool = True
    margin: Literal["absolute", "share"] = "absolute"
    """Whether a rubric's `within` is a difference from par or a share of it."""
    functions: tuple[str, ...] = ()
    """The functions that report it: names in `sklearn.metrics`, or dotted import paths.

    Each takes the true and the predicted values or, for a clustering, the points and the labels.
    """
    output_pattern: str = ""
    """A regular expression for its name in code and outputs, in any letter case."""
    prose_pattern: str = ""
    """The same for a verdict. A student may judge by a metric that has one, if they say so."""
    symmetric: bool = False
    """Swapping the true and the predicted values leaves the score as it is."""
    counts_rows: bool = False
    """It is a ratio of counts of rows, so two scores are often equal by chance."""
    percentage: bool = False
    """Students may show it multiplied by 100."""
    has_units: bool = False
    """It is in the target's units, so it changes when the target is scaled."""
    relative: bool = False
    """It measures errors against the target's size, so it means nothing on a transformed one."""
    area_pattern: str = ""
    """Some of its functions give only a curve. This shows that the code asks for the area too."""
    headline: bool = False
    """Reports show it for every model."""

    def __post_init__(self) -> None:
        if not self.tasks or not set(self.tasks) <= set(TASKS):
            raise ValueError(f"{self.name}: tasks must be a tuple of some of {', '.join(TASKS)}")
        re.compile(self.output_pattern), re.compile(self.prose_pattern)

    def merit(self, score: float) -> float:
        """The score with a sign that makes higher better, for ranking."""
        return score if self.higher_is_better else -score

    def shortfall(self, score: float, par: float) -> float:
        """The margin that a score needs. It is negative for one that beats par."""
        gap = self.merit(par - score)
        return gap / max(abs(par), 1e-12) if self.margin == "share" else gap

    def needed(self, par: float, within: float) -> float:
        """The worst score that is within a margin of par."""
        return par - self.merit(within * abs(par) if self.margin == "share" else within)


def _formula(name: str) -> Lazy:
    return Lazy(f"grader.definitions.formulas.{name}")


def _error(name: str, *functions: str, symmetric: bool = True, **rest: Any) -> Metric:
    return Metric(
        name=name,
        label=name.upper(),
        tasks=("regression",),
        compute=_formula(name),
        higher_is_better=False,
        margin="share",
        functions=functions,
        symmetric=symmetric,
        has_units=not rest.get("relative"),
        **rest,
    )


def _ratio(name: str, label: str, *functions: str, **rest: Any) -> Metric:
    return Metric(
        name=name,
        label=label,
        tasks=("classification",),
        compute=_formula(name),
        functions=(f"{name}_score", *functions),
        counts_rows=True,
        percentage=True,
        **rest,
    )


def _of_scores(name: str, label: str, *functions: str, **rest: Any) -> Metric:
    return Metric(
        name=name,
        label=label,
        tasks=("classification",),
        compute=_formula(name),
        needs="scores",
        functions=functions,
        **rest,
    )


_REPORTS = ("precision_recall_fscore_support", "classification_report")

_BUILT_IN = (
    Metric(
        name="r2",
        label="R²",
        tasks=("regression",),
        compute=_formula("r2"),
        functions=("r2_score",),
        output_pattern=r"r[_^ -]?(2|²|sq)|determination|ss_?res|ss_?tot|\b[rt]ss\b"
        r"|explain\w* .{0,20}varia|explained",
        percentage=True,
        headline=True,
    ),
    _error(
        "mae",
        "mean_absolute_error",
        output_pattern=r"mae|absolute|abs\(",
        prose_pattern=r"\bmae\b|absolute error",
    ),
    _error("mse", "mean_squared_error", output_pattern=r"(?<!r)mse|(?<!root[ _])mean[ _]squared?"),
    _error("rmse", "root_mean_squared_error", output_pattern=r"rmse|root[ _]mean|sqrt|\*\* ?0?\.5"),
    _error(
        "rmsle",
        "root_mean_squared_log_error",
        "mean_squared_log_error",
        output_pattern=r"msle|log(arithmic)?[ _]error",
        prose_pattern=r"\brmsle\b",
        relative=True,
    ),
    _error(
        "mape",
        "mean_absolute_percentage_error",
        symmetric=False,
        output_pattern=r"mape|percent(age)?[ _]error",
        prose_pattern=r"\bmape\b|percentage error",
        relative=True,
        percentage=True,
    ),
    _ratio(
        "accuracy",
        "accuracy",
        "classification_report",
        output_pattern=r"acc|correct",
        symmetric=True,
        headline=True,
    ),
    _ratio("balanced_accuracy", "balanced accuracy", output_pattern=r"balanced[ _]acc"),
    _ratio(
        "precision",
        "precision",
        *_REPORTS,
        output_pattern=r"prec(?!ision\s*=\s*\d+\s*[,)])|ppv",
        prose_pattern=r"precision|false positive",
    ),
    _ratio(
        "recall",
        "recall",
        *_REPORTS,
        output_pattern=r"recall|(?<![a-z])recs?(?![a-z])|sensitiv|tpr",
        prose_pattern=r"recall|sensitiv|false negative",
    ),
    _ratio(
        "f1",
        "F1",
        *_REPORTS,
        # Not the variables `df1`, `rf1` and `clf1`.
        output_pattern=r"(?<![dr])(?<!cl)f1|f[ _-]?(score|measure|beta)",
        prose_pattern=r"\bf1\b",
        symmetric=True,
        headline=True,
    ),
    _of_scores(
        "roc_auc",
        "ROC AUC",
        "roc_auc_score",
        "roc_curve",
        output_pattern=r"auc|\broc|area under",
        prose_pattern=r"(?<!pr )(?<!pr-)\bauc\b|\b(?:au)?roc\b",
        area_pattern=r"auc|trap(z|ezoid)|RocCurveDisplay|plot_roc",
        percentage=True,
    ),
    _of_scores(
        "pr_auc",
        "PR AUC",
        "average_precision_score",
        "precision_recall_curve",
        output_pattern=r"pr[ _-]?auc|au[ _-]?pr|av\w*[ _]prec|\bap\b",
        prose_pattern=r"\bpr[ -]?auc\b|average precision",
        area_pattern=r"auc\(\s*r|average_precision|PrecisionRecallDisplay|plot_precision",
        percentage=True,
    ),
    _of_scores(
        "log_loss",
        "log loss",
        "log_loss",
        output_pattern=r"loss|entropy|\bbce|\bnll",
        prose_pattern=r"log[ -]?loss|cross[ -]?entropy",
        higher_is_better=False,
        margin="share",
    ),
    Metric(
        name="confusion_matrix",
        label="confusion matrix",
        tasks=("classification",),
        functions=("confusion_matrix", "multilabel_confusion_matrix"),
        output_pattern=r"confusion|crosstab|\bcm|\b(tp|tn)\b|true[ _]pos",
    ),
    Metric(
        name="inertia",
        label="within-cluster sum of squares",
        tasks=("clustering",),
        higher_is_better=False,
        margin="share",
    ),
    Metric(
        name="silhouette",
        label="silhouette",
        tasks=("clustering",),
        compute=_formula("silhouette"),
        functions=("silhouette_score", "silhouette_samples"),
        headline=True,
    ),
)

METRICS = Registry("grader.metrics", "metric", lambda value: isinstance(value, Metric), _BUILT_IN)


def metrics_for(task: str) -> list[Metric]:
    return [metric for metric in METRICS.values() if task in metric.tasks]
