"""The built-in families' records hold for the installed scikit-learn."""

import inspect
import subprocess
import sys

import pytest
from sklearn.utils import all_estimators

from grader.definitions import FAMILIES, TASKS, families_for, task_named


def test_reading_the_tables_imports_no_numerical_library():
    code = (
        "import sys; from grader import definitions as d;"
        "[list(table.values()) for table in (d.METRICS, d.FAMILIES, d.TASKS, d.COLUMN_KINDS)];"
        "print({'numpy', 'pandas', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_par_and_default_estimators_exist_and_do_their_task(task):
    assert bool(families_for(task.name)) == task.needs_data
    for family in families_for(task.name):
        for estimator in (family.par[task.name], family.default_estimator(task.name)):
            assert {base.__name__ for base in type(estimator()).__mro__} & set(task.classes)


def test_every_hyperparameter_of_a_familys_classes_can_be_named_in_a_rubric():
    checked = 0
    for _, kind in all_estimators(["regressor", "classifier", "cluster"]):
        bases = [base.__name__ for base in kind.__mro__]
        known = [f for base in bases for f in FAMILIES.values() if base in f.classes and f.settings]
        for family in known[:1]:
            assert set(inspect.signature(kind).parameters) <= family.settings, kind
            checked += 1
    assert checked > 50
    assert "kernal" not in FAMILIES["svm"].settings


def test_no_task_means_that_no_data_and_no_model_is_needed():
    assert not task_named(None).needs_data
    assert not task_named(None).supervised
