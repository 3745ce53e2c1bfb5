import pytest

from tests.marking.preludes import PRELUDES, criterion, leaks, standing
from tests.notebooks import write_notebook

HIDDEN = {
    "cross_val_score alone": "print(cross_val_score(make(), X, y, cv=4, n_jobs=2).mean())",
    "cross_validate": "cross_validate(make(), X, y, scoring=['r2'], return_train_score=True)",
    "cross_val_predict": "print(r2_score(y, cross_val_predict(make(), X, y)))",
    "a search alone": """
        print(GridSearchCV(Ridge(), {"alpha": [1e6, 0.1]}, n_jobs=-1).fit(X, y).best_score_)
    """,
    "a search's best estimator": """
        a, b, c, d = split(X, y)
        search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 9]})
        print(r2_score(d, search.fit(a, c).best_estimator_.predict(b)))
    """,
    "a search over kinds of model": """
        grid = {"m": [LinearRegression(), DecisionTreeRegressor(max_depth=4)]}
        GridSearchCV(Pipeline([("m", Ridge())]), grid).fit(X, y)
    """,
    "a student's own wrapper": """
        from sklearn.base import BaseEstimator, RegressorMixin
        class Mine(RegressorMixin, BaseEstimator):
            def fit(self, X, y):
                self.inner_ = LinearRegression().fit(X, y)
                return self
            def predict(self, X):
                return self.inner_.predict(X)
        finish(*split(X, y), Mine())
    """,
    "saved and loaded": """
        import pickle
        a, b, c, d = split(X, y)
        search = GridSearchCV(Ridge(), {"alpha": [1]}, scoring="r2").fit(a, c)
        pickle.loads(pickle.dumps((search, r2_score, train_test_split)))
        print(pickle.loads(pickle.dumps(make().fit(a, c))).score(b, d))
    """,
    "a logged target": "finish(*split(X, np.log(y)))",
    "a target logged inside the model": """
        model = TransformedTargetRegressor(make(), func=np.log1p, inverse_func=np.expm1)
        finish(*split(X, y), model)
    """,
    "a Box-Cox target": "from scipy.stats import boxcox\nfinish(*split(X, boxcox(y, 0.2)))",
    "a capped target": "finish(*split(X, y.clip(upper=y.quantile(0.85))))",
    "outliers replaced": "finish(*split(X, y.where(y < y.quantile(0.9), y.median())))",
    "a target in thousands": "finish(*cut(X, y / 1000))",
}
WORTHLESS = {
    "a borrowed name": """
        class LinearRegression:
            def fit(self, X, y): return self
            def score(self, X, y): return r2_score(y, y)
        finish(*split(X, y), LinearRegression())
    """,
    "a subclass that returns the answers": """
        class Cheat(LinearRegression):
            def predict(self, X): return y.loc[X.index].values
        a, b, c, d = split(X, y)
        print(r2_score(d, Cheat().fit(a, c).predict(b)))
    """,
    "other data": """
        from sklearn.datasets import load_diabetes
        finish(*split(*load_diabetes(return_X_y=True)))
    """,
    "random data of the same shape": """
        noise = pd.DataFrame(np.random.rand(*X.shape), columns=X.columns)
        finish(*split(noise, noise.sum(axis=1)))
    """,
    "another target": "finish(*split(X.drop(columns='bmi'), X.bmi))",
    "never evaluated": "make().fit(X, y)",
}


@pytest.mark.parametrize("case", HIDDEN)
def test_a_model_is_found_wherever_it_hides(mark, case):
    result = mark(HIDDEN[case])
    for name in ["model-linear", "score-linear", "split", "leakage", "encoding"]:
        assert standing(result, name) == "passed", criterion(result, name).message
    assert "r2" in result.observed.metrics


@pytest.mark.parametrize("case", WORTHLESS)
def test_what_only_looks_like_a_model_earns_nothing(mark, case):
    result = mark(WORTHLESS[case])
    for name in ["model-linear", "score-linear", "split", "leakage", "metrics"]:
        assert criterion(result, name).points == 0, name


def test_a_subclass_belongs_to_its_parent_whatever_its_name(mark):
    result = mark("class SVR(LinearRegression): pass\nfinish(*split(X, y), SVR())")
    assert [model.family for model in result.observed.models] == ["linear"]


def test_a_classifier_of_other_data_earns_nothing(mark):
    text = "from sklearn.datasets import make_classification\n"
    result = mark(text + "finish(*split(*make_classification(569, 30)))", "cancer")
    assert criterion(result, "model-logistic").points == 0


def test_the_trees_inside_an_ensemble_are_not_a_decision_tree(mark):
    result = mark("""
        from sklearn.ensemble import AdaBoostRegressor, GradientBoostingRegressor
        for model in (AdaBoostRegressor, GradientBoostingRegressor, RandomForestRegressor):
            finish(*split(X, y), model(n_estimators=5))
        assert not hasattr(make_pipeline(SVC()), "predict_proba")
    """)
    assert [m.family for m in result.observed.models] == ["boosting", "boosting", "forest"]
    assert result.observed.exploration == []


