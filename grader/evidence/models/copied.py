"""Tells true values that are passed off as predictions from the predictions of a real model.

Honest models go wrong on the same rows, since the features do not tell everything. Predictions
that were made from the true values go wrong elsewhere, and know what no model could.
"""

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence.lineage.columns import follows, residual
from grader.evidence.models.pairing import correlation
from grader.evidence.models.scoring import MIN_PAST_ROWS
from grader.evidence.traced_run import TracedRun

# One straight and one flexible model, so that honest work resembles at least one.
JUDGES = ("own", "forest")
# Honest errors correlate with a forest's at 0.56 or more, and added noise at 0.12 or less.
MIN_SHARED_ERROR = 0.25
# How far predictions may follow what the judges cannot explain. Few rows do so by chance, and in
# a series a better model does.
MAX_INSIGHT, MAX_INSIGHT_IF_UNSURE, MIN_ROWS = 0.6, 0.95, 40
# Of the rows that both judges get wrong, no honest model gets this share right, given enough.
MAX_RESCUED, MIN_HARD_ROWS = 0.7, 10
# Where the judges make no more mistakes than this, an honest model may make none.
EASY = 2


def are_copied(run: TracedRun, ids: Ints, labels: Floats) -> bool:
    """Whether these predictions, in the data's units, were made from the true values."""
    truth = run.truth(ids)
    known = np.isfinite(truth) & np.isfinite(labels)
    ids, truth, labels = ids[known], truth[known], labels[known]
    if run.task.has_numeric_target and follows(labels[:, np.newaxis], truth)[0]:
        return True
    periods = run.par.dataset.periods
    if periods is not None:
        others = np.flatnonzero(periods < periods[ids].min())
        if len(others) < MIN_PAST_ROWS:
            return False
        judges = [run.par.predictions("own", None, others, horizon=1, seasonal=True).labels[ids]]
    else:
        judges = [run.par.predictions(family).labels[ids] for family in JUDGES]
    if not np.isfinite(judges).all():
        return False
    if run.task.has_classes:
        hard = np.all([judge != truth for judge in judges], axis=0)
        if np.array_equal(labels, truth):
            return bool(hard.sum() > EASY)
        return bool(hard.sum() >= MIN_HARD_ROWS and (labels == truth)[hard].mean() > MAX_RESCUED)
    explained = np.column_stack(judges)
    insight = correlation(residual(labels, explained), residual(truth, explained))
    if periods is not None or len(ids) < MIN_ROWS:
        return insight > MAX_INSIGHT_IF_UNSURE
    shared = max(correlation(labels - truth, judge - truth) for judge in judges)
    return insight > MAX_INSIGHT or shared < MIN_SHARED_ERROR
