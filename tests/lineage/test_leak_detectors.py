"""Leaks by hand and from the target, on each side of every threshold."""

from types import SimpleNamespace

import numpy as np
import pytest

from grader.definitions import TASKS, Predictions
from grader.evidence.leaks.by_hand import ByHandDetector
from grader.evidence.leaks.group_means import is_group_mean
from grader.evidence.leaks.source import Source
from grader.evidence.leaks.target import TargetLeakDetector
from grader.evidence.lineage.columns import residual
from grader.evidence.text import Text
from grader.intake.notebook import Cell
from tests.lineage.recording import Recording, normal, standardised

A, B, Y = (normal(400, 3) * [5, 50, 1] + [30, 500, 0]).T
ROWS = np.arange(400)
TRAIN, TEST = ROWS[:300], ROWS[300:]


def by_hand(column, rows=ROWS, loaded=None):
    """The leak that a matrix of these rows, with `column` made by hand, brings into a holdout."""
    work, data = Recording(a=A, b=B), np.column_stack([A, B])
    if loaded is not None:
        work.add("look", kind="load", table=work.sample(loaded))
    root = work.matrix(np.column_stack([column, B[rows]]), rows)
    work.fit(root)
    history, holdout = work.holdout(work.matrix(data[TRAIN]), work.matrix(data[TEST]))
    return ByHandDetector(history, Source(Text([]))).leak(root["values"], *holdout)


def test_scaling_by_hand_leaks_only_with_statistics_of_the_test_rows():
    assert "`a` was scaled by hand with all rows'" in by_hand(standardised(A)).what
    assert by_hand((A - A[TRAIN].mean()) / A[TRAIN].std()) is None


@pytest.mark.parametrize(("gap", "leaks"), [(1.8e-6, True), (2.2e-6, False)])
def test_how_near_a_divisor_must_be_to_a_statistic(gap, leaks):
    assert (by_hand(A / (A.std() * (1 + gap))) is not None) == leaks


@pytest.mark.parametrize(("tested", "leaks"), [(11, True), (10, False)])
def test_share_of_test_rows_that_a_centred_matrix_must_hold(tested, leaks):
    rows = ROWS[: 300 + tested]
    assert (by_hand(standardised(np.log(A[rows])), rows) is not None) == leaks


@pytest.mark.parametrize(("trained", "whose"), [(11, "test rows' own"), (12, "all rows'")])
def test_share_of_a_matrix_that_makes_it_the_test_set(trained, whose):
    rows = ROWS[300 - trained :]
    assert whose in by_hand(standardised(np.log(A[rows])), rows).what


@pytest.mark.parametrize(("mean", "leaks"), [(0.9e-7, True), (1.1e-7, False)])
def test_how_near_to_zero_a_centred_mean_is(mean, leaks):
    assert (by_hand(standardised(np.log(A)) + mean) is not None) == leaks


@pytest.mark.parametrize(("values", "leaks"), [(11, True), (10, False)])
def test_a_centred_column_of_few_values_may_be_a_coding(values, leaks):
    assert (by_hand(standardised(ROWS % values)) is not None) == leaks


@pytest.mark.parametrize(("decimals", "leaks"), [(8, False), (7, True)])
def test_a_column_that_was_loaded_centred_is_known_by_its_long_fractions(decimals, leaks):
    column = standardised(np.log(A)).round(decimals)
    assert (by_hand(column, loaded=column[:5]) is not None) == leaks


def from_target(column, task="regression", rows=400, others=0, model_gets=None):
    """The leak of a feature, where par's forest knows nothing of the target."""
    honest = np.column_stack([A, normal(400, others, seed=3)])[:rows]
    work = Recording(**{f"c{k}": c for k, c in enumerate(honest.T)}, y=Y[:rows])
    root = work.matrix(np.column_stack([honest, column[:rows]]))
    trained = root if model_gets is None else work.matrix(np.column_stack([honest, model_gets]))
    history, holdout = work.holdout(trained, root)
    forest = Predictions(np.zeros(rows))
    par = SimpleNamespace(task=TASKS[task], target=Y[:rows], predictions=lambda family: forest)
    return TargetLeakDetector(history, par, [], Source(Text([]))).leak(*holdout)


