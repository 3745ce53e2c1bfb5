import copy

import pytest

import grader
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from tests.functions.course import write_course
from tests.notebooks import write_notebook


@pytest.fixture(scope="session")
def foundations():
    with grader.Checker("foundations") as checker:
        yield checker


@pytest.fixture(scope="session")
def mark(foundations, tmp_path_factory):
    """Marks a notebook by a rubric of its own, on the one fork server."""

    def run(notebook, files, criteria, beside=None, **rubric):
        folder = tmp_path_factory.mktemp("course")
        checker = copy.copy(foundations)
        checker.loaded = LoadedAssignment(
            write_course(folder, files, criteria, **rubric), Options()
        )
        for name, text in (beside or {}).items():
            (folder / name).write_text(text, encoding="utf-8")
        result = checker.check(write_notebook(folder / "answer.ipynb", notebook))
        assert result.status == "graded", result.message
        return result

    return run
