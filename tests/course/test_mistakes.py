"""A notebook with one mistake loses those points, their knock-on points, and no others."""

import pytest

from grader.assignment.catalog import find_assignment
from tests.course.marks import NOTHING_HELD_OUT, SCORES, assert_loses
from tests.course.solutions import PARTS, flat


def verdict(winner):
    return f"# %% md\nThe {winner} performed best, because it follows the main pattern in the data."


def edited(part, old, new):
    assert old in PARTS[part]
    return PARTS[part].replace(old, new)


def reporting(*calls):
    return f"for predicted in predictions.values():\n    print({', '.join(calls)})"


R2 = "r2_score(y_test, predicted)"
MAE = "mean_absolute_error(y_test, predicted)"
MSE = "mean_squared_error(y_test, predicted)"
RMSE = f"np.sqrt({MSE})"

# Name: (the notebook, the points that it loses).
MISTAKES = {
    "a cell fails": (flat(start="predictions = {}\n# %%\nprint(df['cost'])"), {"runs": 5}),
    "gaps not looked for": (flat(missing=""), {"missing-values": 5}),
    "no exploration": (flat(explore=""), {"exploration": 8}),
    "no plots": (flat(scatter="", box=""), {"plots": 7}),
    "one kind of plot, twice": (flat(box=PARTS["scatter"]), {"plots": 3.5}),
    "categorical columns left out": (
        flat(
            encode='X, y = df[["age", "bmi", "children"]], df["charges"]',
            discussion=verdict("linear regression"),
        ),
        {"encoding": 5},
    ),
    "more test rows than training rows": (
        flat(split=edited("split", "test_size=0.2", "test_size=0.6")),
        {"split": 5},
    ),
    "nothing held out": (
        flat(split="X_train, X_test, y_train, y_test = X, X, y, y"),
        NOTHING_HELD_OUT,
    ),
    "the SVR's features unscaled": (
        flat(
            svm="""
                svr = SVR(C=100).fit(X_train, y_train / 10000)
                predictions["SVR"] = svr.predict(X_test) * 10000
            """
        ),
        {"scaling": 5},
    ),
    "scaler fitted on all rows": (
        flat(
            scale="""
                scaler = StandardScaler().fit(X)
                X_train_scaled, X_test_scaled = scaler.transform(X_train), scaler.transform(X_test)
            """
        ),
        {"leakage": 5},
    ),
    "scaler refitted on the test rows": (
        flat(scale=edited("scale", "scaler.transform", "scaler.fit_transform")),
        {"leakage": 5},
    ),
    "trained on the test rows too": (
        flat(forest=edited("forest", "fit(X_train, y_train)", "fit(X, y)")),
        {"leakage": 10},
    ),
    "oversampled before the split": (
        flat(
            missing="""
                print(df.isnull().sum())
                extra = df[df["smoker"] == "yes"].sample(400, replace=True, random_state=0)
                df = pd.concat([df, extra], ignore_index=True)
            """
        ),
        {"leakage": 10},
    ),
    "the target among the features": (
        flat(encode=edited("encode", 'df.drop(columns="charges")', "df")),
        {"leakage": 10},
    ),
    "no linear regression": (flat(linear=""), {"model-linear": 5, "score-linear": 3}),
    "no tree": (flat(tree=""), {"model-tree": 5, "score-tree": 3}),
    "no forest": (
        flat(forest="", discussion=verdict("decision tree")),
        {"model-forest": 5, "score-forest": 3},
    ),
    "no SVR": (
        flat(
            svm="",
            linear="""
                linear = LinearRegression().fit(X_train_scaled, y_train)
                predictions["Linear regression"] = linear.predict(X_test_scaled)
            """,
        ),
        {"model-svm": 5, "score-svm": 3},
    ),
    "linear regression without age": (
        flat(
            linear="""
                linear = LinearRegression().fit(X_train.drop(columns="age"), y_train)
                predictions["Linear regression"] = linear.predict(X_test.drop(columns="age"))
            """
        ),
        {"score-linear": 3},
    ),
    "a tree too stiff to split": (
        flat(tree=edited("tree", "max_depth=4", "min_samples_leaf=300")),
        {"score-tree": 3},
    ),
    "a forest of stumps": (
        flat(
            forest=edited("forest", "min_samples_leaf=5", "max_depth=1"),
            discussion=verdict("decision tree"),
        ),
        {"score-forest": 3},
    ),
    "a default SVR": (flat(svm=edited("svm", "C=10000", "")), {"score-svm": 3}),
    "no R2": (flat(metrics=reporting(MAE, RMSE)), {"metrics": 3}),
    "no MAE": (flat(metrics=reporting(R2, RMSE)), {"metrics": 3}),
    "MSE without its root": (flat(metrics=reporting(R2, MAE, MSE)), {"metrics": 3}),
    "the wrong winner": (flat(discussion=verdict("linear regression")), {"discussion": 5}),
    "no explanation": (
        flat(discussion="# %% md\nThe random forest performed best."),
        {"discussion": 4},
    ),
    "no discussion": (flat(discussion=""), {"discussion": 9}),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_one_mistake_costs_once(check_text, mistake):
    text, lost = MISTAKES[mistake]
    assert_loses(check_text(text), lost)


def test_every_criterion_has_its_mistake():
    covered = {criterion for _, lost in MISTAKES.values() for criterion in lost}
    assert covered == {criterion.id for criterion in find_assignment("insurance").rubric.criteria}


def test_scores_beside_a_leak_that_is_charged_need_no_review(check_text):
    result = check_text(MISTAKES["the target among the features"][0])
    assert {c.status for c in result.criteria if c.id in SCORES} == {"passed"}


def test_a_default_svr_gets_a_hint_on_the_target_and_c(check_text):
    result = check_text(MISTAKES["a default SVR"][0])
    hint = next(c.hint for c in result.criteria if c.id == "score-svm")
    assert "target" in hint
    assert "C" in hint.replace("`", " ").replace(",", " ").replace(".", " ").split()
