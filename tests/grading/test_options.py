import pytest

import grader
from grader.assignment.rubric import Limits
from grader.grading.options import Options

RUBRIC = Limits(cell_seconds=10, notebook_seconds=100, memory_mb=1000)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (Options(), (10, 100, 1000)),
        (Options(cell_timeout=500, memory=2000), (500, 500, 2000)),
        (Options(max_notebook_seconds=60, max_memory_mb=600), (10, 60, 600)),
        (Options(max_notebook_seconds=600, max_memory_mb=6000), (10, 100, 1000)),
    ],
)
def test_options_replace_the_rubrics_limits_and_ceilings_only_lower_them(options, expected):
    limits = options.limits(RUBRIC)
    assert (limits.cell_seconds, limits.notebook_seconds, limits.memory_mb) == expected


@pytest.mark.parametrize(
    ("keywords", "name"), [({"cell_timeout": 0}, "cell timeout"), ({"memory": -1}, "memory limit")]
)
def test_an_impossible_limit_is_named(keywords, name):
    with pytest.raises(grader.InputError, match=name):
        grader.Checker("foundations", **keywords)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="sandboxed"):
        grader.Checker("foundations", sandboxed=False)