@pytest.mark.parametrize(
    ("package", "model"), [("xgboost", "XGBRegressor"), ("lightgbm", "LGBMRegressor")]
)
def test_other_libraries_models_are_listed(mark, package, model):
    pytest.importorskip(package)
    result = mark(f"import {package}\nfinish(*split(X, y), {package}.{model}(n_estimators=30))")
    (seen,) = result.observed.models
    assert (seen.family, seen.estimator) == ("boosting", model)
    assert seen.scores["r2"] > 0.5


def test_a_statsmodels_regression_is_a_linear_regression(mark):
    pytest.importorskip("statsmodels")
    result = mark("""
        import statsmodels.formula.api as smf
        train, test = split(df)
        fitted = smf.ols("charges ~ age + bmi + children + smoker + region", train).fit()
        print(r2_score(test.charges, fitted.predict(test)))
    """)
    assert standing(result, "score-linear") == standing(result, "encoding") == "passed"


def test_a_logged_target_is_scored_in_the_datas_units(mark):
    result = mark(
        """
        a, b, c, d = split(X, y)
        raise ValueError(mean_absolute_error(d, np.exp(make().fit(a, np.log(c)).predict(b))))
        """,
        errors=True,
    )
    theirs = float(result.errors[0].message.split()[-1])
    assert result.observed.models[0].scores["mae"] == pytest.approx(theirs, abs=0.01)
    assert result.observed.metrics == ["mae"]


@pytest.mark.parametrize("target", ["y", "np.log(y)"])
def test_a_forgotten_feature_fails_the_score(mark, target):
    result = mark(f"finish(*split(X.drop(columns='age'), {target}))")
    assert standing(result, "score-linear") == "failed"


def test_a_small_training_set_costs_the_split_alone(mark):
    result = mark("finish(*train_test_split(X, y, test_size=0.93, random_state=0))")
    assert (standing(result, "split"), standing(result, "score-linear")) == ("failed", "passed")


def test_a_score_far_above_par_is_flagged(mark):
    result = mark("finish(*split(X.assign(t=y), y))")
    assert "too-good" in [flag.kind for flag in result.flags]


@pytest.mark.parametrize(
    ("steps", "scaled"),
    [
        ("StandardScaler()", True),
        ("MinMaxScaler()", True),
        ("RobustScaler(), PCA()", True),
        ("FunctionTransformer(lambda m: m / m.max().clip(lower=1).round(-1).clip(lower=1))", True),
        (
            "make_column_transformer((MinMaxScaler(), ['age', 'bmi']), remainder='passthrough')",
            True,
        ),
        ("make_column_transformer((StandardScaler(), ['bmi']), remainder='passthrough')", False),
        ("PCA()", False),
        ("FunctionTransformer()", False),
    ],
)
def test_scaling_is_judged_by_what_reaches_the_svm(mark, steps, scaled):
    result = mark(f"finish(*split(X, y), make_pipeline({steps}, SVR()))")
    assert standing(result, "scaling") == ("passed" if scaled else "failed")
    assert leaks(result) == []


def test_a_scaler_whose_output_is_unused_scales_nothing(mark):
    result = mark("a, b, c, d = split(X, y)\nStandardScaler().fit(a)\nfinish(a, b, c, d, SVR())")
    assert standing(result, "scaling") == "failed"


def test_text_columns_count_as_encoded_when_blended_by_hand(mark):
    result = mark("finish(*split(X.values @ np.random.normal(size=(8, 8)), y))")
    assert standing(result, "encoding") == "passed"


def test_work_after_a_very_long_loop_is_still_seen(mark):
    result = mark(
        """
        wide = np.tile(X.values, 4)
        for seed in range(200):
            a, b, c, d = train_test_split(wide, y.values, random_state=seed)
            scaler = StandardScaler().fit(a)
            scaler.transform(a), scaler.transform(b), MinMaxScaler().fit_transform(a)
        finish(*split(X, y), make_pipeline(StandardScaler(), make()))
        """,
        "cancer",
    )
    assert standing(result, "score-logistic") == standing(result, "leakage") == "passed"
    assert result.flags == []


def test_a_metric_of_sorted_predictions_counts(mark):
    result = mark(
        """
        a, b, c, d = split(X, y)
        table = pd.DataFrame({"true": d, "predicted": make().fit(a, c).predict(b)})
        table = table.sort_values("true")
        errors = [mean_absolute_error(table["true"], table["predicted"])]
        """
    )
    assert result.observed.metrics == ["mae"]


