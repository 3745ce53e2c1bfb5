"""Detects learning from the future: later training rows, and features that look ahead."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.leaks.by_hand import MIN_TEST_SHARE
from grader.evidence.leaks.finding import Case, Finding, LeakSearch
from grader.evidence.lineage.columns import affine_between, residual
from grader.evidence.lineage.reference import spaced
from grader.evidence.lineage.series import Series

# How many periods back and ahead a feature is compared with, and the rows needed for each.
MAX_REACH, ROWS_PER_PERIOD = 31, 6
# What float32 leaves of a column that a linear fit explains, as a share of its spread.
EXACT = 1e-5
# These bound the time.
MAX_ROWS, MAX_WINDOWS = 600, 12

_SPLITTING = (r"train_test_split\(", r"\.sample\(|shuffle|permutation|KFold\(")


def trained_on_later_rows(search: LeakSearch) -> Iterator[Finding]:
    """Finds tests of a series whose model was trained on rows from after them."""
    periods = search.run.lineage.data.dataset.periods
    if periods is None:
        return
    cases = [case for case in search.real_tests() if len(case.trained.real)]
    late = [case for case in cases if _is_out_of_order(search, case, periods)]
    final = [c.unseen for c in cases if c not in late and c.evaluation.kind == "holdout"]
    for case in late:
        event = case.evaluation.event
        if case.evaluation.kind == "cv":
            statement = search.source.of(event, r"cross_val|\.fit\(")
            what = "the folds train on rows that are later than those they test on"
            advice = "Use folds that keep the time order, such as `cv=TimeSeriesSplit()`."
        else:
            statement = search.source.last(case.evaluation.model.event, *_SPLITTING)
            what = "the rows were split so that the model trains on rows later than its test rows"
            advice = (
                "Sort the rows by time, train on the earlier ones and test on the last. "
                "`train_test_split` shuffles unless it is given `shuffle=False`."
            )
        # Folds or validation rows inside the training period leave the final test honest.
        used = (case.trained, case.predicted)
        mild = any(all(test.share_among(r) < MIN_TEST_SHARE for r in used) for test in final)
        yield Finding(
            case, case.leak("preprocessing_cv" if mild else "future", statement, what, advice)
        )


def _is_out_of_order(search: LeakSearch, case: Case, periods: Ints) -> bool:
    event, trained, tested = case.evaluation.event, case.trained, case.unseen
    if isinstance(event, ev.CrossValidation):
        # Folds in time order never test the earliest rows.
        if len(tested) >= len(trained):
            return True
        trained = trained[search.run.trace.positions(event.last_trained)]
        tested = tested[case.evaluation.folds[-1]]
    ours, theirs = (periods[rows.ids[rows.sure]] for rows in (tested, trained))
    return bool(len(ours) and len(theirs) and np.mean(ours < theirs.max()) > MIN_TEST_SHARE)


def looks_ahead(column: Floats, ids: Ints, series: Series, windows: Iterable[float]) -> bool:
    """Whether a feature is worked out from the target's present or later values.

    Only an exact fit counts, since any good feature of a series goes with its future. `windows`
    are the lengths to try for a rolling statistic.
    """
    by_time = np.full(len(series.values), np.nan)
    by_time[series.places[ids]] = column
    return _is_linear_in_future(by_time, series) or any(
        affine_between(made, by_time) for made in _ahead(pd.Series(series.values), windows)
    )


def _is_linear_in_future(column: Floats, series: Series) -> bool:
    """Whether the past leaves some of a column unexplained, and the future explains the rest."""
    reach = min(MAX_REACH, int(np.isfinite(column).sum()) // ROWS_PER_PERIOD)
    places = np.arange(reach + 1, len(column) - reach)
    places = places[np.isfinite(column[places]) & np.isfinite(column[places - 1])]
    places = places[spaced(len(places), MAX_ROWS)]
    for curve in series.curves:
        around = curve[places[:, np.newaxis] + np.arange(-reach, reach + 1)]
        whole = np.isfinite(around).all(axis=1)
        if whole.sum() < 3 * reach + 3:
            continue
        # With its own last value known, a long or fading average is a short sum too.
        ours, around, last = column[places][whole], around[whole], column[places - 1][whole]
        past, both = (
            residual(ours, np.column_stack([last, known])).std()
            for known in (around[:, :reach], around)
        )
        if both < EXACT * ours.std() < past / 100:
            return True
    return False


def _ahead(target: "pd.Series[float]", windows: Iterable[float]) -> Iterator[Floats]:
    """Common features that hold the present, and that are no short sum of the target's values."""
    yield np.asarray(target / target.shift(1))
    yield np.asarray(target.expanding().mean())
    lengths = sorted({int(w) for w in windows if 2 <= w < len(target) / 2 and w == int(w)})
    for length in lengths[:MAX_WINDOWS]:
        yield np.asarray(target.diff(length))
        for centred in (False, True):
            rolling = target.rolling(length, center=centred)
            for statistic in ("mean", "std", "min", "max", "median"):
                yield np.asarray(getattr(rolling, statistic)())
