"""The exit status of `grader validate`."""

import pytest
from typer.testing import CliRunner

from grader.cli.main import app
from tests.notebooks import write_notebook

RUBRIC = """
format: 1
name: sums
title: Sums
task: functions
criteria:
  - {id: add, title: Adding, points: 5, check: pytest, tests: test_sums.py}
"""
TESTS = """
def test_add(notebook):
    assert notebook.add(2, 3) == 5
"""


@pytest.mark.parametrize("name", ["clusters", "foundations"])
def test_a_built_in_is_ready(name):
    done = CliRunner().invoke(app, ["validate", name])
    assert done.exit_code == 0, done.output
    assert "The reference earns full marks." in done.output


def test_a_starter_that_holds_the_answer_exits_with_1(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook("assignments/sums/starter.ipynb", "def add(a, b):\n    return a + b")
    (tmp_path / "rubrics").mkdir()
    (tmp_path / "rubrics/sums.yaml").write_text(RUBRIC, encoding="utf-8")
    (tmp_path / "rubrics/test_sums.py").write_text(TESTS, encoding="utf-8")
    done = CliRunner().invoke(app, ["validate", "sums"])
    assert done.exit_code == 1
    assert "There is no reference. Save your solution as" in done.output
    assert "The untouched starter earns 5 for `add`" in done.output
