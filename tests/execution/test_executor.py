"""The same notebook gives the same run: forked or not, alone or not, in any course's Python."""

import ast
import asyncio
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from grader.errors import GraderError
from grader.execution.environment import Environment, find_environment
from grader.execution.executor import LocalExecutor, Stopped
from grader.execution.kernel_command import RUNTIME
from tests.execution.jobs import errors, job, pictures, printed

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks kernels")

UNSEEDED = """
    import random, joblib, numpy as np, pandas as pd, absent, matplotlib.pyplot as plt
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.model_selection import cross_val_score
    df = pd.read_csv("/content/costs.csv")
    X = np.random.default_rng().random((30, 2))
    print(random.random(), np.random.rand(), np.random.RandomState().rand(), hash("a"), X[0])
    print(cross_val_score(RandomForestRegressor(3, n_jobs=-1), X, X[:, 0], cv=2, n_jobs=2))
    print(joblib.Parallel(2, backend="loky")(joblib.delayed(np.random.rand)() for _ in "ab"))
    # %%
    df.plot(figsize=(2, 2))
    df
    # %%
    import time; time.sleep(120)
    # %%
    1 / 0
"""


def test_an_ordinary_unconfined_kernel_gives_the_same_run(own_environment, warm_executor):
    work = job(UNSEEDED, cell_seconds=2)
    forked = warm_executor.run(work)
    with LocalExecutor(own_environment, "off", fork=False) as executor:
        ordinary = executor.run(work)
    assert errors(forked) == [(1, "ModuleNotFoundError"), (3, "timeout"), (4, "ZeroDivisionError")]
    assert pictures(forked) == 1 and not ordinary.sandboxed
    for run in (ordinary, forked):  # Each run has a random seal of its own.
        run.trace = re.sub(rb'"seal": "\w+"', b"sealed", run.trace)
    assert ordinary.model_dump(exclude={"sandboxed"}) == forked.model_dump(exclude={"sandboxed"})


def test_many_kernels_at_once_agree_and_the_probe_changes_nothing(own_environment, warm_executor):
    work = job(UNSEEDED.partition("# %%")[0])
    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(warm_executor.run, [work] * 6))
    with LocalExecutor(own_environment, "if-available", probe=False) as executor:
        unwatched = executor.run(work)
    assert len(printed(unwatched).splitlines()) == 3
    assert all(run.cells == unwatched.cells for run in runs)
    assert runs[0].trace and not unwatched.trace


def test_generators_without_a_seed_still_differ_from_each_other(execute):
    run = execute("from numpy.random import default_rng as r; print(r().random() != r().random())")
    assert printed(run) == "True"


def test_one_notebook_leaves_nothing_for_the_next(execute):
    execute("import pandas as pd; pd.mark = 1; open('insurance.csv', 'w').write('spoiled')")
    run = execute("import pandas as pd; print(hasattr(pd, 'mark'), *pd.read_csv('insurance.csv'))")
    assert printed(run) == "False age charges"


def test_it_runs_inside_an_event_loop(execute):
    async def as_in_a_notebook():
        return execute("print(1)")

    assert printed(asyncio.run(as_in_a_notebook())) == "1"


@linux_only
def test_a_lost_fork_server_is_our_fault_and_closing_ends_kernels(own_environment, monkeypatch):
    from grader.execution.session import Session

    running = threading.Event()
    run_all = Session.run_all
    monkeypatch.setattr(Session, "run_all", lambda *args: running.set() or run_all(*args))
    slow = job("import time; time.sleep(120)")
    with LocalExecutor(own_environment, "if-available") as executor, ThreadPoolExecutor(1) as pool:
        parent = int(printed(executor.run(job("import os; print(os.getppid())"))))
        for stop, raised in ((psutil.Process(parent).kill, GraderError), (executor.close, Stopped)):
            running.clear()
            future = pool.submit(executor.run, slow)
            assert running.wait(120)  # The second time, under a new fork server.
            stop()
            with pytest.raises(raised):
                future.result(60)


@linux_only
@pytest.mark.parametrize("fork", [True, False])
def test_a_kernel_that_cannot_start_is_retried_and_then_our_fault(tmp_path, fork):
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\necho x >> {tmp_path}/tries; echo broken; exit 1", "utf-8")
    python.chmod(0o755)
    executor = LocalExecutor(Environment(python, "broken"), "off", fork=fork)
    with executor, pytest.raises(GraderError, match="broken"):
        executor.run(job("1"))
    assert len((tmp_path / "tries").read_text("utf-8").split()) >= 3


def test_an_older_python_runs_a_notebook():
    python = os.environ.get("GRADER_TEST_OLD_PYTHON")
    if not python:
        pytest.skip("needs an older course environment: set GRADER_TEST_OLD_PYTHON to its Python")
    with LocalExecutor(find_environment(Path(python), None), "if-available") as executor:
        work = job(UNSEEDED.replace("120", "0"))
        run, again = executor.run(work), executor.run(work)
    assert errors(run) == [(1, "ModuleNotFoundError"), (4, "ZeroDivisionError")]
    assert pictures(run) == 1 and b"RandomForestRegressor" in run.trace
    assert printed(run) == printed(again)


def test_the_runtime_is_written_for_python_3_9():
    for file in RUNTIME.rglob("*.py"):
        ast.parse(file.read_text(encoding="utf-8"), str(file), feature_version=(3, 9))
