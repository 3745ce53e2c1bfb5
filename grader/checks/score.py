"""The `score` check: a family's best score against par."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from grader.assignment.criteria import FamilyName, ScoreMetricName
from grader.assignment.rubric import Rubric
from grader.checks.base import (
    CLUSTERING,
    MODELLING,
    Check,
    Context,
    DraftContext,
    Outcome,
    Proposal,
)
from grader.checks.phrases import family_title
from grader.checks.unevaluated import never_held_out, untraced
from grader.definitions import FAMILIES, METRICS, TASKS, Metric

if TYPE_CHECKING:
    from grader.evidence.facts import Evaluation, Facts, FittedModel

from grader.checks.encoding import Encoding
from grader.checks.model import missing_model
from grader.checks.scaling import Scaling

CALIBRATED_SHARE = 0.1
"""Margins are calibrated down to this test share. Fewer rows are noisier, and get a wider one."""
MAX_WIDENING = 1.6
"""Beyond this, a tiny test set would let a poor model pass."""
USELESS = 0.05
"""A model with a lower R² has learned nothing, which unscaled features alone do not explain."""
WIDE_MARGIN = 0.4
"""A drafted margin above this fails so little that the teacher is told."""


@dataclass(frozen=True)
class ParComparison:
    """One evaluation's score beside par on the same rows."""

    model: FittedModel
    evaluation: Evaluation
    score: float
    par: float
    needed: float
    lead: float
    """By how much the score is better than what is needed."""


