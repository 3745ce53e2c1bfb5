"""A very small course, so that tests of the batch spend their time on the batch."""

import csv
import json
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.notebooks import write_notebook

RUBRIC = """\
format: 1
name: tiny
title: A straight line
task: regression
data: {file: points.csv, target: y}
criteria:
  - {id: runs, title: Runs, points: 2, check: runs}
  - {id: gaps, title: Gaps, points: 3, check: missing_values}
  - {id: line, title: A line, points: 5, check: model, family: linear}
  - {id: essay, title: Essay, points: 10, check: manual}
"""

CARELESS = """\
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
points = pd.read_csv("points.csv")
# %%
train, test = train_test_split(points, random_state=0)
LinearRegression().fit(train[["x", "z"]], train["y"]).score(test[["x", "z"]], test["y"])
"""
"""Earns 7: it never looks for gaps."""

CAREFUL = CARELESS + "# %%\npoints.isna().sum()\n"
"""Earns 10, which is all but the essay."""


@dataclass
class Course:
    root: Path

    def __post_init__(self):
        self.rubric = self.root / "course" / "rubrics" / "tiny.yaml"
        self.data = self.root / "course" / "assignments" / "tiny" / "points.csv"
        self.submissions = self.root / "submissions"
        self.out = self.root / "out"

    def create(self):
        numbers = random.Random(0)
        pairs = [(numbers.random(), numbers.random()) for _ in range(60)]
        rows = [f"{x:.5f},{z:.5f},{3 * x - z + numbers.random():.5f}" for x, z in pairs]
        self.data.parent.mkdir(parents=True)
        self.data.write_text("\n".join(["x,z,y", *rows, ""]), encoding="utf-8")
        self.rubric.parent.mkdir()
        self.rubric.write_text(RUBRIC, encoding="utf-8")
        return self

    def hand_in(self, student, text):
        return write_notebook(self.submissions / f"{student}.ipynb", text)

    def download(self, name, work):
        """Turn to another folder of submissions, with these notebooks in it."""
        self.submissions = self.root / name
        for student, text in work.items():
            self.hand_in(student, text)
        return self

    def change_rubric(self, old, new):
        text = self.rubric.read_text(encoding="utf-8")
        assert old in text
        self.rubric.write_text(text.replace(old, new), encoding="utf-8")

    def write_marks(self, *rows):
        text = "\n".join(["student,criterion,points,comment", *rows, ""])
        (self.out / "marks.csv").write_text(text, encoding="utf-8")

    def grade(self, *, roster=None, prune=False, progress=None, jobs=2, **options):
        from grader.grading.batch import grade_class
        from grader.grading.options import Options

        return grade_class(
            self.submissions,
            self.rubric,
            self.out,
            Options(**options),
            jobs=jobs,
            roster=roster,
            prune=prune,
            progress=progress,
        )

    def result(self, student):
        return json.loads((self.out / "students" / student / "result.json").read_bytes())

    def report(self, student):
        return (self.out / "students" / student / "report.html").read_text(encoding="utf-8")

    def scores(self):
        return {student: row["score"] for student, row in gradebook(self.out).items()}


def gradebook(out):
    with (out / "gradebook.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def command(*arguments):
    return [sys.executable, "-m", "grader", *map(str, arguments)]


def grader(*arguments, **options):
    return subprocess.run(
        command(*arguments), capture_output=True, encoding="utf-8", timeout=600, **options
    )


def sandbox_flags():
    """What `grader grade` needs on this machine."""
    from grader.execution.protections import missing_sandbox

    return ["--no-sandbox"] if missing_sandbox() else []


def worksheet(path, *people):
    """Moodle's grading worksheet, from (number, name, status) of each participant."""
    header = (
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade),Feedback comments"
    )
    rows = [
        f"Participant {number},{name},{number}@example.org,{status},,20.00,Yes,-,-,"
        for number, name, status in people
    ]
    path.write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    return path
