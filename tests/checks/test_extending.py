"""The examples of docs/extending.md work from an installed outside package."""

import json
import os
import re
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest

from tests.course.marks import ROOT
from tests.notebooks import write_notebook

SOLUTION = """
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import median_absolute_error
from sklearn.model_selection import train_test_split

homes = pd.read_csv("homes.csv")
X, y = homes.drop(columns="price"), homes.price
for model, seed in [(ExtraTreesRegressor(30, random_state=0), 0), (LinearRegression(), 0)]:
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed)
    print(median_absolute_error(y_test, model.fit(X_train, y_train).predict(X_test)))
"""
POOR = (
    SOLUTION.replace("30,", "30, max_depth=1,")
    .replace("(), 0)", "(), 1)")
    .replace("median_absolute_error", "r2_score")
)


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python in a course folder, with the page's package installed."""
    course, site = tmp_path_factory.mktemp("course"), tmp_path_factory.mktemp("site")
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"Save this as `(\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL))
    project = tomllib.loads(files.pop("pyproject.toml"))["project"]
    info = f"course_extras-{project['version']}.dist-info"
    files[f"{info}/METADATA"] = f"Name: {project['name']}\nVersion: {project['version']}\n"
    files[f"{info}/entry_points.txt"] = "".join(
        f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in points.items())
        for group, points in project["entry-points"].items()
    )
    for name, text in files.items():
        path = (course if name.endswith(".yaml") else site) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")

    rng = np.random.default_rng(0)
    homes = pd.DataFrame({"area": rng.uniform(40, 200, 300), "age": rng.uniform(0, 90, 300)})
    homes["price"] = 3 * homes.area - 2 * homes.age + rng.normal(200, 15, 300)
    homes.round(2).to_csv(course / "homes.csv", index=False)
    write_notebook(course / "good.ipynb", SOLUTION)
    write_notebook(course / "poor.ipynb", POOR)

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=course,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_notebooks_are_graded_with_the_metric_the_family_and_the_check(python):
    script = """
import grader, json
with grader.Checker("homes", data="homes.csv") as checker:
    results = [checker.check(name) for name in ("good.ipynb", "poor.ipynb")]
print(json.dumps([{c.id: c.status for c in result.criteria} for result in results]))
"""
    good, poor = json.loads(python("-c", script))
    assert good == dict.fromkeys(["model", "metric", "near-par", "same-rows"], "passed")
    assert poor == dict.fromkeys(good, "failed") | {"model": "passed"}


def test_a_draft_asks_for_all_three(python):
    python(
        "-m",
        "grader",
        "new",
        "mine",
        "--from",
        "good.ipynb",
        "--data",
        "homes.csv",
        "--target",
        "price",
    )
    paths = ["rubrics/mine.yaml", "assignments/mine/README.md", "rubrics/rubric.schema.json"]
    show = "import sys; print(ascii(open(sys.argv[1], encoding='utf-8').read()))"
    rubric, handout, schema = (python("-c", show, path) for path in paths)
    for word in ("median_error", "extra_trees", "same_test_rows"):
        assert word in rubric
        assert word in schema
    assert "Score at least 2 kinds of model on the same test rows." in handout


def test_loading_a_rubric_finds_its_plug_ins_and_imports_no_numerical_library(python):
    script = """
import sys
from grader.assignment.catalog import find_assignment
from grader.assignment.rubric import plugins_used
for name in ("homes", "insurance"):
    print([each.name for each in plugins_used(find_assignment(name).rubric)])
print(sys.modules.keys() & {"numpy", "pandas", "sklearn"})
"""
    assert python("-c", script).splitlines() == ["['course-extras']", "[]", "set()"]
