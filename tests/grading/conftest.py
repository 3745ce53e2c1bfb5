import shutil
from types import SimpleNamespace

import pytest

from grader.execution import runner
from grader.execution.environment import find_environment
from tests.grading.course import CAREFUL, CARELESS, Course


@pytest.fixture(scope="package")
def warm_runner():
    with runner.Runner(find_environment(None, None), "if-available") as warm:
        yield warm


def lend(warm, monkeypatch):
    """Have batches borrow one real warm parent, and note what they ask of it."""
    use = SimpleNamespace(starts=0, runs=[], before_run=lambda job: None)

    class Borrowed:
        def __init__(self, *arguments, **options):
            pass

        def __enter__(self):
            use.starts += 1
            return self

        def __exit__(self, *exception):
            pass

        def run(self, job):
            use.runs.append(job.notebook.name)
            use.before_run(job)
            return warm.run(job)

    monkeypatch.setattr(runner, "Runner", Borrowed)
    return use


@pytest.fixture
def kernels(warm_runner, monkeypatch):
    return lend(warm_runner, monkeypatch)


@pytest.fixture(scope="package")
def graded_once(tmp_path_factory, warm_runner):
    course = Course(tmp_path_factory.mktemp("graded")).create()
    course.hand_in("ada", CAREFUL)
    course.hand_in("bob", CARELESS)
    (course.submissions / "cyd.ipynb").write_text("<html>Sign in</html>", encoding="utf-8")
    with pytest.MonkeyPatch.context() as monkeypatch:
        lend(warm_runner, monkeypatch)
        course.grade()
    return course


@pytest.fixture
def course(graded_once, kernels, tmp_path):
    """A class that has been graded: ada has 10, bob has 7, and cyd's file is no notebook."""
    shutil.copytree(graded_once.root, tmp_path / "copy")
    return Course(tmp_path / "copy")
