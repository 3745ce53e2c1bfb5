"""Checks on the required models and their scores."""

import math
from dataclasses import dataclass

from grader.assignment.criteria import Model, Score
from grader.assignment.families import FAMILY_NAMES, METRIC_NAMES, NEEDS_SCALING
from grader.checks.outcome import Outcome, a, listed, sentence
from grader.checks.preparing import never_held_out, untraced
from grader.checks.settings import unmet
from grader.evidence.facts import Evaluation, Facts, ModelFact

# Margins are calibrated down to this test share. Fewer rows are noisier, and get a wider one.
CALIBRATED_SHARE = 0.1
MAX_WIDENING = 1.6

HINTS = {
    "linear": "Check that every useful column reaches the model, and that features and target "
    "still line up row by row.",
    "logistic": "Check that every useful column reaches the model, scaled, and that the solver "
    "converged.",
    "tree": "Check that every useful column reaches the model, and try a few limits on its depth.",
    "forest": "Check that every useful column reaches the model, and that it has enough trees "
    "and depth.",
    "svm": "An SVM needs scaled features, and is sensitive to `C` and to its kernel.",
    "knn": "Nearest neighbours need scaled features. Try a few numbers of neighbours.",
    "kmeans": "Cluster on all the measurements, scaled, and on nothing else, such as an id.",
    "mlp": "A network needs scaled data and enough iterations to converge.",
}
SVR_HINT = (
    "With the default `C`, an SVR can hardly move its predictions when the target is in the "
    "thousands. Scale the target as well as the features, or raise `C` by a lot."
)


def model(criterion: Model, facts: Facts) -> Outcome:
    evaluated = facts.evaluated(criterion.family)
    if not evaluated:
        return _absent(criterion.family, facts)
    suitable = [fitted for fitted in evaluated if not unmet(criterion, fitted)]
    if not suitable:
        closest = min(evaluated, key=lambda fitted: len(unmet(criterion, fitted)))
        faults = unmet(criterion, closest)
        has = listed(f"`{name}={closest.settings.get(name)}`" for name in faults)
        message = f"{closest.estimator} in cell {closest.cell} has {has}, not what was asked for."
        hint = f"Train and evaluate one with {listed(faults.values())}."
        return Outcome(0, message, hint, [closest.cell])
    first = suitable[0]
    cell = first.evaluations[0].cell
    where = "there" if cell == first.cell else f"in cell {cell}"
    message = f"{first.estimator} is trained in cell {first.cell} and evaluated {where}."
    return Outcome(1, message, cells=sorted({first.cell, cell}))


def _absent(family: str, facts: Facts) -> Outcome:
    name = FAMILY_NAMES[family]
    hint = f"Train {a(name)} on the training rows, and score its predictions for the test rows."
    if family in ("kmeans", "dbscan"):
        hint = f"Fit {a(name)} to the data's features."
    fitted = [model for model in facts.models if model.belongs_to(family)]
    elsewhere = [model for model in facts.other_data if model.belongs_to(family)]
    if not fitted and not elsewhere:
        message = f"No {name} was trained in this run, so it is missing from your comparison."
        failed = [error.cell for error in facts.errors][:1]
        if failed:
            message += f" If you wrote one, the error in cell {failed[0]} may have stopped it."
        return Outcome(0, message, hint, failed)
    seen = max(fitted or elsewhere, key=lambda model: model.on_task)
    if seen.on_task:
        fault = "never makes predictions for rows of the data, so nobody knows how good it is"
    elif fitted:
        fault = "is not trained to predict the assignment's target, as the handout defines it"
    else:
        fault = "is trained on something other than the assignment's data"
    return Outcome(0, f"{seen.estimator} in cell {seen.cell} {fault}.", hint, [seen.cell])


@dataclass(frozen=True)
class Attempt:
    model: ModelFact
    evaluation: Evaluation
    score: float
    par: float
    needed: float


