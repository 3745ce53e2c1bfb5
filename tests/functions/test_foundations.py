"""The `foundations` assignment: its materials, and the marks that answers to it get."""

import json
import re

import pytest

from grader.assignment.catalog import find_assignment
from grader.checks.pytest_tests import Pytest
from grader.intake.collect import single
from tests.course.test_materials import CRITERION_ROW
from tests.functions.answers import IN_PLAIN_PYTHON, MISTAKES
from tests.functions.course import by_id, passed
from tests.notebooks import write_notebook

ASSIGNMENT = find_assignment("foundations")
IDS = {criterion.id for criterion in ASSIGNMENT.rubric.criteria}


def code_cells(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [cell for cell in cells if cell["cell_type"] == "code"]


def definitions(path):
    sources = ("".join(cell["source"]) for cell in code_cells(path))
    return "import numpy as np\n" + "\n".join(code for code in sources if "print(" not in code)


@pytest.fixture
def check(foundations, tmp_path):
    return lambda text: foundations.check(write_notebook(tmp_path / "answer.ipynb", text))


def test_the_handout_states_every_criterion_and_function():
    rubric, handout = ASSIGNMENT.rubric, ASSIGNMENT.handout.read_text(encoding="utf-8")
    stated = [(key, title, float(n)) for key, title, n, _ in CRITERION_ROW.findall(handout)]
    assert stated == [(c.id, c.title, c.points) for c in rubric.criteria]
    assert rubric.max_score == 100
    signatures = re.findall(r"def (.+):", definitions(ASSIGNMENT.starter))
    assert signatures == re.findall(r"^### .*`(.+)`", handout, re.MULTILINE)
    assert len(signatures) == len(rubric.criteria_of(Pytest)) == len(MISTAKES)


def test_the_reference_earns_everything_and_shows_what_it_saved(foundations):
    def text(outputs):
        return "".join("".join(output.get("text", "")) for output in outputs)

    examined = foundations.examine(single(ASSIGNMENT.reference))
    assert examined.result.score == 100 and not examined.result.flags
    fresh = [text(cell.outputs) for cell in examined.cells if cell.kind == "code"]
    assert fresh == [text(cell["outputs"]) for cell in code_cells(ASSIGNMENT.reference)]


def test_the_starter_earns_nothing(foundations):
    result = foundations.check(ASSIGNMENT.starter)
    assert result.score == 0 and not result.errors
    assert {criterion.status for criterion in result.criteria} == {"failed"}


def test_a_differently_written_answer_earns_everything(check):
    result = check(IN_PLAIN_PYTHON)
    assert [(c.message, c.hint) for c in result.criteria if c.status != "passed"] == []
    assert result.score == 100


@pytest.mark.parametrize("round_", range(3))
def test_each_plausible_mistake_costs_its_own_criterion_and_gets_its_hint(check, round_):
    code = definitions(ASSIGNMENT.reference)
    made = {key: mistakes[round_] for key, mistakes in MISTAKES.items() if mistakes[round_:]}
    for right, wrong, _ in made.values():
        assert code.count(right) == 1, right
        code = code.replace(right, wrong)
    result = check(code)
    assert passed(result) == IDS - made.keys()
    hints = {key: by_id(result)[key].hint for key in made}
    assert {key: hint for key, hint in hints.items() if made[key][2] not in hint} == {}


def test_a_wrong_sigmoid_costs_once(check):
    right, wrong, _ = MISTAKES["sigmoid"][0]
    assert IDS - passed(check(definitions(ASSIGNMENT.reference).replace(right, wrong))) == {
        "sigmoid"
    }


def test_repeating_a_right_answer_passes_no_test(check):
    """Each function gives, for every input, what is right for the first input of the test."""
    code = definitions(ASSIGNMENT.reference)
    wrap = """
import random
def fixed(function):
    answers = []
    def repeat(*arguments):
        if random.getstate() == random.Random(0).getstate():  # A new test has begun.
            random.random()
            answers.append(function(*arguments))
        return answers[-1]
    return repeat
right = {}
exec(CODE, right)
globals().update({name: fixed(value) for name, value in right.items() if callable(value)})
"""
    result = check(f"CODE = {code!r}\n{wrap}")
    assert {c.id: c.points for c in result.criteria if c.points} == {"runs": 4}
    assert not any("raised" in criterion.message for criterion in result.criteria)