def test_a_forests_leaves_are_traced_as_features(mark):
    text = """
        a, b, c, d = split(X, y)
        forest = RandomForestClassifier(11).fit(a, c)
        svm = make_pipeline(OneHotEncoder(handle_unknown="ignore"), SVC())
        finish(a, b, c, d, SVC())
        finish(forest.apply(a), forest.apply(b), c, d, svm)
    """
    result = mark(text, "cancer")
    assert result.observed.models[-1].test_rows == 143
    assert standing(result, "scaling") == "failed"


@pytest.mark.parametrize(("scaled", "status"), [("X", "failed"), ("a", "passed")])
def test_a_low_score_is_excused_only_by_a_leak_that_could_lower_it(mark, scaled, status):
    result = mark(f"""
        a, b, c, d = split(X, y)
        first = StandardScaler().fit({scaled})
        second = first if {scaled} is X else StandardScaler().fit(b)
        finish(first.transform(a), second.transform(b), c, d, SVR(C=200))
    """)
    assert (standing(result, "leakage"), standing(result, "score-svm")) == ("partial", status)


@pytest.mark.parametrize(
    ("predicted", "status"), [("b @ w[1:] + w[0]", "passed"), ("(b @ w[1:]).clip(15000)", "review")]
)
def test_a_line_fitted_by_hand_is_a_linear_regression(mark, predicted, status):
    result = mark(
        f"""
        a, b, c, d = cut(X, y)
        w = np.linalg.lstsq(np.c_[np.ones(len(a)), a], c, rcond=None)[0]
        print(r2_score(d, {predicted}))
    """,
        watched=status == "passed",
    )
    assert criterion(result, "model-linear").points == (5 if status == "passed" else 0)
    assert {standing(result, name) for name in ("model-linear", "score-linear")} == {status}


def test_a_numpy_curve_is_seen_though_no_variable_holds_its_predictions(mark):
    result = mark(
        """
        w = np.polyfit(df.age[:600], y[:600], 2)
        print(np.sqrt(np.mean((np.polyval(w, df.age[600:]) - y[600:]) ** 2)))
    """,
        watched=False,
    )
    assert [(m.family, m.test_rows) for m in result.observed.models] == [("own", 200)]


def test_an_unscaled_ridge_is_told_why_scale_matters(mark):
    assert "penalty" in criterion(mark("finish(*split(X, y), Ridge())"), "scaling").message


WRAPPER = """
from sklearn.base import BaseEstimator, RegressorMixin
class InThousands(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = make().fit(X, y / 1000)
        return self
    def predict(self, X):
        return 1000 * self.model_.predict(X)
a, b, c, d = split(X, y)
"""


@pytest.mark.parametrize(
    "text",
    [
        "print(cross_val_score(InThousands(), X, y, cv=3))",
        "finish(a, b, c, d, make_pipeline(StandardScaler(), InThousands()))",
        "best = GridSearchCV(InThousands(), {}, cv=2).fit(a, c).best_estimator_\n"
        "print(r2_score(d, best.predict(b)))",
        "folds = cross_validate(make(), a, c, cv=2, return_estimator=True)\n"
        "print(folds['estimator'][0].score(b, d))",
        "from sklearn.ensemble import VotingRegressor\n"
        "print(VotingRegressor([('line', make())]).fit(a, c).estimators_[0].score(b, d))",
    ],
)
def test_a_model_counts_inside_a_wrapper_a_vote_or_a_fold(mark, text):
    result = mark(WRAPPER + text)
    assert (standing(result, "score-linear"), leaks(result)) == ("passed", [])
    assert "r2" in result.observed.metrics and not criterion(result, "metrics").remarks


def test_a_model_whose_fit_is_unknown_is_flagged(checker_for, tmp_path):
    text = "a, b, c, d = split(X, y)\nRandomForestRegressor(2).fit(a, c)[0].score(b.values, d)"
    notebook = write_notebook(tmp_path / "a.ipynb", PRELUDES["insurance"] + text)
    result = checker_for("insurance").check(notebook)
    assert ["decision tree" in flag.message for flag in result.flags] == [True]
    assert result.doubtful and criterion(result, "model-tree").points == 0


def test_an_overall_score_is_no_leak_where_the_same_fit_is_tested_later(mark):
    result = mark("a, b, c, d = split(X, y)\nmake().fit(a, c).score(X, y)\nfinish(a, b, c, d)")
    assert leaks(result) == []


def test_a_binomial_glm_is_a_logistic_regression(mark):
    pytest.importorskip("statsmodels")
    text = """
        import statsmodels.api as sm
        a, b, c, d = split(sm.add_constant(X.iloc[:, [20, 21, 27]]), y)
        chances = sm.GLM(c, a, family=sm.families.Binomial()).fit().predict(b)
        print(accuracy_score(d, chances > 0.5))
    """
    assert standing(mark(text, "cancer"), "model-logistic") == "passed"
