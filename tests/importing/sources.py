"""Small sources in nbgrader's and otter-grader's formats."""

import copy
import json


def cell(kind, source, shown=None, **metadata):
    made = {"cell_type": kind, "source": source, "metadata": metadata}
    if kind == "code":
        result = {"output_type": "execute_result", "data": {"text/plain": shown}}
        made |= {"execution_count": 1, "outputs": [result] if shown else []}
    return made


def code(source, shown=None):
    return cell("code", source, shown)


def raw(source):
    return cell("raw", source)


def role(kind, id, source, *roles, points=None):
    fields = {name: name in roles for name in ("grade", "solution", "locked", "task")}
    fields |= {} if points is None else {"points": points}
    return cell(kind, source, nbgrader={"grade_id": id, "schema_version": 3, **fields})


def graded(id, points, source):
    return role("code", id, source, "grade", "locked", points=points)


def hidden(source):
    return f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"


def solved(id, source):
    return role("code", id, f"### BEGIN SOLUTION\n{source}\n### END SOLUTION", "solution")


def write(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def edited(cells, old, new):
    """The cells with one piece of text replaced."""
    assert any(old in "".join(each["source"]) for each in cells), old
    cells = copy.deepcopy(cells)
    return [each | {"source": "".join(each["source"]).replace(old, new)} for each in cells]


PART_ONE = [
    cell("markdown", "# Temperatures"),
    role("code", "given", "readings = open('data/days.txt').read().split()", "locked"),
    solved("convert", "def kelvin(c):\n    return c + 273"),
    graded("converts", 2, f"assert kelvin(0) == 273\n{hidden('assert kelvin(4040) == 4313')}"),
    solved("count", "n = len(readings)"),
    graded("counts", 1, "from nose.tools import assert_equal\nassert_equal(n, 3)"),
    code("n = None"),
    solved("greet", "def greet():\n    print('Hello', input())"),
    graded(
        "greets",
        1,
        hidden(
            "from unittest.mock import patch\n"
            "with patch('builtins.input', lambda: 'Sample'), patch('builtins.print') as said:\n"
            "    greet()\n"
            "said.assert_called_with('Hello', 'Sample')"
        ),
    ),
    role("markdown", "why", "Zero is absolute.", "grade", "solution", points=3),
]
PART_TWO = [
    solved("days", "days = ['Mon', 'Tue']"),
    graded("counts", 2, "assert 'kelvin' not in dir()\nlen({'Mon', 'Tue'} & set(days))"),
    role(
        "markdown",
        "style",
        "Write neatly.\n=== BEGIN MARK SCHEME ===\nOne for names.\n=== END MARK SCHEME ===",
        "task",
        points=1,
    ),
]


def question(settings, answer, *tests):
    return [
        raw(f"# BEGIN QUESTION\n{settings}"),
        cell("markdown", "**A question.**"),
        *(raw("# BEGIN SOLUTION"), answer, raw("# END SOLUTION")),
        *([raw("# BEGIN TESTS"), *tests, raw("# END TESTS")] if tests else []),
        raw("# END QUESTION"),
    ]


MASTER = [
    raw("# ASSIGNMENT CONFIG\nfiles: [helper.py]\nplugins: [some.Plugin]\ngenerate: {seed: 7}"),
    code("import random\nimport numpy as np\nfrom helper import START"),
    *question(
        "name: q1\npoints: 4",
        code("def double(x):\n    return 2 * x # SOLUTION"),
        code('""" # BEGIN TEST CONFIG\npoints: 1\n""" # END TEST CONFIG\ndouble(1)', "2"),
        code("np.isclose(double(0), 0)", "True"),
        code("# HIDDEN\nnp.isclose(double(4040), 8080)", "True"),
    ),
    *question(
        "name: q2\nall_or_nothing: true",
        code("# BEGIN SOLUTION\nx = START + random.randint(0, 999)\n# END SOLUTION"),
        code("x > 0", "True"),
        code("x", "341"),
    ),
    code("x = None"),
    *question("name: q3\nmanual: true\npoints: 2", cell("markdown", "It doubles.")),
]
OLD_MASTER = [
    cell("markdown", "Halve it.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 2\n```"),
    code("half = 4 / 2 # SOLUTION"),
    code("## Test ##\nhalf > 0", "True"),
    code("## Hidden Test ##\nhalf", "2.0"),
    cell("markdown", "Why?\n\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 1\n```"),
    cell("markdown", "**SOLUTION:** Two twos."),
]
DISTRIBUTED = [
    code("import otter\ngrader = otter.Notebook('lab.ipynb')"),
    code("total = ..."),
    code('grader.check("q1")'),
    code("total = None\ndef add(a, b):\n    ..."),
    code("grader.check_all()\ngrader.export(pdf=False)"),
]
OK_TEST = {
    "name": "q1",
    "points": 1,
    "suites": [{"cases": [{"code": ">>> # A sum.\n>>> total\n6", "hidden": False}]}],
}
FUNCTION_TESTS = """
from otter.test_files import test_case
OK_FORMAT = False
name = "q2"
points = 3

@test_case(points=1, failure_message="Add them.")
def test_small(add):
    assert add(1, 2) == 3

@test_case(hidden=True)
def test_large(env):
    assert env["add"](4040, 1) == 4041
"""
