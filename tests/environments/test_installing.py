"""Real installs and kernels: packages from wheels that the test makes, and two library sets."""

import json
import sys

import nbformat
import pytest
from packaging.requirements import Requirement

import grader
from grader.environments.library_sets import library_sets
from grader.environments.packages import curated_packages, imported_by
from grader.execution.job import Job
from grader.intake.notebook import Cell, Notebook
from tests.execution.test_environment import make_wheel

RUBRIC = """
format: 1
name: tiny
title: Tiny
packages: {sample: sample==1, unbuilt: unbuilt==1}
criteria: [{id: runs, title: Runs, points: 5, check: runs}]
"""
OLD_HABITS = """
import matplotlib.pyplot as plt, pandas as pd, seaborn as sns
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import OneHotEncoder
df = pd.DataFrame({"age": [20, 30, 45], "sex": list("fmf"), "cost": [1.5, 2, 3]})
# %%
plt.style.use("seaborn-whitegrid")
# %%
text = [name for name in df if df[name].dtype == "object"]
assert OneHotEncoder(sparse=False).fit_transform(df[text]).shape == (3, 2)
# %%
sns.barplot(df.sex, df.cost)
# %%
print(df.corr(), mean_squared_error(df.age, df.cost, squared=False))
"""
OLDEST_HABITS = """
import numpy as np, pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.externals import joblib
from sklearn.grid_search import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import Imputer
from sklearn import cross_validation
X, y = load_breast_cancer(return_X_y=True)
X = pd.DataFrame(X).ix[:, :9].as_matrix()
# %%
benign, malignant = np.flatnonzero(y)[:150], np.flatnonzero(y == 0)[:50]
folds = [(np.setdiff1d(range(len(y)), test), test) for test in (benign, malignant)]
search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [5, 400]}, cv=folds).fit(X, y)
print(search.best_score_)
# %%
assert Imputer("NaN", "median", axis=0).fit_transform([[1], [np.nan], [2], [9]])[1, 0] == 2
assert [list(test) for _, test in cross_validation.KFold(n=4, n_folds=2)] == [[0, 1], [2, 3]]
assert [y[test].sum() for _, test in cross_validation.StratifiedKFold(y)] == [119] * 3
assert len(cross_validation.ShuffleSplit(20, 4, test_size=0.5)) == 4
"""
DRAWN_TREES = """
import graphviz, pydot, pydotplus, subprocess
from IPython.display import Image
from sklearn.tree import DecisionTreeClassifier, export_graphviz
text = export_graphviz(DecisionTreeClassifier().fit([[0], [1]], [0, 1]))
graphviz.Source(text)
# %%
graphviz.Source(text, format="png").render("tree", view=True)
Image("tree.png")
# %%
subprocess.check_call(["dot", "-Tpng", "tree", "-o", "other.png"])
# %%
(graph,) = pydot.graph_from_dot_data(text)
graph.write_png("third.png")
Image(pydotplus.graph_from_dot_data(text).create_png())
"""


def write(path, *sources):
    path.parent.mkdir(exist_ok=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)
    return path


@pytest.fixture
def rubric(tmp_path, monkeypatch):
    monkeypatch.delenv("GRADER_NO_INSTALLS")
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "tiny.yaml").write_text(RUBRIC, encoding="utf-8")
    return tmp_path / "course" / "tiny.yaml"


def test_every_listed_requirement_can_be_read_and_names_no_address():
    lists = [*curated_packages().values(), *(s.pins + s.packages for s in library_sets().values())]
    assert not [each for found in lists for each in found if Requirement(each).url]


def test_imports_are_found_in_cells_and_used_modules_but_not_in_comments():
    source = "import a.b as x, c\n# import d\nx = 1; from e.f import g\nif x: import own"
    notebook = Notebook(name="a", cells=[Cell(number=1, kind="code", source=source)])
    files = {"own.py": b"import h, inner", "inner/a.py": b"import own", "unused.py": b"import i"}
    assert imported_by(Job(notebook, files)) == {"a", "c", "e", "h"}


def test_a_notebook_gets_the_listed_packages_that_it_imports_and_no_others(
    rubric, tmp_path, monkeypatch
):
    wheels = tmp_path / "wheels"
    wheels.mkdir()
    for name in ("sample", "unlisted"):
        make_wheel(wheels, name, "1")
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheels))
    work = tmp_path / "work"
    write(work / "listed.ipynb", "import sample\nassert sample.version == '1'")
    write(work / "other.ipynb", "from importlib import util\nassert not util.find_spec('sample')")
    write(work / "unlisted.ipynb", "%pip install unlisted\nimport unlisted")
    write(work / "waiting.ipynb", "import unbuilt")

    def grade():
        return {
            r.student: r
            for r in grader.grade(work, rubric, tmp_path / "out", sandbox=False, jobs=1)
        }

    results = grade()
    assert [name for name, each in results.items() if not each.errors] == ["listed", "other"]
    assert [name for name, each in results.items() if each.doubtful] == ["unlisted", "waiting"]
    assert "Could not install the package unbuilt" in results["waiting"].doubtful[0].message
    assert not list((tmp_path / "cache").rglob("unlisted*"))

    # A run that lacked its libraries is not reused.
    make_wheel(wheels, "unbuilt", "1")
    assert grade()["waiting"].errors == []


def test_old_habits_cost_nothing_in_check_and_grade_unless_a_python_is_given(rubric, tmp_path):
    path = write(tmp_path / "work" / "old.ipynb", *OLD_HABITS.split("# %%"))
    checked = grader.check(path, rubric)
    assert (checked.score, checked.flags, checked.errors) == (5, [], [])
    assert checked.libraries == "2022"
    assert "seaborn-v0_8" in " ".join(checked.notes)

    grader.grade(path.parent, rubric, tmp_path / "out", sandbox=False)
    (stored,) = (tmp_path / "out").rglob("result.json")
    graded = json.loads(stored.read_text(encoding="utf-8"))
    assert (graded["libraries"], graded["notes"]) == (checked.libraries, checked.notes)

    alone = grader.check(path, rubric, python=sys.executable)
    assert (alone.libraries, [flag.kind for flag in alone.flags]) == ("", ["environment"])


def test_the_oldest_set_runs_and_watches_a_notebook_of_its_time(rubric, tmp_path):
    result = grader.check(write(tmp_path / "old.ipynb", *OLDEST_HABITS.split("# %%")), "cancer")
    assert (result.libraries, result.errors, result.flags) == ("2020", [], [])
    (model,) = result.observed.models
    # The candidate that leads after one fold scores 0.5 over both.
    assert model.family == "knn" and model.scores["accuracy"] > 0.7


def test_a_tree_drawn_with_graphviz_costs_nothing_where_that_is_missing(rubric, tmp_path):
    result = grader.check(write(tmp_path / "trees.ipynb", *DRAWN_TREES.split("# %%")), rubric)
    assert (result.errors, result.flags) == ([], [])
