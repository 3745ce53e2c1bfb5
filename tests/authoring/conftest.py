from functools import cache

import pytest

from grader.authoring.creating import create_assignment
from tests.authoring.solutions import CASES
from tests.notebooks import write_notebook


@pytest.fixture(scope="session")
def drafted(tmp_path_factory):
    """`drafted(name)` is the path of the rubric that `new` wrote for that case."""

    @cache
    def draft(name):
        table, target, solution, *_ = CASES[name]
        desk, course = tmp_path_factory.mktemp("desk"), tmp_path_factory.mktemp("course")
        table().to_csv(desk / f"{name}.csv", index=False)
        notebook = write_notebook(desk / "solution.ipynb", solution)
        create_assignment(name, notebook, desk / f"{name}.csv", target, course=course)
        return course / "rubrics" / f"{name}.yaml"

    return draft
