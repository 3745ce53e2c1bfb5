"""What a real cluster does only by bad luck, acted out by a fake of Dask's client."""

import contextlib
import pickle
import platform
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

pytest.importorskip("distributed")

from grader.errors import GraderError, InputError
from grader.execution.executor import Stopped
from grader.execution.job import Job
from grader.execution.run import CellError, Run
from grader.grading.cluster import client
from grader.grading.cluster.messages import pack, unpack
from grader.intake.notebook import Cell, Notebook
from tests.cluster.daemons import until

CELLS = [Cell(number=1, kind="code", source="print('é')")]
GOOD = Run(cells=CELLS, sandboxed=True, trace=b"\x00\xff")
DIED = GOOD.model_copy(update={"errors": [CellError(cell=1, kind="died", message="Killed.")]})


JOB = Job(Notebook(name="a.ipynb", cells=CELLS), {}, data_files={"a.csv": b"the data"})
NO_ANSWER = object()


class FakeClient:
    """Gives each task to the first of the workers that it may have, and the next answer."""

    status = "running"

    def __init__(self):
        self.workers = {"a": 1, "b": 1}
        self.pythons, self.plugins, self.answers = {}, {}, []
        self.asked, self.messages = [], []

    def nthreads(self):
        return dict(self.workers)

    def run(self, function, workers, on_error):
        return {worker: self.pythons.get(worker, function()) for worker in workers}

    def register_plugin(self, plugin, name):
        self.plugins[name] = plugin

    def unregister_worker_plugin(self, name):
        del self.plugins[name]

    def submit(self, function, message, workers, pure):
        future, answer = Future(), self.answers.pop(0)
        self.asked.append(min(workers))
        self.messages.append(message)
        if isinstance(answer, Exception):
            future.set_exception(answer)
        elif isinstance(answer, Run):
            future.set_result((min(workers), "run", pack(answer)))
        elif answer is not NO_ANSWER:
            future.set_result((min(workers), *answer))
        return future

    def close(self, timeout):
        self.status = "closed"


@pytest.fixture
def dask():
    return FakeClient()


@pytest.fixture
def cluster(dask, monkeypatch):
    monkeypatch.setattr(client, "_connect", lambda address: dask)
    monkeypatch.setattr(client, "describe", lambda environment: None)
    monkeypatch.setattr(client, "_POLL_SECONDS", 0.01)
    executor = client.ClusterExecutor("here", None, "required", fork=True, private=[])
    with contextlib.closing(executor):
        yield executor


@pytest.fixture
def waiting(cluster, dask):
    """A job's future, after one job has run, while worker `a` has yet to answer."""
    dask.answers = [GOOD, NO_ANSWER]
    cluster.run(JOB)
    with ThreadPoolExecutor(1) as pool, contextlib.closing(cluster):
        future = pool.submit(cluster.run, JOB)
        until(lambda: len(dask.asked) == 2)
        yield future


@pytest.mark.parametrize(
    "first", [DIED, ("fault", "disk"), ("run", "rubbish"), ("refused", "Old.")]
)
def test_a_bad_first_try_is_made_again_on_another_worker(cluster, dask, first):
    dask.answers = [first, GOOD]
    assert cluster.run(JOB) == GOOD
    assert dask.asked == ["a", "b"]


def test_a_crash_that_happens_on_two_workers_is_the_notebooks(cluster, dask):
    dask.answers = [DIED, DIED]
    assert cluster.run(JOB) == DIED
    assert dask.asked == ["a", "b"]


def test_a_notebook_that_kills_every_worker_is_our_fault(cluster, dask):
    dask.answers = [RuntimeError("Its workers died.")] * client.ATTEMPTS
    with pytest.raises(GraderError, match="Its workers died"):
        cluster.run(JOB)


def test_a_refused_worker_gets_no_more_jobs(cluster, dask):
    dask.answers = [("refused", "It lacks pandas."), GOOD, GOOD]
    assert cluster.run(JOB) == cluster.run(JOB) == GOOD
    assert dask.asked == ["a", "b", "b"]
    assert cluster.warnings == ["The worker a was refused. It lacks pandas."]


def test_no_code_is_sent_to_another_python(cluster, dask):
    dask.pythons, dask.answers = {"a": ("3", "8", "0")}, [GOOD]
    assert cluster.run(JOB) == GOOD
    assert dask.asked == ["b"]
    here = ".".join(platform.python_version_tuple()[:2])
    assert f"Python 3.8 there, and on {here} here" in cluster.warnings[0]


def test_the_data_is_sent_once_but_other_data_goes_with_its_job(cluster, dask):
    dask.answers = [GOOD, GOOD]
    other = Job(JOB.notebook, {}, data_files={"a.csv": b"other rows"})
    cluster.run(JOB)
    cluster.run(other)
    [plugin] = dask.plugins.values()
    assert b"the data" in plugin.message
    assert b"the data" not in dask.messages[0]
    assert pickle.loads(dask.messages[1]) == (other, False)


def test_a_job_whose_workers_are_all_lost_goes_to_one_that_joins(cluster, dask, waiting):
    dask.answers, dask.workers = [GOOD], {"late": 1}
    assert waiting.result(60) == GOOD
    assert dask.asked[-1] == "late"
    assert sum("was lost" in warning for warning in cluster.warnings) == 2


@pytest.mark.parametrize(("left", "message"), [({}, "no worker"), (None, "connection")])
def test_losing_the_whole_cluster_stops_the_batch(dask, waiting, monkeypatch, left, message):
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 0.05)
    dask.workers = left
    with pytest.raises(InputError, match=f"(?s){message}.*Finished work is kept"):
        waiting.result(60)


def test_closing_frees_those_who_wait_and_removes_the_plugin(cluster, dask, waiting):
    cluster.close()
    assert isinstance(waiting.exception(60), Stopped)
    assert not dask.plugins


@pytest.mark.parametrize(
    "answer",
    [
        GOOD,
        (b"{}",),
        ("{}", b""),
        (b"[]", b""),
        (b"\xff", b""),
        (b"[" * 100_000, b""),
        (b'{"cells": 3}', b""),
        pack(GOOD.model_copy(update={"cells": [Cell(number=1, kind="code", source="other")]})),
        pack(GOOD.model_copy(update={"sandboxed": False})),
    ],
    ids=range(9),
)
def test_an_answer_must_be_a_sandboxed_run_of_that_notebook(answer):
    with pytest.raises(GraderError):
        unpack(answer, JOB, "required")
