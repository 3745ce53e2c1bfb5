"""Margins hold on seeds that calibration never saw, and `validate` finds those that do not."""

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

from grader.assignment.data import make_dataset
from grader.assignment.rubric import DataSpec
from grader.authoring.margins import Calibration, margin_for
from grader.authoring.validating import validate_assignment
from grader.checks.model import Model
from tests.authoring.solutions import DIABETES, diabetes_table
from tests.notebooks import write_notebook

STRICT = """
format: 1
name: strict
title: Too strict
task: regression
data: {file: diabetes.csv, target: target}
criteria:
  - {id: plots, title: Plots, points: 1, check: plots, kinds: [scatter]}
  - {id: svm, title: SVM, points: 1, check: model, family: svm}
  - {id: tree, title: Tree, points: 1, check: score, family: tree, metric: r2, within: 0.3}
  - {id: style, title: Style, points: 1, check: manual}
"""


def calibration():
    spec = DataSpec(file="diabetes.csv", target="target")
    content = diabetes_table().to_csv(index=False).encode()
    return Calibration(make_dataset(content, spec.file, spec, "regression"), "regression")


def test_a_margin_is_wide_enough_for_new_seeds_and_not_twice_that():
    measured = calibration()
    within = margin_for(measured.spreads("linear", "r2", None))
    x, y = diabetes_table().drop(columns="target").to_numpy(), measured.target
    par, gaps = measured.par.predictions("linear").labels, []
    for seed in range(300):
        train, test = train_test_split(np.arange(len(y)), test_size=0.1, random_state=seed)
        predicted = LinearRegression().fit(x[train], y[train]).predict(x[test])
        gaps.append(r2_score(y[test], par[test]) - r2_score(y[test], predicted))
    assert np.mean(np.array(gaps) <= within) >= 0.99
    assert np.mean(np.array(gaps) <= within / 2.5) < 0.99


def test_the_margin_of_an_error_is_a_share_of_par():
    assert 0.02 <= margin_for(calibration().spreads("linear", "rmse", None)) < 0.15


def test_defaults_that_the_rubric_rules_out_are_not_correct_work():
    shallow = {"max_depth": {"at_most": 5}}
    required = Model(id="t", title="T", points=1, check="model", family="tree", settings=shallow)
    assert calibration().spreads("tree", "r2", None)
    assert calibration().spreads("tree", "r2", None, [required]) == []


def test_validate_names_each_fault_and_what_to_change(tmp_path):
    (tmp_path / "rubrics").mkdir()
    (tmp_path / "rubrics/strict.yaml").write_text(STRICT, encoding="utf-8")
    write_notebook(tmp_path / "reference/strict.ipynb", DIABETES)
    write_notebook(tmp_path / "assignments/strict/starter.ipynb", DIABETES.split("# %%")[0])
    diabetes_table().to_csv(tmp_path / "assignments/strict/diabetes.csv", index=False)
    findings = list(validate_assignment(tmp_path / "rubrics/strict.yaml"))
    faults = [finding.message for finding in findings if finding.level == "fault"]
    assert faults[0].startswith("The reference earns 0 of 1 for `svm`")
    assert "fails DecisionTreeRegressor with default settings" in faults[-1]
    assert "set `within: " in faults[-1]
    assert any("handout does not mention" in finding.message for finding in findings)


def test_a_recount_fits_every_seed_and_agrees_with_the_estimate():
    measured = calibration()
    (estimate,) = (s for s in measured.spreads("linear", "r2", None) if s.share == 0.1)
    exact = measured.recount(estimate, "linear", "r2")
    assert len(exact.scores) == 400
    assert 0.5 < exact.gap() / estimate.gap() < 1.5
