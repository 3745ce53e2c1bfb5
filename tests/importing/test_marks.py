"""Imported assignments give the points that their own tool's rules give."""

import contextlib
import json
import shutil

import pytest
import yaml

from grader import Checker, check, grade
from grader.assignment.catalog import find_assignment
from grader.errors import InputError
from grader.importing.importer import import_assignment
from grader.intake.collect import single
from grader.releases.contents import contents_of
from tests.importing import sources
from tests.importing.sources import cell, code, edited, write


class Course:
    def __init__(self, folder, source):
        self.folder = folder
        self.imported = import_assignment(source, "hw", course=folder)
        self.rubric = folder / "rubrics" / "hw.yaml"
        self.checker = Checker(self.rubric)

    def cells(self, path):
        return json.loads((self.folder / path).read_bytes())["cells"]

    def check(self, cells):
        result = self.checker.check(write(self.folder / "work" / "work.ipynb", cells))
        assert result.status == "graded", result.message
        return result

    def points(self, cells):
        return points(self.check(cells))

    def released(self, *, hidden=False):
        files = contents_of(find_assignment(self.rubric), None, hidden=hidden).files
        return files, b"".join(files.values())


def points(result):
    return {each.id: each.points for each in result.criteria if not each.manual}


@contextlib.contextmanager
def course_of(folder, source):
    course = Course(folder / "course", source)
    with course.checker:
        yield course


@pytest.fixture(scope="module")
def nbgrader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbgrader")
    write(folder / "ps" / "one.ipynb", sources.PART_ONE)
    write(folder / "ps" / "two.ipynb", sources.PART_TWO)
    (folder / "ps" / "data").mkdir()
    (folder / "ps" / "data" / "days.txt").write_text("3 5 8")
    with course_of(folder, folder / "ps") as course:
        yield course


@pytest.fixture(scope="module")
def otter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    (folder / "helper.py").write_text("START = 10")
    with course_of(folder, write(folder / "hw.ipynb", sources.MASTER)) as course:
        yield course


FULL = {"converts": 2, "one-counts": 1, "greets": 1, "two-counts": 2}


def test_nbgraders_reference_earns_all_and_its_starter_nothing(nbgrader):
    assert nbgrader.imported.rubric.max_score == 10
    result = nbgrader.check(nbgrader.cells("reference/hw.ipynb"))
    assert (points(result), result.flags, result.errors) == (FULL, [], [])
    assert nbgrader.points(nbgrader.cells("assignments/hw/starter.ipynb")) == dict.fromkeys(FULL, 0)


def test_hidden_tests_and_partial_credit_count(nbgrader):
    work = edited(nbgrader.cells("reference/hw.ipynb"), "c + 273", "273")
    result = nbgrader.check(edited(work, "['Mon', 'Tue']", "['Mon']"))
    assert points(result) == FULL | {"converts": 0, "two-counts": 1}
    assert "4040" not in result.model_dump_json()


def test_the_instructors_cells_replace_the_students(nbgrader):
    work = edited(
        nbgrader.cells("reference/hw.ipynb"), "n = len(readings)", "n = len(readings) + 1"
    )
    work = edited(edited(work, "assert_equal(n, 3)", "pass"), ".split()", ".split()[:2]")
    assert nbgrader.points(work) == FULL | {"one-counts": 0}


def test_a_test_whose_cell_is_gone_still_runs_in_its_place(nbgrader):
    cells = nbgrader.cells("reference/hw.ipynb")
    kept = [each for each in cells if not each["metadata"].get("nbgrader", {}).get("grade")]
    assert nbgrader.points([each | {"metadata": {}} for each in kept]) == FULL


def test_the_note_on_what_a_notebook_can_read_is_true(nbgrader):
    notes = " ".join(nbgrader.imported.notes)
    assert "while it is graded: `greets`." in notes
    assert "No notebook can read the hidden tests of `converts`." in notes
    # A notebook that keeps all the code that is compiled in its kernel.
    spy = (
        "import sys\nseen = []\n"
        "sys.addaudithook(lambda event, given: event == 'compile' and seen.append(str(given[0])))"
    )
    tell = "print([any(a + b in text for text in seen) for a, b in (('43', '13'), ('Sam', 'ple'))])"
    starter = nbgrader.cells("assignments/hw/starter.ipynb")
    work = edited(starter[:10], "raise NotImplementedError()", "kelvin = lambda c: c + 273")
    path = write(nbgrader.folder / "work" / "one.ipynb", [code(spy), *work, code(tell)])
    examined = nbgrader.checker.examine(single(path))
    assert points(examined.result)["converts"] == 2
    assert examined.facts.cells[-1].output == "[False, True]"


