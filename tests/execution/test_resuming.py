"""A watched notebook's run is a fresh run's, and repeats no more than it must."""

import contextlib
import random
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from grader.assignment.template import Case
from grader.execution import resumed_session
from grader.execution.checkpoints import Checkpoints
from grader.execution.placement import PlacedCase, PlacedTests, Placement
from grader.execution.resuming import ResumingExecutor
from grader.execution.session import Session
from grader.intake.notebook import Cell
from tests.execution.jobs import errors, job, printed
from tests.grading.course import Course
from tests.notebooks import write_notebook

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks its kernels."),
    pytest.mark.usefixtures("needs_sandbox"),
]

START = """\
import logging, os, random, sys, warnings
import numpy as np, pandas as pd
from sklearn.ensemble import RandomForestRegressor
df, seen, model, out = pd.read_csv("insurance.csv"), [], None, sys.stdout
logging.basicConfig(level="INFO", format="%(message)s")
def fail(): return seen[100]"""
CELLS = [
    "seen.append(random.random()); seen",
    "seen.append(np.random.rand() + np.random.default_rng().random()); print(seen)",
    "model = RandomForestRegressor(2).fit(df[['age']], df.charges)",
    "model.predict(df[['age']] + len(seen))",
    "np.set_printoptions(precision=len(seen) + 1)",
    "np.array([1 / 3])",
    "df['age'] += 1; df",
    "df.to_csv('out.csv')",
    "with open('out.csv', 'a') as log: log.write('more')\ndel log",
    "os.makedirs('a/b', exist_ok=True); pd.Series(seen).to_csv('a/b/c.csv')",
    "os.remove('insurance.csv')",
    "sorted((n, os.path.getsize(f'{d}/{n}')) for d, _, names in os.walk('.') for n in names)",
    "reader = open('insurance.csv', 'rb', buffering=0)",
    "reader.read(5)",
    "get_ipython().execution_count, _, len(In), os.nice(0)",
    "print('kept', file=out); logging.info('logged')",
    "shown = display('first', display_id='one')",
    "shown.update(len(seen))",
    "df.to_csv('/content/drive/x.csv')",
    "fail()",
    "def fail(): return 1 / 0",
    "!echo shell",
    "",
]


@pytest.fixture(scope="module")
def watcher(own_environment):
    with ResumingExecutor(own_environment, "if-available", Checkpoints()) as executor:
        yield executor


@pytest.fixture
def watch(watcher, monkeypatch):
    """Gives a job's run, and the code that was really run. Every cell leaves a checkpoint."""
    ran, run_cell = [], Session._run

    def noting(session, index):
        if session._job.notebook.name == "sample.ipynb":
            ran.append(session._job.notebook.cells[index].source)
        return run_cell(session, index)

    def run(work):
        ran.clear()
        return watcher.run(work), list(ran)

    monkeypatch.setattr(resumed_session, "WORTH_SECONDS", 0)
    monkeypatch.setattr(Session, "_run", noting)
    return run


def comparable(run):
    """Less what differs between any two runs: the trace's seal, and the folder's name."""
    fields = run.model_dump_json(exclude={"trace"}, indent=1)
    trace = re.sub(rb'"seal": "\w{8}"', b"", run.trace)
    return [*re.sub(r"/grader-\w+/\w+/", "", fields).splitlines(), *trace.splitlines()]


def job_of(cells, **more):
    numbered = [Cell(number=n, kind=kind, source=text) for n, (kind, text) in enumerate(cells, 1)]
    plain = job([])
    return replace(plain, notebook=plain.notebook.model_copy(update={"cells": numbered}), **more)


def edit(cells, chance):
    place = chance.randrange(1, len(cells))
    match chance.choice(["add", "add", "change", "remove", "move", "text"]):
        case "add":
            cells.insert(place + 1, ("code", chance.choice(CELLS)))
        case "change":
            cells[place] = ("code", chance.choice(CELLS))
        case "remove":
            del cells[place]
        case "move":
            cells.insert(chance.randrange(1, len(cells)), cells.pop(place))
        case "text":
            cells.insert(place, ("markdown", f"Note {chance.random()}"))


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_run_is_a_fresh_one(watch, warm_executor, seed):
    chance, spared = random.Random(seed), 0
    cells = [("code", source) for source in (START, *chance.sample(CELLS, 12))]
    for _ in range(8):
        edit(cells, chance)
        work = job_of(cells, wanted_files=("out.csv", "c.csv"))
        run, ran = watch(work)
        assert comparable(run) == comparable(warm_executor.run(work)), cells
        spared += START not in ran
    assert spared >= 4


def test_only_the_cells_from_the_first_change_run(watch):
    search = """\
from sklearn.cluster import KMeans
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeRegressor
import matplotlib.pyplot as plt, numpy as np
x = np.random.rand(40, 2)
search = GridSearchCV(DecisionTreeRegressor(), {"max_depth": [1, 2]}, n_jobs=-1).fit(x, x[:, 0])
plt.plot(x)"""
    watch(job([search, "1"]))
    for last in ("KMeans(2).fit(x); plt.plot(x)", "import asyncio; await asyncio.sleep(0)"):
        run, ran = watch(job([search, last]))
        assert (ran, errors(run)) == ([last], [])


