"""The files that a pytest criterion needs, and faults in them, found before any notebook runs."""

import pytest

import grader
from grader.assignment.catalog import criterion_files, find_assignment
from grader.errors import InputError
from grader.execution.pytest_bridge.driver import processes
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from tests.functions.course import write_course
from tests.notebooks import write_notebook

TEST = "def test_a(notebook):\n    assert notebook.a == 1\n"


def files_of(path):
    assignment = find_assignment(path)
    return {c.id: list(criterion_files(assignment, c)) for c in assignment.rubric.criteria}


def test_a_criterion_needs_its_tests_and_what_they_load(tmp_path):
    files = {
        "hw/test_open.py": "import numpy\nfrom helpers import close",
        "hw/test_secret.py": "import answers",
        "hw/helpers.py": "from kit import tools",
        "hw/kit/tools.py": "",
        "hw/answers.py": "",
        "hw/conftest.py": "",
        "hw/expected.csv": "",
    }
    criteria = {
        "open": "hw\\test_open.py::test_a",
        "secret": {"tests": ["./hw/test_secret.py"], "files": "hw/expected.csv", "hidden": True},
        "runs": {"check": "runs"},
    }
    assert files_of(write_course(tmp_path, files, criteria)) == {
        "open": ["hw/conftest.py", "hw/helpers.py", "hw/kit/tools.py", "hw/test_open.py"],
        "secret": ["hw/answers.py", "hw/conftest.py", "hw/expected.csv", "hw/test_secret.py"],
        "runs": [],
    }


def test_a_copy_of_a_built_in_rubric_keeps_its_tests(tmp_path):
    built_in = find_assignment("foundations").rubric_path
    (tmp_path / "mine.yaml").write_bytes(built_in.read_bytes())
    assert files_of(tmp_path / "mine.yaml") == files_of(built_in)


@pytest.mark.parametrize(
    ("visible", "said"),
    [
        ("test_secret.py::test_a", "put hidden tests in a file of their own"),
        ("test_importer.py", "import test_secret.py, which holds the hidden tests"),
        ("../test_outside.py", "inside the rubric's folder"),
        ("/tests/test_a.py", "inside the rubric's folder"),
        ("test_a", "FILE.py::TEST"),
        ("test_absent.py", "criterion 'open': there is no test_absent.py"),
    ],
)
def test_names_that_cannot_be_used(tmp_path, visible, said):
    files = {"test_secret.py": TEST, "test_importer.py": "from test_secret import *"}
    criteria = {"open": visible, "secret": {"tests": "test_secret.py", "hidden": True}}
    with pytest.raises(InputError, match=said):
        files_of(write_course(tmp_path, files, criteria))


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"test_hw.py": "def test_a(:"}, r"(?s)test_hw.py.*line 1.*SyntaxError"),
        ({"test_hw.py": TEST.replace("test_a", "test_ab")}, "matches no test.*has test_ab"),
        ({"test_hw.py": TEST.replace("notebook)", "notebok)")}, "line 2: the name 'notebook' is"),
        ({"test_hw.py": TEST.replace("notebook)", "notebook, rows)")}, "no fixture named 'rows'"),
        ({"test_hw.py": TEST, "conftest.py": "import no_such_package"}, "no_such_package"),
        ({"test_hw.py": "def test_a(notebook):\n    open('gone.csv')"}, "line 2: FileNotFound"),
    ],
)
def test_a_fault_in_the_tests_is_bad_input(tmp_path, files, said):
    loaded = LoadedAssignment(write_course(tmp_path, files, {"a": "test_hw.py::test_a"}), Options())
    with pytest.raises(InputError, match=said):
        loaded.load()


def test_a_test_that_never_ends_is_a_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "OWN_SECONDS", 0.2)
    files = {"test_hw.py": "def test_a():\n    while True: pass"}
    loaded = LoadedAssignment(
        write_course(tmp_path, files, {"a": {"tests": "test_hw.py", "seconds": 0.2}}), Options()
    )
    with pytest.raises(InputError, match=r"test_a: .* did not finish"):
        loaded.load()


def test_a_class_gets_no_marks_from_faulty_tests(tmp_path):
    rubric = write_course(tmp_path, {"test_hw.py": "import no_such_package"}, {"a": "test_hw.py"})
    write_notebook(tmp_path / "class" / "sample.ipynb", "a = 1")
    with pytest.raises(InputError, match="no_such_package"):
        grader.grade(tmp_path / "class", rubric, tmp_path / "out", sandbox=False, fork=False)
    assert not list(tmp_path.glob("out/students/*/result.json"))
