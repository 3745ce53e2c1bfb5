"""However the rows were moved about, our score is the one that the notebook itself got."""

import textwrap

import pytest

from tests.marking.preludes import leaks, standing

REGRESSION = {
    "dropped outliers": """
        kept = df[df.charges < df.charges.quantile(0.9)].reset_index(drop=True)
        a, b, c, d = split(encode(kept), kept.charges)
    """,
    "one late row dropped": """
        kept = df.drop(index=len(df) - 3).reset_index(drop=True)
        a, b, c, d = split(encode(kept), kept.charges)
    """,
    "shuffled and sliced": """
        mixed = df.sample(frac=1, random_state=0).reset_index(drop=True)
        X, y, n = encode(mixed).values, mixed.charges.values, len(df) * 3 // 4
        a, b, c, d = X[:n], X[n:], y[:n], y[n:]
    """,
    "float32 lists": "a, b, c, d = (part.tolist() for part in cut(X.astype('float32'), y))",
    "renamed and hand-coded": """
        mine = pd.DataFrame({"A": df.age, "B": df.bmi, "kids": df.children,
                             "S": df.smoker.map({"yes": 7, "no": 3})})
        a, b, c, d = cut(mine, y)
    """,
    "scaled by hand": """
        a, b, c, d = cut(X, y)
        mean, spread = a.mean(axis=0), a.std(axis=0)
        a, b = (a - mean) / spread, (b - mean) / spread
    """,
    "sparse": """
        a, b, c, d = split(df.drop(columns="charges"), y)
        prepare = make_column_transformer(
            (OneHotEncoder(), ["sex", "smoker", "region"]),
            (StandardScaler(), ["age", "bmi", "children"]), sparse_threshold=1)
        a, b = prepare.fit_transform(a), prepare.transform(b)
    """,
    "pandas output": """
        a, b, c, d = split(X, y)
        scaler = StandardScaler().set_output(transform="pandas").fit(a)
        a, b = scaler.transform(a), scaler.transform(b)
        assert isinstance(a, pd.DataFrame)
    """,
    "stacked outputs": """
        a, b, c, d = cut(X, y)
        scaler = MinMaxScaler().fit(a[:, :3])
        a, b = (np.hstack([part[:, 3:], scaler.transform(part[:, :3])]) for part in (a, b))
    """,
    "text in an object array": """
        a, b, c, d = cut(df.iloc[:, :-1].values, y)
        prepare = make_column_transformer((OneHotEncoder(), [1, 4, 5]), remainder="passthrough")
        a, b = prepare.fit_transform(a), prepare.transform(b)
    """,
    "rounded": """
        rough = df.round(1).sample(frac=1, random_state=0)
        a, b, c, d = cut(encode(rough), rough.charges)
    """,
    "cut to whole numbers": "a, b, c, d = cut(X.astype(int), y.astype(int))",
    "outliers dropped from the training rows only": """
        a, b, c, d = split(X, y)
        a, c = a[c < c.quantile(0.88)], c[c < c.quantile(0.88)]
    """,
    "logged and capped features": """
        X["bmi"], X["age"] = np.log(X.bmi.clip(upper=45)), X.age.clip(upper=60)
        a, b, c, d = cut(X, y)
    """,
}
CLASSIFICATION = {
    "scikit-learn's layout": "a, b, c, d = split(X.values, y.values)",
    "kaggle's layout": """
        table = pd.read_csv("../input/wdbc/data.csv", index_col="id").dropna(axis=1)
        a, b, c, d = split(table.drop(columns="diagnosis"), table.diagnosis)
    """,
    "flipped labels": "a, b, c, d = cut(X, 1 - y)",
    "labels of minus one": "a, b, c, d = cut(X, 2 * y - 1)",
    "scaled by hand without an index": """
        kept = X["area error"] < 100
        a, b, c, d = cut(X[kept], y[kept])
        low, high = a.min(axis=0), a.max(axis=0)
        a, b = (a - low) / (high - low), (b - low) / (high - low)
    """,
    "slices of components": """
        a, b, c, d = cut(X, y)
        prepare = make_pipeline(StandardScaler(), PCA()).fit(a)
        a, b = prepare.transform(a)[:, :5], prepare.transform(b)[:, :5]
    """,
    "training rows oversampled": """
        a, b, c, d = split(X, y)
        extra = a[c == 0].sample(100, replace=True, random_state=0)
        a, c = pd.concat([a, extra]), np.concatenate([c, np.zeros(100, dtype=int)])
    """,
}
REPORT = """
# %%
model = make().fit(a, c)
raise ValueError(f"{model.score(b, d)} {len(c)} {len(d)}")
"""


@pytest.mark.parametrize(
    ("name", "metric", "case"),
    [("insurance", "r2", case) for case in REGRESSION]
    + [("cancer", "accuracy", case) for case in CLASSIFICATION],
)
def test_rows_are_traced(mark, name, metric, case):
    text = (REGRESSION | CLASSIFICATION)[case]
    result = mark(textwrap.dedent(text) + REPORT, name, errors=True)
    score, train_rows, test_rows = map(float, result.errors[0].message.split()[-3:])
    (model,) = result.observed.models
    assert model.scores[metric] == pytest.approx(score, abs=2e-4)
    assert (model.train_rows, model.test_rows) == (train_rows, test_rows)
    assert leaks(result) == []
    assert standing(result, "split") == standing(result, "leakage") == "passed"
    if name == "insurance":
        assert standing(result, "encoding") == standing(result, "score-linear") == "passed"


def test_rows_predicted_one_by_one_are_a_test(mark):
    result = mark("""
        a, b, c, d = cut(X, y)
        model = LinearRegression().fit(a, c)
        print(r2_score(d, [model.predict([row])[0] for row in b]))
    """)
    assert standing(result, "score-linear") == "passed"
    assert result.observed.metrics == ["r2"]


def test_a_what_if_prediction_is_no_evaluation(mark):
    result = mark("LinearRegression().fit(X.values, y).predict([[40, 30, 1, 0, 1, 0, 0, 0]])")
    assert standing(result, "model-linear") == "failed"


def test_features_shuffled_apart_from_the_target_score_badly(mark):
    result = mark("finish(*split(X.sample(frac=1, random_state=0), y))")
    assert standing(result, "model-linear") == "passed"
    assert standing(result, "score-linear") == "failed"


def test_the_given_data_is_read_whatever_separator_the_students_copy_had(mark):
    result = mark("""
        df = pd.read_csv("insurance.csv", sep=";", decimal=",")
        finish(*split(encode(df), df.charges))
    """)
    assert standing(result, "score-linear") == "passed"


def test_a_rising_id_does_not_bear_out_an_index_that_was_reset(mark):
    text = """
        table = pd.read_csv("data.csv").dropna(axis=1)
        kept = table[table.area_se < 100].reset_index(drop=True)
        X, y = kept.drop(columns="diagnosis"), kept.diagnosis
        finish(*split(SelectKBest(k=5).fit_transform(X, y), y))
    """
    result = mark(text, "cancer")
    (model,) = result.observed.models
    assert (model.family, leaks(result)) == ("logistic", ["preprocessing"])
    assert model.scores["accuracy"] > 0.85
