import json
from pathlib import Path

import pytest

from tests.marking.preludes import PRELUDES, criterion
from tests.notebooks import write_notebook

MODELS = """
a, b, c, d = train_test_split(X, y{seed})
print("Linear regression", make().fit(a, c).score(b, d))
print("Random forest", RandomForestRegressor(20{seed}).fit(a, c).score(b, d))
# %% md
"""
SEEDED = MODELS.format(seed=", random_state=0")
PRACTICE = Path(__file__).parents[2] / "assignments/insurance/practice.csv"
WHY = " because it captures how smoking and BMI interact."


@pytest.mark.parametrize(
    ("prose", "points", "status"),
    [
        ("The random forest is the best model" + WHY, 9, "passed"),
        ("The random forest is the best model because bananas are yellow.", 9, "review"),
        ("The random forest is the best model.", 5, "partial"),
        ("Linear regression is the best model" + WHY, 4, "partial"),
        ("XGBoost is the best model" + WHY, 4, "partial"),
        ("El bosque aleatorio es el mejor modelo porque capta las interacciones.", 9, "review"),
        ("## Models", 0, "failed"),
        ("la de que", 0, "failed"),
        ("SVR is the best choice if you need a curve, but the forest is closer.", 9, "review"),
    ],
)
def test_the_verdict_is_held_against_this_run(mark, prose, points, status):
    outcome = criterion(mark(MODELS.format(seed=", random_state=0") + prose), "discussion")
    assert (outcome.points, outcome.status) == (points, status)


@pytest.mark.parametrize(("seed", "points"), [("", 9), (", random_state=0", 4)])
def test_saved_outputs_count_only_where_chance_decided(checker_for, tmp_path, seed, points):
    text = f"{PRELUDES['insurance']}\n# %%{MODELS.format(seed=seed)}Linear regression is best{WHY}"
    path = write_notebook(tmp_path / "a.ipynb", text)
    notebook = json.loads(path.read_text(encoding="utf-8"))
    shown = "Linear regression 0.812\nRandom forest 0.785\n"
    notebook["cells"][1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": shown}]
    path.write_text(json.dumps(notebook), encoding="utf-8")
    outcome = criterion(checker_for("insurance").check(path), "discussion")
    assert (outcome.points, outcome.status == "review") == (points, points == 9)


OWN = """
a, b, c, d = split(X, y)
weights = np.linalg.lstsq(np.c_[a, np.ones(len(a))], c, rcond=None)[0]
print(mean_absolute_error(d, np.c_[b, np.ones(len(b))] @ weights))
# %% md
"""
RUBRIC = """
format: 1
name: talk
title: Talk
task: regression
data: {file: insurance.csv, target: charges}
criteria:
  - {id: verdict, title: Verdict, points: 5, check: discussion, metric: mae, winner_points: 5}
  - {id: words, title: Words, points: 5, check: explanation, words: 6, ideas: [[smoker]]}
"""


@pytest.mark.parametrize(
    ("text", "verdict", "words"),
    [
        (SEEDED + "The forest has the lowest MAE, as smokers pay more.", "passed", "passed"),
        (SEEDED + "Linear regression is the best model of all.", "failed", "review"),
        (SEEDED + "My cat sleeps all day beside the warm stove.", "failed", "failed"),
        (OWN + "My linear regression is best, as smokers pay more.", "passed", "passed"),
    ],
)
def test_errors_own_models_and_ideas(checker_for, talk, tmp_path, text, verdict, words):
    path = write_notebook(tmp_path / "a.ipynb", f"{PRELUDES['insurance']}\n# %%{text}")
    result = checker_for(talk, data=PRACTICE).check(path)
    assert [each.status for each in result.criteria] == [verdict, words]


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    path = tmp_path_factory.mktemp("talk") / "talk.yaml"
    path.write_text(RUBRIC, encoding="utf-8")
    return path


EXTRA = "import sklearn.ensemble as e; finish(a, b, c, d, e.GradientBoostingRegressor())"


@pytest.mark.parametrize(
    ("before", "opening", "after", "points"),
    [(EXTRA, "", "", 4), (EXTRA, "Of the four, ", "", 9), ("", "", EXTRA, 9)],
)
def test_an_extra_model_need_not_be_in_the_verdict(mark, before, opening, after, points):
    result = mark(f"""
        a, b, c, d = split(X, y)
        forest = RandomForestRegressor(3, max_depth=1, random_state=0)
        for model in make(), DecisionTreeRegressor(max_depth=1), forest, SVR():
            finish(a, b, c, d, model)
        {before}
        # %% md
        {opening}linear regression is the best model{WHY}
        # %%
        {after}
    """)
    assert criterion(result, "discussion").points == points