def test_a_change_to_text_runs_nothing_and_moves_every_cell_number(watch, warm_executor):
    cells = [("code", source) for source in (START, CELLS[2], CELLS[18], "fail()")]
    watch(job_of(cells))
    for place in (0, 3, *[1] * 8):
        cells.insert(place, ("markdown", "Words."))
    run, ran = watch(job_of(cells))
    assert not ran
    assert comparable(run) == comparable(warm_executor.run(job_of(cells)))
    assert errors(run) == [(14, "IndexError")]


@pytest.mark.parametrize(
    "first, later",
    [
        ("import threading; threading.Timer(60, print).start()", "1"),
        ("import subprocess; child = subprocess.Popen(['sleep', '60'])", "child.poll()"),
        ("log = open('log.txt', 'w')", "log.write('a')"),
        ("import os; ends = os.pipe()", "1"),
        ("import signal; signal.alarm(600)", "1"),
        ("import numpy as np; m = np.memmap('m', mode='w+', shape=8)", "m[0] += 1"),
        ("import asyncio; task = asyncio.ensure_future(asyncio.sleep(60))", "task.done()"),
        ("import time; began = time.time()", "waited = time.time() - began"),
        ("open('a.txt', 'w').write('a')", "open('a.txt', 'w').write('b')"),
        ("import os", "len(open('/proc/self/status').read()) > 0"),
    ],
)
def test_what_a_fork_would_not_keep_is_run_afresh(watch, first, later):
    watch(job([first, later]))
    run, ran = watch(job([first, later + "\n# Edited."]))
    assert first in ran
    assert errors(run) == []


def test_other_files_data_or_limits_are_run_afresh(watch):
    cells = ["text = open('a.txt').read()", "print(text)"]
    watch(job(cells, {"a.txt": b"one"}))
    for more in ({}, {"data": b"a\n1\n"}, {"data": b"a\n1\n", "memory_mb": 900}):
        run, ran = watch(job(cells, {"a.txt": b"two"}, **more))
        assert (ran, printed(run)) == (cells, "two")


def test_the_time_before_a_checkpoint_still_counts(watch):
    nap = "import time; time.sleep(1.2)"
    watch(job([nap, "1"], notebook_seconds=2))
    run, ran = watch(job([nap, nap], notebook_seconds=2))
    assert (ran, errors(run)) == ([nap], [(2, "timeout")])


def test_tests_among_the_cells_keep_their_verdicts_and_effects(watch, warm_executor):
    def placed(cell, code):
        case = PlacedCase(f"q::{cell}", Case(style="cell", code=code), False, 10)
        return PlacedTests(cell, False, (case,))

    def with_tests(last, before):
        cells = [("code", "a = [1]"), ("markdown", "Q"), ("code", "a += [3]"), ("code", last)]
        return job_of(cells, placement=Placement((placed(2, before), placed(4, "assert a[3]"))))

    watch(with_tests("a", "a += [2]"))
    for work, count in ((with_tests("a += [4]", "a += [2]"), 1), (with_tests("a", "1 / 0"), 3)):
        run, ran = watch(work)
        assert len(ran) == count
        assert comparable(run) == comparable(warm_executor.run(work))


def test_checkpoints_keep_to_their_bound_survive_a_loss_and_end_with_the_executor(
    own_environment, monkeypatch
):
    monkeypatch.setattr(resumed_session, "WORTH_SECONDS", 0)
    pool, before = Checkpoints(), set(psutil.Process().children(recursive=True))
    cells = ["a = 1", "import time; time.sleep(0.5)", *["a += 1"] * 4, "print(a)"]
    with ResumingExecutor(own_environment, "if-available", pool) as executor:
        executor.run(job(["0"]))
        pool.most_bytes = int(2.5 * pool.chains[0].kept[0].memory)
        executor.run(job(cells))
        kept = pool.chains[0].kept
        assert len(kept) == 2
        assert cells[:2] in [each.code for each in kept]
        for each in kept:
            psutil.Process(each.pid).kill()
        assert printed(executor.run(job([*cells, "print(-a)"]))) == "5\n-5"
        started = set(psutil.Process().children(recursive=True)) - before
        assert len(started) == 4  # The fork server, the first kernel's id, two checkpoints.
    assert_ended(started)


def test_nothing_outlives_a_command_that_is_killed_in_a_resumed_cell(tmp_path):
    course = Course(tmp_path).create()
    slow = "import time; time.sleep(0.3)\n# %%\n"
    notebook = write_notebook(tmp_path / "work" / "a.ipynb", slow + "1")
    command = [sys.executable, "-m", "grader", "check", notebook, "-a", course.rubric, "--watch"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with psutil.Popen(command, text=True, **pipes) as process:
        try:
            assert any(line.startswith("Save to check") for line in process.stderr)
            children = process.children(recursive=True)
            waiting = next(each for each in children if each.status() == psutil.STATUS_STOPPED)
            work = Path(waiting.cwd())
            write_notebook(notebook, slow + "open('begun', 'w').close(); time.sleep(600)")
            deadline = time.monotonic() + 120
            while not (work / "begun").exists():
                assert time.monotonic() < deadline
                time.sleep(0.05)
            started = process.children(recursive=True)
        finally:
            process.kill()
    assert_ended(started)
    assert not work.exists()


def assert_ended(processes):
    for process in psutil.wait_procs(processes, timeout=10)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert process.status() == psutil.STATUS_ZOMBIE
