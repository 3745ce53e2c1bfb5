import importlib.util

import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from tests.course.marks import ROOT
from tests.marking.preludes import IMPORTS, criterion, leaks, standing
from tests.notebooks import write_notebook

PREPROCESSING = {
    "scaler before the split": "finish(*split(StandardScaler().fit_transform(X), y))",
    "scaler before slicing": "finish(*cut(StandardScaler().fit_transform(X), y))",
    "scaler fitted on all, applied after": """
        scaler = MinMaxScaler().fit(X)
        a, b, c, d = split(X, y)
        finish(scaler.transform(a), scaler.transform(b), c, d)
    """,
    "scaler refitted on the test rows": """
        a, b, c, d = split(X, y)
        scaler = StandardScaler()
        finish(scaler.fit_transform(a), scaler.fit_transform(b), c, d)
    """,
    "scaled columns written back": """
        df[["age", "bmi"]] = StandardScaler().fit_transform(df[["age", "bmi"]])
        df = df[df.bmi < 2.5].reset_index(drop=True)
        finish(*split(encode(df), df.charges))
    """,
    "target scaled before the split": """
        finish(*split(X, StandardScaler().fit_transform(y.to_frame()).ravel()))
    """,
    "PCA before the split": "finish(*split(PCA(6).fit_transform(X)[:, :5], y))",
    "selector before the split": "finish(*split(SelectKBest(k=4).fit_transform(X, y > 9000), y))",
    "selector's choice taken by hand": """
        chosen = SelectKBest(k=4).fit(X, y > 9000).get_support()
        finish(*split(X.loc[:, chosen], y))
    """,
    "features picked by correlation": """
        together = X.assign(charges=y).corr()
        strongest = together["charges"].abs().nlargest(4).index[1:]
        a, b, c, d = train_test_split(X[strongest], y, random_state=0)
        finish(a, b, c, d)
    """,
    "z-scores by hand": "finish(*split((X - X.mean()) / X.std(), y))",
    "z-scores of logs by hand": """
        X["bmi"] = np.log(X.bmi)
        X["bmi"] = (X.bmi - X.bmi.mean()) / X.bmi.std()
        finish(*cut(X, y))
    """,
    "min-max by hand": "finish(*split((X - X.min()) / (X.max() - X.min()), y))",
    "all rows' statistics after the split": """
        a, b, c, d = split(X, y)
        finish((a - X.mean()) / X.std(), (b - X.mean()) / X.std(), c, d)
    """,
    "the test rows' own statistics": """
        a, b, c, d = cut(X, y)
        finish((a - a.mean(0)) / a.std(0), (b - b.mean(0)) / b.std(0), c, d)
    """,
}
ALL_TEN = {
    "a second split that is never used": (
        "train_on_test",
        """
        finish(*split(X, y))
        a, b, c, d = split(X[["age", "bmi"]], y)
        again = LinearRegression().fit(X[["age", "bmi"]], y)
        r2_score(y, again.predict(X[["age", "bmi"]]))
        """,
    ),
    "fitted on all rows": (
        "train_on_test",
        "a, b, c, d = split(X, y)\nfinish(X, b, y, d)",
    ),
    "a search's refit scored as the result": (
        "train_on_test",
        """
        search = GridSearchCV(make(), {"fit_intercept": [True, False]}).fit(X, y)
        # %%
        print("R2:", r2_score(y, search.best_estimator_.predict(X)))
        """,
    ),
    "fitted on the test rows": ("train_on_test", "a, b, c, d = split(X, y)\nfinish(b, b, d, d)"),
    "fitted on all, scored on a slice": ("train_on_test", "finish(X, X[-150:], y, y[-150:])"),
    "two different splits": (
        "train_on_test",
        """
        a, _, c, _ = split(X, y)
        _, b, _, d = train_test_split(X, y, random_state=2)
        finish(a, b, c, d)
        """,
    ),
    "training score in a column of test scores": (
        "train_on_test",
        """
        a, b, c, d = split(X, y)
        finish(a, b, c, d)
        tree = DecisionTreeRegressor(max_depth=6, random_state=0)
        own, folds = tree.fit(X, y).score(X, y), cross_val_score(make(), X, y)
        pd.DataFrame({"R2 (Test)": [own], "CV": [folds.mean()]})
        """,
    ),
    "training score called a test score": (
        "train_on_test",
        """
        a, b, c, d = split(X, y)
        finish(a, b, c, d)
        print("Test R2:", DecisionTreeRegressor(max_depth=6).fit(a, c).score(a, c))
        """,
    ),
    "oversampled by hand": (
        "resampling",
        """
        more = pd.concat([df, df[df.smoker == "yes"].sample(300, replace=True, random_state=0)])
        more = more.reset_index(drop=True)
        finish(*split(encode(more), more.charges))
        """,
    ),
    "the target itself": ("target", "finish(*split(X.assign(charges=y), y))"),
    "the target behind PCA": (
        "target",
        "finish(*split(X.assign(t=y), y), make_pipeline(PCA(4), LinearRegression()))",
    ),
    "the target binned": ("target", "finish(*cut(X.assign(high=y > y.median()), y))"),
    "another model's errors": (
        "target",
        "finish(*split(X.assign(error=y - make().fit(X, y).predict(X)), y))",
    ),
    "the target per year of age": ("target", "finish(*split(X.assign(rate=y / X.age), y))"),
}
LOOK_ALIKES = {
    "a training score on one line with a validation score": """
        own, folds = make().fit(X, y).score(X, y), cross_val_score(make(), X, y)
        print(f"own rows {own}, validation {folds.mean()}")
    """,
    "all-row scaling and PCA for a plot": """
        plt.scatter(*PCA(2).fit_transform(StandardScaler().fit_transform(X)).T)
        a, b, c, d = split(X, y)
        scaler = StandardScaler().fit(a)
        finish(scaler.transform(a), scaler.transform(b), c, d)
    """,
    "all-row min-max for a plot, with the same extremes": """
        shown = MinMaxScaler().fit_transform(X[["age", "children"]])
        a, b, c, d = split(X, y)
        scaler = MinMaxScaler().fit(a[["age", "children"]])
        for part in (a, b):
            part[["age", "children"]] = scaler.transform(part[["age", "children"]])
        finish(a, b, c, d)
    """,
    "correlations for a plot, under a name that the features had": """
        chosen = ["age", "bmi"]
        Z = X[chosen]
        chosen = X.assign(charges=y).corr()["charges"].nlargest(4).index
        a, b, c, d = train_test_split(Z, y, random_state=0)
        finish(a, b, c, d)
    """,
    "all-row forest for importances": """
        print(RandomForestRegressor(5).fit(X, y).feature_importances_)
        finish(*split(X, y))
    """,
    "training score beside a test score": """
        a, b, c, d = split(X, y)
        model = LinearRegression().fit(a, c)
        print("train", model.score(a, c), "test", model.score(b, d), "all", model.score(X, y))
    """,
    "last refit for use": """
        finish(*split(X, y))
        df["expected"] = LinearRegression().fit(X, y).predict(X)
    """,
    "imputer with nothing to fill": "finish(*split(SimpleImputer().fit_transform(X), y))",
    "encoders and powers before the split": """
        coded = OrdinalEncoder().fit_transform(df[["sex", "smoker", "region"]])
        finish(*split(PolynomialFeatures().fit_transform(np.c_[coded, df.age, df.bmi]), y))
    """,
    "engineered features": """
        X = X.assign(risk=X.smoker_yes * (X.bmi > 30), mix=X.bmi * X.smoker_yes, old=X.age**2,
                     both=X.age * X.bmi)
        finish(*split(X, y))
    """,
    "fixed constants": "finish(*split(X.assign(age=X.age / 100, children=X.children / 5), y))",
    "training statistics by hand": """
        a, b, c, d = split(X, y)
        low, high = a.min(), a.max()
        finish((a - low) / (high - low), (b - low) / (high - low), c, d)
    """,
    "training statistics on all rows, split again": """
        a, b, c, d = split(X, y)
        finish(*split((X - a.mean()) / a.std(), y))
    """,
    "the target handed to a pipeline that drops it": """
        pick = make_column_transformer((OneHotEncoder(), ["smoker"]), ("passthrough", ["age"]))
        finish(*split(df, y), make_pipeline(pick, LinearRegression()))
    """,
    "another model's predictions as a feature": """
        a, b, c, d = split(X, y)
        first = RandomForestRegressor(5).fit(a, c)
        finish(a.assign(guess=first.predict(a)), b.assign(guess=first.predict(b)), c, d)
    """,
    "such predictions for all rows, split again": """
        a, b, c, d = split(X, y)
        finish(*split(X.assign(guess=RandomForestRegressor(20).fit(a, c).predict(X)), y))
    """,
    "pipeline in cross-validation": """
        print(cross_val_score(make_pipeline(StandardScaler(), LinearRegression()), X, y))
    """,
    "the split's outputs taken the other way round": """
        b, a, d, c = train_test_split(X, y, test_size=0.75, random_state=0)
        model = LinearRegression().fit(a, c)
        print(model.score(a, c), model.score(b, d))
    """,
}
REMARKED = {
    "cross-validation": "print(cross_val_score(make(), StandardScaler().fit_transform(X), y))",
    "a loop over folds": """
        Z = StandardScaler().fit_transform(X)
        for train, test in KFold(4, shuffle=True).split(Z):
            finish(Z[train], Z[test], y.values[train], y.values[test])
    """,
    "folds made by hand": """
        Z, rows = StandardScaler().fit_transform(X), np.random.permutation(len(X))
        for test in np.array_split(rows, 4):
            train = np.setdiff1d(rows, test)
            finish(Z[train], Z[test], y.values[train], y.values[test])
    """,
    "validation rows beside a clean test": """
        a, b, c, d = split(X, y)
        scaler = StandardScaler().fit(a)
        finish(*split(scaler.transform(a), c))
        finish(scaler.transform(a), scaler.transform(b), c, d)
    """,
}


