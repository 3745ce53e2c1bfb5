"""Each threshold that can cost points, from both sides."""

import numpy as np
import pytest

from grader.assignment.par import Par
from grader.definitions import TASKS
from grader.evidence.clustering import cluster_scores, elbow_cell
from grader.evidence.models.fitted import has_class_sizes
from grader.evidence.models.supervised import is_far_above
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
    leaks_of,
)


def scored(train, test, **options):
    run = Recording()
    run.score(run.fit(train), test, **options)
    return run


@pytest.mark.parametrize(("rows", "counts"), [(9, False), (10, True)])
def test_a_test_needs_ten_rows(rows, counts):
    assert bool(scored(TRAIN, TEST[:rows]).facts().evaluated()) == counts


@pytest.mark.parametrize(("unseen", "kind"), [(9, "training"), (10, "holdout")])
def test_predictions_with_few_unseen_rows_are_of_the_training_set(unseen, kind):
    run = Recording()
    run.predict(run.fit(TRAIN), ROWS[: 400 + unseen])
    assert evaluation_of(run).kind == kind


@pytest.mark.parametrize(("overlap", "leaks"), [(2, []), (3, ["train_on_test"])])
def test_slices_may_overlap_by_two_rows_in_a_hundred(overlap, leaks):
    assert leaks_of(scored(ROWS[: 400 + overlap], TEST)) == leaks


@pytest.mark.parametrize(("copies", "leaks"), [(10, False), (11, True)])
def test_a_few_copied_rows_are_no_oversampling(copies, leaks):
    run, rows = Recording(), np.concatenate([ROWS, ROWS[:copies]])
    whole, parts = run.matrix(X[rows], rows), {}
    positions = {"train": np.arange(400), "test": np.arange(400, len(rows))}
    for name, chosen in positions.items():
        parts[name] = run.matrix(X[rows[chosen]])["values"]
    chosen = {name: run.array(each) for name, each in positions.items()}
    run.emit("split", pieces=[{"whole": whole, **parts}], seeded=True, **chosen)
    run.score(run.fit(TRAIN), rows[400:])
    assert ("resampling" in leaks_of(run)) == leaks


@pytest.mark.parametrize(("rows", "leaks"), [(29, False), (30, True), (200, True), (201, False)])
def test_a_part_of_the_training_rows_is_a_leak_if_it_has_the_size_of_a_test(rows, leaks):
    run = Recording()
    run.code("show()", "training score")
    run.score(run.fit(TRAIN), TRAIN[:rows])
    assert bool(leaks_of(run)) == leaks


@pytest.mark.parametrize(("seen", "leaks"), [(50, []), (51, ["train_on_test"])])
def test_a_score_of_mostly_seen_rows_is_a_leak_however_it_was_computed(seen, leaks):
    run = Recording()
    run.predict(run.fit(ROWS[: 400 + seen]), TEST)
    run.code("show()", f"R2 {r2(TEST):.4f}")
    assert leaks_of(run) == leaks


@pytest.mark.parametrize(("seen", "words"), [(80, "on some of the rows"), (100, "on the rows")])
def test_a_message_says_whether_all_test_rows_were_seen(seen, words):
    (leak,) = scored(ROWS[: 400 + seen], TEST).facts().leaks
    assert words in leak.what


@pytest.mark.parametrize(("shared", "leaks"), [(90, []), (91, ["train_on_test"])])
def test_a_score_on_all_rows_stands_for_an_earlier_test_of_the_same_rows(shared, leaks):
    run, rows = scored(TRAIN, TEST), ROWS[: 400 + shared]
    run.code("more()")
    run.code("show()", f"R2 {r2(rows):.4f}")
    run.score(run.fit(rows), rows)
    assert leaks_of(run) == leaks


@pytest.mark.parametrize(("seen", "leaks"), [(9, []), (10, ["preprocessing"])])
def test_a_scaler_may_see_under_a_tenth_of_the_test_rows(seen, leaks):
    run = Recording()
    train, test = run.scale(ROWS[: 400 + seen], TRAIN, TEST)
    run.score(run.fit(TRAIN, x=train), TEST, x=test)
    assert leaks_of(run) == leaks


@pytest.mark.parametrize(
    ("folds", "overlap", "kind"), [(2, 0, "holdout"), (3, 0, "cv"), (4, 7, "cv"), (4, 9, "holdout")]
)
def test_a_loop_cross_validates_with_three_folds_that_hardly_overlap(folds, overlap, kind):
    run = Recording()
    for fold in np.array_split(ROWS, folds):
        test = ROWS[fold[0] : fold[-1] + 1 + overlap]
        run.score(run.fit(np.setdiff1d(ROWS, test)), test)
    assert {e.kind for model in run.facts().models for e in model.evaluations} == {kind}


