"""From both sides, the thresholds that decide whose predictions a metric got, and if rightly."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from grader.assignment.par import Par
from grader.assignment.scores import has_skill
from grader.definitions import TASKS, Predictions
from grader.evidence import events as ev
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models.copied import are_copied
from grader.evidence.models.evaluations import _told_from_twins
from grader.evidence.models.fitted import _target
from grader.evidence.models.horizon import horizon_of
from grader.evidence.models.metrics_by_hand import NEARLY, SAME_SCORE, _is_shown, is_nearly_shown
from grader.evidence.models.origins import is_blend
from grader.evidence.models.pairing import is_rescaled
from grader.evidence.models.target_rows import are_equal
from grader.evidence.models.target_transform import TargetTransform
from grader.evidence.text import Text
from grader.evidence.trace import Trace
from grader.evidence.traced_run import TracedRun
from tests.evidence.traces import (
    CLASSES,
    FITTED,
    LOGISTIC,
    ROWS,
    TEST,
    TRAIN,
    Recording,
    X,
    Y,
    dataset,
    evaluation_of,
)


def unrelated(*columns, seed=1):
    """Noise with a spread of 1 that correlates with none of the columns."""
    known = np.column_stack([np.ones(len(columns[0])), *columns])
    noise = np.random.default_rng(seed).normal(size=len(known))
    noise -= known @ np.linalg.lstsq(known, noise, rcond=None)[0]
    return noise / noise.std()


def correlated(column, correlation, *others):
    """A column with a spread of 1 and exactly this correlation with another."""
    centred = (column - column.mean()) / column.std()
    return correlation * centred + np.sqrt(1 - correlation**2) * unrelated(column, *others)


def run_with_par(task, labels, is_series=False):
    """A run in which every standard model predicts these labels."""
    par = Par(dataset(task, is_series), TASKS[task])
    par.predictions = lambda *_, **__: Predictions(labels)
    return TracedRun(None, None, None, None, par)


def measured(true, given, rows=TEST, *, labels=None, task="regression", metric="r2", **fields):
    """The facts of a model's predictions, and of a metric that was given these two columns."""
    run = Recording(task)
    run.predict(run.fit(TRAIN, *[LOGISTIC] * (task == "classification")), rows, labels)
    run.emit("metric", names=[metric], first=run.matrix(true), second=run.matrix(given), **fields)
    return run.facts()


def causes(facts):
    return [mismatch.cause for model in facts.models for mismatch in model.mismatches]


@pytest.mark.parametrize(
    ("rows", "insight", "copied"),
    [(40, 0.58, False), (40, 0.62, True), (39, 0.94, False), (39, 0.96, True)],
)
def test_predictions_may_know_only_so_much_that_par_does_not(rows, insight, copied):
    ids = TEST[:rows]
    unexplained = Y[ids] - np.polyval(np.polyfit(FITTED[ids], Y[ids], 1), FITTED[ids])
    labels = FITTED[ids] + 5 * correlated(unexplained, insight, FITTED[ids])
    assert are_copied(run_with_par("regression", FITTED), ids, labels) == copied


@pytest.mark.parametrize(("shared", "copied"), [(0.24, True), (0.26, False)])
def test_honest_errors_go_with_those_of_par(shared, copied):
    labels = Y[TEST] + 100 * correlated((FITTED - Y)[TEST], shared, FITTED[TEST])
    assert are_copied(run_with_par("regression", FITTED), TEST, labels) == copied


@pytest.mark.parametrize(
    ("hard", "wrong", "copied"),
    [(2, 0, False), (3, 0, True), (9, 1, False), (10, 1, True), (20, 6, False), (20, 5, True)],
)
def test_a_classifier_gets_few_of_the_rows_right_that_par_gets_wrong(hard, wrong, copied):
    par, labels = (np.where(count > ROWS, 1 - CLASSES, CLASSES) for count in (hard, wrong))
    assert are_copied(run_with_par("classification", par), ROWS[:100], labels[:100]) == copied


@pytest.mark.parametrize(
    ("rows", "correlation", "skilled"),
    [(500, 0.14, False), (500, 0.16, True), (100, 0.19, False), (100, 0.21, True)],
)
def test_a_model_has_learned_if_it_beats_chance_and_a_floor(rows, correlation, skilled):
    assert has_skill(Y[:rows], correlated(Y[:rows], correlation), has_classes=False) == skilled


