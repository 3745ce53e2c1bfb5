"""From a solution to an assignment that needs no edit."""

import re

import pytest

import grader
from grader.assignment.catalog import find_assignment
from grader.authoring import writing
from grader.authoring.creating import create_assignment
from grader.authoring.validating import validate_assignment
from grader.errors import InputError
from tests.authoring.solutions import CASES, DIABETES, diabetes_table
from tests.course.marks import assert_flawless
from tests.course.test_materials import CRITERION_ROW
from tests.notebooks import write_notebook

EXPECTED = {
    "wine": (
        "classification",
        ["sample_id"],
        "runs missing-values class-balance exploration plots split scaling leakage model-logistic "
        "model-knn model-bayes score-logistic score-knn score-bayes metrics discussion",
    ),
    "diabetes": (
        "regression",
        [],
        "runs plots split leakage model-linear model-regularised model-tree score-linear "
        "score-regularised score-tree metrics discussion",
    ),
    "digits": (
        "classification",
        [],
        "runs split leakage model-svm model-knn score-svm score-knn metrics",
    ),
    "fraud": (
        "classification",
        ["refund"],
        "runs class-balance encoding split scaling leakage model-logistic model-tree "
        "score-logistic score-tree metrics",
    ),
    "shops": (
        "clustering",
        ["CustomerID"],
        "runs scaling model-kmeans model-dbscan sweep-kmeans elbow cluster-count score-kmeans "
        "metrics",
    ),
}
METRIC = {"diabetes": "r2", "fraud": "f1", "shops": "silhouette"}


@pytest.mark.parametrize("name", CASES)
def test_a_draft_is_fit_to_hand_out(drafted, tmp_path, name):
    """One test, so that each case is drafted once even when tests run in parallel."""
    assignment = find_assignment(drafted(name))
    rubric, (task, ignore, ids) = assignment.rubric, EXPECTED[name]
    assert (rubric.task, rubric.data.ignore, rubric.max_score) == (task, ignore, 100)
    assert [c.id for c in rubric.criteria] == ids.split()
    assert {c.metric for c in rubric.criteria if c.check == "score"} == {
        METRIC.get(name, "accuracy")
    }
    rows = CRITERION_ROW.findall(assignment.handout.read_text(encoding="utf-8"))
    stated = [(key, title, float(points)) for key, title, points, _ in rows]
    assert stated == [(c.id, c.title, c.points) for c in rubric.criteria]
    assert "import" not in assignment.starter.read_text(encoding="utf-8").replace("importances", "")
    schema = re.match(r"# yaml-language-server: \$schema=(.+)", drafted(name).read_text("utf-8"))
    assert drafted(name).with_name(schema[1]).is_file()

    assert [f for f in validate_assignment(drafted(name)) if f.level != "ok"] == []

    *_, answer, last = CASES[name]
    without, cuts = re.subn(r"\n    [^\n]+,\n([\]}])", r"\n\1", answer)
    assert cuts == 1
    with grader.Checker(drafted(name)) as checker:
        assert_flawless(checker.check(write_notebook(tmp_path / "right.ipynb", answer)))
        short = checker.check(write_notebook(tmp_path / "short.ipynb", without))
    lost = {c.id for c in short.criteria if c.points < c.max_points}
    assert f"model-{last}" in lost
    assert lost <= {f"model-{last}", f"score-{last}", "discussion"}


@pytest.fixture
def new(tmp_path):
    (tmp_path / "course").mkdir()
    diabetes_table().to_csv(tmp_path / "diabetes.csv", index=False)

    def create(text=DIABETES, target="target", name="sugar"):
        solution = write_notebook(tmp_path / "solution.ipynb", text)
        data = tmp_path / "diabetes.csv"
        return create_assignment(name, solution, data, target, course=tmp_path / "course")

    return create


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": DIABETES.replace('data["bmi"]', 'data["BMI"]')}, "fails in cell 1: KeyError"),
        ({"text": DIABETES.replace('data.drop(columns="target")', "data")}, "leaks: in cell 2"),
        ({"target": "bmi"}, "does not train and evaluate a model that predicts bmi"),
        ({"target": "outcome"}, "no column 'outcome'"),
        ({"name": "../sugar"}, "cannot be a name"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(new, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        new(**options)
    assert list((tmp_path / "course").iterdir()) == []


@pytest.mark.parametrize(
    "path", ["rubrics/sugar.yml", "assignments/sugar/README.md", "reference/sugar.ipynb"]
)
def test_nothing_is_overwritten(new, tmp_path, path):
    mine = tmp_path / "course" / path
    mine.parent.mkdir(parents=True)
    mine.write_bytes(b"mine")
    with pytest.raises(InputError, match="already exists"):
        new()
    assert [file for file in (tmp_path / "course").rglob("*") if file.is_file()] == [mine]
    assert mine.read_bytes() == b"mine"


def test_a_failed_write_takes_back_the_earlier_ones(tmp_path):
    (tmp_path / "rubrics").write_bytes(b"a file, where a folder is needed")
    files = {tmp_path / "assignments/a/README.md": b"", tmp_path / "rubrics/a.yaml": b""}
    with pytest.raises(InputError, match="Nothing was kept"):
        writing.write_all(files)
    assert list(tmp_path.iterdir()) == [tmp_path / "rubrics"]


def test_a_solution_keeps_its_helper_and_its_logged_target(tmp_path):
    """Its data is saved as a European spreadsheet would, under a heading that YAML must quote."""
    table = diabetes_table().rename(columns={"target": "level: 1"})
    table.to_csv(tmp_path / "my data.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    (tmp_path / "helper.py").write_text("SEED = 3", encoding="utf-8")
    text = """
    import helper, numpy, pandas
    from sklearn import dummy, linear_model, model_selection

    X = pandas.read_csv("my data.csv", sep=";", decimal=",")
    y = numpy.log(X.pop("level: 1"))
    a, b, ya, yb = model_selection.train_test_split(X, y, random_state=helper.SEED)
    for model in [linear_model.LinearRegression(), dummy.DummyRegressor()]:
        print(model.fit(a, ya).score(b, yb))
    """
    solution = write_notebook(tmp_path / "solution.ipynb", text)
    made = create_assignment("log", solution, tmp_path / "my data.csv", "level: 1", course=tmp_path)
    assert made.notes[0].startswith("DummyRegressor is not asked for")
    assert "target logged" in (tmp_path / "rubrics/log.yaml").read_text(encoding="utf-8")
    assert_flawless(grader.check(tmp_path / "reference/log.ipynb", tmp_path / "rubrics/log.yaml"))
