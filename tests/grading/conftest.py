import shutil
from types import SimpleNamespace

import pytest

from grader.execution.environment import find_environment
from grader.execution.executor import LocalExecutor, Stopped
from grader.grading import pipeline
from tests.grading.course import CAREFUL, CARELESS, Course


@pytest.fixture(scope="package")
def warm_executor():
    with LocalExecutor(find_environment(None, None), "if-available") as warm:
        yield warm


def lend(warm, monkeypatch):
    """Have batches borrow one real fork server, and note what they ask of it."""
    use = SimpleNamespace(starts=0, runs=[], before_run=lambda job: None)

    class Borrowed(LocalExecutor):
        started = False

        def start(self):
            use.starts += not self.started
            self.started = True

        def run(self, job):
            use.runs.append(job.notebook.name)
            use.before_run(job)
            if self._closed:
                raise Stopped
            return warm.run(job)

    monkeypatch.setattr(pipeline, "LocalExecutor", Borrowed)
    return use


@pytest.fixture
def kernels(warm_executor, monkeypatch):
    return lend(warm_executor, monkeypatch)


@pytest.fixture(scope="package")
def graded_once(tmp_path_factory, warm_executor):
    course = Course(tmp_path_factory.mktemp("graded")).create()
    course.hand_in("ada", CAREFUL)
    course.hand_in("bob", CARELESS)
    (course.submissions / "cyd.ipynb").write_text("<html>Sign in</html>", encoding="utf-8")
    with pytest.MonkeyPatch.context() as monkeypatch:
        lend(warm_executor, monkeypatch)
        course.grade()
    return course


@pytest.fixture
def course(graded_once, kernels, tmp_path):
    """A class that has been graded: ada has 10, bob has 7, and cyd's file is no notebook."""
    shutil.copytree(graded_once.root, tmp_path / "copy")
    return Course(tmp_path / "copy")
