from contextlib import ExitStack
from functools import cache

import pytest

import grader
from grader.intake.collect import single
from tests.course.marks import ROOT
from tests.notebooks import write_notebook

REAL_FILES = {"insurance": "insurance.csv", "hits": "dataset-of-10s.csv"}


@pytest.fixture(scope="session")
def checker(request):
    """`checker(name, data)`, where data is "real" or "practice": one warm parent for each."""
    with ExitStack() as stack:

        @cache
        def start(name, data):
            if data == "real" and name in REAL_FILES:
                data = request.getfixturevalue("real_data") / REAL_FILES[name]
            elif data == "real":
                data = None
            return stack.enter_context(grader.Checker(name, data=data))

        yield start


@pytest.fixture(scope="session")
def reference_run(checker):
    """A reference's result and fresh outputs. Several tests read each run."""

    @cache
    def run(name, data):
        return checker(name, data).examine(single(ROOT / "reference" / f"{name}.ipynb"))

    return run


@pytest.fixture
def check_text(checker, tmp_path):
    def check(text, name="insurance", data="practice"):
        return checker(name, data).check(write_notebook(tmp_path / "answer.ipynb", text))

    return check
