"""The facts in the public words of a result's `observed`."""

from collections.abc import Sequence
from itertools import pairwise

from grader.evidence.facts import Evaluation, Facts, FittedModel, Scores
from grader.results.result import Observed, ObservedLeak, ObservedModel

PREFERENCE = ["holdout", "cv", "clustering", "contaminated", "untraced", "training"]


def observe(facts: Facts) -> Observed:
    # A verdict that code picks from the scores earns its points, but is not what the text says.
    winner = None if facts.prose.winner_computed else facts.prose.winner
    return Observed(
        models=[_model(model) for model in _without_search_folds(facts.models)],
        metrics=sorted(facts.metrics),
        exploration=sorted(facts.exploration),
        plots=sorted(facts.plots),
        missing_values_checked=facts.gaps_cell is not None,
        class_balance_checked=facts.balance_cell is not None,
        test_fraction=facts.test_fraction,
        leakage=[ObservedLeak(**dict(leak)) for leak in facts.leaks if leak.sure],
        named_winner="linear" if winner == "polynomial" else winner,
        model_calls=facts.model_calls,
        traced_calls=facts.traced_calls,
    )


def _without_search_folds(models: Sequence[FittedModel]) -> list[FittedModel]:
    """A search is one model: its refit if that was tested, and otherwise its best folds."""

    def is_tested(model: FittedModel) -> bool:
        return any(evaluation.kind == "holdout" for evaluation in model.evaluations)

    dropped = set()
    for i, (folds, refit) in enumerate(pairwise(models)):
        if folds.from_search and (folds.cell, folds.estimator) == (refit.cell, refit.estimator):
            dropped.add(i if is_tested(refit) else i + 1)
    return [model for i, model in enumerate(models) if i not in dropped]


def _model(model: FittedModel) -> ObservedModel:
    family = "regularised" if model.belongs_to("regularised") else model.family
    observed = ObservedModel(
        family=family,
        estimator=model.estimator,
        cell=model.cell,
        scaled=model.scaled,
        train_rows=model.train_rows,
        test_rows=0,
    )
    # Validation rows come before the test rows, and are seldom more.
    shown: Evaluation | None = min(
        model.evaluations, key=lambda e: (PREFERENCE.index(e.kind), -e.test_rows), default=None
    )
    if shown and shown.kind != "training":
        observed.train_rows, observed.test_rows = shown.train_rows, shown.test_rows
        if shown.score_sets:
            observed.scores = _rounded(shown.score_sets[0].scores)
            observed.par = _rounded(shown.score_sets[0].par.get(family, {}))
    return observed


def _rounded(scores: Scores) -> dict[str, float]:
    return {name: round(score, 4) for name, score in scores.items()}