@pytest.mark.parametrize("case", PREPROCESSING)
def test_preprocessing_costs_half(mark, case):
    result = mark(PREPROCESSING[case])
    assert leaks(result) == ["preprocessing"]
    assert criterion(result, "leakage").points == 5
    # Even where columns are left out and the score is below par: the leak is already charged.
    assert standing(result, "score-linear") == "passed"
    assert standing(result, "split") == "passed"


@pytest.mark.parametrize("case", ALL_TEN)
def test_grave_leaks_cost_all_of_leakage_and_nothing_else(mark, case):
    kind, text = ALL_TEN[case]
    result = mark(text)
    assert leaks(result) == [kind]
    assert criterion(result, "leakage").points == 0
    assert (criterion(result, "score-linear").points, standing(result, "split")) == (3, "passed")


def test_a_target_leak_quotes_the_line_that_made_the_column(mark):
    result = mark(
        "X['logged'] = np.log1p(y)\nprint(X['logged'].max(), end='')\nfinish(*split(X, y))"
    )
    assert "np.log1p(y)" in criterion(result, "leakage").message


def test_stacking_on_fitted_rows_gives_the_target_away_as_a_second_mistake(mark):
    result = mark("""
        a, b, c, d = split(X, y)
        first = DecisionTreeRegressor(min_samples_leaf=2).fit(X, y).predict(X)
        print(r2_score(y, first))
        # %%
        stack = pd.DataFrame({"tree": first, "age": X.age})
        last = r2_score(y, LinearRegression().fit(stack, y).predict(stack))
    """)
    assert sorted(leaks(result)) == ["target", "train_on_test"]


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_look_alikes_are_not_leaks(mark, case):
    result = mark(LOOK_ALIKES[case])
    assert leaks(result) == []
    assert standing(result, "leakage") == "passed"


