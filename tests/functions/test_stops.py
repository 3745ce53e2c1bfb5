"""A function that hangs or crashes costs its own tests, on every kind of kernel."""

import os

import pytest

import grader
from grader.grading.batch import grade_class
from grader.grading.options import Options
from tests.functions.course import by_id, one_each, passed, write_course
from tests.notebooks import write_notebook

NOTEBOOK = """
    import os
    import pandas as pd
    table = pd.DataFrame({"kind": ["a", "b", "a"], "x": [1, 2, 4]})
    def totals(frame):
        return frame.groupby("kind").x.sum()
    def hangs():
        while True: pass
    def crashes():
        os._exit(3)
"""
TESTS = """
    import pandas as pd, pytest

    @pytest.fixture(scope="module")
    def totals(notebook):
        return notebook.totals

    def test_a_before(notebook, totals):
        expected = pd.Series([5, 2], pd.Index(["a", "b"], name="kind"), name="x")
        pd.testing.assert_series_equal(totals(notebook.table), expected)
    def test_b_hangs(notebook):
        try:
            notebook.hangs()
        except BaseException:
            pass
    def test_c_crashes(notebook):
        notebook.crashes()
    def test_d_after(totals):
        assert totals(pd.DataFrame({"kind": ["c"], "x": [1]})).to_dict() == {"c": 1}
"""
FILES = {"test_hw.py": TESTS}
CRITERIA = one_each(TESTS) | {"b_hangs": {"tests": "test_hw.py::test_b_hangs", "seconds": 0.3}}


@pytest.fixture(scope="module")
def forked(mark):
    return mark(NOTEBOOK, FILES, CRITERIA)


def test_later_tests_get_their_chance(forked):
    assert passed(forked) == {"a_before", "d_after"}
    assert by_id(forked)["b_hangs"].message == "`hangs` ran for more than 0.3 seconds."
    assert by_id(forked)["c_crashes"].message == "`crashes` crashed Python."
    assert not forked.errors


def test_an_ordinary_kernel_of_an_older_python_gives_the_same(forked, tmp_path):
    """Without GRADER_TEST_OLD_PYTHON, the kernel is still an ordinary one."""
    result = grader.check(
        write_notebook(tmp_path / "answer.ipynb", NOTEBOOK),
        write_course(tmp_path, FILES, CRITERIA),
        python=os.environ.get("GRADER_TEST_OLD_PYTHON"),
        fork=False,
        sandbox=False,
    )
    assert result.criteria == forked.criteria


def test_a_cell_that_kills_the_kernel_keeps_its_functions(mark):
    notebook = """
        import os
        first = 1
        # %%
        %config InlineBackend.figure_format = "png"
        STEP = 1
        def second(): return first + STEP
        os._exit(1)
        # %%
        third = second() + 1
        # %%
        1 / 0
        def fourth(): return 4
    """
    tests = """
        def test_kept(notebook):
            assert (notebook.first, notebook.second(), notebook.third) == (1, 2, 3)
        def test_never_defined(notebook):
            assert notebook.fourth() == 4
    """
    result = mark(notebook, {"test_hw.py": tests}, one_each(tests))
    assert [(error.cell, error.kind) for error in result.errors] == [(2, "died")]
    assert passed(result) == {"kept"}


def test_a_test_with_no_time_left_to_run_does_not_pass(mark):
    notebook = "import os, time\ntime.sleep(0.3)\ndef crashes(): os._exit(1)"
    tests = """
        import pytest
        @pytest.mark.parametrize("n", range(12))
        def test_a(notebook, n):
            notebook.crashes()
        def test_b():
            pass
    """
    result = mark(notebook, {"test_hw.py": tests}, one_each(tests), limits={"notebook_seconds": 1})
    assert (result.score, by_id(result)["b"].status) == (0, "review")


def test_a_class_is_run_again_for_new_tests_and_not_for_new_points(foundations, tmp_path):
    for name, value in (("one", 1), ("two", 2)):
        write_notebook(tmp_path / "class" / f"sample-{name}.ipynb", f"answer = {value}")

    def grade(answer, points):
        files = {"test_hw.py": f"def test_a(notebook):\n    assert notebook.answer == {answer}"}
        rubric = write_course(tmp_path, files, {"a": {"tests": "test_hw.py", "points": points}})
        graded = grade_class(tmp_path / "class", rubric, tmp_path / "out", Options(), jobs=1)
        return [result.score for result in graded.results], len(graded.ran)

    assert grade(1, 10) == ([10, 0], 2)
    assert grade(1, 5) == ([5, 0], 0)
    assert grade(2, 5) == ([0, 5], 2)
