"""The `discussion` check: whether the text names the model that won, and says why."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from textwrap import shorten
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from grader.assignment.criteria import Points, ScoreMetricName
from grader.assignment.rubric import Rubric
from grader.checks.base import MODELLING, Check, Context, DraftContext, Outcome, Proposal, Step
from grader.checks.ideas import NO_IDEA, NOT_JUDGED, Ideas, misses_ideas
from grader.checks.model import Model
from grader.checks.unevaluated import no_model, unclear
from grader.definitions import FAMILIES, METRICS, TASKS

if TYPE_CHECKING:
    from grader.evidence.facts import Evaluation, Facts

CLOSE_ENOUGH = 0.02
"""Scores this near each other swap places from one seed to the next."""
USUAL_TEST_SHARE = 0.2
MAX_QUOTED = 160
SAME_ERROR = 0.25
"""Another seed moves an error by less than this share of it."""
_OF_THOSE_REQUIRED = re.compile(r"\b(?:required|assigned|(?:of|among) the (?:three|four))\b", re.I)


class Discussion(Check):
    """Names the model that won in this run, and explains why."""

    check: Literal["discussion"]
    metric: ScoreMetricName
    winner_points: Points = Field(description="For the name; the rest is for the explanation.")
    within: float = Field(
        CLOSE_ENOUGH, ge=0, description="A model this close to the best also counts."
    )
    ideas: Ideas = Field(default_factory=list)

    tasks = MODELLING
    position, step = 170, Step.DISCUSS
    about_real_data = True

    def problems(self, rubric: Rubric) -> Iterator[str]:
        if self.winner_points > self.points:
            yield "winner_points is more than points"

    def judge(self, context: Context) -> Outcome:
        facts = context.facts
        prose = facts.prose
        if not facts.evaluated():
            return no_model("there is no result to discuss")
        if prose.unclear and prose.winner is None:
            message = "There is a discussion, but its verdict could not be read."
            return unclear(message, prose.cells[-3:])
        required = {other.family for other in context.rubric.criteria_of(Model)}
        verdict = _verdict(self, facts)
        if not verdict.is_full or verdict.review:
            narrower = (_verdict(self, each) for each in _without_extras(facts, required))
            verdict = next((v for v in narrower if v.is_full and not v.review), verdict)
        weight = self.winner_points / self.points if self.points else 0
        explained = prose.explained or prose.unclear
        said, hints = [verdict.message], [verdict.hint]
        misses = prose.explained and weight < 1 and misses_ideas(prose.reasons, self.ideas)
        if explained:
            where = f" in cell {prose.explanation_cell}" if prose.explanation_cell else ""
            said.append(f"You explain why{where}. {NO_IDEA if misses else NOT_JUDGED}")
        elif weight < 1:
            said.append("We found no explanation of the result, and a score alone teaches little.")
            hints.append("Say in your own words what about the data or the model leads to it.")
        cells = sorted({cell for cell in (prose.winner_cell, prose.explanation_cell) if cell})
        return Outcome(
            verdict.share * weight + explained * (1 - weight),
            " ".join(said),
            " ".join(hints).strip(),
            cells,
            review=verdict.review or misses or (prose.unclear and not prose.explained),
        )

    def describe(self, rubric: Rubric) -> str:
        is_share = METRICS[self.metric].margin == "share"
        margin = f"{100 * self.within:g}%" if is_share else f"{self.within:g}"
        verdict = (
            f"In a Markdown cell, name the model with the best {METRICS.label(self.metric)} in "
            f"your run, or one within {margin} of it"
        )
        if self.winner_points == self.points:
            return f"{verdict}."
        return f"{verdict} ({self.winner_points:g} points), and explain why in your own words."

    @classmethod
    def draft(cls, solution: DraftContext) -> Iterator[Proposal]:
        facts, task = solution.facts, TASKS[solution.rubric.task]
        if not (facts.prose.winner and len(solution.families) > 1 and task.supervised):
            return
        metrics = [solution.metric, "f1"] if solution.imbalanced else [solution.metric]
        # On small data, a model that is one test row behind is as good as the best.
        one_row = 1 / (USUAL_TEST_SHARE * facts.data.rows) if task.has_classes else 0
        parameters = {
            "winner_points": 5 if facts.prose.explained else 9,
            "within": max(CLOSE_ENOUGH, math.ceil(100 * one_row - 1e-9) / 100),
        }
        refusals = []
        for metric in sorted(metrics, key=lambda name: name not in facts.metrics):
            proposal = Proposal("discussion", "Discussion", 9, {"metric": metric, **parameters})
            outcome = solution.judge(cls, proposal)
            if outcome.is_full and not outcome.review:
                yield proposal
                return
            refusals.append(outcome.message)
        solution.notes.append(f"Naming the best model is not asked for. {refusals[0]}")

    def worth(self, points: int) -> dict[str, Any]:
        return {"points": points, "winner_points": round(points * self.winner_points / self.points)}


def _without_extras(facts: Facts, required: set[str]) -> Iterator[Facts]:
    """The facts without extra models that the verdict leaves out, or that came after it."""
    prose, models = facts.prose, facts.evaluated()
    fields = [[model for model in models if model.cell < (prose.winner_cell or 0)]]
    if _OF_THOSE_REQUIRED.search(prose.winner_quote):
        fields.append([m for m in models if m.family in required and not m.variants])
    for field in fields:
        if len(required) > 1 and all(any(m.belongs_to(f) for m in field) for f in required):
            yield facts.model_copy(update={"models": tuple(field)})


def _verdict(criterion: Discussion, facts: Facts) -> Outcome:
    prose = facts.prose
    hint = "Compare the models' held-out scores, and say in a Markdown cell which is best."
    if prose.winner is None:
        return Outcome(0, "We found no sentence that says which model did best.", hint)
    named = _with_relatives(prose.winner, facts)
    claim = f"Cell {prose.winner_cell} calls the {FAMILIES.label(prose.winner)} best"
    # The student may judge by another metric, if the verdict says so.
    metrics = [criterion.metric] + [
        name
        for name, metric in METRICS.items()
        if metric.prose_pattern and re.search(metric.prose_pattern, prose.winner_quote, re.I)
    ]
    winners = {family for metric in metrics for family in _winners(facts, metric, criterion.within)}
    if named & winners:
        if _may_mean_a_loser(named, facts, criterion):
            doubt = "we cannot tell whether it is the one that you name"
            return unclear(f"{claim}. One of that kind did win, but {doubt}.")
        if named & {family for metric in metrics for family in _winners(facts, metric, 0)}:
            return Outcome(1, f"{claim}, and this run bears that out.")
        return Outcome(1, f"{claim}. In this run it is near enough to the best to count.")
    if set(prose.also_named) & winners:
        return unclear(f"{claim}, but the text also favours a model that did win.")
    ran = [model for family in named for model in facts.evaluated(family)]
    if not ran and any(error.environment for error in facts.errors):
        message = f"{claim}. It could not run on the grading machine, so the points are given."
        return Outcome(1, message, review=True)
    if "own" in winners or (not ran and facts.evaluated("own")):
        return unclear(f"{claim}, which may mean the model that you wrote.")
    by_chance = not all(model.seeded for model in facts.evaluated())
    if ran and by_chance and _saved_outputs_agree(named, facts, criterion):
        return Outcome(
            1,
            f"{claim}. It did not win in this run, but no seed is set and your saved outputs bear "
            "you out, so the points are given.",
            "Set `random_state`, so that every run gives the same result.",
            review=True,
        )
    ranking = _rankings(facts, criterion.metric)[0]
    unscored = not any(named & each.keys() for each in _rankings(facts, criterion.metric))
    # A model that gave only labels, for one, has no area under a curve.
    if not ranking or (unscored and any(e.score_sets for m in ran for e in m.evaluations)):
        return Outcome(1, f"{claim}. There are no scores to check that against.", review=True)
    best = max(ranking, key=lambda family: ranking[family])
    as_score = METRICS[criterion.metric].merit  # It undoes itself.
    scores = [ranking[family] for family in named if family in ranking]
    theirs = f"it has {as_score(max(scores)):.3f}" if scores else "no model of that kind was scored"
    return Outcome(
        0,
        f'{claim} ("{shorten(prose.winner_quote, MAX_QUOTED, placeholder="…")}"), '
        f"but in this run the best {METRICS.label(criterion.metric)} is "
        f"{as_score(ranking[best]):.3f} and {theirs}. A conclusion has to follow from the results.",
        hint,
    )


def _with_relatives(family: str, facts: Facts) -> set[str]:
    """The families that a name may mean: people say "linear" of a ridge model, for one."""
    if {model.family for model in facts.evaluated()} == {"own"}:
        return {family, "own"}  # A model written by hand goes by the name of its method.
    if "linear" in FAMILIES[family].variant_of and not facts.evaluated(family):
        return {family, "linear"}
    if family == "linear" and not facts.evaluated(family):
        return {family, "logistic"}
    return {family, "boosting"} if family == "other" else {family}


def _may_mean_a_loser(named: set[str], facts: Facts, criterion: Discussion) -> bool:
    """Whether the verdict is between forecasters or hand-written models, and names no winner.

    Their families lump together what a student sees as rivals, so only a class's name tells.
    """
    metric, merits = METRICS[criterion.metric], dict[str, float]()
    for family in named & {"forecaster", "own"}:
        for model in facts.evaluated(family):
            for each in model.evaluations:
                scores = each.score_sets[0].scores if each.score_sets else {}
                if each.held_out and metric.name in scores:
                    best = merits.get(model.estimator, -math.inf)
                    merits[model.estimator] = max(best, metric.merit(scores[metric.name]))
    winners = _near_best(merits, criterion.metric, criterion.within)
    words = re.findall(r"[a-z]{4,}", facts.prose.winner_quote.lower())
    first = next((w for w in words if any(name.lower().startswith(w) for name in merits)), "")
    names_one = first and any(name.lower().startswith(first) for name in winners)
    return len(winners) < len(merits) and not names_one


def _rankings(facts: Facts, metric: str) -> list[dict[str, float]]:
    """Each family's best merit, in each way that a student may fairly have compared them."""
    merit = METRICS[metric].merit

    def rank(counts: Callable[[Evaluation], bool], scale: int) -> dict[str, float]:
        best: dict[str, float] = {}
        for model in facts.evaluated():
            for evaluation in filter(counts, model.evaluations):
                scores = evaluation.score_sets[scale].scores if evaluation.score_sets else {}
                for family in (model.family, *model.variants) if metric in scores else ():
                    best[family] = max(merit(scores[metric]), best.get(family, -1e300))
        return best

    rankings = []
    for scale in (0, -1):
        tested = rank(lambda e: e.held_out, scale)
        holdout = rank(lambda e: e.kind == "holdout", scale)
        cv = rank(lambda e: e.kind == "cv", scale)
        # A leak has its own cost. A verdict that follows from the scores shown is not a second.
        shown = rank(lambda e: e.kind != "training", scale) or rank(lambda e: True, scale)
        rankings += [{**cv, **holdout} or shown, {**holdout, **cv}, tested, shown]
        rankings += [ranking for ranking in (holdout, cv) if len(ranking) > 2]
    return rankings


