"""From both sides, the thresholds that decide whose predictions a metric got, and if rightly."""

import numpy as np
import pytest

from grader.assignment.par import Par
from grader.assignment.scores import has_skill
from grader.definitions import TASKS, Predictions
from grader.evidence.models.copied import are_copied
from grader.evidence.models.origins import is_blend
from grader.evidence.models.pairing import is_rescaled
from grader.evidence.models.target_rows import are_equal
from grader.evidence.traced_run import TracedRun
from tests.evidence.traces import (
    CLASSES,
    FITTED,
    LOGISTIC,
    ROWS,
    TEST,
    TRAIN,
    Recording,
    Y,
    dataset,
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


def run_with_par(task, labels):
    """A run in which every standard model predicts these labels."""
    par = Par(dataset(task), TASKS[task])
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
