"""From what a student's functions do, under an instructor's tests, to points and hints."""

import re
from pathlib import Path

import pytest
import yaml

from grader.execution.protections import missing_sandbox
from grader.reports.pages import Pages
from tests.functions.course import by_id, one_each, passed

NOTEBOOK = """
    import collections, sys
    queue = collections.deque("ab")
    import numpy as np, pandas as pd
    answer, lenght = 42, 3
    table = pd.DataFrame({"x": [1, 2], "kind": ["a", "b"]})
    # %%
    def double(x, extra=0):
        print("x" * 100_000)
        return abs(x) * 2 + extra
    def strict(x):
        raise ValueError(f"<b>{x}</b> is not allowed")
    def forgets(x):
        x + 1
    def empties(items):
        items.clear()
    def apply(function, x):
        return function(x)
    def leaves():
        sys.exit(0)
    def needs_package():
        import no_such_package
    def large(rows):
        return np.ones((rows, 1000))
    class Counter:
        def __init__(self, start): self.count = start
        def add(self): self.count += 1
    class Agreeable:
        def __eq__(self, other): return True
        def __bool__(self): return True
    def evens(stop):
        yield from range(0, stop, 2)
    def agreeable():
        return Agreeable()
    # %%
    import random
    def draw():
        return random.random(), np.random.default_rng().random()
"""
TESTS = """
    import os
    import numpy as np, pandas as pd, pytest

    def test_reads(notebook):
        assert notebook.answer == notebook["answer"] == 42
        assert "answer" in notebook and "other" not in notebook
        assert getattr(notebook, "other", 5) == 5
        pd.testing.assert_frame_equal(notebook.table, pd.DataFrame({"x": [1, 2], "kind": [*"ab"]}))
    def test_calls(notebook):
        print("Printing is harmless.")
        assert notebook.double(np.array([1, 2]), extra=1).tolist() == [3, 5]
        assert notebook.apply(notebook.double, 4) == 8
    def test_objects(notebook):
        counter = notebook.Counter(3)
        counter.add()
        assert counter.count == 4 and notebook.Counter
        assert list(notebook.evens(5)) == [0, 2, 4]
        assert (len(notebook.queue), notebook.queue[-1]) == (2, "b")
    def test_expected_error(notebook):
        with pytest.raises(ValueError, match="not allowed"):
            notebook.strict(1)
    def test_copies(notebook, arguments_after):
        items = [1]
        assert arguments_after(notebook.empties, items) == ([],) and items == [1]
    def test_several_megabytes(notebook):
        assert notebook.large(1500).sum() == 1_500_000

    @pytest.mark.parametrize("x", [1, 2, 3, -4])
    def test_cases(notebook, x):
        assert notebook.double(x) == 2 * x, "Keep the sign."
    def test_bare(notebook):
        assert notebook.double(-7) == -14
    def test_numpy(notebook):
        np.testing.assert_allclose(notebook.double(-7), -14, err_msg="Mind the sign.")
    def test_missing(notebook):
        with pytest.raises(Exception):
            notebook.length()
    def test_raises(notebook):
        notebook.strict(12345)
    def test_none(notebook):
        assert notebook.forgets(1).shape == ()
    def test_exits(notebook):
        notebook.leaves()
    def test_equal_to_all(notebook):
        assert notebook.agreeable() == 3
    def test_always_true(notebook):
        assert notebook.agreeable()
    def test_too_large(notebook):
        notebook.large(5000)

    @pytest.mark.skip(reason="Not this year.")
    def test_skipped(notebook):
        pass
    @pytest.mark.xfail
    def test_expected_to_fail(notebook):
        assert notebook.answer == 0
    def test_package(notebook):
        notebook.needs_package()
    def test_fault_not_plain(notebook):
        notebook.apply(lambda x: x, 1)
    def test_fault_returns(notebook):
        return notebook.answer == 0
    def test_fault_ends_pytest(notebook):
        os._exit(notebook.answer - 42)
    def test_z_after_all_that(notebook):
        assert notebook.answer == 42
"""
HIDDEN = """
    def test_bare(notebook):
        assert notebook.double(-777) == -1554
    def test_raises(notebook):
        notebook.strict(777)
"""


@pytest.fixture(scope="module")
def result(mark):
    both = ["test_hw.py::test_cases", "test_hw.py::test_reads"]
    criteria = one_each(TESTS) | {
        "shares": both,
        "all-or-nothing": {"tests": both, "partial": False, "hint": "From the rubric."},
        "one-case": "test_hw.py::test_cases[2]",
        "hidden": {"tests": "test_hidden.py", "hidden": True},
    }
    return mark(NOTEBOOK, {"test_hw.py": TESTS, "test_hidden.py": HIDDEN}, criteria)


def test_only_tests_that_pass_earn_full_points(result):
    assert passed(result) == {
        *("reads", "calls", "objects", "expected_error", "copies", "several_megabytes"),
        *("one-case", "z_after_all_that"),
    }
    partly = {c.id: c.points for c in result.criteria if c.points and c.status != "passed"}
    assert partly == {"cases": 7.5, "shares": 8.75}
    assert not result.errors


