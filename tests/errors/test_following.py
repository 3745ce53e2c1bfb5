from hypothesis import given, settings
from hypothesis import strategies as st

from grader.evidence.errors import explain_errors
from grader.execution.run import CellError, Run
from grader.intake.notebook import Cell, Notebook

SETUP = """
import pandas as pd
from sklearn.linear_model import LinearRegression
df = pd.DataFrame({"age": [20, 30, 40], "sex": list("fmf"), "cost": [1.5, 2, 3]})
model = LinearRegression()
"""


def chain(errors):
    return [(error.cell, error.follows, error.environment) for error in errors]


def test_names_that_the_rest_of_the_cell_would_have_bound(explain):
    errors = explain(
        "kept = 1\n%matplotlib inline\n1 / 0\nlost = 2\ndef also_lost(): pass",
        "second = lost + kept",
        "print(second)",
        "also_lost()",
        "print(never)",
    )
    assert [error.follows for error in errors] == [None, 1, 1, 1, None]
    assert errors[0].message == "ZeroDivisionError: division by zero"


def test_one_missing_import_is_one_mistake(explain):
    errors = explain("metrics.r2_score", "metrics.max_error", "stats.mode")
    assert [error.follows for error in errors] == [None, 1, None]


def test_columns_fits_and_files_that_were_never_made(explain):
    errors = explain(
        SETUP,
        "1 / 0\ndf['old'] = df.age > 25\nmodel.fit(df[['age']], df.cost)\ndf.to_pickle('a.pkl')",
        "df[['old', 'age']]",
        "df.old",
        "model.predict(df[['age']])",
        "model.coef_",
        "open('a.pkl')",
        "df['Cost']",
        "df.haed()",
    )
    assert [error.follows for error in errors] == [None, 2, 2, 2, 2, 2, None, None]


def test_damage_spreads_through_cells_that_ran_and_ends_with_a_fresh_value(explain):
    errors = explain(
        SETUP,
        "df = pd.get_dummies(df, columns=['Sex'])",
        "X = df.drop(columns='cost')\ndef train(): LinearRegression().fit(X, [1, 2, 3])",
        "train()",
        "X = pd.DataFrame({'a': list('xyz')})",
        "train()",
    )
    assert chain(errors) == [(2, None, False), (4, 2, False), (6, None, False)]


def test_a_reused_loop_variable_spreads_no_damage(explain):
    errors = explain(SETUP, "for c in df: c.nothing", "for c in df: df[c] = df[c]", "df.iloc[9]")
    assert [error.follows for error in errors] == [None, None]


def test_one_flaw_in_the_data_is_one_cause(explain):
    fit = "LinearRegression().fit(df, df.cost)"
    assert [error.follows for error in explain(SETUP, fit, fit, "int('x')")] == [None, 2, None]


def test_a_follower_of_a_missing_package_is_not_the_students(explain):
    errors = explain(
        "from absent_boost import Booster\nfine = 1\nprint(typo)",
        "booster = Booster()",
        "booster.fit()",
    )
    assert chain(errors) == [(1, None, True), (1, None, False), (2, 1, True), (3, 1, True)]
    assert [error.package for error in errors] == ["absent-boost", None, None, None]


def test_a_cell_that_does_not_parse_binds_nothing(explain):
    errors = explain("first = 1\nsecond = (2,\nthird, fourth = 3, 4", "first", "second", "fourth")
    assert [error.follows for error in errors] == [None, 1, 1, 1]


def test_an_error_that_the_student_saw_too_is_not_excused_by_a_missing_package(explain):
    seen = {"output_type": "error", "ename": "NameError", "evalue": "name 'b' is not defined"}
    errors = explain("import absent_boost", "b = absent_boost.B()", "b", saved={3: seen})
    assert chain(errors)[-1] == (3, None, False)


LINES = ["a = b", "b = a.x(", "import c", "!ls", "a['k'] = 1", "def b(): a", "\0", "(" * 300, ""]
ERRORS = st.builds(
    CellError,
    cell=st.integers(1, 5),
    kind=st.sampled_from(["exception", "exception", "timeout", "memory", "died", "limit"]),
    name=st.sampled_from(["NameError", "KeyError", "AttributeError", "SyntaxError", ""]),
    message=st.sampled_from(["'a'", "'k'", "No module named 'c'", "", "x" * 5000]),
    line=st.none() | st.integers(-1, 5),
    continued=st.booleans(),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from(LINES)).map("\n".join), max_size=4), st.lists(ERRORS))
def test_every_error_is_explained_and_follows_only_a_first_cause(sources, errors):
    cells = [Cell(number=i, kind="code", source=s) for i, s in enumerate(sources, 1)]
    explained = explain_errors(Run(cells=cells, errors=errors), Notebook(name="a", cells=cells))
    assert [error.cell for error in explained] == sorted(error.cell for error in errors)
    causes = {error.cell for error in explained if error.follows is None}
    for error in explained:
        assert error.explanation and len(error.message) < 1100
        assert error.follows is None or (error.follows in causes and error.follows <= error.cell)


def test_an_independent_second_error_is_a_cause_of_its_own(explain):
    errors = explain(
        SETUP + "import math",
        "1 / 0\ndf['age'] = df['age'].astype(str)\nmath.setting = 1",
        "df['cost'] + 'text'",
        "math.sqrt(-1)",
        "df.shape()",
        "df['age'] + ' years'",
        "df = df.nothing()",
        "df['costs']",
        "df['sex_m']",
    )
    assert [error.follows for error in errors] == [None, None, None, None, 2, None, None, 7]


def test_an_error_names_the_calls_that_it_stopped(explain):
    (error,) = explain(SETUP, "print(1)\nmodel.fit(X, df.cost)\nr2_score(1, model.predict(df))")
    assert error.stopped == ("fit", "predict", "r2_score")
