"""What a real cluster does only by bad luck, acted out by a stand-in for the connection."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("distributed")

from grader.errors import GraderError, InputError
from grader.execution.run import CellError, Run
from grader.grading.cluster import client
from grader.grading.cluster.link import Lost
from grader.grading.cluster.messages import pack, unpack
from grader.grading.kernels import Stopped
from grader.grading.setting import Setting
from grader.intake.notebook import Cell, Notebook
from tests.cluster.daemons import until
from tests.grading.course import Course

CELLS = [Cell(number=1, kind="code", source="print('é')")]
GOOD = Run(cells=CELLS, sandboxed=True, trace=b"\x00\xff")
DIED = GOOD.model_copy(update={"errors": [CellError(cell=1, kind="died", message="Killed.")]})


class FakeLink:
    def __init__(self):
        self.workers, self.admitted, self.asked = {"a": 1, "b": 1}, [], []

    def threads(self):
        if self.workers is None:
            raise Lost
        return dict(self.workers)

    def admit(self, address, terms):
        self.admitted.append(address)

    def call(self, address, function, argument):
        self.asked.append(address)
        return self.answer(address)

    def give_up_on(self, gone):
        pass

    def close(self):
        pass


@pytest.fixture(scope="module")
def setting(tmp_path_factory):
    return Setting(Course(tmp_path_factory.mktemp("course")).create().rubric)


@pytest.fixture
def job(setting):
    return setting.job(Notebook(name="a.ipynb", cells=CELLS), {})


@pytest.fixture
def link():
    return FakeLink()


@pytest.fixture
def cluster(link, setting, job, monkeypatch):
    """With both workers admitted."""
    monkeypatch.setattr(client, "Link", lambda address: link)
    monkeypatch.setattr(client, "describe", lambda *arguments: None)
    monkeypatch.setattr(client, "_LOOK_SECONDS", 0.01)
    with contextlib.closing(client.Cluster("here", setting, "required", True, [])) as cluster:
        link.answer = lambda address: pack(GOOD)
        cluster.run(job)
        until(lambda: len(cluster._crew) == 2)
        link.asked.clear()
        yield cluster


def script(link, *answers):
    answers = iter(answers)

    def answer(address):
        if isinstance(given := next(answers), Exception):
            raise given
        return pack(given) if isinstance(given, Run) else given

    link.answer = answer


@pytest.mark.parametrize("first", [DIED, Lost(), GraderError("disk"), None, "rubbish"])
def test_a_bad_first_try_is_made_again(cluster, link, job, first):
    script(link, first, GOOD)
    assert cluster.run(job) == GOOD


def test_a_crash_that_happens_on_two_workers_is_the_notebooks(cluster, link, job):
    script(link, DIED, DIED)
    assert cluster.run(job) == DIED
    assert sorted(link.asked) == ["a", "b"]


def test_a_notebook_that_loses_every_worker_is_our_fault(cluster, link, job):
    script(link, *[Lost()] * client.ATTEMPTS)
    with pytest.raises(GraderError, match="was lost"):
        cluster.run(job)


def test_a_worker_that_forgot_the_batch_is_admitted_again(cluster, link, job):
    script(link, None, None, GOOD)
    assert cluster.run(job) == GOOD
    assert len(link.admitted) > 2


@pytest.mark.parametrize(("left", "message"), [({}, "no worker"), (None, "connection")])
def test_losing_the_whole_cluster_stops_the_batch(cluster, link, job, monkeypatch, left, message):
    def vanish(address):
        link.workers = left
        raise Lost

    link.answer = vanish
    monkeypatch.setattr(client, "PATIENCE_SECONDS", 0.05)
    with pytest.raises(InputError, match=f"(?s){message}.*Finished work is kept"):
        cluster.run(job)


def test_only_free_threads_get_work_and_closing_frees_those_who_wait(cluster, link, job):
    go_on = threading.Event()
    link.answer = lambda address: go_on.wait(60) and pack(GOOD)
    with ThreadPoolExecutor(6) as pool:
        runs = [pool.submit(cluster.run, job) for _ in range(6)]
        until(lambda: len(link.asked) >= 2)
        link.workers["late"] = 2
        until(lambda: len(link.asked) >= 4)
        cluster.close()
        go_on.set()
    assert sorted(link.asked) == ["a", "b", "late", "late"]
    assert sum(isinstance(run.exception(), Stopped) for run in runs) == 2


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
def test_an_answer_must_be_a_sandboxed_run_of_that_notebook(job, answer):
    with pytest.raises(GraderError):
        unpack(answer, job, "required")
