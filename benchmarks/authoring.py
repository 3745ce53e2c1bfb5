"""Times `grader new` on 10,000 rows, and each family's par on 100,000, both from an empty cache.

    python benchmarks/authoring.py

The data is simulated: ten numeric columns and one of text. Each solution trains four models.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd

from grader.assignment.data import make_dataset
from grader.assignment.par import Par
from grader.assignment.rubric import DataSpec
from grader.definitions import families_for, task_named

MODELS = {
    "regression": "linear_model.LinearRegression(), tree.DecisionTreeRegressor(max_depth=6), "
    "ensemble.RandomForestRegressor(), svm.SVR()",
    "classification": "linear_model.LogisticRegression(), tree.DecisionTreeClassifier(max_depth=6),"
    " ensemble.RandomForestClassifier(), svm.SVC()",
}
SOLUTION = """
import pandas as pd
from sklearn import ensemble, linear_model, model_selection, pipeline, preprocessing, svm, tree

table = pd.read_csv("data.csv")
X, y = pd.get_dummies(table.drop(columns="y")), table["y"]
X_train, X_test, y_train, y_test = model_selection.train_test_split(X, y, random_state=0)
for model in [{models}]:
    whole = pipeline.make_pipeline(preprocessing.StandardScaler(), model)
    print(whole.fit(X_train, y_train).score(X_test, y_test))
"""


def simulated(task, rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 10)).round(4)).add_prefix("x")
    table["region"] = random.choice(["north", "south", "east", "west"], rows)
    y = table.x0 + table.x1 * table.x2 + np.sin(table.x3) + (table.region == "east")
    y += random.normal(0, 0.7, rows)
    table["y"] = y.round(4) if task == "regression" else np.where(y > 0, "high", "low")
    return table.to_csv(index=False).encode()


def time_new(task, rows, folder):
    folder.mkdir()
    (folder / "data.csv").write_bytes(simulated(task, rows))
    cell = nbformat.v4.new_code_cell(SOLUTION.format(models=MODELS[task]))
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "solution.ipynb")
    arguments = ["new", "timed", "--from", "solution.ipynb", "--data", "data.csv", "--target", "y"]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "grader", *arguments], cwd=folder, check=True)
    print(f"new, {task}, {rows:,} rows: {time.perf_counter() - start:.1f} s", flush=True)


def time_par(task, rows):
    spec = DataSpec(file="data.csv", target="y")
    par = Par(make_dataset(simulated(task, rows), spec.file, spec, task), task_named(task))
    for family in families_for(task):
        start = time.perf_counter()
        par.predictions(family)
        print(
            f"par, {task}, {family}, {rows:,} rows: {time.perf_counter() - start:.1f} s", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--new-rows", type=int, default=10_000, help="0 skips this part")
    parser.add_argument("--par-rows", type=int, default=100_000, help="0 skips this part")
    parser.add_argument("--task", choices=list(MODELS), help="both, if not given")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GRADER_CACHE"] = str(Path(folder, "cache"))
        for task in [options.task] if options.task else MODELS:
            if options.new_rows:
                time_new(task, options.new_rows, Path(folder, task))
            if options.par_rows:
                time_par(task, options.par_rows)


if __name__ == "__main__":
    main()
