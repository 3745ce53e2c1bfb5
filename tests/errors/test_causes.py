"""Real errors from the installed libraries, each in a cell of its own."""

from types import SimpleNamespace

import pandas as pd
import pytest

from grader.assignment.rubric import Limits
from grader.evidence.errors import explain_errors
from grader.evidence.errors.spelling import meant, meant_attribute
from grader.execution.run import CellError, Run
from grader.intake.notebook import Cell, Notebook

SETUP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, mean_squared_error, r2_score
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import OneHotEncoder
def table():
    return pd.DataFrame({"age": [20, 30, 40, 50], "sex": list("fmfm"), "cost": [1.5, 2, 3, 5]})
X, y = table()[["age"]], table()["cost"]
"""
MISTAKES = {
    "import pandsa": "pandas",
    "import Seaborn": "seaborn",
    "import matplotlib.pyplt": "pyplot",
    "from sklearn.linear_models import Ridge": "linear_model",
    "from sklearn.svm import SVr": "SVR",
    "import helper": "helper.py",
    "from my_plots import draw": "my_plots.py",
    "table().haed()": "head",
    "pd.read_cvs('a')": "read_csv",
    "RandomForestRegressor(n_estimator=5)": "n_estimators",
    "table()['Age']": "no such column",
    "tabel()": "Did you mean table",
    "print(later)": "move its definition up",
    "LinearRegression().fit(table(), y)": "Encode",
    "cross_val_score(LinearRegression(), table(), y, cv=2).mean()": "Encode",
    "LinearRegression().fit(y, y)": "reshape",
    "LinearRegression().fit(X, y[:2])": "different lengths",
    "LinearRegression().predict(X)": "fit()",
    "LinearRegression().coef_": "fit()",
    "accuracy_score(y, y)": "regressor",
    "input('Age? ')": "nobody",
    "print('a'": "could not read",
    "if True:\nprint(1)": "indentation",
    "table().shape()": "not a function",
    "1 / 0": "zero",
}
WORKED = {"output_type": "stream", "name": "stdout", "text": "fine"}


@pytest.fixture(scope="module")
def mistakes(explain):
    """Even saved outputs that show success do not excuse these."""
    sources = [SETUP, *MISTAKES, "later = 1"]
    errors = explain(*sources, saved=dict.fromkeys(range(len(sources)), WORKED))
    return {sources[error.cell - 1]: error for error in errors}


@pytest.mark.parametrize(("source", "advice"), MISTAKES.items())
def test_a_mistake_is_the_students_and_is_explained(mistakes, source, advice):
    error = mistakes[source]
    assert (error.environment, error.follows, error.package) == (False, None, None), error
    assert advice in error.explanation


def test_saved_outputs_decide_an_unknown_library_error(explain):
    failed = {"output_type": "error", "ename": "ModuleNotFoundError", "evalue": "named 'absent_b'"}
    errors = explain(
        "import numpy as np",
        "np.long_gone()",
        "np.never_was()",
        "import absent_a",
        "import absent_b",
        "from numpy import once_there",
        "once_there()",
        saved={2: WORKED, 5: failed, 7: WORKED},
    )
    assert [error.environment for error in errors] == [True, False, True, False, True, True]
    assert [error.package for error in errors if error.package] == ["absent-a"]


def test_a_timeout_and_a_death_are_explained(explain):
    slow, dead = explain(
        "while True: pass", "import os; os._exit(0)", limits=Limits(cell_seconds=1)
    )
    assert (slow.kind, slow.environment, dead.kind, dead.follows) == (
        "timeout",
        False,
        "died",
        None,
    )
    assert "too long" in slow.explanation and "exit()" in dead.explanation


def recorded(source, name, message):
    """An error as another environment raises it."""
    cells = [Cell(number=1, kind="code", source=source)]
    error = CellError(cell=1, kind="exception", name=name, message=message, line=1)
    return explain_errors(Run(cells=cells, errors=[error]), Notebook(name="a.ipynb", cells=cells))[
        0
    ]


@pytest.mark.parametrize(
    ("name", "message", "advice"),
    [
        ("ModuleNotFoundError", "No module named 'google.colab'", "Colab"),
        ("URLError", "<urlopen error [Errno -3]>", "network"),
    ],
)
def test_what_a_barer_machine_cannot_do(name, message, advice):
    error = recorded("", name, message)
    assert error.environment and advice in error.explanation


@pytest.mark.parametrize(
    ("message", "package"),
    [
        ("No module named 'imblearn'", "imbalanced-learn"),
        ("No module named 'xgboost'", "xgboost"),
        ("No module named 'sympy'", "sympy"),
        ("No module named 'tensorflow_hub'", "tensorflow-hub"),
        ("Missing optional dependency 'openpyxl'.", "openpyxl"),
    ],
)
def test_a_missing_package_has_the_name_to_install(message, package):
    error = recorded("", "ImportError", message)
    assert (error.environment, error.package) == (True, package)


@pytest.mark.parametrize(("file", "own"), [("data/house-prices.csv", True), ("cars.csv", False)])
def test_a_module_named_after_the_data_is_the_students_own(file, own):
    source = f"import prices_lib\npd.read_csv('{file}')"
    error = recorded(source, "ModuleNotFoundError", "No module named 'prices_lib'")
    assert (error.environment, "prices_lib.py" in error.explanation) == (not own, own)


@pytest.mark.parametrize(
    ("saved", "values", "excused"),
    [
        ("age", [None, None], True),
        ("age", [None, 2.0], True),
        ("age", [1.0, 2.0], False),
        ("age  remarks", [None, None], False),
        (None, [None, None], False),
    ],
)
def test_gaps_in_a_column_that_the_students_copy_lacked(saved, values, excused):
    def cells(text):
        shown = [WORKED | {"text": text}] if text else []
        return [
            Cell(number=1, kind="code", source="print(df)", outputs=shown),
            Cell(number=2, kind="code", source="model.fit(df, y)"),
        ]

    error = CellError(cell=2, kind="exception", name="ValueError", message="X contains NaN", line=1)
    (explained,) = explain_errors(
        Run(cells=cells("age  remarks"), errors=[error]),
        Notebook(name="work.ipynb", cells=cells(saved)),
        SimpleNamespace(table=pd.DataFrame({"age": [20, 30], "remarks": values})),
    )
    assert (explained.environment, "`remarks`" in explained.explanation) == (excused, excused)


def test_how_near_a_name_must_be_to_count_as_a_slip():
    assert meant("abcdx", {"abcde"}) == "abcde"  # 0.8 alike
    assert meant("abcx", {"abcd"}) is None  # 0.75
    assert meant_attribute("groupbx") == "groupby"  # 0.86
    assert meant_attribute("dropnx") is None  # 0.83


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("breakpoint()", "debugger"),
        ("import pdb\npdb.set_trace()", "debugger"),
        ("input()", "input()"),
        ("# train\n%%time\nx = 1", "very first line"),
        ("x = 1\n%%capture\nx", "very first line"),
        ("%matplotlib inline # plots", "line of its own"),
    ],
)
def test_the_real_cause_of_a_stuck_cell_is_named(explain, code, cause):
    assert [cause in error.explanation for error in explain(code)] == [True]


@pytest.mark.parametrize(
    ("text", "is_code"), [("a = 1\nb = 2", True), ("Here a = 1, and b is 2.", False)]
)
def test_code_in_a_text_cell_is_named_as_the_cause(text, is_code):
    sources = [("markdown", text), ("code", "a"), ("code", "b")]
    cells = [Cell(number=i, kind=k, source=s) for i, (k, s) in enumerate(sources, 1)]
    raised = [
        CellError(cell=i, kind="exception", name="NameError", message=f"name '{n}' is not defined")
        for i, n in ((2, "a"), (3, "b"))
    ]
    first, second = explain_errors(Run(cells=cells, errors=raised), Notebook(name="a", cells=cells))
    assert ("cell 1, but that is a text cell" in first.explanation) == is_code
    assert second.follows == (2 if is_code else None)
