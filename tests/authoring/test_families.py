"""Par and the model checks for every family; required settings, bonuses and hints."""

import pytest
import yaml

import grader
from tests.authoring.solutions import diabetes_table, wine_table
from tests.notebooks import write_notebook

PRELUDE = """
import pandas as pd
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

table = pd.read_csv("data.csv").drop(columns="sample_id", errors="ignore")
X, y = table.iloc[:, :-1], table.iloc[:, -1]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)
"""
NETWORK = "neural_network.MLPRegressor(learning_rate_init=0.01, max_iter=20, random_state=0)"
MODELS = {
    "regression": {
        "polynomial": "chain(PolynomialFeatures(), linear_model.LinearRegression())",
        "regularised": "linear_model.Lasso()",
        "knn": "neighbors.KNeighborsRegressor(9)",
        "boosting": "ensemble.GradientBoostingRegressor(n_estimators=40, random_state=0)",
        "mlp": f"TransformedTargetRegressor({NETWORK}, transformer=StandardScaler())",
    },
    "classification": {
        "polynomial": "chain(PolynomialFeatures(), linear_model.LogisticRegression())",
        "regularised": "linear_model.RidgeClassifier()",
        "knn": "neighbors.KNeighborsClassifier()",
        "boosting": "ensemble.AdaBoostClassifier(random_state=0)",
        "bayes": "naive_bayes.GaussianNB()",
        "mlp": "neural_network.MLPClassifier((30,), max_iter=300, random_state=0)",
    },
}
DATA = {"regression": (diabetes_table, "r2", 0.25), "classification": (wine_table, "accuracy", 0.1)}


def entry(key, check, **parameters):
    return {"id": key, "title": key, "points": 1, "check": check, **parameters}


def checker_for(folder, task, criteria):
    table = DATA[task][0]()
    table.to_csv(folder / "data.csv", index=False)
    data = {"file": "data.csv", "target": table.columns[-1], "ignore": ["sample_id"]}
    rubric = {"format": 1, "name": "all", "title": "All", "task": task, "data": data}
    (folder / "all.yaml").write_text(yaml.safe_dump(rubric | {"criteria": criteria}), "utf-8")
    return grader.Checker(folder / "all.yaml")


def solution(folder, models, columns="[:]"):
    lines = [f"X_train, X_test = X_train{columns}, X_test{columns}"]
    lines += [
        f"print(chain(StandardScaler(), {model}).fit(X_train, y_train).score(X_test, y_test))"
        for model in models
    ]
    return write_notebook(folder / "work" / "answer.ipynb", PRELUDE + "\n".join(lines))


@pytest.mark.parametrize("task", MODELS)
def test_each_family_is_seen_and_held_to_its_own_par(tmp_path, task):
    models, (_, metric, within) = MODELS[task], DATA[task]
    criteria = [entry(f"model-{family}", "model", family=family) for family in models]
    criteria += [
        entry(f"score-{family}", "score", family=family, metric=metric, within=within)
        for family in models
    ]
    with checker_for(tmp_path, task, criteria) as checker:
        good = checker.check(solution(tmp_path, models.values()))
        poor = checker.check(solution(tmp_path, models.values(), ".iloc[:, [1, 4]]"))
        other = "svm.SVR()" if task == "regression" else "svm.SVC()"
        absent = checker.check(solution(tmp_path, [other]))
    assert [(c.id, c.message) for c in good.criteria if c.status != "passed"] == []
    assert all("Par on the same rows" in c.message for c in good.criteria[len(models) :])
    assert [c.status for c in poor.criteria] == ["passed"] * len(models) + ["failed"] * len(models)
    assert absent.score == 0


def test_an_unscaled_ridge_classifier_loses_only_the_points_for_scaling(tmp_path):
    criteria = [
        entry("scaling", "scaling", family="regularised"),
        entry("par", "score", family="regularised", metric="accuracy", within=0.05),
    ]
    fit = "linear_model.RidgeClassifier(1e5).fit(X_train, y_train).score(X_test, y_test)"
    with checker_for(tmp_path, "classification", criteria) as checker:
        result = checker.check(write_notebook(tmp_path / "work" / "answer.ipynb", PRELUDE + fit))
    assert [(c.status, c.points) for c in result.criteria] == [("failed", 0), ("review", 1)]


def test_required_settings_bonuses_and_hints(tmp_path):
    odd, few = {"n_estimators": {"odd": True}}, {"n_estimators": {"at_most": 20}}
    criteria = [
        entry("rbf", "model", family="svm", settings={"kernel": "rbf"}, hint="See lecture 4."),
        entry("odd", "model", family="forest", settings=odd),
        entry("few", "model", family="forest", settings=few, bonus=True),
        entry("sweep", "sweep", family="svm", setting="C", hidden=True),
    ]
    forest = "ensemble.RandomForestClassifier({})".format
    with checker_for(tmp_path, "classification", criteria) as checker:
        met = checker.check(solution(tmp_path, ["svm.SVC()", "svm.SVC(C=5)", forest(11)]))
        unmet = checker.check(solution(tmp_path, ["svm.SVC(kernel='linear')", forest(22)]))
    assert (met.score, met.max_score) == (4, 3)
    assert met.criteria[0].hint == ""
    assert met.criteria[3].hidden
    assert (unmet.score, unmet.max_score) == (0, 3)
    assert "`kernel=linear`" in unmet.criteria[0].message
    assert unmet.criteria[0].hint == "See lecture 4."
    assert "`n_estimators` odd" in unmet.criteria[1].hint