@pytest.mark.parametrize(
    ("factor", "rescaled"), [(0.49, True), (0.51, False), (1.9, False), (2.1, True)]
)
def test_a_target_keeps_its_units_within_a_factor_of_two(factor, rescaled):
    assert is_rescaled(Y, factor * Y) == rescaled


@pytest.mark.parametrize(
    ("changed", "by", "equal"),
    [(9, 1, True), (10, 1, False), (100, 9e-5, True), (100, 2e-4, False)],
)
def test_true_values_are_the_datas_if_nine_in_ten_agree_closely(changed, by, equal):
    ours = 1000 + np.arange(100.0)
    assert are_equal(ours, ours * (1 + by * (np.arange(100) < changed))) == equal


@pytest.mark.parametrize(("shift", "found"), [(0.24, []), (0.26, ["mixed_units"])])
def test_predictions_in_other_units_are_moved_by_a_quarter_of_the_spread(shift, found):
    close = Y[TEST] + unrelated(Y[TEST])
    assert causes(measured(Y[TEST], close + shift * Y[TEST].std(), labels=close)) == found


@pytest.mark.parametrize(("growth", "found"), [(1.09, []), (1.11, ["mixed_units"])])
def test_predictions_in_other_units_have_a_larger_error(growth, found):
    spread = Y[TEST].std()
    labels = Y[TEST] + spread * unrelated(Y[TEST])
    moved = labels + spread * np.sqrt(growth**2 - 1)
    assert causes(measured(Y[TEST], moved, labels=labels)) == found


@pytest.mark.parametrize(("gain", "found"), [(0.09, []), (0.11, ["mispaired"])])
def test_rows_are_mispaired_only_if_the_right_order_fits_clearly_better(gain, found):
    truth, reversed_ = Y[TEST], Y[TEST][::-1]
    own = truth - np.polyval(np.polyfit(reversed_, truth, 1), reversed_)
    labels = correlated(own, gain / np.corrcoef(own, truth)[0, 1], reversed_)
    assert causes(measured(reversed_, labels, labels=labels)) == found


@pytest.mark.parametrize(("gap", "found"), [(0.0019, []), (0.0021, ["adjusted"])])
def test_a_notebooks_score_is_ours_if_it_looks_the_same(gap, found):
    ours = np.abs(Y - FITTED)[TEST].mean()
    assert causes(measured(Y[TEST], FITTED[TEST], metric="mae", value=ours * (1 + gap))) == found


@pytest.mark.parametrize(("left", "blend"), [(9e-6, True), (1.1e-5, False)])
def test_a_blend_leaves_next_to_nothing_unexplained(left, blend):
    mean = (Y + FITTED) / 2
    values = mean + left * mean.std() * unrelated(Y, FITTED)
    assert is_blend(run_with_par("regression", FITTED), values, [Y, FITTED]) == blend


@pytest.mark.parametrize(("voters", "blend"), [(2, False), (3, True)])
def test_a_vote_needs_three_models(voters, blend):
    assert is_blend(run_with_par("classification", CLASSES), CLASSES, [CLASSES] * voters) == blend


@pytest.mark.parametrize(("rows", "kind"), [(250, "holdout"), (251, "training")])
def test_a_hand_written_model_is_tested_on_half_of_the_rows_at_most(rows, kind):
    run, ids = Recording(), ROWS[-rows:]
    run.emit("metric", names=["r2"], first=run.matrix(Y[ids], ids), second=run.matrix(FITTED[ids]))
    assert [each.kind for each in run.facts().evaluated("own")[0].evaluations] == [kind]


@pytest.mark.parametrize(("correlation", "found"), [(0.09, False), (0.11, True)])
def test_a_variable_is_a_models_predictions_only_if_it_follows_the_target(correlation, found):
    labels = Y[TEST].mean() + correlated(Y[TEST], correlation)
    run = Recording()
    run.code("work()", f"MAE {np.abs(Y[TEST] - labels).mean():.6f}")
    run.emit("vector", name="guess", values=run.matrix(labels))
    assert bool(run.facts().evaluated("own")) == found


@pytest.mark.parametrize(("left", "form"), [(9e-5, "linear"), (1.1e-4, None)])
def test_a_hand_written_model_is_linear_if_a_line_explains_it(left, form):
    run, labels = Recording(), FITTED[TEST]
    labels = labels + left * labels.std() * unrelated(*dataset("regression").table.values[TEST].T)
    run.emit("metric", names=["r2"], first=run.matrix(Y[TEST], TEST), second=run.matrix(labels))
    assert run.facts().evaluated("own")[0].form == form