class Score(Check):
    """The family's best held-out score is near par."""

    check: Literal["score"]
    family: FamilyName
    metric: ScoreMetricName
    within: float = Field(ge=0, description="How far below par the score may be.")
    at_least: float | None = Field(None, description="A fixed floor, whatever par is.")

    tasks = MODELLING
    position = 150
    equal_points = True

    def problems(self, rubric: Rubric) -> Iterator[str]:
        if self.at_least is None:
            return
        if not METRICS[self.metric].higher_is_better:
            yield f"at_least: a lower {self.metric} is better, so it can have no floor"
        elif self.at_least > 1 and METRICS.plugin_of(self.metric) is None:
            yield f"at_least: {self.metric} is never above 1; write 90% as 0.9"

    def judge(self, context: Context) -> Outcome:
        models, metric = context.facts.evaluated(self.family), METRICS[self.metric]
        name = FAMILIES.label(self.family)
        if not models:
            message = f"There is no evaluated {name} to score."
            return replace(missing_model(self.family, context), message=message)
        compared = sorted(self._comparisons(context.facts), key=lambda c: -metric.merit(c.score))
        for best in compared:
            if best.lead >= 0 and not best.evaluation.leaky:
                return Outcome(1, f"{_in_words(best, metric)}.", cells=[best.evaluation.cell])
        tainted = [e for m in models for e in m.evaluations if e.kind == "contaminated"]
        # No leak explains an R² below zero: that is a second mistake.
        tainted += [
            c.evaluation for c in compared if c.evaluation.leaky and (c.score > 0 or c.lead >= 0)
        ]
        if tainted:
            message = (
                f"A leak reaches the {name} scored in cell {tainted[0].cell}, so its score cannot "
                "be trusted. The leak is marked on its own, and these points are given."
            )
            return Outcome(1, message, cells=[tainted[0].cell], review=True)
        if not compared:
            return self._without_par(models, context)
        return self._below_par(max(compared, key=lambda c: c.lead), context)

    def describe(self, rubric: Rubric) -> str:
        rows = "" if rubric.task in CLUSTERING else " on held-out rows"
        name, metric = FAMILIES.label(self.family), METRICS.label(self.metric)
        return f"Bring your {name}'s {metric}{rows} near par."

    def handout_note(self, rubric: Rubric) -> str:
        lines = [
            "**Par** is the silhouette of a standard K-means with as many clusters as yours. Both "
            "are measured on the standardised features."
            if rubric.task in CLUSTERING
            else "**Par** is what a standard model of the same kind scores on the very rows that "
            "you held out, so there is no need to hunt for a good seed.",
            "You need to come near par, not to beat it.",
        ]
        families = [FAMILIES[each.family] for each in rubric.criteria_of(Score)]
        if any(family.needs_scaling for family in families):
            numeric = TASKS[rubric.task].has_numeric_target
            too = numeric and any(family.needs_scaled_target for family in families)
            lines.append(
                "Par scales the features for every model that is sensitive to their units"
                + (", and the target too." if too else ".")
            )
        return "\n".join(lines)

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        for family in solution.families:
            margin = FAMILIES[family].has_usable_defaults and solution.margin(family)
            if not margin:
                continue
            within, comment = margin
            if within > WIDE_MARGIN:
                solution.notes.append(
                    f"`score-{family}` needs a margin of {within:g} to pass all correct work, so "
                    f"it fails little. To ask for more, require settings in `model-{family}` and "
                    "narrow it."
                )
            parameters = {"family": family, "metric": solution.metric, "within": within}
            title = f"{family_title(family)} score"
            yield Proposal(f"score-{family}", title, 3, parameters, comment)

    def _comparisons(self, facts: Facts) -> Iterator[ParComparison]:
        metric = METRICS[self.metric]
        for fitted in facts.evaluated(self.family):
            for evaluation in (e for e in fitted.evaluations if e.is_honest and e.score_sets):
                rows = fitted.rows_used if evaluation.kind != "holdout" else evaluation.test_rows
                widening = math.sqrt(CALIBRATED_SHARE * facts.data.rows / max(rows, 1))
                margin = self.within * min(max(widening, 1), MAX_WIDENING)
                # On the scale that the model was trained for: a logged target has its own par.
                own_scale = evaluation.score_sets[-1]
                score = own_scale.scores.get(self.metric)
                par = own_scale.par.get(self.family, {}).get(self.metric)
                if score is not None and par is not None:
                    needed = metric.needed(par, margin + 1e-9)
                    needed = needed if self.at_least is None else max(needed, self.at_least)
                    lead = metric.merit(score - needed)
                    yield ParComparison(fitted, evaluation, score, par, needed, lead)

    def _without_par(self, models: Sequence[FittedModel], context: Context) -> Outcome:
        unscored = [e.cell for m in models for e in m.evaluations if e.is_honest and e.score_sets]
        if unscored:
            message = f"No par could be computed for cell {unscored[0]}. The points are given."
            return Outcome(1, message, cells=unscored[:1], review=True)
        if context.rubric.task in CLUSTERING:
            family, metric = FAMILIES[self.family], METRICS.label(self.metric)
            message = f"No {family.label} found two or more clusters, so there is no {metric}."
            return Outcome(0, message, family.hint, [models[0].cell])
        return untraced(models) or never_held_out(models, "it has no held-out score")

    def _below_par(self, best: ParComparison, context: Context) -> Outcome:
        family = FAMILIES[self.family]
        message = f"{_in_words(best, METRICS[self.metric])}; {best.needed:.3f} is needed."
        if cause := self._cause_charged_elsewhere(best, context):
            message += f" The cause, {cause}, is marked on its own, so these points are given."
            return Outcome(1, message, cells=[best.evaluation.cell], review=True)
        if self.metric == "r2" and best.score < USELESS:
            message += " That is no better than always predicting the mean."
        hint = family.hint
        if family.needs_scaled_target and TASKS[context.rubric.task].has_numeric_target:
            hint += (
                " Its default settings suit a target whose spread is near 1. Scale the target "
                "too, if you have not."
            )
        if best.evaluation.unscaled_input:
            hint = "It was trained on scaled features but tested on raw ones. Prepare both alike."
        return Outcome(0, message, hint, [best.evaluation.cell])

    def _cause_charged_elsewhere(self, best: ParComparison, context: Context) -> str | None:
        """The mistake behind a low score, if another criterion has already charged for it."""

        def has_cost(check: type[Check]) -> bool:
            others = context.rubric.criteria_of(check)
            return any(other.points and not context.outcome_of(other).share for other in others)

        if has_cost(Encoding):
            return "missing text columns"
        sensitive = any(FAMILIES[name].needs_scaling for name in (self.family, best.model.family))
        if sensitive and not best.model.scaled and best.score > USELESS and has_cost(Scaling):
            return "unscaled features"
        return None


def _in_words(compared: ParComparison, metric: Metric) -> str:
    evaluation = compared.evaluation
    how = {"cv": "cross-validated ", "holdout": "held-out "}.get(evaluation.kind, "")
    scale = " on your transformed target" if len(evaluation.score_sets) > 1 else ""
    return (
        f"In cell {evaluation.cell}, {compared.model.estimator} has a {how}{metric.label} of "
        f"{compared.score:.3f}{scale}. Par on the same rows is {compared.par:.3f}"
    )