@pytest.mark.parametrize("case", REMARKED)
def test_scaling_before_cross_validation_gets_a_remark(mark, case):
    result = mark(REMARKED[case])
    assert leaks(result) == ["preprocessing_cv"]
    assert standing(result, "leakage") == standing(result, "score-linear") == "passed"
    assert criterion(result, "leakage").remarks


@pytest.mark.parametrize(
    "scaling", ["Z = StandardScaler().fit_transform(X)", "Z = (X - X.mean()) / X.std()"]
)
def test_a_leak_names_both_cells(mark, scaling):
    result = mark(f"{scaling}\n# %%\nparts = split(Z, y)\n# %%\nfinish(*parts)")
    assert criterion(result, "leakage").cells == [2, 4]
    assert result.observed.leakage[0].cell == 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("finish(*split(*SMOTE().fit_resample(X, y)))", ["resampling"]),
        ("finish(*split(*RandomOverSampler().fit_resample(X.values, y)))", ["resampling"]),
        ("finish(*cut(*SMOTE().fit_resample(X, y)))", ["resampling"]),
        ("finish(*split(*RandomUnderSampler().fit_resample(X, y)))", []),
        (
            "a, b, c, d = split(X, y)\na, c = ClusterCentroids().fit_resample(a, c)\n"
            "finish(a, b, c, d)",
            [],
        ),
        ("unused = SMOTE().fit_resample(X, y)\nfinish(*split(X, y))", []),
        ("a, b, c, d = split(X, y)\na, c = SMOTE().fit_resample(a, c)\nfinish(a, b, c, d)", []),
        (
            "a, b, c, d = split(X, y)\ns = StandardScaler().fit(a)\n"
            "a, c = SMOTE().fit_resample(s.transform(a), c)\nfinish(a, s.transform(b), c, d)",
            [],
        ),
        (
            "a, b, c, d = split(X, y)\na, c = SMOTE().fit_resample(a, c)\n"
            "finish(a, b, c, d, GridSearchCV(make(), {'C': [1, 2]}, cv=2))",
            ["preprocessing_cv"],
        ),
        (
            "finish(*split(*SMOTE().fit_resample(StandardScaler().fit_transform(X), y)))",
            ["preprocessing", "resampling"],
        ),
        ("finish(*split(X, y), imblearn.pipeline.make_pipeline(SMOTE(), make()))", []),
    ],
)
def test_resamplers(mark, text, expected):
    pytest.importorskip("imblearn")
    imports = (
        "import imblearn.pipeline\n"
        "from imblearn.over_sampling import SMOTE, RandomOverSampler\n"
        "from imblearn.under_sampling import ClusterCentroids, RandomUnderSampler\n"
    )
    result = mark(imports + text, "cancer")
    assert leaks(result) == expected
    assert standing(result, "model-logistic") == standing(result, "split") == "passed"


