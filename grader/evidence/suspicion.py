"""Picks the predictions that are worth a refit, by tests that cost next to nothing.

An honest model may fail one. That costs the time of its refit, and never a flag.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats
from grader.evidence import events as ev
from grader.evidence.models.evaluations import TracedEvaluation
from grader.evidence.traced_run import TracedRun
from grader.evidence.unverified import Suspect

# Honest models find the same rows hard: their errors and par's correlate at 0.5 and above, while
# true values with noise added give about 0.
MIN_ERROR_CORRELATION = 0.3
# Tuning seldom takes more than this share off par's squared error.
MAX_GAIN = 0.4
# Predictions with this many times par's squared error are too poor to be worth forging.
POOR = 3.0
# With fewer wrong labels than this, honest models often agree, or differ, by chance.
MIN_MISTAKES = 6
MIN_ROWS = 10
# A sweep or a loop over folds makes hundreds of evaluations. A family's best earn its points.
MAX_PER_FAMILY = 2
LINEAR = {"LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "SGDRegressor"}


@dataclass(frozen=True, eq=False)
class _Claim:
    """Predictions on unseen rows, in the data's units, beside the true values."""

    evaluation: TracedEvaluation
    ids: "np.typing.NDArray[np.int64]"
    predicted: Floats
    errors: Floats
    """For classes, 1 for each wrong label."""

    @property
    def loss(self) -> float:
        return float(np.mean(self.errors**2))


def find_suspects(run: TracedRun, evaluations: Iterable[TracedEvaluation]) -> tuple[Suspect, ...]:
    """Of each family's best evaluations, those that a test finds odd and that can be refitted."""
    claims = [claim for each in evaluations if (claim := _claim(run, each))]
    by_family: dict[str, list[_Claim]] = {}
    for claim in sorted(claims, key=lambda claim: claim.loss):
        if _can_refit(claim.evaluation):
            by_family.setdefault(claim.evaluation.model.family, []).append(claim)
    best = [claim for family in by_family.values() for claim in family[:MAX_PER_FAMILY]]
    odd = [c.evaluation for c in best if any(test(run, c, claims) for test in _TESTS)]
    return tuple(
        Suspect(
            cell=each.event.cell,
            estimator=each.model.name,
            fit=each.model.event.order,
            prediction=each.event.order,
        )
        for each in odd
    )


def _can_refit(evaluation: TracedEvaluation) -> bool:
    fit, event = evaluation.model.event, evaluation.event
    if isinstance(event, ev.Predict):
        return bool(getattr(fit, "specification", None) and event.model_x) and not event.refitted
    return bool(getattr(event, "specification", None)) and not event.inner.x


def _claim(run: TracedRun, evaluation: TracedEvaluation) -> _Claim | None:
    target, judged = evaluation.model.target, evaluation.judged
    if not (evaluation.held_out and evaluation.rows and target and target.back):
        return None
    ids, predicted = evaluation.rows.ids[judged], target.back(evaluation.predicted.labels[judged])
    errors = _errors(run, predicted, run.truth(ids))
    known = np.isfinite(errors)
    if known.sum() < MIN_ROWS:
        return None
    return _Claim(evaluation, ids[known], predicted[known], errors[known])


def _errors(run: TracedRun, predicted: Floats, truth: Floats) -> Floats:
    return (predicted != truth).astype(float) if run.task.has_classes else predicted - truth


def _unlike_par(run: TracedRun, claim: _Claim, others: Sequence[_Claim]) -> bool:
    """Whether it is far better than its family's par, or errs on other rows than par does."""
    family = claim.evaluation.model.family
    family = family if run.par.covers(family) else "forest"
    par = _errors(run, run.par.predictions(family).labels[claim.ids], run.truth(claim.ids))
    known = np.isfinite(par)
    par, own = par[known], claim.errors[known]
    loss, par_loss = float(np.sum(own**2)), float(np.sum(par**2))
    if loss > POOR * par_loss or (run.task.has_classes and max(loss, par_loss) < MIN_MISTAKES):
        return False
    if loss < (1 - MAX_GAIN) * par_loss:
        return True
    return len(own) >= MIN_ROWS and bool(np.corrcoef(own, par)[0, 1] < MIN_ERROR_CORRELATION)


def _borrowed(run: TracedRun, claim: _Claim, others: Sequence[_Claim]) -> bool:
    """Whether a model of another family predicted the same, or nearly."""
    if run.task.has_classes and claim.errors.sum() < MIN_MISTAKES:
        return False
    model = claim.evaluation.model
    return any(
        np.array_equal(other.ids, claim.ids)
        and np.mean((other.errors - claim.errors) ** 2) < 0.02 * claim.loss
        for other in others
        if other.evaluation.model.family != model.family
        and not {model.name, other.evaluation.model.name} <= LINEAR
    )


def _impossible(run: TracedRun, claim: _Claim, others: Sequence[_Claim]) -> bool:
    """Whether no model of this class and these settings could predict so."""
    model, event = claim.evaluation.model, claim.evaluation.event
    if not isinstance(event, ev.Predict) or event.model_x is None or model.event.inner.y:
        return False
    x, out = run.trace.values(event.model_x.values), run.trace.column(event.out.values)
    settings = model.event.estimator.settings
    if len(x) != len(out) or not (np.isfinite(x).all() and np.isfinite(out).all()):
        return False
    if model.name in LINEAR:
        centred, spread = x - x.mean(axis=0), out - out.mean()
        centred /= np.maximum(np.abs(centred).max(axis=0), 1e-12)
        left = spread - centred @ np.linalg.lstsq(centred, spread, rcond=None)[0]
        return bool(left.std() > 0.01 * spread.std())
    if model.name == "SVR" and settings.get("kernel") == "rbf":
        # Each training row moves a prediction by at most C.
        limit = settings.get("C")
        rows = claim.evaluation.train_rows
        return isinstance(limit, int | float) and bool(np.ptp(out) > limit * rows)
    if model.name == "DecisionTreeRegressor":
        depth = settings.get("max_depth")
        return isinstance(depth, int) and len(np.unique(out)) > 2 ** min(depth, 30)
    return False


_TESTS: tuple[Callable[[TracedRun, _Claim, Sequence[_Claim]], bool], ...] = (
    _impossible,
    _borrowed,
    _unlike_par,
)
