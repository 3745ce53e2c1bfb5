"""Checks on how the number of clusters was chosen."""

from grader.assignment.criteria import ClusterCount, Elbow
from grader.checks.outcome import Outcome, listed
from grader.evidence.facts import Facts


def elbow(criterion: Elbow, facts: Facts) -> Outcome:
    cell = facts.elbow_cell
    if cell is None:
        return Outcome(
            0,
            "No plot shows the within-cluster sum of squares of your K-means fits. Its bend is "
            "where more clusters stop paying.",
            "Keep each fit's sum of squares, and plot it against the number of clusters.",
        )
    return Outcome(1, f"Cell {cell} plots the sum of squares against K.", cells=[cell])


def cluster_count(criterion: ClusterCount, facts: Facts) -> Outcome:
    chosen = facts.chosen_clusters
    hint = "Find where your curve of the sum of squares bends, and fit K-means with that K."
    for count, cell in chosen.items():
        if criterion.at_least <= count <= criterion.at_most:
            return Outcome(1, f"Cell {cell} settles on {count} clusters.", cells=[cell])
    lacking = [error.cell for error in facts.errors if error.environment]
    if lacking and facts.evaluated("kmeans"):
        message = (
            f"Cell {lacking[0]} could not run on the grading machine, which may have hidden your "
            "choice of K. The points are given."
        )
        return Outcome(1, message, cells=lacking[:1], review=True)
    if not chosen:
        message = "We saw no choice of K, and without one there is no clustering to interpret."
        return Outcome(0, message, hint)
    message = f"You settle on {listed(chosen, 'or')} clusters, which is not where the curve bends."
    return Outcome(0, message, hint, sorted(set(chosen.values())))
