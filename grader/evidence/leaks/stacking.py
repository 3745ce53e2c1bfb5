"""A feature that is another model's prediction, where that model was trained on the test rows."""

from collections.abc import Iterator

import numpy as np

from grader.evidence.leaks.by_hand import MIN_TEST_SHARE
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.lineage.columns import affine_between
from grader.evidence.models.evaluations import TracedEvaluation
from grader.evidence.models.features import features_of

# Bounds the time.
MAX_EARLIER = 12

WHAT = "a feature is the prediction of a model that was trained on {}"
ADVICE = (
    "Split first, and train that model on the training rows alone. `cross_val_predict` gives "
    "those rows predictions from models that did not see them."
)


def predictions_as_features(search: LeakSearch) -> Iterator[Finding]:
    """Looks among each tested model's features for predictions of a model's own training rows."""
    of_own_rows = [each for each in search.evaluations if each.rows and each.seen.any()]
    given_away = {f.case for f in search.findings if f.leak and f.leak.kind == "target"}
    for case in search.prepared_tests() if of_own_rows else ():
        fit = case.evaluation.model.event
        earlier = [each for each in of_own_rows if each.event.order < fit.order][-MAX_EARLIER:]
        maker = next((each for each in earlier if _is_feature(search, case, each)), None)
        if maker and case not in given_away:
            statement = search.source.of(maker.model.event, r"\.fit\(")
            what = WHAT.format(case.test_words)
            yield Finding(case, case.leak("target", statement, what, ADVICE, "earlier model"))


def _is_feature(search: LeakSearch, case: Case, earlier: TracedEvaluation) -> bool:
    run, rows = search.run, earlier.rows
    if rows is None or case.unseen.share_among(rows[earlier.seen]) < MIN_TEST_SHARE:
        return False
    features = features_of(case.evaluation.model.event, case.trained, run.history)
    if features.ids is None:
        return False
    given = earlier.predicted.labels
    if earlier.predicted.scores is not None:
        given = earlier.predicted.scores[:, -1]
    by_row = np.full(len(run.lineage.data) + 1, np.nan)
    by_row[rows.ids[rows.sure]] = given[rows.sure]
    known = np.isfinite(by_row[features.ids])
    predicted = by_row[features.ids[known]]
    # An honest feature may be just what a model of one column, or of two answers, predicts.
    if known.mean() < MIN_TEST_SHARE or len(np.unique(predicted)) <= 2:
        return False
    made = features.values[known][:, ~features.sources().any(axis=1)]
    return any(np.ptp(column) and affine_between(predicted, column) for column in made.T)
