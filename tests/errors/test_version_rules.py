"""Every rule about library versions explains its own example, and no student's own error."""

import pytest

from grader.evidence.errors import explain_errors, version_rules
from grader.execution.run import CellError, Run
from grader.intake.notebook import Cell, Notebook

SETUP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd, seaborn as sns
from scipy import stats
from sklearn import cluster, ensemble, linear_model, metrics, model_selection, preprocessing
df = pd.DataFrame({"age": [20, 30, 40, 50], "sex": list("fmfm"), "cost": [1.5, 2, 3, 5]})
X, y, model = df[["age"]], df["cost"], linear_model.LinearRegression()
"""
WORKED = {"output_type": "stream", "name": "stdout", "text": "fine"}
RULES = version_rules.version_rules()
# Two rules may give the same advice. Numbered, they show which of them fitted.
NUMBERED = tuple(rule.model_copy(update={"advice": str(n)}) for n, rule in enumerate(RULES))
LIVE = [rule for rule in NUMBERED if not rule.raises]
RECORDED = [rule for rule in NUMBERED if rule.raises]
TEXT = "ValueError: could not convert string to float: 'f'"


def recorded(cells, raises, **versions):
    """The error of the last line of the last cell, as another environment raises it."""
    cells = [Cell(number=i, kind="code", source=source) for i, source in enumerate(cells, 1)]
    name, _, message = raises.partition(": ")
    line = len(cells[-1].source.split("\n"))
    error = CellError(cell=len(cells), kind="exception", name=name, message=message, line=line)
    run = Run(cells=cells, errors=[error], versions=versions)
    return explain_errors(run, Notebook(name="work.ipynb", cells=cells))[0]


@pytest.fixture(scope="module")
def live_errors(explain):
    saved = {cell: WORKED for cell, rule in enumerate(LIVE, 1) if rule.if_it_worked}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(version_rules, "version_rules", lambda: NUMBERED)
        errors = explain(*(SETUP + rule.example for rule in LIVE), saved=saved)
    return {LIVE[error.cell - 1].advice: error for error in errors}


@pytest.mark.parametrize("rule", LIVE, ids=lambda rule: rule.example.split("\n")[-1])
def test_a_rule_explains_the_error_of_its_example(live_errors, rule):
    for package in ("imblearn", "plotly", "xgboost"):
        if package in rule.example:
            pytest.importorskip(package)
    assert rule.advice in live_errors, "The example works. Give the rule `under` and `raises`."
    error = live_errors[rule.advice]
    assert (error.explanation, error.environment) == (rule.advice, True), error.message


@pytest.mark.parametrize("rule", RECORDED, ids=lambda rule: rule.example.split("\n")[-1])
def test_a_rule_explains_the_error_that_another_version_raises(monkeypatch, rule):
    monkeypatch.setattr(version_rules, "version_rules", lambda: NUMBERED)
    error = recorded([SETUP, rule.example], rule.raises, **rule.under)
    assert rule.under
    assert (error.explanation, error.environment) == (rule.advice, True)


@pytest.mark.parametrize(
    "earlier",
    [
        "df['sex'].replace({'f': 0, 'm': 1}, inplace=True)",
        "df['sex'][df.sex == 'f'] = 0",
        "text = [c for c in df if df[c].dtype == 'object']\ndf = pd.get_dummies(df, columns=text)",
        "text = []\nfor c in df:\n  if df[c].dtype == 'O': text += [c]\ndf = df.drop(columns=text)",
        "for c in df:\n  if df[c].dtype == object: df[c] = coder.fit_transform(df[c])",
        "def code(t):\n  for c in t:\n    if t[c].dtype == object: t[c] = 0\ncode(df)",
        "for part in [df, other]:\n  part['sex'].replace({'f': 0}, inplace=True)",
        "class Coder:\n  def code(self, t):\n    t['sex'].replace({'f': 0}, inplace=True)\n"
        "coder = Coder()\ncoder.code(df)",
        "same = df\nsame['sex'].replace({'f': 0}, inplace=True)",
    ],
)
def test_encoding_that_only_pandas_3_skips_is_not_the_students_mistake(earlier):
    cells = [SETUP, earlier, "X = df.drop(columns='cost')", "model.fit(X, y)"]
    assert recorded(cells, TEXT, pandas="3.0.0").environment
    assert not recorded(cells, TEXT, pandas="2.3.3").environment


@pytest.mark.parametrize(
    "unrelated",
    [
        "print(df['sex'].dtype == 'object')",
        "for c in df:\n  print(c, df[c].dtype == 'object')",
        "text = [c for c in df if df[c].dtype == 'object']\nprint(text)",
        "def show(t):\n  print([t[c].dtype == object for c in t])\nshow(df)",
        "df = df.copy(\n  # df[c].dtype == 'object'\n)",
        "other = df.copy()\nother['sex'].replace({'f': 0}, inplace=True)",
        "df['sex'].replace({'f': 0}, inplace=True)\ndf = pd.read_csv('data.csv')",
    ],
)
def test_a_line_that_did_not_shape_the_data_excuses_nothing(unrelated):
    error = recorded([SETUP, unrelated, "model.fit(df, y)"], TEXT, pandas="3.0.0")
    assert not error.environment and "Encode" in error.explanation


def test_a_test_for_object_columns_excuses_only_the_name_that_it_would_bind():
    loop = "for c in df:\n    if df[c].dtype == object:\n        coded = pd.get_dummies(df)"
    cells, undefined = [loop, "print(coded, other)"], "NameError: name '{}' is not defined"
    assert recorded(cells, undefined.format("coded"), pandas="3.0.0").environment
    assert not recorded(cells, undefined.format("coded"), pandas="2.2.3").environment
    assert not recorded(cells, undefined.format("other"), pandas="3.0.0").environment


def test_a_lost_fillna_excuses_gaps_but_not_text():
    cells = ["df['bmi'].fillna(30, inplace=True)", "model.fit(df, y)"]
    assert recorded(cells, "ValueError: Input X contains NaN.", pandas="3.0.0").environment
    assert not recorded(cells, TEXT, pandas="3.0.0").environment
