"""The probe sees the same in a forked kernel, an ordinary one and on older libraries."""

import os

import pytest

EVERYTHING = """
df.isnull().sum(); df.describe()
sns.heatmap(X.corr()); plt.figure()
df.boxplot(column="bmi"); df[["age"]].hist(); df.sex.value_counts().plot.bar()
sns.scatterplot(data=df, x="age", y="charges")
# %%
a, b, c, d = split(pd.DataFrame(StandardScaler().fit_transform(X)), y)
print(mean_absolute_error(d, make().fit(a, c).predict(b)))
search = GridSearchCV(DecisionTreeRegressor(random_state=0), {"max_depth": [1, 4]}, n_jobs=2)
print(search.fit(a, c).score(b, d), search.best_estimator_.feature_importances_)
svr = TransformedTargetRegressor(make_pipeline(MinMaxScaler(), SVR()), transformer=StandardScaler())
print(cross_val_score(svr, X, y, scoring="neg_root_mean_squared_error", cv=3))
import pickle
pickle.dumps((search, r2_score, pd.read_csv, train_test_split))
"""


def seen(result):
    observed = result.observed
    return {
        "models": [(m.family, m.scaled, m.train_rows, m.test_rows) for m in observed.models],
        "words": (observed.metrics, observed.exploration, observed.plots),
        "leaks": [(leak.kind, leak.cell) for leak in observed.leakage],
        "points": [criterion.points for criterion in result.criteria],
    }


def test_a_forked_kernel_sees_everything(mark):
    facts = seen(mark(EVERYTHING))
    assert [model[0] for model in facts["models"]] == ["linear", "tree", "svm"]
    assert facts["words"] == (
        ["mae", "r2", "rmse"],
        ["correlation_heatmap", "feature_importance", "summary_statistics"],
        ["bar", "box", "heatmap", "histogram", "scatter"],
    )
    assert facts["leaks"] == [("preprocessing", 3)]


def test_an_ordinary_kernel_sees_the_same(mark):
    assert seen(mark(EVERYTHING, fork=False)) == seen(mark(EVERYTHING))


def test_older_libraries_show_the_same(mark):
    python = os.environ.get("GRADER_TEST_OLD_PYTHON")
    if not python:
        pytest.skip("set GRADER_TEST_OLD_PYTHON to a Python with older libraries")
    older, newest = mark(EVERYTHING, python=python), mark(EVERYTHING)
    assert older.versions["scikit-learn"] != newest.versions["scikit-learn"]
    assert seen(older) == seen(newest)