def score(criterion: Score, facts: Facts, failed: set[str]) -> Outcome:
    """`failed` holds the checks on preparation that have already cost points."""
    models = facts.evaluated(criterion.family)
    name, metric = FAMILY_NAMES[criterion.family], METRIC_NAMES[criterion.metric]
    if not models:
        absent = _absent(criterion.family, facts)
        return Outcome(0, f"There is no evaluated {name} to score.", absent.hint, absent.cells)
    attempts = sorted(_attempts(criterion, models, facts), key=lambda t: -t.score)
    passing = [t for t in attempts if t.score >= t.needed and not t.evaluation.leaky]
    if passing:
        best = passing[0]
        return Outcome(1, f"{_compared(best, metric)}.", cells=[best.evaluation.cell])
    tainted = [e for m in models for e in m.evaluations if e.kind == "contaminated"]
    tainted += [t.evaluation for t in attempts if t.evaluation.leaky and not _is_hopeless(t)]
    if tainted:
        message = (
            f"A leak reaches the {name} scored in cell {tainted[0].cell}, so its score cannot be "
            "trusted. The leak is marked on its own, and these points are given."
        )
        return Outcome(1, message, cells=[tainted[0].cell], review=True)
    if not attempts:
        unscored = [e.cell for m in models for e in m.evaluations if e.is_honest and e.readings]
        if unscored:
            message = f"No par could be computed for cell {unscored[0]}. The points are given."
            return Outcome(1, message, cells=unscored[:1], review=True)
        if criterion.metric == "silhouette":
            message = f"No {name} found two or more clusters, so there is no silhouette."
            return Outcome(0, message, HINTS["kmeans"], [models[0].cell])
        return untraced(models) or never_held_out(models, "it has no held-out score")
    best = max(attempts, key=lambda attempt: attempt.score - attempt.needed)
    message = f"{_compared(best, metric)}; {best.needed:.3f} is needed."
    cause = _cause_charged_elsewhere(best, criterion.family, failed)
    if cause:
        message += f" The cause, {cause}, is marked on its own, so these points are given."
        return Outcome(1, message, cells=[best.evaluation.cell], review=True)
    hint = HINTS.get(criterion.family, HINTS["linear"])
    if criterion.metric == "r2" and best.score < 0.05:
        message += " That is no better than always predicting the mean."
        hint = SVR_HINT if criterion.family == "svm" else hint
    elif criterion.metric == "r2" and criterion.family == "svm":
        hint += " The target's scale matters too."
    if best.evaluation.unscaled_input:
        hint = "It was trained on scaled features but tested on raw ones. Prepare both alike."
    return Outcome(0, message, hint, [best.evaluation.cell])


def _cause_charged_elsewhere(attempt: Attempt, family: str, failed: set[str]) -> str | None:
    """One mistake costs once."""
    if "encoding" in failed:
        return "missing text columns"
    needs_scaling = family in NEEDS_SCALING or attempt.model.family in NEEDS_SCALING
    if "scaling" in failed and needs_scaling and not attempt.model.scaled and attempt.score > 0.05:
        return "unscaled features"
    return None


def _is_hopeless(attempt: Attempt) -> bool:
    """No leak explains an R² below zero: that is a second mistake."""
    return attempt.score <= 0 and attempt.score < attempt.needed


def _attempts(criterion: Score, models: list[ModelFact], facts: Facts) -> list[Attempt]:
    attempts = []
    for fitted in models:
        for evaluation in (e for e in fitted.evaluations if e.is_honest):
            rows = fitted.rows_used if evaluation.kind != "holdout" else evaluation.test_rows
            widening = math.sqrt(CALIBRATED_SHARE * facts.data.rows / max(rows, 1))
            margin = criterion.within * min(max(widening, 1), MAX_WIDENING)
            # On the scale that the model was trained for: a logged target has its own par.
            for reading in evaluation.readings[-1:]:
                value = reading.scores.get(criterion.metric)
                par = reading.par.get(criterion.family, {}).get(criterion.metric)
                if value is not None and par is not None:
                    floor = -math.inf if criterion.at_least is None else criterion.at_least
                    needed = max(par - margin - 1e-9, floor)
                    attempts.append(Attempt(fitted, evaluation, value, par, needed))
    return attempts


def _compared(attempt: Attempt, metric: str) -> str:
    how = {"cv": "cross-validated ", "holdout": "held-out "}.get(attempt.evaluation.kind, "")
    scale = " on your transformed target" if len(attempt.evaluation.readings) > 1 else ""
    return sentence(
        f"in cell {attempt.evaluation.cell}, {attempt.model.estimator} has a {how}{metric} of "
        f"{attempt.score:.3f}{scale}. Par on the same rows is {attempt.par:.3f}"
    )
