"""Every way in which a notebook is stopped keeps what came before. All inputs are bounded."""

import pytest

from tests.execution.jobs import errors, printed

EARNED = """
from sklearn.linear_model import Ridge
Ridge().fit([[0], [1]], [0, 1]); print("earned")
"""
SPIN = "import time\nend = time.time() + 120\n"


def kinds(run):
    return [(error.cell, error.kind) for error in run.errors]


@pytest.mark.parametrize(
    "slow", [SPIN + "while time.time() < end: pass", "import time\n\ntime.sleep(120)"]
)
def test_an_interrupted_cell_lets_the_later_ones_run(execute, slow):
    run = execute([slow, "print('later')"], cell_seconds=0.5)
    assert kinds(run) == [(1, "timeout")]
    assert run.errors[0].line == 3
    assert printed(run) == "later"


def test_a_cell_that_ignores_the_interrupt_is_killed(execute, monkeypatch):
    monkeypatch.setattr("grader.execution.session.GRACE_SECONDS", 0.3)
    deaf = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(120)"
    run = execute([EARNED, deaf, "print('later')"], cell_seconds=1)
    assert kinds(run) == [(2, "timeout")]
    assert "later cells did not run" in run.errors[0].message
    assert printed(run) == "earned"
    assert b"Ridge" in run.trace


def test_endless_printing_is_interrupted_and_bounded(execute):
    run = execute([SPIN + "while time.time() < end: print('again')"], cell_seconds=0.5)
    assert kinds(run) == [(1, "timeout")]
    assert len(printed(run)) < 50_000


def test_the_notebook_has_a_time_limit_too(execute):
    run = execute(["import time; time.sleep(0.3)"] * 40 + ["print('end')"], notebook_seconds=0.5)
    assert [error.kind for error in run.errors] == ["timeout"]
    assert "The notebook ran" in run.errors[0].message
    assert printed(run) == ""


@pytest.mark.parametrize(
    "death",
    [
        "import os; os._exit(0)",
        "exit()",
        "get_ipython().kernel.do_shutdown(True)",
        "import ctypes; ctypes.string_at(0)",
        "import os; os.kill(os.getpid(), 9)",
    ],
)
def test_a_death_is_reported_and_keeps_what_was_earned(execute, death):
    run = execute([EARNED, f"import absent\n{death}", "print('later')"])
    assert errors(run) == [(2, "ModuleNotFoundError"), (2, "died")]
    assert printed(run) == "earned"
    assert b"Ridge" in run.trace


def test_deleting_its_files_loses_nothing(execute):
    run = execute([EARNED, "import shutil; shutil.rmtree('..', ignore_errors=True)", "print(open)"])
    assert run.errors == []
    assert b"Ridge" in run.trace


@pytest.mark.parametrize(
    "greedy",
    [
        "big = [0] * 10**8",
        "big = []\nfor i in range(10**6): big.append(bytes(500) + b'x' * (i % 2))",
    ],
)
def test_too_much_memory_is_named_at_its_cell(execute, greedy):
    run = execute([EARNED, greedy, "big = None; print('later')"], memory_mb=150)
    assert kinds(run) == [(2, "memory")]
    assert "Out of memory" in run.errors[0].message
    assert printed(run, 1) == "earned"


def test_memory_counts_over_all_processes(execute):
    child = "import time; held = b'x' * 90 * 2**20; time.sleep(60)"
    run = execute(
        f"""
        import subprocess, sys
        children = [subprocess.Popen([sys.executable, "-c", {child!r}]) for _ in range(5)]
        children[0].wait()
        """,
        memory_mb=100,
    )
    assert kinds(run) == [(1, "memory")]


@pytest.mark.parametrize(
    ("bound", "value", "code"),
    [
        ("PROCESSES", 4, "[subprocess.Popen(['sleep', '60']) for _ in range(8)]"),
        ("FILES", 20, "[open(f'{i}.txt', 'w').close() for i in range(40)]"),
        ("DISK_BYTES", 10**6, "[open(f'{i}.txt', 'w').write('x' * 10**5) for i in range(20)]"),
        ("DISK_BYTES", 10**6, "f = tempfile.TemporaryFile(); f.write(bytes(2 * 10**6))"),
        ("FILE_BYTES", 10**6, "open('big', 'wb').write(bytes(2 * 10**6))"),
    ],
)
def test_processes_and_disk_are_bounded(execute, monkeypatch, bound, value, code):
    monkeypatch.setattr(f"grader.execution.bounds.{bound}", value)
    run = execute([f"import subprocess, tempfile, time\n{code}\ntime.sleep(60)"])
    assert kinds(run) == [(1, "limit")]


def test_the_trace_is_bounded(execute, monkeypatch):
    monkeypatch.setattr("grader.execution.bounds.TRACE_BYTES", 3000)
    run = execute([EARNED] * 30)
    assert run.errors == []
    assert 0 < len(run.trace) <= 3000
