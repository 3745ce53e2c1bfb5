"""When a notebook is run without the data's empty last column. The runs here are made up."""

import pytest

from grader.environments.empty_column import run_on_authors_copy
from grader.execution.job import Job
from grader.execution.run import Run
from tests.environments.test_choosing import SHOWN, error, notebook

FAILED = {"output_type": "error", "ename": "ValueError", "evalue": "Input X contains NaN."}


def files_given(content, saved, fails_without=False):
    """The data of each run, and the run that is kept."""
    given = []

    def run_job(job):
        given.append(job.data_files["data.csv"])
        fails = fails_without or len(given) == 1
        return Run(cells=[], errors=[error("ValueError: Input X contains NaN.")] * fails)

    job = Job(notebook("model.fit(X, y)", saved=saved), {}, {"data.csv": content})
    return given, run_on_authors_copy(job, run_job)


@pytest.mark.parametrize(
    ("content", "without"),
    [
        (b"a,b,\n1,2\n3,\n", b"a,b\n1,2\n3,\n"),
        (b"a,b,\r\n1,2,\r\n3,,", b"a,b\r\n1,2\r\n3,"),
    ],
)
def test_an_author_who_never_saw_the_empty_column_runs_without_it(content, without):
    given, run = files_given(content, SHOWN)
    assert (given, run.errors) == ([content, without], [])
    assert "empty column" in run.notes[0].message


@pytest.mark.parametrize(
    ("content", "saved"),
    [
        (b"a,b,\n1,2\n", None),
        (b"a,b,\n1,2\n", FAILED),
        (b"a,b,\n1,2\n", {**SHOWN, "text": "Unnamed: 2    1"}),
        (b"a,b,\n1,2,3\n", SHOWN),
        (b"a,b\n1,\n", SHOWN),
    ],
)
def test_any_other_notebook_keeps_the_file_and_its_error(content, saved):
    given, run = files_given(content, saved)
    assert (given, len(run.errors)) == ([content], 1)


def test_the_first_run_is_kept_when_the_column_was_not_the_cause():
    given, run = files_given(b"a,b,\n1,2\n", SHOWN, fails_without=True)
    assert (len(given), run.notes) == (2, [])