@pytest.mark.parametrize(("calls", "found"), [(39, True), (40, False)])
def test_no_hand_written_model_is_sought_in_a_long_loop_of_predictions(calls, found):
    run = Recording()
    for _ in range(calls):
        run.predict(None, TEST[:3])
    first, second = run.matrix(Y[TEST], TEST), run.matrix(FITTED[TEST])
    run.emit("metric", names=["r2"], first=first, second=second)
    assert bool(run.facts().evaluated("own")) == found


@pytest.mark.parametrize(("later", "found"), [(59, True), (60, False)])
def test_a_hand_written_model_is_sought_in_the_last_sixty_calls_of_metrics(later, found):
    run = Recording()
    for true, given in [(Y[TEST], FITTED[TEST]), *[(np.arange(3), np.ones(3))] * later]:
        run.emit("metric", names=["r2"], first=run.matrix(true), second=run.matrix(given))
    assert bool(run.facts().evaluated("own")) == found


@pytest.mark.parametrize(("later", "found"), [(59, True), (60, False)])
def test_a_hand_written_model_is_sought_in_the_last_sixty_vectors(later, found):
    run = Recording()
    run.code("work()", f"MAE {np.abs(Y - FITTED)[TEST].mean():.6f}")
    for values in [FITTED[TEST], *(np.full(300, number + 0.5) for number in range(later))]:
        run.emit("vector", name="guess", values=run.matrix(values))
    assert bool(run.facts().evaluated("own")) == found


@pytest.mark.parametrize(("earlier", "found"), [(1, True), (2, False)])
def test_a_split_by_hand_is_sought_with_the_first_two_seeds(earlier, found):
    run, ids = Recording(), np.random.default_rng(7).permutation(len(ROWS))[-100:]
    seeds = "\n".join(f"seed({seed})" for seed in [*range(earlier), 7])
    run.code(seeds, f"MAE {np.abs(Y - FITTED)[ids].mean():.6f}")
    run.emit("vector", name="guess", values=run.matrix(FITTED[ids]))
    assert bool(run.facts().evaluated("own")) == found


@pytest.mark.parametrize(("later", "found"), [(5, True), (6, False)])
def test_a_slice_is_sought_in_the_last_six_sets_of_predictions(later, found):
    run = Recording()
    fit = run.fit(TRAIN)
    run.predict(fit, TEST)
    for start in range(later):
        run.predict(fit, TRAIN[start : start + 60])
    first, second = run.matrix(Y[TEST[:50]]), run.matrix(FITTED[TEST[:50]])
    run.emit("metric", names=["r2"], first=first, second=second)
    assert ("r2" in run.facts().metrics) == found


@pytest.mark.parametrize(("others", "found"), [(15, True), (16, False)])
def test_a_bare_number_is_a_score_among_sixteen_at_most(others, found):
    run = Recording()
    run.predict(run.fit(TRAIN), TEST)
    score = 1 - np.mean((Y - FITTED)[TEST] ** 2) / Y[TEST].var()
    run.code("f()", f"{score:.3f}\n{list(range(200, 200 + others))}")
    assert ("r2" in run.facts().metrics) == found


@pytest.mark.parametrize(("later", "found"), [(39, True), (40, False)])
def test_a_shown_score_is_sought_in_a_familys_last_forty_evaluations(later, found):
    run = Recording()
    fit = run.fit(TRAIN)
    for rows in [TEST, *[TEST[:33]] * later]:
        run.predict(fit, rows)
    run.code("f()", f"MAE {np.abs(Y - FITTED)[TEST].mean():.6f}")
    assert ("mae" in run.facts().metrics) == found


@pytest.mark.parametrize(("before", "found"), [(29, True), (30, False)])
def test_a_score_may_be_one_of_the_first_thirty_bars_of_a_chart(before, found):
    run = Recording()
    run.predict(run.fit(TRAIN), TEST)
    array = run.matrix([*range(200, 200 + before), np.abs(Y - FITTED)[TEST].mean()])["values"]
    table = {"rows": before + 1, "names": [], "sample": array}
    run.emit("plot", kind="bar", tables=[table], values=[array])
    assert ("mae" in run.facts().metrics) == found


@pytest.mark.parametrize(("periods", "found"), [(4, False), (5, True)])
def test_a_forecast_is_tested_on_five_periods_or_more(periods, found):
    run = Recording()
    fit = run.fit(TRAIN, ["Forecaster"], x=Y[TRAIN])
    run.emit("forecast", fit=fit, start=len(TRAIN), out=run.matrix(FITTED[TEST[:periods]]))
    assert bool(run.facts().evaluated("forecaster")) == found


