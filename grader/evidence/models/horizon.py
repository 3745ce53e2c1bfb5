"""How far ahead a model of a series predicts, so that par is set the same task."""

import numpy as np

from grader.evidence import events as ev
from grader.evidence.models.evaluations import TracedEvaluation
from grader.evidence.traced_run import TracedRun

# A year of days. A longer lag says as little of the present as no lag does.
MAX_LAG = 366
# A column that is this near to a perfect correlation with past values holds them.
SAME_COLUMN = 1 - 1e-6
MIN_ROWS = 5


def horizon_of(run: TracedRun, evaluation: TracedEvaluation) -> int | None:
    """The smallest lag of the true target among the features, or None if they hold none."""
    periods, target, event = run.par.dataset.periods, evaluation.model.target, evaluation.event
    if evaluation.horizon or periods is None or evaluation.rows is None or target is None:
        return evaluation.horizon
    features = run.trace.values(event.x.values)
    if isinstance(event, ev.CrossValidation):
        features = features[run.trace.positions(event.tested)]
    if len(features) != evaluation.size or event.x == event.out:
        return None
    real = evaluation.rows.ids >= 0
    features, when = features[real], periods[evaluation.rows.ids[real]]
    series = np.full(periods.max() + 1, np.nan)
    series[periods] = run.par.target
    for lag in range(1, min(MAX_LAG, len(when)) + 1):
        past = np.where(when >= lag, series[when - lag], np.nan)
        known = np.isfinite(past)
        if known.sum() < MIN_ROWS:
            break
        columns = features[known] - features[known].mean(axis=0)
        for values in (past[known], target.forward(past[known])):
            centred = values - values.mean()
            sizes = np.linalg.norm(columns, axis=0) * np.linalg.norm(centred)
            if (np.abs(centred @ columns) / sizes > SAME_COLUMN).any():
                return lag
    return None
