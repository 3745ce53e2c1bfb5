"""The `score` check: a family's best score against par."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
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
from grader.checks.par_comparison import ParComparison, comparisons
from grader.checks.phrases import family_title
from grader.checks.unevaluated import NOT_WATCHED, name_of, never_held_out, unclear, untraced
from grader.definitions import ANY, FAMILIES, METRICS, TASKS

if TYPE_CHECKING:
    from grader.evidence.facts import FittedModel, Leak

from grader.checks.encoding import Encoding
from grader.checks.leakage import Leakage
from grader.checks.metrics import Metrics
from grader.checks.mismatches import advice, described, figure
from grader.checks.model import missing_model
from grader.checks.scaling import Scaling

USELESS = 0.05
"""A model with a lower R² has learned nothing, which unscaled features alone do not explain."""
WIDE_MARGIN = 0.4
"""A drafted margin above this fails so little that the teacher is told."""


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
        if not models:
            missing = missing_model(self.family, context)
            message = f"There is no evaluated {FAMILIES.label(self.family)} to score."
            is_copied = context.facts.copied and missing.lines
            return missing if is_copied else replace(missing, message=message)
        compared = comparisons(context.facts, self.family, metric, self.within, self.at_least)
        for best in compared:
            if best.passes and not best.evaluation.leaky:
                return self._near_par(best, context)
        if outcome := self._beside_a_leak(models, compared, context):
            return outcome
        if not compared:
            return self._without_par(models, context)
        return self._below_par(max(compared, key=lambda c: (not c.is_useless, c.lead)), context)

    def describe(self, rubric: Rubric) -> str:
        rows = "" if rubric.task in CLUSTERING else " on held-out rows"
        name, metric = FAMILIES.label(self.family), METRICS.label(self.metric)
        return f"Bring your {name}'s {metric}{rows} near par."

    def handout_note(self, rubric: Rubric) -> str:
        families = [FAMILIES[each.family] for each in rubric.criteria_of(Score)]
        standard = "a standard model of the same kind"
        if rubric.data and rubric.data.time:
            standard = "a plain forecast, made as far ahead as yours,"
        elif all(family.name in (ANY, "own") for family in families):
            standard = "a standard linear model"
        lines = [
            "**Par** is the silhouette of a standard K-means with as many clusters as yours. Both "
            "are measured on the standardised features."
            if rubric.task in CLUSTERING
            else f"**Par** is what {standard} scores on the very rows that "
            "you held out, so there is no need to hunt for a good seed.",
            "You need to come near par, not to beat it.",
        ]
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

    def _near_par(self, best: ParComparison, context: Context) -> Outcome:
        """The points, unless the notebook's own number is wrong and that has cost nothing yet."""
        evaluation, message = best.evaluation, f"{best.in_words}."
        own = [m for m in evaluation.mismatches if m.metric == self.metric]
        if best.faults:
            fault = best.faults[0]
            message = f"{described([fault], name_of(best.model))} Computed rightly: {message}"
            if not _has_cost(Metrics, context):
                place = (fault.cell, fault.line)
                return Outcome(0, message, advice(fault), [fault.cell], lines=[place])
            message += " The mistake is marked under the metrics, so these points are given."
        elif own:
            message += f" {described(own[:1], name_of(best.model))}"
        elif evaluation.kind != "clustering" and self.metric not in best.model.metrics:
            message += " We computed this from your predictions, and did not see you do so."
        if not best.model.training_seen:
            message += f" {NOT_WATCHED}"
        return Outcome(1, message, cells=[evaluation.cell])

    def _beside_a_leak(
        self, models: Sequence[FittedModel], compared: Sequence[ParComparison], context: Context
    ) -> Outcome | None:
        leaky = [c for c in compared if c.evaluation.leaky]
        contaminated = [e for m in models for e in m.evaluations if e.kind == "contaminated"]
        clear = [e for e in contaminated if not e.is_constant]
        clear += [c.evaluation for c in leaky if c.passes]
        # A leak may lower a score, but none explains a useless model: that is a second mistake.
        low = [c.evaluation for c in leaky if not c.is_useless and _may_lower(context.facts.leaks)]
        if not (clear or low):
            return None
        first = (clear or low)[0]
        message = (
            f"A leak reaches the {FAMILIES.label(self.family)} scored in cell {first.cell}, so its "
            "score cannot be trusted."
        )
        if _has_cost(Leakage, context):
            message += " The leak is marked on its own, and these points are given."
            return Outcome(1, message, cells=[first.cell])
        if first.kind == "contaminated" and not context.rubric.criteria_of(Leakage):
            hint = "Score the model on rows that played no part in its training."
            return Outcome(0, message, hint, [first.cell], lines=[(first.cell, first.line)])
        return unclear(message, [first.cell])

    def _without_par(self, models: Sequence[FittedModel], context: Context) -> Outcome:
        honest = [e for m in models for e in m.evaluations if e.is_honest and e.score_sets]
        unscored = [e.cell for e in honest if self.metric in e.score_sets[0].scores]
        if honest and not unscored and METRICS[self.metric].needs == "scores":
            first, label = honest[0], METRICS.label(self.metric)
            message = f"The {label} needs probabilities, and we saw none for the test rows."
            hint = f"Ask the model how likely each class is, and compute the {label} from that."
            return Outcome(0, message, hint, [first.cell], lines=[(first.cell, first.line)])
        if unscored := unscored or [e.cell for e in honest]:
            return unclear(f"No par could be computed for cell {unscored[0]}.", unscored[:1])
        if context.rubric.task in CLUSTERING:
            family, metric = FAMILIES[self.family], METRICS.label(self.metric)
            message = f"No {family.label} found two or more clusters, so there is no {metric}."
            return Outcome(0, message, family.hint, [models[0].cell])
        return untraced(models) or never_held_out(models, "it has no held-out score")

    def _below_par(self, best: ParComparison, context: Context) -> Outcome:
        family = FAMILIES[self.family]
        message = best.in_words + (f"; {figure(best.needed)} is needed." if best.lead < 0 else ".")
        own = [m for m in best.evaluation.mismatches if m.metric == self.metric]
        if own:
            message += f" {described(own[:1], name_of(best.model))}"
        if cause := self._cause_charged_elsewhere(best, context):
            message += f" The cause, {cause}, is marked on its own, so these points are given."
            return Outcome(1, message, cells=[best.evaluation.cell], review=True)
        if best.evaluation.is_constant and best.is_useless:
            message += " It gives every row the same answer."
        elif best.is_useless:
            answer = "one class" if TASKS[context.rubric.task].has_classes else "the mean"
            message += f" That is no better than always predicting {answer}."
        hint = family.hint
        if family.needs_scaled_target and TASKS[context.rubric.task].has_numeric_target:
            hint += (
                " Its default settings suit a target whose spread is near 1. Scale the target "
                "too, if you have not."
            )
        if best.evaluation.unscaled_input:
            hint = "It was trained on scaled features but tested on raw ones. Prepare both alike."
        hint = (own and advice(own[0])) or hint
        lines = [(best.model.cell, best.model.line)]
        return Outcome(0, message, hint, [best.evaluation.cell], lines=lines)

    def _cause_charged_elsewhere(self, best: ParComparison, context: Context) -> str | None:
        """The mistake behind a low score, if another criterion has already charged for it."""

        def has_cost(check: type[Check]) -> bool:
            others = context.rubric.criteria_of(check)
            return any(other.points and not context.outcome_of(other).share for other in others)

        if best.evaluation.is_constant:
            return None
        if has_cost(Encoding):
            return "missing text columns"
        sensitive = any(FAMILIES[name].needs_scaling for name in (self.family, best.model.family))
        main = best.found.scores.get(TASKS[context.rubric.task].main_metric, 1.0)
        has_learned = main > USELESS
        if sensitive and not best.model.scaled and has_learned and has_cost(Scaling):
            return "unscaled features"
        return None


def _may_lower(leaks: Sequence[Leak]) -> bool:
    """Whether a leak could lower a score. Scaling by all rows hardly moves one."""
    return not leaks or not all(
        leak.step in ("scaler", "scaling") and leak.step_train_rows for leak in leaks
    )


def _has_cost(check: type[Check], context: Context) -> bool:
    others = context.rubric.criteria_of(check)
    return any(other.points and not context.outcome_of(other).is_full for other in others)