@pytest.mark.parametrize(("known", "found"), [(4, []), (5, ["mixed_units"])])
def test_a_fault_in_a_metrics_arguments_needs_five_known_rows(known, found):
    true = np.where(np.arange(100) < known, Y[TEST], np.nan)
    assert causes(measured(true, FITTED[TEST] + 1000)) == found


@pytest.mark.parametrize(("gap", "found"), [(0.019, True), (0.021, False)])
def test_an_rmse_of_near_logarithms_is_an_rmsle(gap, found):
    rows = TEST[(Y[TEST] > 0) & (FITTED[TEST] > 0)]
    true, given = np.log1p(Y[rows]) + gap, np.log1p(FITTED[rows]) + gap
    facts = measured(true, given, rows, metric="rmse")
    assert ("rmsle" in facts.models[0].metrics) == found


def classified(chances):
    """A run in which a classifier gave these chances of the second class for the test rows."""
    run = Recording("classification")
    fit, x, out = run.fit(TRAIN, LOGISTIC), run.matrix(X[TEST], TEST), run.matrix(chances > 0.5)
    scores = run.matrix(np.column_stack([1 - chances, chances]))
    run.emit("predict", fit=fit, x=x, out=out, scores=scores, classes=[0, 1])
    return run


CHANCES = (FITTED[TEST].argsort().argsort() + 0.5) / 100


@pytest.mark.parametrize(("lowest", "found"), [(8, []), (9, ["wrong_class"])])
def test_classes_are_exchanged_if_they_go_clearly_against_the_models_own(lowest, found):
    run, given = classified(CHANCES), lowest / 100 > CHANCES
    run.emit("metric", names=["recall"], first=run.matrix(CLASSES[TEST]), second=run.matrix(given))
    assert causes(run.facts()) == found


@pytest.mark.parametrize(("later", "found"), [(11, True), (12, False)])
def test_a_shown_score_may_be_at_one_of_the_last_twelve_thresholds(later, found):
    run, precision = classified(CHANCES), CLASSES[TEST][CHANCES >= 0.83].mean()
    others = "".join(f"\np > 0.{10 + number}" for number in range(later))
    run.code(f"precision(p > 0.83){others}", f"precision {precision:.6f}")
    assert ("precision" in run.facts().metrics) == found


@pytest.mark.parametrize(("earlier", "found"), [(11, True), (12, False)])
def test_a_shown_score_may_be_of_one_of_the_next_twelve_vectors(earlier, found):
    run, rounded = Recording(), FITTED[TEST].round(-1)
    run.predict(run.fit(TRAIN), TEST)
    for values in [*(np.full(100, number + 0.5) for number in range(earlier)), rounded]:
        run.emit("vector", name="guess", values=run.matrix(values))
    run.code("f()", f"MAE {np.abs(Y[TEST] - rounded).mean():.6f}")
    assert ("mae" in run.facts().metrics) == found


@pytest.mark.parametrize(("later", "found"), [(5, True), (6, False)])
def test_a_split_by_hand_is_sought_in_the_last_six_orders(later, found):
    run, orders = (
        Recording(),
        [np.random.default_rng(n).permutation(ROWS) for n in range(later + 1)],
    )
    ids = orders[0][-100:]
    run.code("f()", f"MAE {np.abs(Y - FITTED)[ids].mean():.6f}")
    for values in [*orders, FITTED[ids]]:
        run.emit("vector", name="values", values=run.matrix(values))
    assert bool(run.facts().evaluated("own")) == found


@pytest.mark.parametrize(("gap", "form"), [(9e-10, "linear"), (2e-9, None)])
def test_a_librarys_predictions_worked_out_again_differ_in_their_last_bits(gap, form):
    run = Recording()
    run.code("np.linalg.solve(a, b)")
    run.predict(run.fit(TRAIN), TEST)
    true, given = run.matrix(Y[TEST], TEST), run.matrix(FITTED[TEST] * (1 + gap))
    run.emit("metric", names=["r2"], first=true, second=given)
    assert next((model.form for model in run.facts().evaluated("own")), None) == form


@pytest.mark.parametrize(("splits", "own"), [(4, True), (5, False)])
def test_par_learns_from_the_students_own_rows_for_four_splits(splits, own):
    run, rows = Recording(), TEST[-60:]
    for start in range(splits):
        run.code("f()")
        run.score(run.fit(TRAIN[start:100]), rows)
    found = run.facts().models[-1].evaluations[0].score_sets[0].par["linear"]["mse"]
    trained = TRAIN[splits - 1 : 100]
    with_ones = np.column_stack([X, np.ones(len(X))])
    line = with_ones @ np.linalg.lstsq(with_ones[trained], Y[trained], rcond=None)[0]
    assert (found == pytest.approx(np.mean((Y - line)[rows] ** 2))) == own


