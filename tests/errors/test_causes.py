"""Real errors from the installed libraries, each in a cell of its own."""

import pytest

from grader.assignment.rubric import Limits
from grader.evidence.errors import explain_errors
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
# Code that once worked, and a word of the advice that it should get.
CHANGED = {
    "table().corr()": "numeric_only",
    "table().groupby('age').mean()": "numeric_only",
    "table().append(table())": "concat",
    "table().iteritems()": "items",
    "table().applymap(str)": "map",
    "table().drop('age', 1)": "axis=1",
    "table().drop(columns='age', axis=1)": "Leave out axis",
    "table().fillna(method='ffill')": "ffill",
    "table().groupby('sex')['age', 'cost']": "list",
    "table().sex.value_counts()[0]": "iloc",
    "table().sex.values.reshape(-1, 1, 1).flags": "to_numpy",
    "pd.value_counts(y)": "x.value_counts",
    "pd.set_option('max_columns', 9)": "display.max_columns",
    "table().style.set_precision(2)": "format",
    "y[:, None]": "to_numpy",
    "a = table()\na.loc[a.sex == 'f', 'sex'] = 0": "astype",
    "mean_squared_error(y, y, squared=False)": "root_mean_squared_error",
    "LinearRegression(normalize=True)": "StandardScaler",
    "OneHotEncoder(sparse=False)": "sparse_output",
    "OneHotEncoder().fit(X).get_feature_names()": "get_feature_names_out",
    "AdaBoostRegressor(base_estimator=None)": "Use estimator",
    "RandomForestRegressor(max_features='auto').fit(X, y)": "sqrt",
    "RandomForestRegressor(criterion='mse').fit(X, y)": "squared_error",
    "LogisticRegression(penalty='none').fit(X, [0, 1, 0, 1])": "None",
    "LogisticRegression(multi_class='ovr')": "OneVsRest",
    "r2_score(y, y).round(2)": "round(score",
    "from sklearn.metrics import plot_confusion_matrix": "ConfusionMatrixDisplay",
    "from sklearn.datasets import load_boston": "another data set",
    "from sklearn.cross_validation import KFold": "model_selection",
    "from sklearn.externals import joblib": "directly",
    "sns.barplot(y, y)": "x=",
    "sns.countplot('sex', data=table())": "x=",
    "sns.lmplot('age', 'cost', table())": "x=",
    "sns.factorplot(x='sex', data=table())": "catplot",
    "sns.FacetGrid(table(), size=3)": "height",
    "plt.style.use('seaborn-whitegrid')": "seaborn-v0_8",
    "plt.hist(y, normed=True)": "density",
    "plt.grid(b=True)": "grid(True)",
    "np.float(1)": "Python's float",
    "np.NaN": "np.nan",
    "pd.get_dummies(table()).quantile(0.25)": "dtype=int",
    "from scipy import interp": "numpy",
}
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
def changed(explain):
    sources = [SETUP, *CHANGED]
    return {sources[error.cell - 1]: error for error in explain(*sources)}


@pytest.fixture(scope="module")
def mistakes(explain):
    """Even saved outputs that show success do not excuse these."""
    sources = [SETUP, *MISTAKES, "later = 1"]
    errors = explain(*sources, saved=dict.fromkeys(range(len(sources)), WORKED))
    return {sources[error.cell - 1]: error for error in errors}


@pytest.mark.parametrize(("source", "advice"), CHANGED.items())
def test_a_changed_call_is_named_with_its_replacement(changed, source, advice):
    if source not in changed:
        pytest.skip("still works with the installed version")
    error = changed[source]
    assert (error.environment, error.package) == (True, None), error
    assert advice in error.explanation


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


def test_an_empty_column_that_the_students_copy_lacks_is_not_their_mistake(explain):
    cells = SETUP, "X['Unnamed: 3'] = np.nan\nprint(X)", "LinearRegression().fit(X, y)"
    (unseen,) = explain(*cells, saved={2: WORKED})
    (seen,) = explain(*cells, saved={2: WORKED | {"text": "age  Unnamed: 3"}})
    assert (unseen.environment, seen.environment) == (True, False)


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


def recorded(source, name, message, pandas="1.5.3", earlier=""):
    """An error as another environment raises it."""
    cells = [Cell(number=i, kind="code", source=s) for i, s in enumerate([earlier, source], 1)]
    error = CellError(cell=2, kind="exception", name=name, message=message, line=1)
    run = Run(cells=cells, errors=[error], versions={"pandas": pandas, "seaborn": "0.11.2"})
    return explain_errors(run, Notebook(name="work.ipynb", cells=cells))[0]


@pytest.mark.parametrize(
    ("source", "name", "message", "advice"),
    [
        ("", "ImportError", "cannot import name 'root_mean_squared_error' from 'x'", "np.sqrt"),
        ("", "TypeError", "__init__() got an unexpected keyword argument 'sparse_output'", "1.2"),
        ("", "AttributeError", "'DataFrame' object has no attribute 'map'", "applymap"),
        (
            "sns.barplot()",
            "TypeError",
            "bar() got an unexpected keyword argument 'errorbar'",
            "ci=",
        ),
        ("", "ModuleNotFoundError", "No module named 'google.colab'", "Colab"),
        ("", "URLError", "<urlopen error [Errno -3]>", "network"),
    ],
)
def test_what_an_older_or_barer_machine_cannot_do(source, name, message, advice):
    error = recorded(source, name, message)
    assert error.environment and advice in error.explanation


@pytest.mark.parametrize(
    ("message", "package"),
    [
        ("No module named 'imblearn'", "imbalanced-learn"),
        ("No module named 'xgboost'", "xgboost"),
        ("No module named 'sympy'", "sympy"),
        ("Missing optional dependency 'openpyxl'.", "openpyxl"),
    ],
)
def test_a_missing_package_has_the_name_to_install(message, package):
    error = recorded("", "ImportError", message)
    assert (error.environment, error.package) == (True, package)


@pytest.mark.parametrize(
    ("earlier", "advice"),
    [
        ("df['sex'].replace({'f': 0, 'm': 1}, inplace=True)", "no longer reaches"),
        ("df['sex'][df.sex == 'f'] = 0", "no longer reaches"),
        ("text = [c for c in df if df[c].dtype == 'object']", "type str"),
    ],
)
def test_encoding_that_pandas_3_silently_skips(earlier, advice):
    error = "model.fit(X, y)", "ValueError", "could not convert string to float: 'f'"
    new = recorded(*error, pandas="3.0.0", earlier=earlier)
    assert new.environment and advice in new.explanation
    assert not recorded(*error, pandas="2.2.3", earlier=earlier).environment


def test_a_name_that_a_test_for_object_columns_never_binds():
    earlier = "for c in df:\n    if df[c].dtype == object:\n        coded = pd.get_dummies(df)"
    error = "coded", "NameError", "name 'coded' is not defined"
    assert recorded(*error, pandas="3.0.0", earlier=earlier).environment
    assert not recorded(*error, pandas="2.2.3", earlier=earlier).environment


def test_a_lost_fillna_excuses_gaps_but_not_text():
    earlier = "df['bmi'].fillna(30, inplace=True)"
    gaps, text = (
        recorded("model.fit(X, y)", "ValueError", message, pandas="3.0.0", earlier=earlier)
        for message in ("Input X contains NaN.", "could not convert string to float: 'f'")
    )
    assert (gaps.environment, text.environment) == (True, False)
