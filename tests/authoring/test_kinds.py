"""Each kind of assignment goes from a plain solution through `new` and `validate`, unedited."""

import numpy as np
import pytest

import grader
from grader.authoring.creating import create_assignment
from grader.authoring.validating import validate_assignment
from grader.errors import InputError
from tests.authoring import kinds
from tests.notebooks import write_notebook


@pytest.fixture
def new(tmp_path):
    def create(text, tables=None, target=None, **options):
        paths = [tmp_path / name for name in tables or {}]
        for path in paths:
            tables[path.name].to_csv(path, index=False)
        solution = write_notebook(tmp_path / "solution.ipynb", text)
        course = tmp_path / "course"
        return create_assignment("hw", solution, paths[:1], target, course=course, **options)

    return create


def findings(tmp_path, level):
    found = validate_assignment(tmp_path / "course/rubrics/hw.yaml")
    return [finding.message for finding in found if finding.level == level]


def scores(made):
    return [(c.family, c.metric) for c in made.rubric.criteria if c.check == "score"]


def starter(tmp_path):
    return (tmp_path / "course/assignments/hw/starter.ipynb").read_text(encoding="utf-8")


def test_several_files_and_probabilities(new, tmp_path):
    unseen = kinds.passengers(100, seed=1)
    tables = {
        "train.csv": kinds.passengers(),
        "test.csv": unseen.drop(columns="Saved"),
        "answers.csv": unseen[["Id", "Saved"]],
    }
    made = new(kinds.SEVERAL_FILES, tables, "Saved")
    assert [each.file for each in made.rubric.data.files] == ["test.csv"]
    assert not (tmp_path / "course/assignments/hw/answers.csv").exists()
    assert made.rubric.data.ignore == ["Id"]
    assert scores(made) == [("logistic", "roc_auc")]
    assert any("submission.csv" in note for note in made.notes)
    assert findings(tmp_path, "fault") == []


def test_hidden_answers_get_a_bar_between_a_constant_file_and_the_solution(new, tmp_path):
    unseen = kinds.passengers(200, seed=1)
    tables = {
        "train.csv": kinds.passengers(),
        "test.csv": unseen.drop(columns="Saved"),
        "answers.csv": unseen[["Id", "Saved", "Age"]],
    }
    made = new(kinds.SEVERAL_FILES, tables, "Saved", answers=tmp_path / "answers.csv")
    [drafted] = [c for c in made.rubric.criteria if c.check == "predictions"]
    assert (drafted.file, drafted.key, drafted.metric) == ("submission.csv", "Id", "accuracy")
    assert drafted.at_least > unseen["Saved"].value_counts(normalize=True).max()
    assert [each.file for each in made.rubric.data.files] == ["test.csv"]

    rubric = tmp_path / "course/rubrics/hw.yaml"
    text = rubric.read_text(encoding="utf-8")
    rubric.write_text(text.replace(f"least: {drafted.at_least}", "least: 0.5"), encoding="utf-8")
    [fault] = findings(tmp_path, "fault")
    assert "one value for every row earns `predictions`" in fault


def test_a_logged_target_among_more_columns_than_the_trace_keeps(new, tmp_path):
    made = new(kinds.LOGGED_AND_WIDE, {"homes.csv": kinds.skewed_homes()}, "price")
    assert not made.rubric.data.ignore
    [score] = [c for c in made.rubric.criteria if c.check == "score"]
    assert score.metric == "rmsle"
    assert score.within < 0.5
    assert findings(tmp_path, "fault") == []


def test_text(new, tmp_path):
    made = new(kinds.TEXT, {"sms.csv": kinds.messages()}, "label")
    assert scores(made) == [("bayes", "f1")]
    assert not {"encoding", "scaling"} & {c.check for c in made.rubric.criteria}
    measured = (tmp_path / "course/rubrics/hw.yaml").read_text(encoding="utf-8")
    assert "MultinomialNB with default settings, on TF-IDF without stop words" in measured
    found = list(validate_assignment(tmp_path / "course/rubrics/hw.yaml"))
    assert [each for each in found if each.level != "ok"] == []
    assert {each.message for each in found} >= {
        "Par beats chance.",
        "A constant model loses every score.",
        "A leaking notebook loses points for it.",
    }