def _winners(facts: Facts, metric: str, within: float) -> set[str]:
    rankings = _rankings(facts, metric)
    return {family for ranking in rankings for family in _near_best(ranking, metric, within)}


def _near_best(merits: dict[str, float], metric: str, within: float) -> set[str]:
    best = max(merits.values(), default=0)
    margin = within * abs(best) if METRICS[metric].margin == "share" else within
    return {name for name, merit in merits.items() if merit >= best - margin - 1e-9}


def _saved_outputs_agree(named: set[str], facts: Facts, criterion: Discussion) -> bool:
    """Whether the saved outputs make a named family the best.

    Where a training score is shown too, a family's lowest score is its test score. An error
    has no fixed range, so it is the saved number nearest to this run's.
    """
    within = criterion.within
    if not METRICS[criterion.metric].higher_is_better:
        saved = {}
        for family, merit in _rankings(facts, criterion.metric)[0].items():
            numbers = facts.saved_scores.get(family, ())
            gap, nearest = min(((abs(n + merit), n) for n in numbers), default=(math.inf, 0))
            saved[family] = -nearest if gap <= SAME_ERROR * abs(merit) else merit
        return bool(named & _near_best(saved, criterion.metric, within))
    shares = {
        family: [n if n <= 1 else n / 100 for n in numbers if 0.2 < n <= 1 or 20 < n <= 100]
        for family, numbers in facts.saved_scores.items()
    }
    shares = {family: numbers for family, numbers in shares.items() if numbers}
    return len(shares) > 1 and any(
        pick(shares[family]) >= max(map(pick, shares.values())) - within
        for pick in (max, min)
        for family in named & shares.keys()
    )