@pytest.mark.parametrize(
    ("train", "test", "standard"),
    [(390, 100, True), (389, 100, False), (300, 200, True), (299, 201, False)],
)
def test_par_is_fitted_again_for_a_student_who_drops_or_holds_out_many_rows(train, test, standard):
    rows = ROWS[-test:]
    usual = Par(dataset("regression"), TASKS["regression"]).predictions("linear").labels[rows]
    par = evaluation_of(scored(ROWS[:train], rows)).score_sets[0].par["linear"]["mse"]
    assert (par == pytest.approx(np.mean((Y[rows] - usual) ** 2))) == standard


@pytest.mark.parametrize(
    ("sizes", "same"),
    [((175, 75), True), ((174, 75), False), ((293, 107), True), ((297, 103), False)],
)
def test_untraced_labels_are_the_datas_if_their_classes_have_its_sizes(sizes, same):
    assert has_class_sizes(np.repeat([0.0, 1.0], sizes), np.array([350, 150])) == same


@pytest.mark.parametrize(("raw_columns", "unscaled"), [(1, False), (2, True)])
def test_two_raw_columns_at_test_time_mean_that_scaling_was_forgotten(raw_columns, unscaled):
    run = Recording()
    train, test = run.scale(TRAIN, TRAIN, TEST)
    test[:, :raw_columns] = X[TEST, :raw_columns]
    run.score(run.fit(TRAIN, x=train), TEST, x=test)
    assert evaluation_of(run).unscaled_input == unscaled


@pytest.mark.parametrize(
    ("score", "par", "far"),
    [(0.959, 0.9, False), (0.961, 0.9, True), (0.79, 0.6, False), (0.81, 0.6, True)],
)
def test_a_score_is_far_above_par_by_its_gain_and_by_the_error_it_removes(score, par, far):
    assert is_far_above(score, par) == far


@pytest.mark.parametrize(("rows", "flagged"), [(39, False), (40, True)])
def test_a_perfect_score_on_few_rows_may_be_luck(rows, flagged):
    run = scored(ROWS[:-rows], ROWS[-rows:], labels=Y[-rows:] + 0.001)
    assert bool(run.facts().too_good) == flagged


@pytest.mark.parametrize(("turns", "remarks"), [(4, []), (5, ["selection"])])
def test_five_tries_at_the_test_rows_are_a_search(turns, remarks):
    run = Recording()
    for _ in range(turns):
        run.score(run.fit(TRAIN), TEST)
    assert [remark.topic for remark in run.facts().remarks] == remarks


MANY_NUMBERS = str(list(range(200, 216)))


def r2(rows):
    return 1 - np.mean((Y[rows] - FITTED[rows]) ** 2) / Y[rows].var()


@pytest.mark.parametrize(
    ("earlier", "source", "label", "digits"),
    [("", "f()", "r2 ", 2), ("", "r2()", "", 3), ("r2()", "f()", "", 4), ("", "f()", "", 7)],
)
@pytest.mark.parametrize("enough", [False, True])
def test_a_number_needs_more_digits_the_further_its_name_is(earlier, source, label, digits, enough):
    run = Recording()
    run.predict(run.fit(TRAIN), TEST)
    run.code(earlier)
    run.code(source, f"{label}{r2(TEST):.{digits - 1 + enough}f}\n{MANY_NUMBERS}")
    assert ("r2" in run.facts().metrics) == enough


@pytest.mark.parametrize(
    ("label", "digits", "found"), [("", 2, False), ("", 3, True), ("skew ", 3, False)]
)
def test_a_bare_number_among_few_needs_three_digits(label, digits, found):
    run = Recording()
    run.predict(run.fit(TRAIN), TEST)
    run.code("f()", f"{label}{r2(TEST):.{digits}f}")
    assert ("r2" in run.facts().metrics) == found


@pytest.mark.parametrize(
    ("metric", "source", "digits", "found"),
    [
        ("accuracy", "f()", 4, False),
        ("accuracy", "f()", 5, True),
        ("recall", "f()", 9, False),
        ("recall", "recall()", 2, False),
        ("recall", "recall()", 3, True),
    ],
)
def test_an_unnamed_ratio_is_only_ever_accuracy(metric, source, digits, found):
    run, rows = Recording("classification"), TEST[:97]
    labels = (FITTED[rows] > np.quantile(FITTED, 0.7)).astype(float)
    run.predict(run.fit(TRAIN, LOGISTIC), rows, labels)
    right = labels == CLASSES[rows]
    value = right.mean() if metric == "accuracy" else right[CLASSES[rows] == 1].mean()
    run.code(source, f"{value:.{digits}f}\n{MANY_NUMBERS}")
    assert (metric in run.facts().metrics) == found


