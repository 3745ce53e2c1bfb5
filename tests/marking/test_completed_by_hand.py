"""Work that a library starts and the student's own code completes."""

import pytest

from tests.marking.preludes import criterion, leaks, standing

SPLIT = "a, b, c, d = split(X, y)\n"
KNN = "from sklearn.neighbors import KNeighborsRegressor as Near\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for row in df[:20].itertuples(): plt.scatter(row.bmi, row.charges)", ["scatter"]),
        ("for row in df[:99].itertuples(): plt.plot(row.bmi, row.charges, 'o')", ["scatter"]),
        ("for row in df[:19].itertuples(): plt.scatter(row.bmi, row.charges)", []),
        ("for n in range(50): plt.scatter(n, n)", []),
        ("from matplotlib import cbook; plt.gca().bxp(cbook.boxplot_stats(y))", ["box"]),
    ],
)
def test_a_plot_may_be_drawn_in_parts(mark, text, expected):
    assert mark(text).observed.plots == expected


@pytest.mark.parametrize(
    ("weights", "title", "expected"),
    [
        ("make().fit(X / X.std(), y).coef_", "Feature importance", ["feature_importance"]),
        ("SelectKBest(k=3).fit(X, y > 9000).scores_", "Importances", ["feature_importance"]),
        ("make().fit(X, y).coef_", "Coefficients", []),
        ("X.mean()", "Feature importance", []),
    ],
)
def test_a_chart_of_weights_shows_importances_if_it_says_so(mark, weights, title, expected):
    result = mark(f"pd.Series({weights}, X.columns).plot.barh(title={title!r})")
    assert result.observed.exploration == expected


@pytest.mark.parametrize(
    "shown",
    [
        r'Math(rf"\mathrm{{MAE}} = \${error():,.1f}")',
        "print(f'MAE {error():_.0f}')",
        """print(f'MAE {error():,.1f}'.replace(",", "'"))""",
    ],
)
def test_a_metric_may_be_shown_in_any_form(mark, shown):
    error = "error = lambda: float(abs(d - make().fit(a, c).predict(b)).mean())"
    result = mark(f"{SPLIT}from IPython.display import Math\n{error}\n{shown}")
    assert result.observed.metrics == ["mae"]


def test_errors_may_be_added_up_over_batches(mark):
    result = mark(
        SPLIT + "model, total = make().fit(a, c), 0\n"
        "for at in range(0, len(b), 45):\n"
        "    total += abs(model.predict(b[at : at + 45]) - d[at : at + 45]).sum()\n"
        "print('MAE', total / len(b))"
    )
    assert result.observed.metrics == ["mae"]


def test_a_confusion_matrix_may_be_added_up_over_folds(mark):
    text = """
        cm, X = np.zeros((2, 2), int), X.iloc[:, :2]
        for fitted, held in KFold(4, shuffle=True, random_state=0).split(X):
            model = make().fit(X.iloc[fitted], y[fitted])
            np.add.at(cm, (y[held], model.predict(X.iloc[held])), 1)
        print(cm)
    """
    assert "confusion_matrix" in mark(text, "cancer").observed.metrics


@pytest.mark.parametrize(("rows", "points"), [("a, c / a.age", 10), ("X, y / X.age", 0)])
def test_a_model_of_a_rate_is_judged_by_the_amounts_that_it_gives(mark, rows, points):
    result = mark(
        f"{SPLIT}forest = RandomForestRegressor(20, max_depth=6, random_state=0).fit({rows})\n"
        "print('test R2', r2_score(d, forest.predict(b) * b.age))"
    )
    assert standing(result, "model-forest") == "passed"
    assert [model.family for model in result.observed.models] == ["forest"]
    assert criterion(result, "leakage").points == points
    assert result.flags == []


def test_a_hand_written_model_of_no_known_family_waits_for_a_person(mark):
    text = (
        f"{SPLIT}"
        "RandomForestRegressor(5).fit(a.iloc[:, 1:], a.age).predict(b.iloc[:, 1:])\n"
        "print(r2_score(d, 250 * b.age + 750 * b.bmi * b.smoker_yes))"
    )
    result = mark(text, watched=False)
    forest = criterion(result, "model-forest")
    assert (forest.status, forest.points) == ("review", 0)
    assert "hand-written model of no known family" in str(result.flags)


@pytest.mark.parametrize(("error", "expected"), [(0.994, ["roc_auc"]), (0.97, [])])
def test_an_area_under_the_curve_may_be_an_estimate(mark, error, expected):
    result = mark(
        f"X = X.iloc[:, :2]\n{SPLIT}p = make().fit(a, c).predict_proba(b)[:, 1]\n"
        f"print('AUC', (p[d == 1][:, None] > p[d == 0]).mean() * {error})",
        "cancer",
    )
    assert result.observed.metrics == expected


def test_a_robust_scaler_has_scaled_a_column_that_is_mostly_zero(mark):
    result = mark(
        "X['age'] = X.age.where(X.age > 58, 0)\nX['bmi'] = X.bmi.where(X.bmi > 39, 0)\n"
        "finish(*split(X, y), make_pipeline(RobustScaler(), SVR()))"
    )
    assert standing(result, "scaling") == "passed"


