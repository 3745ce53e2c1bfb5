"""The `elbow` and `cluster_count` checks, on how the number of clusters was chosen."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from grader.assignment.rubric import Rubric
from grader.checks.base import CLUSTERING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.phrases import listed
from grader.checks.unevaluated import unclear


class Elbow(Check):
    """Plots K-means' within-cluster sum of squares for three or more numbers of clusters."""

    check: Literal["elbow"]

    tasks = CLUSTERING
    position, step = 120, Step.FIT

    def judge(self, context: Context) -> Outcome:
        cell = context.facts.elbow_cell
        if cell is None:
            return Outcome(
                0,
                "No plot shows the within-cluster sum of squares of your K-means fits. Its bend is "
                "where more clusters stop paying.",
                "Keep each fit's sum of squares, and plot it against the number of clusters.",
            )
        return Outcome(1, f"Cell {cell} plots the sum of squares against K.", cells=[cell])

    def describe(self, rubric: Rubric) -> str:
        return "Plot the within-cluster sum of squares against the number of clusters."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        if solution.facts.elbow_cell:
            yield Proposal("elbow", "Elbow plot", 7)


class ClusterCount(Check):
    """Chooses a number of clusters, in the text or by fitting K-means with it alone."""

    check: Literal["cluster_count"]
    at_least: int = Field(ge=1)
    at_most: int = Field(ge=1)

    tasks = CLUSTERING
    position, step = 130, Step.FIT

    def problems(self, rubric: Rubric) -> Iterator[str]:
        if self.at_least > self.at_most:
            yield "at_least is more than at_most"

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        chosen = facts.chosen_clusters
        hint = "Find where your curve of the sum of squares bends, and fit K-means with that K."
        for count, cell in chosen.items():
            if self.at_least <= count <= self.at_most:
                return Outcome(1, f"Cell {cell} settles on {count} clusters.", cells=[cell])
        lacking = [error.cell for error in facts.errors if error.environment]
        if lacking and facts.evaluated("kmeans"):
            cause = f"Cell {lacking[0]} could not run on the grading machine"
            return unclear(f"{cause}, which may have hidden your choice of K.", lacking[:1])
        if not chosen:
            message = "We saw no choice of K, and without one there is no clustering to interpret."
            return Outcome(0, message, hint)
        message = (
            f"You settle on {listed(chosen, 'or')} clusters, which is not where the curve bends."
        )
        return Outcome(0, message, hint, sorted(set(chosen.values())))

    def describe(self, rubric: Rubric) -> str:
        return "Choose the number of clusters, say so, and fit K-means with it."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        facts = solution.facts
        if facts.chosen_clusters and len(facts.tried.get("kmeans", {}).get("n_clusters", [])) > 1:
            # The first is the one that K-means was fitted with. An elbow can be read a step off.
            count = next(iter(facts.chosen_clusters))
            bounds = {"at_least": max(2, count - 1), "at_most": count + 1}
            yield Proposal("cluster-count", "Choice of K", 5, bounds)
