"""A batch starts its slowest notebooks first."""

import json

import pytest

from grader.grading import durations
from grader.intake.reading import read_notebook
from grader.results.folder import OutputFolder

SEARCH = "GridSearchCV({}(), {{'a': [1, 2, 3], 'b': [{}]}}).fit(X, y)"


def guess(source="1", said="", **metadata):
    outputs = [{"output_type": "stream", "name": "stdout", "text": said}]
    cell = {"cell_type": "code", "source": source, "metadata": metadata, "outputs": outputs}
    content = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}).encode()
    return durations.guess(read_notebook(content, "a.ipynb"), content)


def test_the_code_tells_a_large_search_from_a_small_one():
    rising = [
        "Ridge().fit(X, y)",
        "RandomForestRegressor().fit(X, y)",
        SEARCH.format("Ridge", "1"),
        SEARCH.format("Ridge", "1, 2, None, 'x'"),
        SEARCH.format("RandomForestRegressor", "1, 2"),
        "RandomizedSearchCV(RandomForestRegressor(), grid, n_iter=100)",
    ]
    seconds = [guess(source) for source in rising]
    assert seconds == sorted(set(seconds))


@pytest.mark.parametrize(
    "saved",
    [
        {"said": "CPU times: 1 s\nWall time: 1min 30s\n"},
        {"said": "Fitting 5 folds for each of 1800 candidates, totalling 9000 fits"},
        {"executionInfo": {"elapsed": 90_000}},
        {"papermill": {"start_time": "2024-01-01T10:00:00", "end_time": "2024-01-01T10:01:30"}},
        {
            "execution": {
                "iopub.execute_input": "2024-01-01T10:00:00.5Z",
                "shell.execute_reply": "2024-01-01T10:01:30.5Z",
            }
        },
    ],
)
def test_saved_timings_are_believed(saved):
    assert guess(**saved) == pytest.approx(90, abs=0.1)


@pytest.mark.parametrize(
    "saved", [{"execution": 3}, {"executionInfo": {"elapsed": "nan"}}, {"executionInfo": [1]}]
)
def test_timings_that_make_no_sense_are_left_out(saved):
    assert guess(**saved) == guess() > 0


def test_measured_times_are_kept_for_the_present_students(tmp_path):
    folder = OutputFolder(tmp_path)
    folder.private.mkdir()
    durations.keep(folder, {"a": 1.0, "b": 2.0, "c": 3.0}, "abc")
    durations.keep(folder, {"a": 5.0}, "abd")
    assert durations.measured(folder) == {"a": 5, "b": 2}
    next(folder.private.glob("*.json")).write_text("{", encoding="utf-8")
    assert durations.measured(folder) == {}


def test_the_notebook_that_took_longest_last_time_starts_first(course, kernels):
    folder = OutputFolder(course.out)
    assert set(durations.measured(folder)) == {"ada", "bob"}
    durations.keep(folder, {"ada": 1.0, "bob": 50.0}, ["ada", "bob"])
    course.grade(jobs=1, cell_timeout=77)
    assert kernels.runs == ["bob.ipynb", "ada.ipynb"]