@pytest.mark.parametrize(("past", "has_par"), [(11, False), (12, True)])
def test_par_forecasts_from_twelve_periods_or_more(past, has_par):
    run = Recording(is_series=True)
    run.score(run.fit(ROWS[:past]), ROWS[past:100])
    assert bool(evaluation_of(run).score_sets[0].par) == has_par


@pytest.mark.parametrize(
    ("lag", "rows", "found"), [(366, 400, True), (367, 400, False), (2, 5, True), (2, 4, False)]
)
def test_a_lag_of_up_to_a_year_is_the_horizon_if_five_rows_show_it(lag, rows, found):
    run, ids = run_with_par("regression", None, is_series=True), ROWS[-rows:]
    trace = SimpleNamespace(values=lambda _: Y[ids - lag, np.newaxis])
    evaluation = SimpleNamespace(
        horizon=None,
        size=rows,
        rows=SimpleNamespace(ids=ids),
        model=SimpleNamespace(target=TargetTransform()),
        event=SimpleNamespace(x=SimpleNamespace(values=0), out=None),
    )
    assert horizon_of(replace(run, trace=trace), evaluation) == (lag if found else None)


def rows_of(ids, sure=True, root=0):
    return Rows(np.array(ids), np.broadcast_to(sure, len(ids)), root, np.arange(len(ids)))


@pytest.mark.parametrize(("twins", "moved"), [(30, True), (31, False)])
def test_up_to_thirty_uncertain_test_rows_are_taken_for_their_untrained_twins(twins, moved):
    data = SimpleNamespace(values=np.tile(X[:50], (2, 1)), features=[0, 1, 2])
    run = SimpleNamespace(lineage=SimpleNamespace(data=data))
    told = _told_from_twins(run, rows_of(ROWS[:twins], sure=False), rows_of(ROWS[:50], root=1))
    assert list(told.ids) == list(ROWS[:twins] + 50 * moved)


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(("certain", "found"), [(80, False), (81, True)])
def test_a_target_is_recognised_by_the_certain_rows_if_they_are_over_a_fifth(certain, found):
    recording, sure = Recording(), certain > TRAIN
    recording.fit(TRAIN)
    run = replace(run_with_par("regression", None), trace=recording.trace())
    mistaken = rows_of(np.where(sure, TRAIN, TEST[0]), sure)
    target = _target(run, run.trace.events(ev.Fit)[0], mistaken, DistinctValues.of(Y[TEST]))
    assert (target is not None) == found


@pytest.mark.parametrize(
    ("gap", "times", "found"),
    [
        (NEARLY, 1.049, True),
        (NEARLY, 1.051, False),
        (SAME_SCORE, 1.0019, True),
        (SAME_SCORE, 1.0021, False),
    ],
)
def test_a_score_by_hand_may_be_a_little_off_and_more_so_on_uncertain_rows(gap, times, found):
    recording = Recording()
    recording.code("f()", "MAE 100.00")
    run = replace(run_with_par("regression", None), text=Text(recording.cells), trace=Trace(b""))
    assert is_nearly_shown(run, 2, "mae", np.array([100 / times]), gap) == found


@pytest.mark.parametrize(("gap", "found"), [(9e-4, False), (1.1e-3, True)])
def test_a_ratio_that_looks_like_the_accuracy_needs_more_digits(gap, found):
    recording = Recording("classification")
    recording.code("recall()", "0.812")
    run = replace(run_with_par("classification", None), text=Text(recording.cells))
    values = {"recall": np.array([0.812]), "accuracy": np.array([0.812 + gap])}
    assert _is_shown(run, 2, "recall", values, lambda *_: True) == found


@pytest.mark.parametrize(("cut_at", "form"), [(11.9, None), (12.1, "logistic")])
def test_a_logistic_model_may_cut_off_odds_beyond_what_a_probability_holds(cut_at, form):
    odds = np.clip(FITTED[TEST] - FITTED.mean(), -cut_at, cut_at)
    run, chances = Recording("classification"), 1 / (1 + np.exp(-odds))
    true = run.matrix(CLASSES[TEST], TEST)
    run.emit("metric", names=["roc_auc"], first=true, second=run.matrix(chances))
    assert run.facts().evaluated("own")[0].form == form