def test_the_label_among_the_features_of_a_classifier(mark):
    assert leaks(mark("finish(*split(X.assign(label=y), y))", "cancer")) == ["target"]


SPLIT = "a, b, c, d = split(X, y)\n"
SEARCH = "search = GridSearchCV(DecisionTreeRegressor(), {'max_depth': [1, 4]}, cv=2)\n"
TUNED = "finish(a, b, c, d, DecisionTreeRegressor(**search.best_params_))"
MEANS = "a, b = (part.assign(m=df.region.map(means)) for part in (a, b))\n"
ENCODED = "X['m'] = encoder.transform(df[['smoker']])[:, 0]\nfinish(*split(X, y))"
ENCODER = "encoder = TargetEncoder(target_type='continuous')\n"


@pytest.mark.parametrize(
    ("text", "expected", "points"),
    [
        ("finish(*split(X.assign(m=y.groupby(df.region).transform('mean')), y))", ["target"], 0),
        (f"{SPLIT}means = y.groupby(df.region).mean()\n{MEANS}finish(a, b, c, d)", ["target"], 0),
        (f"{SPLIT}means = c.groupby(df.region).mean()\n{MEANS}finish(a, b, c, d)", [], 10),
        (
            f"{SPLIT}means = c.groupby(df.region).mean()\n{MEANS}"
            "print(cross_val_score(make(), a, c))\nfinish(a, b, c, d)",
            ["preprocessing_cv"],
            10,
        ),
        (f"{ENCODER}encoder.fit(df[['smoker']], y)\n{ENCODED}", ["target"], 0),
        (f"{ENCODER}{SPLIT}encoder.fit(df[['smoker']].loc[a.index], c)\n{ENCODED}", [], 10),
        (f"{SPLIT}{SEARCH}search.fit(X, y)\n{TUNED}", ["tuning"], 5),
        (f"{SPLIT}{SEARCH}search.fit(a, c)\n{TUNED}", [], 10),
        (f"{SPLIT}{SEARCH}search.fit(X, y)\nfinish(a, b, c, d)", [], 10),
    ],
)
def test_what_is_learned_from_the_target(mark, text, expected, points):
    result = mark(text)
    assert (leaks(result), criterion(result, "leakage").points) == (expected, points)
    assert not any("Integer codes" in remark for remark in criterion(result, "encoding").remarks)


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        (f"\n\nX = s.fit_transform(X)\n{SPLIT}", "X = s.fit_transform(X)", "Split first"),
        (f"{SPLIT}s.fit(X)\na, b = s.transform(a), s.transform(b)", "s.fit(X)", "already split"),
        (
            f"{SPLIT}a = s.fit_transform(a)\nb = s.fit_transform(b)",
            "b = s.fit_transform(b)",
            "write `s.transform(b)`",
        ),
        (
            f"{SPLIT}a = s.fit_transform(a)\nt = StandardScaler()\nb = t.fit_transform(b)",
            "b = t.fit_transform(b)",
            "no scaler of their own",
        ),
        (f"X = (X - X.mean()) / X.std()\n{SPLIT}", "X = (X - X.mean()) / X.std()", "centre"),
    ],
)
def test_a_scaler_leak_quotes_its_line_and_gets_its_own_advice(mark, text, line, advice):
    leakage = criterion(mark(f"s = StandardScaler()\n# %%\n{text}\nfinish(a, b, c, d)"), "leakage")
    assert f"`{line}`" in leakage.message
    assert advice in leakage.hint
    assert leakage.steps[0].faulty
    assert leakage.steps[0].test_rows == leakage.steps[-1].test_rows > 0


