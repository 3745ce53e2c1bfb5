"""The `exploration` and `plots` checks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

from pydantic import Field

from grader.assignment.rubric import Rubric
from grader.checks.base import CLUSTERING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.phrases import listed
from grader.checks.unevaluated import unless_stopped

if TYPE_CHECKING:
    from grader.evidence.facts import Facts

Way = Literal[
    "correlation_heatmap", "feature_importance", "summary_statistics", "pca", "series_analysis"
]
PlotKind = Literal["scatter", "box", "pair", "bar", "histogram", "heatmap", "line"]

WAYS = {
    "correlation_heatmap": "a correlation heat map",
    "feature_importance": "feature importances",
    "summary_statistics": "summary statistics",
    "pca": "PCA",
    "series_analysis": "an analysis of the series (autocorrelation, seasons or stationarity)",
}
USUAL_PLOTS = ("scatter", "box", "pair", "bar", "histogram")

# The usual calls for each way and kind of plot, by which one that an error stopped is known.
_CALLS = {
    "correlation_heatmap": "heatmap",
    "feature_importance": "permutation_importance",
    "summary_statistics": "describe",
    "pca": "PCA",
    "series_analysis": "(plot_)?p?acf|adfuller|kpss|seasonal_decompose",
    "scatter": "scatter|(scatter|reg|lm|rel)plot",
    "box": "box|boxplot",
    "pair": "pairplot|scatter_matrix",
    "bar": "barh?|(bar|count)plot",
    "histogram": "hist|histogram|(hist|dist?)plot",
    "heatmap": "heatmap",
    "line": "line|lineplot",
}


class Exploration(Check):
    """Explored the data in enough of the listed ways."""

    check: Literal["exploration"]
    any_of: list[Way] = Field(min_length=1)
    at_least: int = Field(1, ge=1)

    needs_data = True
    position, step = 40, Step.EXPLORE

    def problems(self, rubric: Rubric) -> Iterator[str]:
        if self.at_least > len(set(self.any_of)):
            yield "at_least is more than any_of lists"

    def judge(self, context: Context) -> Outcome:
        names: dict[str, str] = {way: WAYS[way] for way in self.any_of}
        why = "Exploring shows which features matter before any model does."
        return _enough(context.facts, names, context.facts.exploration, self.at_least, why)

    def describe(self, rubric: Rubric) -> str:
        if self.any_of == ["pca"]:
            return "View the data with PCA."
        return f"Show {listed((WAYS[way] for way in self.any_of), 'or')}."

    def handout_step(self, rubric: Rubric) -> Step | None:
        return Step.EVALUATE if self.any_of == ["pca"] else self.step

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        seen, clusters = solution.facts.exploration, solution.rubric.task in CLUSTERING
        ways = ["correlation_heatmap", "summary_statistics"] if clusters else list(WAYS)
        if not (solution.rubric.data and solution.rubric.data.time):
            ways = [way for way in ways if way != "series_analysis"]
        if seen.keys() & ways:
            yield Proposal("exploration", "Exploration", 8, {"any_of": ways})
        if clusters and "pca" in seen:  # It shows the clusters, so it comes after them.
            yield Proposal("pca", "PCA", 5, {"any_of": ["pca"]}, position=140)


class Plots(Check):
    """Drew enough of the listed kinds of plot. Each kind earns an equal share."""

    check: Literal["plots"]
    kinds: list[PlotKind] = Field(min_length=1)
    at_least: int = Field(1, ge=1)

    needs_data = True
    position, step = 50, Step.EXPLORE

    def problems(self, rubric: Rubric) -> Iterator[str]:
        if self.at_least > len(set(self.kinds)):
            yield "at_least is more than kinds lists"

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        names: dict[str, str] = {kind: f"a {kind} plot" for kind in self.kinds}
        why = "Different kinds of plot show different things: spread, groups, relations."
        outcome = _enough(facts, names, facts.plots, self.at_least, why)
        others = sorted(facts.plots.keys() - names.keys())
        if outcome.share < 1 and others:
            aside = f"Your {listed(others)} plots are not among the kinds asked for."
            return replace(outcome, message=f"{outcome.message} {aside}")
        return outcome

    def describe(self, rubric: Rubric) -> str:
        return f"Draw at least {self.at_least} of these kinds of plot: {', '.join(self.kinds)}."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        drawn = solution.facts.plots.keys() & get_args(PlotKind)
        if solution.facts.elbow_cell:
            drawn.discard("line")  # The elbow has its own points.
        if drawn:
            kinds = [kind for kind in get_args(PlotKind) if kind in drawn or kind in USUAL_PLOTS]
            yield Proposal("plots", "Plots", 7, {"kinds": kinds, "at_least": min(len(drawn), 2)})


def _enough(
    facts: Facts, names: dict[str, str], seen: Mapping[str, int], needed: int, why: str
) -> Outcome:
    found = {word: seen[word] for word in names if word in seen}
    described = listed(f"{names[word]} (cell {cell})" for word, cell in found.items())
    where = sorted(set(found.values()))
    if len(found) >= needed:
        return Outcome(1, f"We saw {described}.", cells=where)
    saw = f"We saw only {described}" if found else f"We did not see {listed(names.values(), 'or')}"
    missing = listed((name for word, name in names.items() if word not in found), "or")
    count = needed - len(found)
    hint = f"Add {'one' if count == 1 else count} of these, made from the data: {missing}."
    outcome = Outcome(len(found) / needed, f"{saw}. {why}", hint, where)
    for word in (word for word in reversed(names) if word not in found):
        outcome = unless_stopped(outcome, facts, _CALLS[word], f"show {names[word]}")
    return outcome