@pytest.mark.parametrize(
    ("weights", "expected"),
    [("b @ model.coef_[0] + model.intercept_", 6), ("15 - b.iloc[:, 0] + b.iloc[:, 1] / 99", 0)],
)
def test_a_logistic_regression_may_be_applied_by_its_weights(mark, weights, expected):
    result = mark(
        f"X = X.iloc[:, :2]\n{SPLIT}model = make().fit(a, c)\n"
        f"print(accuracy_score(d, ({weights} > 0).astype(int)))",
        "cancer",
        watched=bool(expected),
    )
    assert criterion(result, "model-logistic").points == expected


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("Near(3).fit(X, y).predict(X)", ["target"]),
        ("Near(30).fit(X, y).predict(X) / 1000", ["target"]),
        ("Near(30).fit(a, c).predict(X)", []),
        ("cross_val_predict(Near(30), X, y)", []),
        (
            "X.smoker_yes * (X.bmi > 30); DecisionTreeRegressor(max_depth=2).fit(X, y).predict(X)",
            [],
        ),
    ],
)
def test_another_models_predictions_leak_if_it_knew_the_test_rows(mark, feature, expected):
    assert leaks(mark(f"{KNN}{SPLIT}X['more'] = {feature}\nfinish(*split(X, y))")) == expected


@pytest.mark.parametrize(
    ("ranking", "chosen", "expected"),
    [
        ("Forest(5).fit(X, y).feature_importances_", "best", ["preprocessing"]),
        ("mutual_info_regression(X, y)", "best", ["preprocessing"]),
        ("Forest(5).fit(X, y).feature_importances_", "['age', 'bmi', 'smoker_yes']", []),
        ("Forest(5).fit(X[:600], y[:600]).feature_importances_", "best", []),
    ],
)
def test_features_that_code_picks_by_their_importance_in_all_rows_leak(
    mark, ranking, chosen, expected
):
    result = mark(f"""
        from sklearn.feature_selection import mutual_info_regression
        Forest = RandomForestRegressor
        best = pd.Series({ranking}, X.columns).nlargest(3).index
        finish(*train_test_split(X[{chosen}], y, shuffle=False))
    """)
    assert leaks(result) == expected


def test_made_up_test_rows_are_said_to_be_unchecked(mark):
    result = mark("""
        X, y = (pd.concat([t, t[:200] * 0.6 + t[200:400].values * 0.4]) for t in (X, y))
        finish(*split(X, y))
    """)
    assert "Not checked: where some of the rows" in criterion(result, "leakage").message


@pytest.mark.parametrize(
    ("use", "doubtful"),
    [
        ("print(forest.oob_score_)", True),
        ("print(r2_score(d, np.mean([t.predict(b.values) for t in forest.estimators_], 0)))", True),
        ("print(forest.estimators_[0].get_depth())", False),
    ],
)
def test_a_forest_that_is_tested_by_its_parts_waits_for_a_person(mark, use, doubtful):
    fit = "forest = RandomForestRegressor(30, oob_score=True).fit(a, c)"
    result = mark(f"{SPLIT}{fit}\n{use}", watched=not doubtful)
    assert standing(result, "model-forest") == ("review" if doubtful else "failed")
    assert any("out-of-bag" in flag.message for flag in result.flags) == doubtful


def test_a_rare_categorys_flag_does_not_spoil_scaling_by_hand(mark):
    result = mark("""
        X["rare"], X["children"] = X.index == 3, (X.index == 5) * 7.0
        a, b, c, d = split(X.astype(float), y)
        numbers = ["age", "bmi", "children"]
        mean, spread = a[numbers].mean(), a[numbers].std()
        a[numbers], b[numbers] = (a[numbers] - mean) / spread, (b[numbers] - mean) / spread
        finish(a, b, c, d, SVR())
    """)
    assert standing(result, "scaling") == "passed"


@pytest.mark.parametrize(
    ("hidden", "status"),
    [("nn.Identity()", "passed"), ("nn.Linear(8, 8), nn.Tanh()", "failed")],
)
def test_a_network_of_one_layer_is_a_linear_regression(mark, hidden, status):
    pytest.importorskip("torch")
    result = mark(f"""
        import torch
        from torch import nn
        a, b, c, d = (torch.tensor(part.values).float() for part in split(X / 20, y / 1e4))
        net = nn.Sequential({hidden}, nn.Linear(8, 1))
        steps = torch.optim.Adam(net.parameters(), 0.1)
        for _ in range(30):
            steps.zero_grad(); nn.MSELoss()(net(a)[:, 0], c).backward(); steps.step()
        print(r2_score(d, net(b).detach()))
    """)
    assert standing(result, "model-linear") == status


@pytest.mark.parametrize(
    ("use", "status"),
    [
        ("print(RFE(make(), n_features_to_select=6).fit(a, c).score(b, d))", "passed"),
        ("print(r2_score(d, RFECV(make()).fit(a, c).predict(b)))", "passed"),
        ("print(cross_val_score(RFE(make(), n_features_to_select=6), X, y))", "passed"),
        ("print(RFE(make()).fit(a, c).transform(b))", "failed"),
    ],
)
def test_a_selector_that_predicts_stands_for_its_model(mark, use, status):
    result = mark(f"from sklearn.feature_selection import RFE, RFECV\n{SPLIT}{use}")
    assert standing(result, "model-linear") == status
    assert (leaks(result), result.flags) == ([], [])


def test_a_threshold_may_be_known_only_from_the_output(mark):
    result = mark(
        f"X = X.iloc[:, :2]\n{SPLIT}p = make().fit(a, c).predict_proba(b)[:, 1]\n"
        "def report(cut):\n"
        "    print(f'Threshold {cut:.2f}')\n"
        "    print('recall', (p[d == 1] >= cut).mean())\n"
        "report(17 / 20)",
        "cancer",
    )
    assert result.observed.metrics == ["recall"]
