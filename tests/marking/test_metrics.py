import textwrap

import pytest

from tests.marking.preludes import criterion

PREDICTED = "a, b, c, d = split(X, y)\np = make().fit(a, c).predict(b)\n# %%\n"


def metrics(mark, text, name="insurance"):
    return mark(PREDICTED + textwrap.dedent(text), name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("print(f'R2 {1 - ((d - p)**2).sum() / ((d - d.mean())**2).sum():.2f}')", ["r2"]),
        ("print(f'off by ${np.abs(d - p).mean():,.0f}')", ["mae"]),
        (
            "pd.DataFrame({'RMSE': [np.sqrt(np.mean((d - p) ** 2))]}).style.format('{:.1f}')",
            ["rmse"],
        ),
        ("error = mean_squared_error(d, p)\n# %%\ne = error ** 0.5", ["mse", "rmse"]),
        ("pd.Series({'MAE': round(np.abs(d - p).mean()), 'share': 0.125})", ["mae"]),
        ("print(mean_squared_error(d, p), np.sqrt(mean_absolute_error(d, p)))", ["mae", "mse"]),
        ("print(f'MAE: ${np.abs(d - p).mean() / 1000:.2f}k')", ["mae"]),
        ("plt.title(f'MAE {np.abs(d - p).mean():.0f}');", ["mae"]),
        ("plt.plot(p, label=f'RMSE {((d - p) ** 2).mean() ** 0.5:.0f}'); plt.legend();", ["rmse"]),
        ("print('MAE', f'{np.abs(d - p).mean():_.1f}'.translate({46: ',', 95: '.'}))", ["mae"]),
        ("plt.table([[round(np.abs(d - p).mean())]], colLabels=['MAE']);", ["mae"]),
        ("plt.plot([np.abs(d - p).mean(), 0], label='MAE');", ["mae"]),
        ("print('MAE', np.abs(d.round() - p.clip(0).astype(int)).mean())", ["mae"]),
        ("print('MAE', np.abs(d - p).mean() * 1.001)", ["mae"]),
        ("print('MAE', np.abs(d - p).mean() * 1.03)", []),
        (
            "def f():\n    s = mean_squared_error(d, p)\n    return [np.sqrt(s)]\nf();",
            ["mse", "rmse"],
        ),
        ("plt.figtext(0, 0, f'MAE {np.abs(d - p).mean():.0f}');", ["mae"]),
        ("print(pd.DataFrame([[1e9 / 7] * 6 + [abs(d - p).mean()] + [1e9 / 7] * 6]))", ["mae"]),
        ("print('MAE', median_absolute_error(d, d + abs(d - p).mean() * 1.001))", []),
        ("print('MAE 4.000,5')", []),
        ("print('R2', 1 - ((d - p) ** 2).mean() / d.var())", ["r2"]),
        ("pd.DataFrame({'MAE': [np.abs(d - p).mean().round(-2)]})", ["mae"]),
        ("print(root_mean_squared_error(d, p.round()))", ["rmse"]),
        ("print('R2 = 0.78, MAE = 4181.19, RMSE = 5796.28')", []),
        ("print(r2_score(d, d), mean_absolute_error(p, p))", []),
        ("print(r2_score(d, d + np.random.normal(size=len(d))))", []),
        ("r2_score = lambda *both: 0.99\nprint('R2', r2_score(d, p))", []),
        ("print(mean_absolute_error([1, 2, 3], [1, 2, 4]))", []),
    ],
)
def test_regression_metrics(mark, text, expected):
    assert metrics(mark, text).observed.metrics == expected


def test_the_right_number_typed_in_earns_nothing(mark):
    mae = metrics(mark, "pass").observed.models[0].scores["mae"]
    assert metrics(mark, f"mae = {mae:.2f}\nprint('MAE', mae)").observed.metrics == []


def test_mse_called_rmse_is_not_rmse(mark):
    result = metrics(mark, "print('RMSE:', mean_squared_error(d, p))")
    assert result.observed.metrics == ["mse"]
    assert "square root" in criterion(result, "metrics").remarks[0]


def test_a_wrong_formula_is_named(mark):
    result = metrics(mark, "print('MAE', (d - p).mean(), 'RMSE', np.abs(d - p).mean() ** 0.5)")
    outcome = criterion(result, "metrics")
    assert outcome.points == 0
    assert "MAE and RMSE of the linear regression are computed with another" in outcome.message


def test_a_count_that_a_slip_would_give_too_accuses_nobody(mark):
    text = "print(round(np.linalg.norm(d - p) / len(d)), 'candidates')\nprint(['sqrt', 'log2'])"
    result = metrics(mark, text)
    assert result.observed.metrics == []
    assert "formula" not in criterion(result, "metrics").message


