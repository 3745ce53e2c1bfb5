import pytest

import grader
from tests.notebooks import write_notebook


@pytest.fixture(scope="session")
def clusters():
    with grader.Checker("clusters") as checker:
        yield checker


@pytest.fixture
def check(clusters, tmp_path):
    return lambda text: clusters.check(write_notebook(tmp_path / "answer.ipynb", text))