def correlated(column, correlation, *apart):
    """A column with just this correlation with `column`, once `A` is allowed for."""
    same = standardised(residual(column, A))
    other = standardised(residual(normal(400, seed=2), np.column_stack([A, column, *apart])))
    return correlation * same + (1 - correlation**2) ** 0.5 * other


@pytest.mark.parametrize(
    ("task", "told", "sure"),
    [
        *(
            ("regression", *case)
            for case in [(0.29, None), (0.31, False), (0.49, False), (0.51, True)]
        ),
        *(
            ("classification", *case)
            for case in [(0.59, None), (0.61, False), (0.79, False), (0.81, True)]
        ),
    ],
)
def test_how_much_of_the_target_a_feature_may_tell(task, told, sure):
    chance = 2 / 400**0.5
    leak = from_target(correlated(Y, told + chance), task)
    assert (leak and leak.sure) == sure


@pytest.mark.parametrize(
    ("rows", "others", "leaks"), [(50, 0, True), (49, 0, False), (60, 19, True), (59, 19, False)]
)
def test_rows_needed_to_judge_a_feature(rows, others, leaks):
    assert (from_target(correlated(Y, 0.95), rows=rows, others=others) is not None) == leaks


@pytest.mark.parametrize(("left", "leaks"), [(0.9e-3, True), (1.1e-3, False)])
def test_how_much_of_a_column_must_reach_the_model(left, leaks):
    # Two blends, neither of which tells of the target by itself, add up to the column.
    column, cover = correlated(Y, 0.9), 20 * normal(400, seed=4)
    lost = residual(normal(400, seed=5), np.column_stack([A, column, cover]))
    blends = np.column_stack([cover, column + standardised(lost) * left**0.5 - cover])
    assert (from_target(column, model_gets=blends) is not None) == leaks


def test_each_way_in_has_its_own_message():
    assert "or a column made from it" in from_target(np.exp(Y)).what
    assert "computed from the target `y`" in from_target(correlated(Y, 0.9)).what


@pytest.mark.parametrize(("groups", "found"), [(200, True), (201, False)])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_group_mean_needs_two_rows_to_a_group(groups, found):
    group = ROWS % groups
    assert is_group_mean((np.bincount(group, Y) / np.bincount(group))[group], Y) == found


def source_of(code):
    return Source(Text([Cell(number=1, kind="code", source=code)]))


@pytest.mark.parametrize(("steps", "found"), [(3, True), (4, False)])
def test_a_value_is_followed_back_over_three_assignments(steps, found):
    chain = [f"v{step} = v{step - 1}" for step in range(2, steps + 1)]
    source = source_of("\n".join(["v1 = df.mean()", *chain, "use()"]))
    assert ("mean" in source.behind(f"v{steps}", source.statements[-1])) == found


@pytest.mark.parametrize(("lag", "doubted"), [(14, False), (15, True)])
def test_a_feature_may_be_made_of_the_last_fourteen_values_of_the_target(lag, doubted):
    series = normal(400 + lag, seed=3)
    for at in range(lag, len(series)):
        series[at] += 0.9 * series[at - lag]
    target, rows = series[lag:], np.arange(400)
    work, features = Recording(a=A, y=target), np.column_stack([A, series[:-lag]])
    history, arguments = work.holdout(*(work.matrix(features[r], r) for r in np.split(rows, [300])))
    blank = Predictions(np.zeros(400))
    par = SimpleNamespace(task=TASKS["regression"], target=target, predictions=lambda _: blank)
    detector = TargetLeakDetector(history, par, [], source_of("df.y.shift(n)"))
    assert (detector.leak(*arguments) is not None) == doubted