def test_a_series(new, tmp_path):
    explored = f"{kinds.SERIES}\n# %%\npd.read_csv('sales.csv').sales.diff().autocorr(7)"
    made = new(explored, {"sales.csv": kinds.sales()}, "sales")
    assert any("series_analysis" in getattr(c, "any_of", ()) for c in made.rubric.criteria)
    assert (made.rubric.data.time, scores(made)) == ("day", [("linear", "mae")])
    assert findings(tmp_path, "fault") == []


def test_a_series_with_a_baseline_beside_its_model(new):
    baseline = 'print(mean_absolute_error(future["sales"], future["yesterday"]))\nmodel ='
    made = new(
        kinds.SERIES.replace("model =", baseline), {"sales.csv": kinds.sales().round()}, "sales"
    )
    assert (made.rubric.data.time, scores(made)) == ("day", [("linear", "mae")])


def test_an_rmsle_asks_for_no_rmse(new):
    solution = """
import numpy as np, pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_log_error

a, b = (pd.read_csv("homes.csv")[rows] for rows in (slice(200), slice(200, None)))
model = LinearRegression().fit(a[["area", "age"]], np.log1p(a.price))
predicted = np.expm1(model.predict(b[["area", "age"]]))
print(np.sqrt(mean_squared_log_error(b.price, predicted)))
"""
    made = new(solution, {"homes.csv": kinds.homes()}, "price")
    assert [c.metrics for c in made.rubric.criteria if c.check == "metrics"] == [["rmsle"]]


def test_a_hand_written_model(new, tmp_path):
    made = new(kinds.OWN_MODEL, {"homes.csv": kinds.homes()}, "price")
    assert (made.rubric.task, scores(made)) == ("regression", [("own", "rmse")])
    assert findings(tmp_path, "fault") == []


def test_questions(new, tmp_path):
    homes = kinds.homes()
    made = new(kinds.QUESTIONS, {"homes.csv": homes})
    checks = {c.id: c.check for c in made.rubric.criteria}
    assert checks == {"runs": "runs", "q1": "answer", "q2": "answer", "q3": "manual"}
    assert made.rubric.criteria[1].value == pytest.approx(homes["area"].mean(), abs=0.01)
    assert all(text in starter(tmp_path) for text in ("two decimals", "highest price", "cost less"))
    assert not any(text in starter(tmp_path) for text in ("roomy", "repairs", ".mean("))
    assert "300" not in (tmp_path / "course/assignments/hw/README.md").read_text(encoding="utf-8")
    assert findings(tmp_path, "fault") == []


def test_functions(new, tmp_path):
    made = new(kinds.FUNCTIONS)
    assert [c.id for c in made.rubric.criteria] == ["runs", "function-centre", "function-spread"]
    assert "Subtract the mean." in starter(tmp_path)
    assert ".max()" not in starter(tmp_path)
    assert findings(tmp_path, "fault") == []
    half = "def centre(v): return v - v.mean()\ndef spread(v): return v.std()"
    result = grader.check(
        write_notebook(tmp_path / "half.ipynb", half), tmp_path / "course/rubrics/hw.yaml"
    )
    assert [c.status for c in result.criteria] == ["passed", "passed", "failed"]


def test_a_solution_that_only_explores_is_marked_by_hand(new):
    code = "import pandas as pd\npd.read_csv('homes.csv').price.max()"
    made = new(code, {"homes.csv": kinds.homes()})
    assert [c.check for c in made.rubric.criteria] == ["runs", "manual"]


def test_a_solution_with_nothing_to_mark_is_refused(new):
    with pytest.raises(InputError, match="nothing to mark"):
        new("print(1 + 1)")


def test_validate_fails_a_par_at_chance_and_a_leak_that_is_free(tmp_path):
    table = kinds.passengers()
    table["Saved"] = np.random.default_rng(1).permutation(table["Saved"])
    (tmp_path / "course/assignments/hw").mkdir(parents=True)
    table.drop(columns="Name").to_csv(tmp_path / "course/assignments/hw/noise.csv", index=False)
    (tmp_path / "course/rubrics").mkdir()
    (tmp_path / "course/rubrics/hw.yaml").write_text(
        """
        {format: 1, name: hw, title: Noise, task: classification,
         data: {file: noise.csv, target: Saved}, criteria: [
          {id: s, title: S, points: 1, check: score, family: any, metric: accuracy, within: 0.1},
          {id: l, title: L, points: 1, check: leakage, costs: {target: 0, preprocessing: 0}}]}
        """,
        encoding="utf-8",
    )
    _, chance, leak = findings(tmp_path, "fault")
    assert "no better than chance" in chance
    assert "keeps `l`" in leak