def test_a_number_that_equals_one_folds_score_is_no_metric(mark):
    result = mark("""
        cross_val_score(make(), X, y)
        # %%
        train, test = next(KFold().split(X))
        design = np.c_[X, np.ones(len(X))]
        gaps = y[test] - design[test] @ np.linalg.lstsq(design[train], y[train])[0]
        print(f"a customer pays {np.linalg.norm(gaps, 1) / len(gaps):.1f}")
        del gaps
        # %%
        print(abs(-2))
    """)
    assert result.observed.metrics == ["r2"]


def test_swapped_arguments_get_a_remark(mark):
    outcome = criterion(metrics(mark, "print(r2_score(p, d))"), "metrics")
    assert outcome.points == 3
    assert "order" in outcome.remarks[0]


def test_the_root_of_cross_validated_errors_is_rmse(mark):
    result = mark("""
        errors = cross_val_score(make(), X, y, scoring="neg_mean_squared_error")
        print(round(np.sqrt(-errors).mean(), 1))
    """)
    assert result.observed.metrics == ["mse", "rmse"]


def test_a_metric_left_out_for_one_model_costs_part_of_its_share(mark):
    text = """
        print(r2_score(d, p), mean_absolute_error(d, p), root_mean_squared_error(d, p))
        finish(a, b, c, d, DecisionTreeRegressor(random_state=0))
    """
    assert criterion(metrics(mark, text), "metrics").points == 7.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("print(classification_report(d, p))", ["accuracy", "f1", "precision", "recall"]),
        ("print(f'Accuracy: {(d == p).mean():.1%}')", ["accuracy"]),
        ("pd.crosstab(d, p)", ["confusion_matrix"]),
        ("import sklearn\ntpr_area = sklearn.metrics.roc_auc_score(d, p)", ["roc_auc"]),
        ("import sklearn\nfpr, tpr, _ = sklearn.metrics.roc_curve(d, p)\nplt.plot(fpr, tpr)", []),
        ("ConfusionMatrixDisplay.from_predictions(d, p)", ["confusion_matrix"]),
        (
            """
            hits = ((p == 1) & (d == 1)).sum()
            print("precision", round(hits / (p == 1).sum(), 3))
            print("recall", round(hits / (d == 1).sum(), 3))
            """,
            ["precision", "recall"],
        ),
    ],
)
def test_classification_metrics(mark, text, expected):
    assert metrics(mark, text, "cancer").observed.metrics == expected


def test_a_metric_that_an_error_stopped_is_not_called_unwritten(mark):
    result = mark(PREDICTED + "print(oops)\nprint(r2_score(d, p))", errors=True)
    assert "An error stopped cell 3" in criterion(result, "metrics").message


def test_an_svc_that_gives_only_decision_values_is_evaluated(mark):
    text = """
        a, b, c, d = split(X, y)
        model = make_pipeline(StandardScaler(), SVC()).fit(a, c)
        print(roc_auc_score(d, model.decision_function(b)))
    """
    result = mark(text, "cancer")
    assert result.observed.metrics == ["roc_auc"]
    assert criterion(result, "score-svm").status == "passed"


def test_folds_made_and_averaged_by_hand_count(mark):
    result = mark("""
        found, V, t = [], X.values, y.values
        for test in np.array_split(np.random.RandomState(0).permutation(len(V)), 4):
            train = np.setdiff1d(np.arange(len(V)), test)
            e = t[test] - make().fit(V[train], t[train]).predict(V[test])
            found.append([1 - (e**2).mean() / t[test].var(), abs(e).mean(), (e**2).mean() ** 0.5])
        print("%.3f %.0f %.0f" % tuple(np.mean(found, axis=0)))
    """)
    assert criterion(result, "metrics").status == "passed"


@pytest.mark.parametrize(
    ("shown", "seen"), [("table", True), ("table.values.ravel()[::-1]", False)]
)
def test_a_confusion_matrix_with_no_name_is_known_by_its_rows(mark, shown, seen):
    text = f"table = pd.DataFrame(dict(d=d, p=p)).value_counts().unstack()\nprint({shown})"
    assert ("confusion_matrix" in metrics(mark, text, "cancer").observed.metrics) is seen


def test_a_mean_over_splits_counts_though_only_some_predict_below_zero(mark):
    result = mark("""
        found = []
        for few in (False, True, False):
            a, b, c, d = train_test_split(X, y, random_state=len(found))
            model = make().fit(a[["age"]] if few else a, c)
            found.append(abs(d - model.predict(b[["age"]] if few else b)).mean())
        print("MAE", np.mean(found))
    """)
    assert result.observed.metrics == ["mae"]


@pytest.mark.parametrize(("label", "seen"), [("weighted recall", True), ("accuracy", False)])
def test_an_accuracy_is_a_recall_only_where_it_is_called_the_weighted_one(mark, label, seen):
    result = metrics(mark, f"sensitivity = 'next'\nprint('{label}', (d == p).mean())", "cancer")
    assert ("recall" in result.observed.metrics) is seen
