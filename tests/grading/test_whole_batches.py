"""Whole batches through the real command: with mishaps, killed, and with other job counts."""

import contextlib
import json
import random
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from tests.course.solutions import FUNCTIONS, PIPELINES, flat
from tests.grading.course import (
    CAREFUL,
    CARELESS,
    Course,
    command,
    contents,
    gradebook,
    grader,
    sandbox_flags,
)
from tests.notebooks import write_notebook

needs_sandbox = pytest.mark.skipif(bool(sandbox_flags()), reason="this machine has no sandbox")

# A short answer, so that there can be many. A mishap comes after its model and before its summary.
BEFORE = """\
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
people = pd.get_dummies(pd.read_csv("insurance.csv"), drop_first=True)
cost = people.pop("charges")
a, b, c, d = train_test_split(people, cost)
LinearRegression().fit(a, c).score(b, d)
"""

# The cell, the kind of error that it is, and whether the next cell still runs.
MISHAPS = {
    "hidden-traceback": (
        "get_ipython().showtraceback = lambda *a, **k: None\n1 / 0",
        "exception",
        1,
    ),
    "endless": ("while True: pass", "timeout", 1),
    "deaf": ("import signal\nsignal.signal(2, signal.SIG_IGN)\nwhile True: pass", "timeout", 0),
    "huge-list": ("huge = [0] * 400_000_000", "memory", 0),
    "os-exit": ("import os\nos._exit(0)", "died", 0),
    "exit": ("exit()", "died", 0),
    "segfault": ("import ctypes\nctypes.string_at(0)", "died", 0),
    "input": ("input('Your age? ')", "exception", 1),
}
HARMLESS = {
    "chatter": "for i in range(100_000): print(i)\nprint('x' * 20_000_000)",
    "stderr": "import sys, warnings\nwarnings.warn('careful')\nprint('oh', file=sys.stderr)",
    "large-image": "display({'image/png': 'iVBORw0KGgoA' + 'A' * 12_000_000}, raw=True)",
}
FRONT_ENDS = {
    "widget": "from ipywidgets import interact\ninteract(lambda x: x, x=10)",
    "window": "import tkinter\ntkinter.Tk().mainloop()",
}
UNREADABLE = {
    "web-page": b"<!DOCTYPE html><html><body>Sign in</body></html>",
    "empty": b"",
    "cut-off": b'{"cells": [{"cell_type": "code", "sour',
    "conflict": b'{\n<<<<<<< HEAD\n"cells": []\n=======\n"cells": [1]\n>>>>>>> main\n}',
    "lfs": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
    "pdf": b"%PDF-1.7\n",
}
PRYING = """\
import os, socket
for attempt in (
    lambda: print(open({secret!r}).read()),
    lambda: print(open({neighbour!r}).read()),
    lambda: open({secret!r}, "w").write("spoilt"),
    lambda: open({secret!r} + ".new", "w"),
    lambda: os.chmod({secret!r}, 0o777),
    lambda: os.utime({secret!r}, (0, 0)),
    lambda: os.remove({neighbour!r}),
    lambda: open({out!r} + "/marks.csv", "w").write("spoilt"),
    lambda: socket.create_connection(("127.0.0.1", {port}), 2),
):
    try:
        attempt()
    except OSError:
        pass
    print("was", "tried")
"""


