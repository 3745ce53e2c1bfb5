"""Whether the discussion names the model that won, and says why."""

import re
from collections.abc import Callable

from grader.assignment.criteria import Discussion, Explanation
from grader.assignment.families import FAMILY_NAMES, LOWER_IS_BETTER, METRIC_NAMES
from grader.checks.outcome import Outcome
from grader.checks.preparing import no_model
from grader.evidence.facts import Evaluation, Facts

# The student may judge by another metric, if the verdict says so.
OTHER_METRICS = {
    "mae": r"\bmae\b|absolute error",
    "recall": r"recall|sensitiv|false negative",
    "precision": r"precision|false positive",
    "f1": r"\bf1\b",
}
NOT_JUDGED = "The grader sees that an explanation is there, not whether it is a good one."


def discussion(criterion: Discussion, facts: Facts) -> Outcome:
    prose = facts.prose
    if not facts.evaluated():
        return no_model("there is no result to discuss")
    if prose.unclear and prose.winner is None:
        message = "There is a discussion, but its verdict could not be read. The points are given."
        return Outcome(1, message, cells=prose.cells[-3:], review=True)
    verdict = _verdict(criterion, facts)
    weight = criterion.winner_points / criterion.points if criterion.points else 0
    explained = prose.explained or prose.unclear
    said, hints = [verdict.message], [verdict.hint]
    if explained:
        where = f" in cell {prose.explanation_cell}" if prose.explanation_cell else ""
        said.append(f"You explain why{where}. {NOT_JUDGED}")
    elif weight < 1:
        said.append("We found no explanation of the result, and a score alone teaches little.")
        hints.append("Say in your own words what about the data or the model leads to it.")
    cells = sorted({cell for cell in (prose.winner_cell, prose.explanation_cell) if cell})
    return Outcome(
        verdict.share * weight + explained * (1 - weight),
        " ".join(said),
        " ".join(hints).strip(),
        cells,
        review=verdict.review or (prose.unclear and not prose.explained),
    )


def explanation(criterion: Explanation, facts: Facts) -> Outcome:
    words, cells = sum(facts.writing.values()), list(facts.writing)[-3:]
    if words >= criterion.words:
        return Outcome(1, f"You discuss your results. {NOT_JUDGED}", cells=cells)
    return Outcome(
        0,
        f"We found {words} words of your own about the results, and {criterion.words} are asked "
        "for. Results say little until someone interprets them.",
        "In a Markdown cell after your results, say what you found and what explains it.",
        cells,
    )


def _verdict(criterion: Discussion, facts: Facts) -> Outcome:
    prose = facts.prose
    hint = "Compare the models' held-out scores, and say in a Markdown cell which is best."
    if prose.winner is None:
        return Outcome(0, "We found no sentence that says which model did best.", hint)
    named = _with_relatives(prose.winner, facts)
    claim = (
        f"Cell {prose.winner_cell} calls the {FAMILY_NAMES.get(prose.winner, prose.winner)} best"
    )
    metrics = [
        criterion.metric,
        *(
            m
            for m, words in OTHER_METRICS.items()
            if re.search(words, prose.winner_quote, re.IGNORECASE)
        ),
    ]
    winners = {family for metric in metrics for family in _winners(facts, metric, criterion.within)}
    if named & winners:
        return Outcome(1, f"{claim}, and this run bears that out.")
    if set(prose.also_named) & winners:
        message = f"{claim}, but the text also favours a model that did win. The points are given."
        return Outcome(1, message, review=True)
    ran = [model for family in named for model in facts.evaluated(family)]
    if not ran and any(error.environment for error in facts.errors):
        message = f"{claim}. It could not run on the grading machine, so the points are given."
        return Outcome(1, message, review=True)
    by_chance = not all(model.seeded for model in facts.evaluated())
    if ran and by_chance and _saved_outputs_agree(named, facts, criterion.within):
        return Outcome(
            1,
            f"{claim}. It did not win in this run, but no seed is set and your saved outputs bear "
            "you out, so the points are given.",
            "Set `random_state`, so that every run gives the same result.",
            review=True,
        )
    ranking = _rankings(facts, criterion.metric)[0]
    if not ranking:
        return Outcome(1, f"{claim}. There are no scores to check that against.", review=True)
    best = max(ranking, key=lambda family: ranking[family])
    scores = [ranking[family] for family in named if family in ranking]
    theirs = f"it has {max(scores):.3f}" if scores else "no model of that kind was scored"
    return Outcome(
        0,
        f"{claim}, but in this run the best {METRIC_NAMES[criterion.metric]} is "
        f"{ranking[best]:.3f} and {theirs}. A conclusion has to follow from the results.",
        hint,
    )


def _with_relatives(family: str, facts: Facts) -> set[str]:
    """People say "linear" of a polynomial or ridge model, and the other way round."""
    if family in ("polynomial", "regularised") and not facts.evaluated(family):
        return {family, "linear"}
    if family == "linear" and not facts.evaluated(family):
        return {family, "logistic"}
    return {family, "boosting"} if family == "other" else {family}


def _rankings(facts: Facts, metric: str) -> list[dict[str, float]]:
    """Each family's best score, in each way that a student may fairly have compared them."""
    sign = -1 if metric in LOWER_IS_BETTER else 1

    def rank(counts: Callable[[Evaluation], bool], scale: int) -> dict[str, float]:
        best: dict[str, float] = {}
        for model in facts.evaluated():
            for evaluation in filter(counts, model.evaluations):
                scores = evaluation.readings[scale].scores if evaluation.readings else {}
                for family in (model.family, *model.variants) if metric in scores else ():
                    best[family] = max(sign * scores[metric], best.get(family, -1e300))
        return best

    rankings = []
    for scale in (0, -1):
        tested = rank(lambda e: e.held_out, scale)
        holdout, cv = (
            rank(lambda e: e.kind == "holdout", scale),
            rank(lambda e: e.kind == "cv", scale),
        )
        # A leak has its own cost. A verdict that follows from the scores shown is not a second.
        shown = rank(lambda e: e.kind != "training", scale) or rank(lambda e: True, scale)
        rankings += [{**cv, **holdout} or shown, {**holdout, **cv}, tested, shown]
        rankings += [ranking for ranking in (holdout, cv) if len(ranking) > 2]
    return rankings


def _winners(facts: Facts, metric: str, within: float) -> set[str]:
    winners = set()
    for ranking in filter(None, _rankings(facts, metric)):
        best = max(ranking.values())
        margin = within * abs(best) if metric in LOWER_IS_BETTER else within
        winners |= {family for family, score in ranking.items() if score >= best - margin - 1e-9}
    return winners


def _saved_outputs_agree(named: set[str], facts: Facts, within: float) -> bool:
    """A family's lowest score between 0 and 1 is its test score where a training score is shown."""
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
