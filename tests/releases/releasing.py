"""A small course with secrets in it, and ways to run its releases as their platforms do."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from grader.releases.destinations import release
from tests.grading.course import CAREFUL, CARELESS, Course
from tests.notebooks import write_notebook

SECRETS = ("secret-criterion", "Secret title", "secret input", "secret remark", "secret solution")
RUBRIC = """\
format: 1
name: tiny
title: A straight line
task: regression
data: {file: points.csv, target: y}
criteria:  # secret remark
  - {id: runs, title: Runs, points: 2, check: runs}
  - {id: gaps, title: Gaps, points: 3, check: missing_values, hint: Count the gaps.}
  - {id: line, title: A line, points: 4.5, check: model, family: linear}
  - {id: double, title: Doubling, points: 1.5, check: pytest, tests: tiny/test_open.py}
  - {id: essay, title: Essay, points: 9, check: manual}
  - id: secret-criterion
    title: Secret title
    points: 5
    check: pytest
    tests: tiny/test_closed.py
    hidden: true
"""
HANDOUT = """\
# A straight line

![The data](figures/points.png) [Mine](solution.ipynb) [Outside](../../reference/tiny.ipynb)

| Id | Points |
|---|---|
| `runs` | 2 |
| `secret-criterion` | 5 |
"""
DOUBLE = "# %%\ndef double(x):\n    return x + x\n"
GOOD = CAREFUL + DOUBLE
"""Earns 11 of the 20 visible points, which is all but the essay, and the 5 hidden ones."""
COMMANDS = "\\n::error::mine\\n ::set-output name=a::b\\nx ##[error]mine\\r::notice::mine <b>"
BROKEN = CARELESS + DOUBLE + f'# %%\n# ##[error]mine\nprint("{COMMANDS}")\nint("{COMMANDS}" * 9)\n'
"""Earns 6 of them, and tries to give the runner commands."""


def make_course(root):
    course = Course(root).create()
    folder, tests = course.data.parent, course.rubric.with_suffix("")
    texts = {
        course.rubric: RUBRIC,
        folder / "README.md": HANDOUT,
        folder / "figures" / "points.png": "a picture",
        folder / "helper.py": "STEP = 1",
        folder / "notes.txt": "secret remark",
        tests / "test_open.py": "def test_two(notebook):\n    assert notebook.double(2) == 4\n",
        tests / "test_closed.py": "def test_text(notebook):\n"
        "    assert notebook.double('secret input') == 'secret input' * 2\n",
    }
    for path, text in texts.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    write_notebook(folder / "starter.ipynb", "import helper\n# %% md\nYour turn.")
    for path in (folder / "solution.ipynb", root / "course" / "reference" / "tiny.ipynb"):
        write_notebook(path, GOOD + "# secret solution")
    return course


def released(course, target, out, data=None):
    release(course.rubric, target, out, data)
    return out


def hand_in(folder, text):
    """`None` leaves no notebook at all, and bytes are the file itself."""
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in folder.glob("*.ipynb"):
        notebook.unlink()
    if isinstance(text, bytes):
        (folder / "work.ipynb").write_bytes(text)
    elif text is not None:
        write_notebook(folder / "work.ipynb", text)
    return folder


def copy_of(folder, destination):
    return Path(shutil.copytree(folder, destination))


def variables(kit=None, **more):
    """Those of a machine with this environment's libraries and, before all else, a kit's copy."""
    found = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
    found.pop("PYTHONDONTWRITEBYTECODE", None)
    found["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{found['PATH']}"
    found["PYTHONUTF8"] = "1"
    return found | ({"PYTHONPATH": str(kit)} if kit else {}) | {k: str(v) for k, v in more.items()}


def run(*command, cwd, env):
    arguments = list(map(str, command))
    return subprocess.run(
        arguments, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=600
    )


def in_release(folder, *arguments, **more):
    """`python -m ...` in a released folder, with its own copy of the package."""
    env = variables(folder / ".grader", **more)
    return run(sys.executable, "-m", *arguments, cwd=folder, env=env)


def load(path):
    return json.loads(path.read_bytes())