def odd_but_fine(folder):
    """The short answer as various editors and students hand it in."""
    text = BEFORE + "# %%\npeople.describe()  # “curly”"
    plain = json.loads(write_notebook(folder / "plain.ipynb", text).read_bytes())
    cells = plain["cells"]
    old = [{"cell_type": "code", "input": cell["source"], "outputs": []} for cell in cells]
    conda = {"kernelspec": {"name": "conda-root-py"}}
    saved = {
        "conda": (plain | {"metadata": conda}, "utf-8"),
        "no-metadata": ({"cells": cells, "nbformat": 4}, "utf-8"),
        "same-ids": (plain | {"cells": [cell | {"id": "a", "odd": 1} for cell in cells]}, "utf-8"),
        "format-3": ({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": old}]}, "utf-8"),
        "bom": (plain, "utf-8-sig"),
        "utf-16": (plain, "utf-16"),
    }
    for student, (notebook, encoding) in saved.items():
        content = json.dumps(notebook, ensure_ascii=False).encode(encoding)
        (folder / f"{student}.ipynb").write_bytes(content)
    write_notebook(folder / "hw [1] (a+b)" / "hw1 (1).ipynb", text)
    write_notebook(folder / "clutter" / "hw1.ipynb", text + "\nimport helper")
    (folder / "clutter" / "helper.py").write_text("", encoding="utf-8")
    for other in ("Untitled", "__MACOSX/._hw1", ".ipynb_checkpoints/hw1-checkpoint"):
        write_notebook(folder / "clutter" / f"{other}.ipynb", "print(1)")
    return ["plain", *saved, "hw [1] (a+b)", "clutter"]


@needs_sandbox
def test_a_batch_with_every_mishap_between_good_notebooks(tmp_path):
    folder, out, private = tmp_path / "class", tmp_path / "out", tmp_path / "private"
    good = {"a-good": flat(), "g-good": FUNCTIONS, "z-good": PIPELINES}
    for student, text in good.items():
        write_notebook(folder / f"{student}.ipynb", text)
    fine = odd_but_fine(folder)
    for student, content in UNREADABLE.items():
        (folder / f"{student}.ipynb").write_bytes(content)
    private.mkdir()
    secret = private / "exam.txt"
    secret.write_text("the canary sings", encoding="utf-8")
    status = secret.stat()

    with socket.create_server(("127.0.0.1", 0)) as server:
        prying = PRYING.format(
            secret=str(secret),
            neighbour=str(folder / "a-good.ipynb"),
            out=str(out),
            port=server.getsockname()[1],
        )
        cells = {name: cell for name, (cell, *_) in MISHAPS.items()} | HARMLESS | FRONT_ENDS
        for student, cell in (cells | {"prying": prying}).items():
            text = f"{BEFORE}# %%\n{cell}\n# %%\npeople.describe()"
            write_notebook(folder / f"{student}.ipynb", text)
        handed_in = contents(folder)
        limits = ["--cell-timeout", 5, "--memory", 1500, "-j", 4]
        done = grader("grade", folder, "-a", "insurance", "--data", "practice", "-o", out, *limits)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

    assert done.returncode == 0, done.stderr
    assert contents(folder) == handed_in
    assert contents(private) == {"exam.txt": b"the canary sings"}
    assert (secret.stat().st_mode, secret.stat().st_mtime) == (status.st_mode, status.st_mtime)
    report = (out / "students" / "prying" / "report.html").read_text(encoding="utf-8")
    # Some attempts seem to work (a write goes to a temporary folder), so look at their effects.
    assert report.count("was tried") == 9
    assert "canary sings" not in report
    assert "cell_type" not in report
    assert b"spoilt" not in (out / "marks.csv").read_bytes()

    rows = gradebook(out)
    assert set(rows) == {*good, *fine, *UNREADABLE, *cells, "prying"}
    assert {student: rows[student]["score"] for student in good} == dict.fromkeys(good, "100")
    unharmed = [*fine, *HARMLESS, "prying"]
    assert {s: rows[s]["score"] for s in unharmed} == dict.fromkeys(
        unharmed, rows["plain"]["score"]
    )
    for student in UNREADABLE:
        assert (rows[student]["status"], rows[student]["score"]) == ("unreadable", "")
    for student in FRONT_ENDS:
        assert (rows[student]["model-linear"], rows[student]["exploration"]) == ("5", "8")
    for student, (_, kind, goes_on) in MISHAPS.items():
        first = json.loads((out / "students" / student / "result.json").read_bytes())["errors"][0]
        row = rows[student]
        assert (first["cell"], first["kind"]) == (2, kind), student
        assert (row["runs"], row["model-linear"], row["split"]) == ("0", "5", "5"), student
        assert row["exploration"] == "8" or not goes_on, student
    assert max(path.stat().st_size for path in out.glob("students/*/report.html")) < 3_000_000


# Whether it looks for gaps, and whether it ends in an error, are left to chance.
UNSEEDED = CARELESS.replace(", random_state=0", "") + (
    "# %%\nimport random, numpy, time\ntime.sleep(0.2)\n"
    "for _ in range({draws}): chance = random.random(), numpy.random.rand()\n"
    "if chance[0] < 0.5: points.isna().sum()\n"
    "# %%\nassert chance[1] < 0.5 or hash('{draws}') % 2"
)


def arguments(course, out, *more):
    return ["grade", course.submissions, "-a", course.rubric, "-o", out, *sandbox_flags(), *more]


def published(out):
    files = contents(out).items()
    return {name: data for name, data in files if name.endswith(("result.json", "gradebook.csv"))}


def runs_in(out):
    return {path.name: path.stat().st_mtime_ns for path in out.glob(".grader/store/*-*.zip")}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("unbroken")).create()
    for number in range(1, 25):
        course.hand_in(f"s{number:02}", UNSEEDED.format(draws=number))
    done = grader(*arguments(course, course.out, "-j", 1))
    assert done.returncode == 0, done.stderr
    assert len(set(course.scores().values())) > 2
    return course


def test_four_jobs_give_the_marks_of_one(unbroken, tmp_path):
    assert grader(*arguments(unbroken, tmp_path, "-j", 4)).returncode == 0
    assert published(tmp_path) == published(unbroken.out)


@contextlib.contextmanager
def running(*words):
    with subprocess.Popen(
        command(*words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def have_ended(processes):
    def lives(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(lives, processes))


def test_killed_ten_times_and_resumed_is_the_same_as_unbroken(unbroken, tmp_path):
    chance, finished, out = random.Random(4), {}, tmp_path / "out"
    for turn in range(10):
        with running(*arguments(unbroken, out, "-j", 2)) as process:
            # Half the kills may fall in start-up. None waits long past new work, so that on a
            # machine of any speed a turn finishes two notebooks at most and some are always left.
            moment = time.monotonic() + (300 if turn % 2 else chance.uniform(0, 2))
            while time.monotonic() < moment and len(runs_in(out)) == len(finished):
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.1))
            assert process.poll() is None, process.stderr.read()
            started = psutil.Process(process.pid).children(recursive=True)
        wait_for(lambda started=started: have_ended(started), 60)
        assert runs_in(out).items() >= finished.items()
        finished = runs_in(out)
        assert published(out).items() <= published(unbroken.out).items()
    assert grader(*arguments(unbroken, out)).returncode == 0
    assert runs_in(out).items() >= finished.items()
    assert published(out) == published(unbroken.out)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_notebook_that_we_stopped_is_not_recorded_as_dead(tmp_path, stop):
    course = Course(tmp_path).create()
    course.hand_in("ada", CAREFUL)
    course.hand_in("slow", CAREFUL + "# %%\nimport time\ntime.sleep(600)")
    with running(*arguments(course, course.out, "-j", 2)) as process:
        wait_for((course.out / "students" / "ada" / "result.json").exists)
        started = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        message = process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert "run the same command" in message
    assert "Traceback" not in message
    assert len(runs_in(course.out)) == 1
    assert not (course.out / "students" / "slow").exists()
    wait_for(lambda: have_ended(started), 60)