@pytest.mark.parametrize(("later", "found"), [(39, True), (40, False)])
def test_a_metric_of_rounded_predictions_looks_back_over_forty_others(later, found):
    run = Recording()
    fit = run.fit(TRAIN)
    run.predict(fit, TEST)
    for _ in range(later):
        run.predict(fit, TEST[:33])
    true, rounded = run.matrix(Y[TEST]), run.matrix(FITTED[TEST].round())
    run.emit("metric", names=["r2"], first=true, second=rounded)
    assert ("r2" in run.facts().metrics) == found


@pytest.mark.parametrize(("counts", "chosen"), [((2, 3), [2, 3]), ((2, 3, 4), [])])
def test_three_values_of_k_from_one_line_are_a_sweep_and_no_choice(counts, chosen):
    run = Recording("clustering")
    for count in counts:
        run.cluster(count)
    assert list(run.facts().chosen_clusters) == chosen


@pytest.mark.parametrize(
    ("plotted", "is_elbow"),
    [
        ([9.0, 5.0, 4.0], True),
        ([9.0, 5.0], False),
        ([9.005, 5.005, 4.005], True),
        ([9.007, 5.007, 4.007], False),
        ([9.0, 5.0, 4.0, 0.71, 0.62, 0.53], True),
        ([9.0, 5.0, 4.0, 0.71, 0.62, 0.53, 0.44], False),
    ],
)
def test_an_elbow_plot_is_mostly_of_three_or_more_sums_of_squares(plotted, is_elbow):
    run = Recording("clustering")
    for count, inertia in enumerate([9.0, 5.0, 4.0], start=2):
        run.cluster(count, inertia)
    run.plot(plotted)
    assert (run.facts().elbow_cell is not None) == is_elbow


@pytest.mark.parametrize(("count", "is_scored"), [(1, False), (2, True), (30, True), (31, False)])
def test_two_to_thirty_clusters_are_scored(count, is_scored):
    par = Par(dataset("clustering"), TASKS["clustering"])
    scores, standard = cluster_scores((ROWS % count).astype(float), ROWS, par)
    assert ("silhouette" in scores) == ("silhouette" in standard) == is_scored


@pytest.mark.parametrize(
    ("points", "gap", "is_elbow"), [(5, 0, False), (6, 0, True), (6, 0.05, True), (6, 0.06, False)]
)
def test_another_curve_is_an_elbow_if_six_points_have_its_shape(points, gap, is_elbow):
    run, inertias = Recording("clustering"), np.array([900.0, 500, 300, 240, 210, 200])
    for count, inertia in enumerate(inertias, start=2):
        run.cluster(count, inertia)
    run.plot((3 + inertias / 1000 + gap * (np.arange(6) == 3))[:points])
    assert (run.facts().elbow_cell is not None) == is_elbow


@pytest.mark.parametrize(("turns", "tried"), [(40, 40), (41, 40)])
def test_forty_turns_of_a_loop_of_clusterings_are_kept(turns, tried):
    run = Recording("clustering")
    for turn in range(turns):
        run.cluster(1, inertia=turn)
    assert len(run.facts().models) == tried


@pytest.mark.parametrize(("length", "kept"), [(20_000, True), (20_100, False)])
def test_both_ends_of_a_long_output_are_kept(length, kept):
    run, filler = Recording(), "." * 9 + "\n"
    run.code("f()", filler * 1002 + "the answer\n" + filler * (length // 10 - 1004))
    facts = run.facts()
    assert not facts.cells[1].output.count("answer")
    assert ("answer" in facts.values[0].text) == kept


@pytest.mark.parametrize(("earlier", "is_elbow"), [(59, True), (60, False)])
def test_a_plot_of_shares_may_start_at_one_of_the_first_sixty_sums(earlier, is_elbow):
    run = Recording("clustering")
    run.plot([1, 5 / 9, 4 / 9])
    inertias = np.array([*np.full(earlier, 1000.0), 9, 5, 4])
    assert (elbow_cell(inertias, run.trace()) is not None) == is_elbow


@pytest.mark.parametrize(("steps", "leaks"), [(6, ["preprocessing"]), (7, [])])
def test_features_are_followed_back_to_correlations_over_six_assignments(steps, leaks):
    run, chain = Recording(), [f"v{step} = v{step - 1}" for step in range(2, steps + 1)]
    run.code("\n".join(["v1 = df.corr()['y']", *chain, f"train_test_split(v{steps}, y)"]))
    table = {"rows": len(ROWS), "names": [], "sample": run.matrix(X[:20])["values"]}
    run.emit("look", kind="correlation", table=table)
    run.line = steps + 1
    parts = {"train": run.matrix(X[TRAIN])["values"], "test": run.matrix(X[TEST])["values"]}
    positions = {"train": run.array(TRAIN), "test": run.array(TEST)}
    run.emit("split", pieces=[{"whole": run.matrix(X, ROWS), **parts}], seeded=True, **positions)
    run.score(run.fit(TRAIN), TEST)
    assert leaks_of(run) == leaks