def test_a_class_may_hand_in_the_notebooks_apart(nbgrader, tmp_path):
    write(tmp_path / "class" / "sample-one" / "one.ipynb", sources.PART_ONE)
    write(tmp_path / "class" / "sample-one" / "two.ipynb", sources.PART_TWO)
    write(tmp_path / "class" / "sample-two" / "renamed.ipynb", sources.PART_TWO)
    both, half = grade(tmp_path / "class", nbgrader.rubric, tmp_path / "out", jobs=1)
    assert points(both) == FULL
    assert "several-notebooks" not in [flag.kind for flag in both.flags]
    assert points(half) == dict.fromkeys(FULL, 0) | {"two-counts": 2}
    assert "one.ipynb was not among" in half.criteria[0].message
    pages = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*.html"))
    assert b"kelvin" in pages
    assert b"4040" not in pages


def test_a_hidden_test_that_cannot_import_stops_grading_and_fails_nobody(nbgrader, tmp_path):
    copy = shutil.copytree(nbgrader.folder, tmp_path / "course")
    files = sorted((copy / "rubrics" / "hw").glob("*.hidden.yaml"))
    file = next(each for each in files if "outside: true" in each.read_text("utf-8"))
    tests = yaml.safe_load(file.read_bytes())
    next(case for case in tests["cases"] if case.get("outside"))["imports"] = "import nmupy"
    file.write_text(yaml.safe_dump(tests), "utf-8")
    with pytest.raises(InputError, match="No module named 'nmupy'"):
        check(copy / "reference" / "hw.ipynb", copy / "rubrics" / "hw.yaml")


def test_a_release_has_side_files_but_no_solution_or_hidden_test(nbgrader):
    files, everything = nbgrader.released()
    assert files["assignments/hw/data/days.txt"] == b"3 5 8"
    for secret in (b"4040", b"c + 273", b"absolute", b"One for names", b"assert_called"):
        assert secret not in everything
    assert b"4040" in nbgrader.released(hidden=True)[1]


def test_otters_points_are_shared_among_its_tests(otter):
    reference = otter.cells("reference/hw.ipynb")
    assert otter.imported.rubric.max_score == 7
    assert otter.points(reference) == {"q1": 4, "q2": 1}
    wrong = edited(edited(reference, "2 * x", "min(2 * x, 9)"), "START + ", "1 + ")
    assert otter.points(wrong) == {"q1": 2.5, "q2": 0}
    assert otter.points(otter.cells("assignments/hw/starter.ipynb")) == {"q1": 0, "q2": 0}


def test_a_value_too_large_for_an_outside_test_is_for_review_and_a_missing_one_fails(otter):
    large = "def double(x):\n    return np.full(5_000_000, 2.0 * x) if x > 9 else 2 * x"
    works = [[code(f"import numpy as np\n{work}")] for work in (large, "twice = 2")]
    assert [otter.check(work).criteria[0].status for work in works] == ["review", "failed"]


def test_a_manual_answer_is_found_in_otters_own_copy(otter):
    asked = cell("markdown", "<!-- BEGIN QUESTION -->\n\n**A question.**")
    result = otter.check([code("x = 1"), asked, cell("markdown", "It grows."), code("x")])
    assert list(result.criteria[2].cells) == [2, 3]


def test_otters_import_names_what_it_leaves_and_hands_out_no_secret(otter):
    assert "do not carry over: plug-ins" in " ".join(otter.imported.notes)
    assert not any(secret in otter.released()[1] for secret in (b"4040", b"2 * x", b"It doubles"))


def test_a_distributed_notebook_runs_without_otter(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "q2.py").write_text(sources.FUNCTION_TESTS)
    metadata = {"otter": {"tests": {"q1": sources.OK_TEST}}}
    with course_of(tmp_path, write(tmp_path / "lab.ipynb", sources.DISTRIBUTED, **metadata)) as lab:
        work = edited(sources.DISTRIBUTED, "total = ...", "total = 1 + 2 + 3")
        result = lab.check(edited(work, "    ...", "    return a + b"))
        assert (points(result), result.errors) == ({"q1": 1, "q2": 3}, [])
        assert lab.points(edited(work, "    ...", "    return 3")) == {"q1": 1, "q2": 1}
        assert b"4040" not in lab.released()[1]
