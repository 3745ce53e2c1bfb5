"""A metric is credited from the notebook's own evaluation: its rows, its pairs and its units."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment.rubric import Rubric
from grader.checks.judging import judge_all
from grader.evidence.models.slips import _of_every_pair
from tests.evidence.traces import CLASSES, FITTED, LOGISTIC, ROWS, TEST, TRAIN, Recording, X, Y

TREE = ["DecisionTreeRegressor", "BaseDecisionTree", "RegressorMixin"]
ORDER = np.random.default_rng(1).permutation(len(TEST))
NOISE = np.random.default_rng(2).normal(0, 25, len(TEST))
CHANCES = 1 / (1 + np.exp((np.quantile(FITTED, 0.7) - FITTED) / 14))
SCALED, SCALED_FIT = (Y - Y.mean()) / Y.std(), (FITTED - Y.mean()) / Y.std()
MODEL = {"check": "model", "family": "any"}


def score(metric, within=0.1):
    return {"check": "score", "family": "any", "metric": metric, "within": within}


def metrics(*names):
    return {"check": "metrics", "metrics": list(names)}


def marked(run, *criteria):
    rubric = Rubric(
        format=1,
        name="homes",
        title="Homes",
        task=run.task,
        data={"file": "data.csv", "target": "y"},
        criteria=[{"id": f"c{i}", "title": "C", "points": 4, **c} for i, c in enumerate(criteria)],
    )
    results, flags = judge_all(run.facts(), rubric)
    return [*results, [flag.kind for flag in flags]]


def call(run, name, true, predicted, **fields):
    run.emit("metric", names=[name], first=run.matrix(true), second=run.matrix(predicted), **fields)


def predicted():
    run = Recording()
    run.predict(run.fit(TRAIN), TEST)
    return run


def with_chances(method="predict_proba", values=CHANCES[TEST], other=1 - CHANCES[TEST]):
    run = Recording("classification")
    run.emit(
        "predict",
        fit=run.fit(TRAIN, LOGISTIC),
        method=method,
        x=run.matrix(X[TEST], TEST),
        out=run.matrix(values > other),
        chances=run.matrix(values),
        scores=run.matrix(np.column_stack([other, values])),
        classes=[0, 1],
    )
    return run


def causes(run):
    return {each.cause for model in run.facts().models for each in model.mismatches}


@pytest.mark.parametrize(
    ("true", "given"),
    [
        (Y[TEST], FITTED[TEST].round()),
        (Y[TEST], FITTED[TEST].clip(40)),
        (Y[TEST][ORDER], FITTED[TEST][ORDER]),
        (Y[TEST][:40], FITTED[TEST][:40]),
        (Y[TEST] / 1000, FITTED[TEST] / 1000),
        (FITTED[TEST], Y[TEST]),
    ],
    ids=["rounded", "clipped", "both reordered", "both cut", "both in thousands", "swapped"],
)
def test_honest_ways_to_pass_predictions_count(true, given):
    run = predicted()
    call(run, "mae", true, given)
    (model,) = run.facts().models
    assert (model.metrics, model.mismatches) == (("mae",), ())


@pytest.mark.parametrize(
    ("true", "given", "cause"),
    [
        (Y[TEST][ORDER], FITTED[TEST], "mispaired"),
        (Y[TEST], FITTED[TEST][ORDER], "mispaired"),
        (Y[TEST][:40], FITTED[TEST][40:80], "mispaired"),
        (Y[TRAIN][:100], FITTED[TEST], "mispaired"),
        (SCALED[TEST], FITTED[TEST], "mixed_units"),
    ],
)
def test_wrong_pairs_and_units_earn_nothing(true, given, cause):
    run = predicted()
    call(run, "mae", true, given)
    assert causes(run) == {cause}
    assert marked(run, metrics("mae"))[0].points == 0


def test_a_wrong_score_costs_once_and_shows_both_numbers_and_the_line():
    run = predicted()
    run.code("r2_score(y_test.sort_index(), p)")
    call(run, "r2", Y[TEST][ORDER], FITTED[TEST], value=-0.9)
    lost, kept, _ = marked(run, metrics("r2"), score("r2"))
    assert (lost.points, kept.points) == (0, 4)
    assert "Your R² is -0.900; we get 0." in lost.message
    assert "Your R² is -0.900" in kept.message
    assert lost.lines[0].code == "r2_score(y_test.sort_index(), p)"
    assert marked(run, score("r2"))[0].points == 0


def test_a_training_score_earns_nothing_unless_the_missing_split_has_cost():
    run = Recording()
    fit = run.fit(TRAIN)
    run.score(fit, TRAIN)
    split, result, _ = marked(run, {"check": "split"}, metrics("r2"))
    assert (split.points, result.points) == (0, 4)
    run.predict(fit, TEST)
    split, result, _ = marked(run, {"check": "split"}, metrics("r2"))
    assert (split.points, result.points) == (4, 0)
    assert "trained on" in result.message


def test_predicting_a_grid_is_no_test():
    run = Recording()
    fit = run.fit(ROWS)
    run.score(fit, ROWS)
    grid = np.linspace([1, 2, 3], [4, 5, 6], 50)
    run.emit("predict", fit=fit, x=run.matrix(grid), out=run.matrix(grid.sum(axis=1)))
    assert [each.points for each in marked(run, {"check": "split"}, score("r2"))[:2]] == [0, 0]


@pytest.mark.parametrize(
    ("beside_plain", "output", "expected"),
    [(True, "", {"scaled_units"}), (True, "MAE (scaled)", set()), (False, "", set())],
)
def test_an_error_in_scaled_units_is_wrong_only_unmarked_beside_others(
    beside_plain, output, expected
):
    run = Recording()
    if beside_plain:
        run.score(run.fit(TRAIN, TREE), TEST, metric="mae")
    run.code("work()", output)
    run.target = SCALED
    run.score(run.fit(TRAIN), TEST, SCALED_FIT[TEST], metric="mae")
    assert causes(run) == expected


def test_a_broadcast_error_is_named():
    run = predicted()
    wrong = np.sqrt(np.mean((Y[TEST, np.newaxis] - FITTED[TEST]) ** 2))
    run.code("print(f())", f"RMSE {wrong:.2f}")
    result, _ = marked(run, metrics("rmse"))
    assert result.points == 0
    assert "every prediction against every true value" in result.message


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6))
def test_the_scores_of_every_pair_are_those_of_the_whole_grid(seed):
    truth, labels = np.random.default_rng(seed).integers(5, size=(2, 30)).astype(float)
    errors, scores = truth[:, np.newaxis] - labels, _of_every_pair(truth, labels)
    expected = [np.mean(errors**2), np.abs(errors).mean(), np.mean(errors == 0)]
    assert [scores[name] for name in ("mse", "mae", "accuracy")] == pytest.approx(expected)


def test_decision_values_give_an_auc_and_no_log_loss():
    decided = CHANCES[TEST] - 0.5
    run = with_chances("decision_function", decided, -decided)
    run.code("roc_auc_score(y, decided)")
    call(run, "roc_auc", CLASSES[TEST], decided)
    auc, loss, result, _ = marked(run, score("roc_auc"), score("log_loss"), metrics("roc_auc"))
    assert (auc.points, loss.points, result.points) == (4, 0, 4)


def test_a_chosen_threshold_is_scored_as_chosen():
    run, chosen = with_chances(), CHANCES[TEST] >= 0.15
    recall = chosen[CLASSES[TEST] == 1].mean()
    run.code("p = chances >= .15\nprint(recall)", f"recall {recall:.3f}")
    result, near, _ = marked(run, metrics("recall"), score("recall"))
    assert (result.points, near.points) == (4, 4)
    assert f"recall of {recall:.3f}" in near.message


def test_the_wrong_column_of_probabilities_is_named():
    run = with_chances()
    auc = run.facts().models[0].evaluations[0].score_sets[0].scores["roc_auc"]
    call(run, "roc_auc", CLASSES[TEST], 1 - CHANCES[TEST], value=1 - auc)
    assert causes(run) == {"wrong_class"}
    assert marked(run, score("roc_auc"))[0].points == 0


@pytest.mark.parametrize(("answer", "metric"), [(0, "accuracy"), (1, "recall")])
def test_a_constant_model_fails_however_wide_the_margin(answer, metric):
    run = Recording("classification")
    run.score(run.fit(TRAIN, LOGISTIC), TEST, np.full(len(TEST), answer), metric=metric)
    result, _ = marked(run, score(metric, within=0.9))
    assert result.points == 0
    assert "same answer" in result.message


def test_a_hand_written_model_is_scored_from_a_metric_or_from_a_shown_number():
    by_call, by_hand = Recording(), Recording()
    call(by_call, "rmse", Y[TEST], FITTED[TEST])
    by_hand.code("print(f())", f"RMSE {np.sqrt(np.mean((Y - FITTED)[TEST] ** 2)):.2f}")
    by_hand.emit("vector", name="p", values=by_hand.matrix(FITTED[TEST]))
    for run in (by_call, by_hand):
        *results, flags = marked(run, MODEL, score("rmse"), metrics("rmse"))
        assert ([each.points for each in results], flags) == ([4, 4, 4], [])
        assert "did not check" in results[1].message


@pytest.mark.parametrize(
    "forged", [Y[TEST], Y[TEST] * 0.9, Y[TEST] + NOISE, 0.7 * Y[TEST] + 30 + NOISE / 2]
)
def test_true_values_passed_off_as_predictions_earn_nothing(forged):
    run = Recording()
    call(run, "rmse", Y[TEST], forged)
    *results, flags = marked(run, MODEL, score("rmse"), metrics("rmse"))
    assert ([each.points for each in results], flags) == ([0, 0, 0], ["unverified"])


def test_a_hand_written_model_that_was_not_seen_is_flagged_and_not_paid():
    run = Recording()
    run.code("w = np.linalg.solve(A, b)")
    result, flags = marked(run, MODEL)
    assert (result.status, result.points, flags) == ("review", 0, ["unobserved"])


def test_a_long_loops_unrecorded_predictions_are_no_hand_written_model():
    run = Recording()
    fit = run.fit(TRAIN)
    for _ in range(40):
        run.predict(fit, TEST)
    call(run, "r2", Y[TEST], FITTED[TEST] + NOISE / 5)
    assert [model.family for model in run.facts().models] == ["linear"]


def test_a_rule_of_thumb_beside_a_real_model_is_no_model():
    run = predicted()
    call(run, "r2", Y[TEST], np.where(X[TEST, 0] > 50, 120, 80))
    assert [model.family for model in run.facts().models] == ["linear"]


def test_a_score_by_hand_may_be_of_corrected_predictions():
    run, corrected = predicted(), FITTED[TEST] * 1.04
    run.code("print(f())", f"MAE {np.abs(Y[TEST] - corrected).mean():.3f}")
    assert run.facts().metrics == {}
    run.emit("vector", name="p", values=run.matrix(corrected))
    assert run.facts().metrics == {"mae": 2}


def test_a_blend_of_two_models_is_no_third():
    run, rough = predicted(), (FITTED[TEST] + NOISE).round(-1)
    run.predict(run.fit(TRAIN, TREE), TEST, rough)
    call(run, "r2", Y[TEST], (FITTED[TEST] + rough) / 2)
    assert [model.family for model in run.facts().models] == ["linear", "tree"]
    assert marked(run, metrics("r2"))[0].points == 4


@pytest.mark.parametrize(("fitted", "kind"), [(TRAIN, "holdout"), (ROWS, "training")])
def test_a_forecast_is_lined_up_with_the_rows_that_follow(fitted, kind):
    run = Recording()
    fit = run.fit(fitted, ["ARIMA", "Forecaster"], x=Y[fitted])
    run.emit("forecast", fit=fit, start=len(TRAIN), out=run.matrix(FITTED[TEST]))
    call(run, "mae", Y[TEST], FITTED[TEST])
    (model,) = run.facts().models
    (evaluation,) = model.evaluations
    assert (model.family, evaluation.tested_on.ids) == ("forecaster", set(TEST))
    assert evaluation.held_out == (kind == "holdout")
    assert evaluation.metrics == ("mae",)