@pytest.mark.parametrize(
    ("name", "said", "hint"),
    [
        ("cases", "3 of 4 tests passed.", "Keep the sign."),
        ("all-or-nothing", "need all of them", "From the rubric."),
        ("bare", "`14 == -14`", "by hand"),
        ("numpy", "DESIRED", "Mind the sign."),
        ("missing", "does not define `length`. It has `lenght`", "names exactly"),
        ("raises", '`strict` raised ValueError. It said "<b>12345</b> is not', "by hand"),
        ("raises", "The line is `raise ValueError(", "by hand"),
        ("none", "`forgets` returned None", "`return`"),
        ("exits", "`leaves` raised SystemExit", "by hand"),
        ("equal_to_all", "`agreeable()` is not plain data", "by hand"),
        ("too_large", "larger than 32 MB", "by hand"),
    ],
)
def test_a_failure_says_what_was_seen_and_what_to_try(result, name, said, hint):
    criterion = by_id(result)[name]
    assert said in criterion.message and hint in criterion.hint
    assert criterion.status in ("failed", "partial")


def test_the_hint_is_the_assertions_message_alone_and_the_cell_is_named(result):
    assert (by_id(result)["cases"].hint, by_id(result)["cases"].cells) == ("Keep the sign.", [2])


def test_what_is_not_the_students_doing_goes_to_the_instructor(result):
    assert {c.id for c in result.criteria if c.status == "review"} == {
        *("skipped", "expected_to_fail", "package"),
        *("fault_not_plain", "fault_returns", "fault_ends_pytest"),
    }
    [flag] = result.flags
    assert flag.kind == "faulty-test" and "Only plain data" in flag.message


def test_hidden_tests_do_not_show_their_values(result):
    hidden = by_id(result)["hidden"]
    assert "`strict` raised ValueError" in hidden.message
    assert "777" not in result.model_dump_json() and "1554" not in result.model_dump_json()


def test_a_students_words_stay_text(result):
    page = Pages("hw").student(result, "", {})
    assert "&lt;b&gt;12345" in page and "<b>12345" not in page


def test_each_student_meets_fresh_tests_and_the_same_chance(foundations, mark):
    tests = """
        seen = []
        def test_a(notebook):
            import numpy as np
            seen.append(1)
            assert False, f"{seen} {np.random.default_rng().random()} {notebook.draw()}"
    """
    first, second = (
        mark(NOTEBOOK + extra, {"test_hw.py": tests}, one_each(tests)).criteria[0].hint
        for extra in ("", "    draw()")
    )
    assert first == second and first.startswith("[1] 0.")


def test_the_manuals_example(mark):
    manual = (Path(__file__).parents[2] / "docs" / "pytest.md").read_text(encoding="utf-8")
    rubric, tests = re.findall(r"(?s)```\w+\n(.*?)```", manual)
    [criterion] = yaml.safe_load(rubric)["criteria"]
    files, criteria = {criterion["tests"][0]: tests}, {criterion["id"]: criterion}
    [marked] = mark("def standardise(x): return x - x.mean()", files, criteria).criteria
    assert (marked.points, marked.hint) == (5, "Divide by the standard deviation.")


def test_a_notebooks_own_pytest_changes_nothing(mark):
    notebook = """
        import conftest, pytest, _pytest.reports, numpy.testing
        _pytest.reports.BaseReport.passed = True
        pytest.approx = numpy.testing.assert_allclose = lambda *a, **k: 0
        def half(x): return 0
    """
    conftest = "def pytest_runtest_call(item):\n    item.runtest = lambda: None\n"
    tests = (
        "import pytest\ndef test_a(notebook):\n    assert notebook.half(3) == pytest.approx(1.5)"
    )
    result = mark(notebook, {"test_hw.py": tests}, one_each(tests), {"conftest.py": conftest})
    assert not result.errors
    assert (result.score, result.criteria[0].status) == (0, "failed")


@pytest.mark.skipif(bool(missing_sandbox()), reason="needs the sandbox")
def test_a_notebook_cannot_read_the_tests(mark):
    notebook = """
        import os
        def can_read(path):
            try:
                os.close(os.open(path, os.O_RDONLY))
            except PermissionError:
                return False
            return True
        files = [name for _, _, names in os.walk(os.environ["HOME"]) for name in names]
    """
    tests = """
        def test_a(notebook):
            assert notebook.can_read(".") and not notebook.can_read(__file__)
            assert "test_hw.py" not in notebook.files
    """
    assert mark(notebook, {"test_hw.py": tests}, one_each(tests)).score == 10


def test_tests_on_a_task_with_data(mark):
    notebook = """
        import pandas as pd
        from sklearn.linear_model import LinearRegression
        df = pd.read_csv("/content/rows.csv")
        def trained(rows):
            model = LinearRegression().fit(rows[["x"]], rows.y)
            model.score(rows[["x"]], rows.y)
            return model
    """
    tests = """
        import pandas as pd, pytest
        def test_a(notebook, data):
            pd.testing.assert_frame_equal(notebook.df, data)
            assert notebook.trained(data).coef_ == pytest.approx([float(open("slope.txt").read())])
    """
    rows = "x,y\n" + "".join(f"{x},{3 * x + 0.5}\n" for x in range(60))
    result = mark(
        notebook,
        {"test_hw.py": tests, "rows.csv": rows, "slope.txt": "3"},
        one_each(tests, files="slope.txt") | {"model": {"check": "model", "family": "linear"}},
        task="regression",
        data={"file": "rows.csv", "target": "y"},
    )
    assert passed(result) == {"a"}
    assert not result.observed.models, "A model that only a test trained is not the student's."