def test_nothing_was_learned_is_said_only_if_every_step_was_traced(mark):
    assert "Nothing was learned" in criterion(mark("finish(*split(X, y))"), "leakage").message
    binned = mark("finish(*split(KBinsDiscretizer(3, encode='ordinal').fit_transform(X), y))")
    assert "Not checked: what the KBinsDiscretizer" in criterion(binned, "leakage").message
    assert "Nothing was learned" not in criterion(binned, "leakage").message


def test_a_network_is_marked_by_its_test_rows_and_not_by_its_validation_split(mark):
    if not all(map(importlib.util.find_spec, ("keras", "torch"))):
        pytest.skip("Keras and PyTorch are not installed")
    result = mark("""
        import os; os.environ["KERAS_BACKEND"] = "torch"
        import keras
        a, b, c, d = train_test_split(X, y, test_size=200)
        scaler = StandardScaler().fit(a)
        net = keras.Sequential([keras.layers.Dense(1)])
        net.compile("adam", "mse")
        net.fit(scaler.transform(a), c, validation_split=0.1, batch_size=500, verbose=0)
        net.evaluate(scaler.transform(b), d, verbose=0)
    """)
    assert (leaks(result), result.observed.models[0].test_rows) == ([], 200)


def test_choosing_a_seed_by_test_score_gets_a_remark(mark):
    result = mark("for seed in range(30):\n    finish(*train_test_split(X, y, random_state=seed))")
    assert standing(result, "leakage") == "passed"
    assert "Nothing was learned" not in criterion(result, "leakage").message
    assert "many seeds" in criterion(result, "leakage").remarks[0]


@pytest.fixture(scope="module")
def data_with_gaps(tmp_path_factory):
    table = pd.read_csv(ROOT / "assignments" / "insurance" / "practice.csv")
    table.loc[::7, "bmi"] = None
    path = tmp_path_factory.mktemp("gaps") / "insurance.csv"
    pd.concat([table, table[:30]]).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("text", "expected", "remarked"),
    [
        ("finish(*split(SimpleImputer().fit_transform(X), y))", ["preprocessing"], False),
        (
            "X[['bmi']] = SimpleImputer().fit_transform(X[['bmi']])\nfinish(*split(X, y))",
            ["preprocessing"],
            False,
        ),
        ("finish(*split(X.fillna(X.mean()), y))", ["preprocessing"], False),
        ("finish(*split(X.fillna(X.median()), y))", ["preprocessing"], False),
        ("finish(*split(X, y), make_pipeline(SimpleImputer(), make()))", [], False),
        (
            "a, b, c, d = split(X, y)\nfinish(a.fillna(a.median()), b.fillna(a.median()), c, d)",
            [],
            False,
        ),
        ("kept = df.dropna()\nfinish(*cut(encode(kept), kept.charges))", [], True),
    ],
)
def test_data_with_gaps_and_duplicates(mark, data_with_gaps, text, expected, remarked):
    result = mark(text, data=data_with_gaps)
    assert leaks(result) == expected
    assert standing(result, "missing-values") == "passed"
    assert bool(criterion(result, "missing-values").remarks) == remarked
    assert criterion(result, "score-linear").points == 3


def test_gaps_that_reach_a_model_are_not_dealt_with(mark, data_with_gaps):
    result = mark("df.isna().sum()\nfinish(*split(X, y))", data=data_with_gaps, errors=True)
    assert standing(result, "missing-values") == "partial"


@pytest.mark.parametrize("handed_out_scaled", [True, False])
def test_data_that_comes_standardised_is_no_leak(checker_for, tmp_path, handed_out_scaled):
    table = load_diabetes(as_frame=True, scaled=handed_out_scaled).frame
    table.to_csv(tmp_path / "diabetes.csv", index=False)
    rubric = tmp_path / "diabetes.yaml"
    rubric.write_text(
        "{format: 1, name: diabetes, title: Diabetes, task: regression,"
        " data: {file: diabetes.csv, target: target},"
        " criteria: [{id: leakage, title: No leakage, points: 10, check: leakage}]}",
        encoding="utf-8",
    )
    text = IMPORTS + (
        "from sklearn.datasets import load_diabetes\n"
        "finish(*split(*load_diabetes(return_X_y=True)), LinearRegression())\n"
        "table = pd.read_csv('diabetes.csv')\n"
        "finish(*cut(table.drop(columns='target'), table.target), LinearRegression())"
    )
    checker = checker_for(rubric, tmp_path / "diabetes.csv")
    result = checker.check(write_notebook(tmp_path / "a.ipynb", text))
    assert (len(result.observed.models), leaks(result), result.score) == (2, [], 10)
