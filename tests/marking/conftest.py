import textwrap
from contextlib import ExitStack
from functools import cache

import pytest

import grader
from tests.marking.preludes import PRELUDES
from tests.notebooks import write_notebook


@pytest.fixture(scope="session")
def checker_for():
    with ExitStack() as stack:

        @cache
        def start(name, data=None, **options):
            data = data or ("practice" if name == "insurance" else None)
            return stack.enter_context(grader.Checker(name, data=data, **options))

        yield start


@pytest.fixture
def mark(checker_for, tmp_path):
    """Grade a few cells that follow a first cell which imports everything and loads the data."""

    def check(text, name="insurance", errors=False, watched=True, **options):
        text = f"{PRELUDES[name]}\n# %%\n{textwrap.dedent(text)}"
        result = checker_for(name, **options).check(write_notebook(tmp_path / "a.ipynb", text))
        assert result.status == "graded", result.message
        assert errors or result.errors == []
        assert watched == all(flag.kind != "unobserved" for flag in result.flags), result.flags
        return result

    return check
