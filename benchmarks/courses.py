"""A solution of each kind of assignment at any size, with simulated data. For `timings.py`.

Each function fills a folder, and gives the command that makes the assignment `timed` of it.
"""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

NEW = ("new", "timed", "--from", "solution.ipynb", "--data", "data.csv")
READ = 'import pandas as pd\n\ntable = pd.read_csv("data.csv")'


def questions(folder: Path, count: int) -> tuple[str, ...]:
    """Marked by `answer`."""
    _table(1000).to_csv(folder / "data.csv", index=False)
    cells = [new_code_cell(READ)]
    for number in range(1, count + 1):
        rows = 10 * number
        cells.append(new_markdown_cell(f"## Q{number}\n\nWhat is the sum of the first {rows} y?"))
        cells.append(new_code_cell(f"table.y.head({rows}).sum()"))
    _write(folder, cells)
    return NEW


def predictions(folder: Path, rows: int) -> tuple[str, ...]:
    table = _table(rows + rows // 2).rename_axis("id").reset_index()
    table[:rows].to_csv(folder / "data.csv", index=False)
    table[rows:].drop(columns="y").to_csv(folder / "test.csv", index=False)
    table[rows:][["id", "y"]].to_csv(folder / "answers.csv", index=False)
    code = """\
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

X, y = table.drop(columns=["id", "y"]), table.y
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
model = LinearRegression().fit(X_train, y_train)
print(model.score(X_test, y_test))
test = pd.read_csv("test.csv")
test.assign(y=model.predict(test[X.columns]))[["id", "y"]].to_csv("submission.csv", index=False)"""
    _write(folder, [new_code_cell(READ), new_code_cell(code)])
    return (*NEW, "--data", "test.csv", "--target", "y", "--answers", "answers.csv")


def text(folder: Path, rows: int) -> tuple[str, ...]:
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in random.choice(list("aeioubdklmnrst"), (5000, 6))]
    labels = random.integers(0, 2, rows)
    drawn = (random.zipf(1.2, (rows, 40)) + 3 * labels[:, None] * (np.arange(40) < 8)) % len(words)
    texts = [" ".join(words[word] for word in row) for row in drawn]
    table = pd.DataFrame({"review": texts, "y": np.where(labels, "good", "bad")})
    table.to_csv(folder / "data.csv", index=False)
    code = """\
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

X_train, X_test, y_train, y_test = train_test_split(table.review, table.y, random_state=0)
model = make_pipeline(TfidfVectorizer(), LogisticRegression())
model.fit(X_train, y_train).score(X_test, y_test)"""
    _write(folder, [new_code_cell(READ), new_code_cell(code)])
    return (*NEW, "--target", "y")


def series(folder: Path, rows: int) -> tuple[str, ...]:
    noise = np.random.default_rng(0).normal(0, 1, rows)
    y = 50 + 10 * np.sin(np.arange(rows) * np.pi / 12) + noise
    hours = pd.date_range("2010-01-01", periods=rows, freq="h")
    pd.DataFrame({"hour": hours, "y": y.round(4)}).to_csv(folder / "data.csv", index=False)
    code = """\
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error

X = pd.DataFrame({f"lag{lag}": table.y.shift(lag) for lag in (1, 2, 24)}).dropna()
y, cut = table.y[X.index], len(X) * 4 // 5
model = LinearRegression().fit(X[:cut], y[:cut])
mean_absolute_error(y[cut:], model.predict(X[cut:]))"""
    _write(folder, [new_code_cell(READ), new_code_cell(code)])
    return (*NEW, "--target", "y")


def imported(folder: Path, count: int) -> tuple[str, ...]:
    """An nbgrader source, with a visible and a hidden test for each question."""
    cells = []
    for n in range(1, count + 1):
        answer = (
            f"def times_{n}(x):\n    ### BEGIN SOLUTION\n    return {n} * x\n    ### END SOLUTION"
        )
        hidden = f"### BEGIN HIDDEN TESTS\nassert times_{n}(3) == {3 * n}\n### END HIDDEN TESTS"
        cells.append(_nbgrader_cell(answer, f"answer-{n}", solution=True))
        tests = f"assert times_{n}(1) == {n}\n{hidden}"
        cells.append(_nbgrader_cell(tests, f"test-{n}", grade=True, locked=True, points=1))
    _write(folder, cells)
    return "import", "solution.ipynb", "timed"


def _nbgrader_cell(code: str, label: str, **kind: object) -> nbformat.NotebookNode:
    plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return new_code_cell(code, metadata={"nbgrader": plain | kind | {"grade_id": label}})


def _table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 6)).round(4)).add_prefix("x")
    return table.assign(y=(20 + table.x0 - 2 * table.x1 + random.normal(0, 1, rows)).round(4))


def _write(folder: Path, cells: list[nbformat.NotebookNode]) -> None:
    nbformat.write(new_notebook(cells=cells), folder / "solution.ipynb")
