"""The check from inside a notebook: in the student's own kernel, and when it is graded."""

import json
import sys
from unittest import mock

import nbformat
import pytest
from nbclient import NotebookClient

import grader
from grader.intake.collect import single
from tests.notebooks import cells_of, write_notebook
from tests.releases.releasing import GOOD, make_course, released, variables

CELL = "%run .grader/check.py"
COLAB = """\
import json, sys, types
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab._message"] = types.SimpleNamespace(
    blocking_request=lambda kind, **options: {{"get_ipynb": {{"ipynb": json.loads({!r})}}}}[kind]
)"""


def shown_by(text, folder, **more):
    """The last cell's outputs in an ordinary kernel, like the one behind a student's editor."""
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(source) for _, source in cells_of(text)]
    NotebookClient(notebook, timeout=300).execute(cwd=str(folder), env=variables(**more))
    return notebook.cells[-1].outputs


def test_jupyter_shows_the_marks_of_the_notebook_that_asks(course, tmp_path):
    folder = released(course, "student", tmp_path / "homework")
    write_notebook(folder / "longer.ipynb", GOOD + "a = 1\nb = 2\nc = undefined")
    write_notebook(folder / "mine.ipynb", f"{GOOD}# %%\n{CELL}")
    (shown,) = shown_by(CELL, folder, JPY_SESSION_NAME="course/homework/mine.ipynb")
    assert "<h1>Score: 11 / 20</h1>" in shown.data["text/html"]
    assert "mine.ipynb" in shown.data["text/html"]
    assert list(folder.glob(".grader/grader/grading/__pycache__/checker.*"))  # Its own copy ran.


def test_in_colab_the_unsaved_notebook_is_checked_and_its_text_stays_text(course, tmp_path):
    text = GOOD + "# %%\nraise ValueError('<img src=x onerror=alert(1)>')"
    document = write_notebook(tmp_path / "on-screen.ipynb", text).read_text(encoding="utf-8")
    (folder := tmp_path / "content").mkdir()
    call = f"import grader\ngrader.self_check({str(course.rubric)!r})"
    (shown,) = shown_by(f"{COLAB.format(document)}\n# %%\n{call}", folder)
    assert "<h1>Score: 14 / 25</h1>" in shown.data["text/html"]
    assert "&lt;img" in shown.data["text/html"] and "<img" not in shown.data["text/html"]
    assert not list(folder.iterdir())


@pytest.mark.parametrize("reply", [None, {}, LookupError("too large")])
def test_when_colab_gives_no_notebook_no_other_is_marked(tmp_path, monkeypatch, capsys, reply):
    request = mock.Mock(side_effect=[reply])
    message = mock.Mock(blocking_request=request, MessageError=LookupError)
    monkeypatch.setitem(sys.modules, "google.colab", mock.Mock())
    monkeypatch.setitem(sys.modules, "google.colab._message", message)
    monkeypatch.chdir(tmp_path)
    grader.self_check("insurance")
    out, err = capsys.readouterr()
    assert not out and "nothing was checked" in err


@pytest.fixture(scope="module", params=[True, False], ids=["sandbox", "no sandbox"])
def checker(request, tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    with grader.Checker(course.rubric, sandbox=request.param) as checker:
        yield checker


CELLS = [
    CELL,
    '%run "/content/drive/My Drive/tiny/.grader/check.py" mine.ipynb',
    "import grader\ngrader.self_check()",
    "from grader import self_check\nself_check('tiny')",
    "import grader\nresult = grader.check('mine.ipynb', 'tiny')\nsaid = f'{result.score:.0f}'",
    "!grader check mine.ipynb",
    "!python -m grader check",
]


def test_a_graded_notebook_loses_nothing_by_keeping_the_cell(checker, tmp_path):
    plain = checker.check(write_notebook(tmp_path / "mine.ipynb", GOOD))
    path = write_notebook(tmp_path / "mine.ipynb", "\n# %%\n".join([GOOD, *CELLS]))
    document = json.loads(path.read_bytes())
    saved = {"text/html": "<td>Random forest</td><td>R2 0.85</td>", "text/plain": "Self-check"}
    document["cells"][4]["outputs"] = [{"output_type": "display_data", "data": saved}]
    path.write_text(json.dumps(document), encoding="utf-8")
    examined = checker.examine(single(path))
    assert examined.result == plain
    assert (plain.score, plain.errors, plain.flags) == (16, [], [])
    assert not [cell.outputs for cell in examined.cells[-len(CELLS) :] if cell.outputs]


def test_colabs_first_cell_costs_nothing(checker, tmp_path):
    text = f"!unzip -oq tiny.zip -d tiny\n%cd tiny\n# %%\n{GOOD}"
    result = checker.check(write_notebook(tmp_path / "mine.ipynb", text))
    assert (result.score, result.errors, result.flags) == (16, [], [])


def test_the_cell_is_not_work(checker, tmp_path):
    assert checker.check(write_notebook(tmp_path / "mine.ipynb", CELL)).score == 0


def test_a_students_own_script_and_own_grader_module_still_run(checker, tmp_path):
    (tmp_path / "grader.py").write_text("double = lambda x: x + x", encoding="utf-8")
    (tmp_path / "check.py").write_text("from grader import double", encoding="utf-8")
    text = "import grader\n%run check.py"
    result = checker.check(write_notebook(tmp_path / "mine.ipynb", text))
    assert result.errors == []
    assert [each.points for each in result.criteria if each.id == "double"] == [1.5]
