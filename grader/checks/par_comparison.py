"""Holds each of a family's evaluations against par, with the margin that its size needs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.checks.mismatches import figure
from grader.checks.unevaluated import name_of
from grader.definitions import Metric

if TYPE_CHECKING:
    from grader.evidence.facts import Evaluation, Facts, FittedModel, Mismatch, ScoreSet

CALIBRATED_SHARE = 0.1
"""Margins are calibrated down to this test share. Fewer rows are noisier, and get a wider one."""
MAX_WIDENING = 1.6
"""Beyond this, a tiny test set would let a poor model pass."""
TIE = 1e-9
"""Two scores that are this near are equal."""


@dataclass(frozen=True)
class ParComparison:
    """One evaluation's score beside par on the same rows."""

    model: FittedModel
    evaluation: Evaluation
    metric: Metric
    found: ScoreSet
    par: float
    needed: float

    @property
    def score(self) -> float:
        return self.found.scores[self.metric.name]

    @property
    def lead(self) -> float:
        """By how much the score is better than what is needed."""
        return self.metric.merit(self.score - self.needed)

    @property
    def is_useless(self) -> bool:
        """Whether always giving one answer does as well, where par does better."""
        constant = self.found.constant.get(
            self.metric.name, 0 if self.metric.higher_is_better else None
        )
        if constant is None or self.metric.merit(self.par - constant) <= TIE:
            return False
        is_constant = self.evaluation.is_constant and self.metric.needs == "labels"
        return is_constant or self.metric.merit(self.score - constant) <= TIE

    @property
    def passes(self) -> bool:
        """However wide the margin, a model must have learned something."""
        return self.lead >= 0 and (self.found.has_skill or not self.is_useless)

    @property
    def faults(self) -> list[Mismatch]:
        """Why the notebook's own number is wrong: for this metric, or for all that it computed."""
        wrong = [mismatch for mismatch in self.evaluation.mismatches if mismatch.costs]
        if self.metric.name in self.evaluation.metrics:
            return []
        own = [mismatch for mismatch in wrong if mismatch.metric == self.metric.name]
        return own or ([] if self.evaluation.metrics else wrong)

    @property
    def in_words(self) -> str:
        evaluation = self.evaluation
        how = {"cv": "cross-validated ", "holdout": "held-out "}.get(evaluation.kind, "")
        scale = "" if self.found is evaluation.score_sets[0] else " on your transformed target"
        return (
            f"In cell {evaluation.cell}, {name_of(self.model)} has a {how}{self.metric.label} of "
            f"{figure(self.score)}{scale}. Par on the same rows is {figure(self.par)}"
        )


def comparisons(
    facts: Facts, family: str, metric: Metric, within: float, floor: float | None
) -> list[ParComparison]:
    """The honest evaluations that have a par: the student's own right scores first, best first."""

    def rank(each: ParComparison) -> tuple[bool, bool, float]:
        is_theirs = metric.name in each.evaluation.metrics
        return bool(each.faults), not is_theirs, -metric.merit(each.score)

    return sorted(_compared(facts, family, metric, within, floor), key=rank)


def _compared(
    facts: Facts, family: str, metric: Metric, within: float, floor: float | None
) -> Iterator[ParComparison]:
    for model in facts.evaluated(family):
        for evaluation in (e for e in model.evaluations if e.is_honest and e.score_sets):
            rows = model.rows_used if evaluation.kind != "holdout" else evaluation.test_rows
            widening = math.sqrt(CALIBRATED_SHARE * facts.data.rows / max(rows, 1))
            margin = within * min(max(widening, 1), MAX_WIDENING)
            # On the scale that the model was trained for: a logged target has its own par.
            found = evaluation.score_sets[0 if metric.relative else -1]
            par = found.par.get(family, {}).get(metric.name)
            if metric.name in found.scores and par is not None:
                needed = metric.needed(par, margin + TIE)
                needed = needed if floor is None else max(needed, floor)
                yield ParComparison(model, evaluation, metric, found, par, needed)
