"""A notebook that runs another is the work, however short it is."""

import json

import pytest

from grader.assignment.catalog import find_assignment
from grader.intake.choosing import Chooser


class Saved:
    """A notebook file, and the reader of such files."""

    def __init__(self, name="", source=""):
        self.name = self.path = name
        cell = {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}
        self.content = json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}).encode()

    def read(self, file, limit):
        return file.content


def chosen(name, source):
    helper = Saved("prepare.ipynb", "\n".join(f"x{n} = df.charges[{n}]" for n in range(20)))
    chooser = Chooser(find_assignment("insurance"))
    file, doubt = chooser.choose([helper, Saved(name, source + "\nfit()")], Saved(), False)
    return file.name, doubt


@pytest.mark.parametrize(
    "line",
    [
        "%run prepare.ipynb",
        '%run -i "./parts/prepare.ipynb"',
        "get_ipython().run_line_magic('run', 'prepare.ipynb')",
        "import import_ipynb\nfrom prepare import df",
    ],
)
def test_the_notebook_that_runs_the_other_is_graded(line):
    assert chosen("report.ipynb", line) == ("report.ipynb", None)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("report.ipynb", "# %run prepare.ipynb"),
        ("report.ipynb", "%run prepare.py"),
        ("Untitled.ipynb", "%run prepare.ipynb"),
    ],
)
def test_otherwise_the_larger_one_is(name, line):
    assert chosen(name, line)[0] == "prepare.ipynb"
