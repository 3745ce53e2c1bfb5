import os
import shutil
import time

import pytest

from grader.definitions.registry import Plugin
from grader.enrolment.collection import collect
from grader.environments.choosing import furthest_run
from grader.environments.executor import chosen_again
from grader.execution.environment import find_environment
from grader.execution.job import Job
from grader.execution.run import CellError, Libraries, Run
from grader.grading import marking, pipeline, reuse, student
from grader.grading.checker import Checker
from grader.grading.loaded_assignment import LoadedAssignment
from grader.grading.options import Options
from grader.grading.plan import plan
from grader.grading.reuse import Keys
from grader.intake.notebook import Cell, Notebook
from grader.reports.pages import Pages
from grader.results.folder import OutputFolder
from tests.grading.course import CAREFUL, CARELESS, contents
from tests.notebooks import write_notebook


@pytest.fixture
def gathered(monkeypatch):
    """The notebooks whose facts were worked out afresh."""
    names, gather = [], marking.gather

    def counting(notebook, *rest):
        names.append(notebook.name)
        return gather(notebook, *rest)

    monkeypatch.setattr(marking, "gather", counting)
    return names


def test_an_unchanged_rerun_starts_no_fork_server_and_changes_nothing(course, kernels, gathered):
    before = contents(course.out)
    graded = course.grade()
    assert (kernels.starts, gathered, graded.reused) == (0, [], 2)
    assert contents(course.out) == before


def test_new_points_only_rescore(course, kernels, gathered, monkeypatch):
    monkeypatch.setattr(student, "render_notebook", None)
    report = course.report("ada")
    course.change_rubric("points: 3", "points: 4.5")
    course.grade()
    assert (kernels.starts, gathered) == (0, [])
    assert course.scores() == {"ada": "11.5", "bob": "7", "cyd": ""}
    assert course.report("ada") != report
    assert "LinearRegression" in course.report("ada")


def test_a_new_handout_has_facts_gathered_again_without_a_run(course, kernels, gathered):
    (course.data.parent / "README.md").write_text("Fit a line.", encoding="utf-8")
    course.grade()
    assert (kernels.starts, sorted(gathered)) == (0, ["ada.ipynb", "bob.ipynb"])
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": ""}


@pytest.mark.parametrize(("folder", "runs"), [("checks", 0), ("runtime", 2)])
def test_a_change_to_the_grader_redoes_what_it_touches(
    course, kernels, gathered, monkeypatch, folder, runs
):
    real = reuse.code_digest
    monkeypatch.setattr(
        reuse, "code_digest", lambda *those: "new" if folder in those or not those else real(*those)
    )
    course.grade()
    assert (len(kernels.runs), len(gathered)) == (runs, 2)


def test_a_new_version_of_a_plugin_has_facts_gathered_again(course, kernels, gathered, monkeypatch):
    for version in ("1", "1", "2"):
        monkeypatch.setattr(reuse, "installed_plugins", lambda v=version: [Plugin("own", v, None)])
        course.grade()
    assert (kernels.starts, len(gathered)) == (0, 4)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("evidence/errors/rules.yaml", True),
        ("errors.py", True),
        ("evidence/__pycache__/facts.pyc", False),
        ("evidence/.DS_Store", False),
        ("builtin/rubrics/insurance.yaml", False),
    ],
)
def test_the_code_digest_covers_data_files_but_no_course(tmp_path, monkeypatch, name, counts):
    monkeypatch.setattr(reuse, "_PACKAGE", tmp_path)
    digests = []
    for path in (tmp_path / "evidence" / "__init__.py", tmp_path / name):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("1", encoding="utf-8")
        digests.append(reuse.code_digest.__wrapped__())
    assert (digests[0] != digests[1]) == counts


@pytest.mark.parametrize("options", [{"cell_timeout": 99}, {"memory": 3000}, {"sandbox": False}])
def test_other_conditions_run_everything_again(course, options):
    assert course.grade(**options).ran == {"ada", "bob"}


def test_other_packages_run_everything_again(course, monkeypatch):
    from dataclasses import replace

    find = pipeline.find_environment
    monkeypatch.setattr(pipeline, "find_environment", lambda *a: replace(find(*a), fingerprint="x"))
    assert course.grade().ran == {"ada", "bob"}


def test_other_data_runs_everything_again(course):
    with course.data.open("a", encoding="utf-8") as data:
        data.write("0.5,0.5,1.5\n")
    assert course.grade().ran == {"ada", "bob"}


def test_a_replaced_submission_alone_is_run_and_its_old_run_is_dropped(course):
    stored = len(list((course.out / ".grader" / "store").iterdir()))
    course.hand_in("bob", CAREFUL)
    assert course.grade().ran == {"bob"}
    assert course.scores()["bob"] == "10"
    assert len(list((course.out / ".grader" / "store").iterdir())) == stored


def test_a_changed_file_beside_the_notebook_counts(course):
    write_notebook(course.submissions / "dee" / "work.ipynb", CAREFUL + "# %%\nimport helper")
    helper = course.submissions / "dee" / "helper.py"
    helper.write_text("1 / 0", encoding="utf-8")
    course.grade()
    assert course.scores()["dee"] == "8"
    helper.write_text("1 / 1", encoding="utf-8")
    assert course.grade().ran == {"dee"}
    assert course.scores()["dee"] == "10"


def test_a_removed_or_spoilt_submission_leaves_no_mark(course):
    (course.submissions / "ada.ipynb").unlink()
    (course.submissions / "bob.ipynb").write_bytes(b"")
    course.grade(prune=True)
    assert course.scores() == {"bob": "", "cyd": ""}
    assert course.result("bob")["score"] is None
    assert not [name for name in contents(course.out) if "ada" in name or "/store/" in name]
    assert "students/ada" not in (course.out / "index.html").read_text(encoding="utf-8")


def test_damaged_stores_are_made_again(course):
    before = course.report("ada")
    for path in (course.out / ".grader").glob("*/*"):
        path.write_bytes(path.read_bytes()[:-30])
    assert course.grade().ran == {"ada", "bob"}
    assert course.scores() == {"ada": "10", "bob": "7", "cyd": ""}
    assert course.report("ada") == before


def test_long_work_starts_first_and_the_fork_server_before_the_data(course):
    class Executor:
        def start(self):
            self.data_was_loaded = "dataset" in vars(loaded)

    course.hand_in("amy", CARELESS)
    course.hand_in("zed", CARELESS + "GridSearchCV(model, grid)")
    loaded, kernels = LoadedAssignment(course.rubric, Options()), Executor()
    with collect(course.submissions, loaded.assignment) as found:
        keys = Keys(loaded, find_environment(None, None))
        tasks = plan(found.submissions, keys, [], kernels, {})
    assert [task.submission.student for task in tasks] == ["cyd", "zed", "ada", "amy", "bob"]
    assert kernels.data_was_loaded is False


def test_a_change_to_text_alone_runs_nothing_and_is_marked_as_a_fresh_run(
    course, kernels, tmp_path
):
    code = CARELESS + "# %%\ndef fail():\n    return missing\n# %%\nfail()\n"
    course.hand_in("bob", code)
    course.grade()
    kernels.runs.clear()
    course.hand_in("bob", "# %% md\nA title\n# %%\n" + code + "# %% md\nThe line is best.\n")
    assert (course.grade().ran, kernels.runs) == (set(), [])
    result, report = course.result("bob"), course.report("bob")
    assert "The line is best." in report
    shutil.rmtree(course.out / ".grader" / "store")
    assert "bob" in course.grade().ran
    assert (course.result("bob"), course.report("bob")) == (result, report)


@pytest.fixture
def rendered(course, monkeypatch):
    """The pages that are rendered from now on. The class has been graded where it now lies."""
    course.grade()
    pages, student, index = [], Pages.student, Pages.index
    monkeypatch.setattr(Pages, "index", lambda *given: pages.append("index") or index(*given))
    monkeypatch.setattr(
        Pages, "student", lambda *given: pages.append(given[1].student) or student(*given)
    )
    return pages


def test_an_unchanged_class_is_not_rendered_again(course, rendered):
    before, results = contents(course.out), course.grade().results
    assert rendered == ["cyd"]  # Unreadable work has no stored run to vouch for it.
    assert contents(course.out) == before
    assert results == OutputFolder(course.out).results()


@pytest.mark.parametrize(
    "name",
    [
        "students/ada/report.html",
        "students/ada/result.json",
        ".grader/records/ada.json",
        ".grader/published.json",
        "index.html",
        "gradebook.csv",
    ],
)
def test_a_missing_or_damaged_file_is_mended(course, rendered, name):
    path = course.out / name
    content, times = path.read_bytes(), path.stat()
    time.sleep(0.02)  # A file's times are coarse.
    path.write_bytes(content[::-1])
    if os.name == "posix":
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    for _ in range(2):
        course.grade()
        assert path.read_bytes() == content
        path.unlink()


def test_marks_a_title_a_template_and_the_code_show_in_an_unchanged_class(
    course, rendered, monkeypatch
):
    def pages():
        course.grade()
        return course.report("ada"), (course.out / "index.html").read_text(encoding="utf-8")

    marks = "student,criterion,points,comment\nada,essay,8.25,\n"
    (course.out / "marks.csv").write_text(marks, encoding="utf-8")
    assert all("18.25" in page for page in pages())
    assert "bob" not in rendered
    course.change_rubric("A straight line", "A new title")
    assert all("A new title" in page for page in pages())
    (templates := course.root / "course" / "templates").mkdir()
    for colour in ("tomato", "orchid"):
        (templates / "course.css").write_text(f"p {{ color: {colour} }}", encoding="utf-8")
        assert all(colour in page for page in pages())
    rendered.clear()
    real = reuse.code_digest
    monkeypatch.setattr(reuse, "code_digest", lambda *those: real(*those) if those else "new")
    pages()
    assert sorted(rendered) == ["ada", "bob", "cyd", "index"]


def test_the_choice_of_libraries_is_made_again_for_new_saved_outputs():
    def notebook(*outputs):
        cells = [Cell(number=1, kind="code", source="df.append(row)", outputs=list(outputs))]
        return Notebook(name="sample.ipynb", cells=cells)

    def run_on(name):
        message = "'DataFrame' object has no attribute 'append'"
        error = CellError(cell=1, kind="exception", name="AttributeError", message=message, line=1)
        return Run(
            cells=notebook().cells,
            errors=[] if name else [error],
            versions={"python": "3.11.7", "pandas": "1.5.3" if name else "3.0.0"},
            libraries=Libraries(library_set=name),
        )

    stored = furthest_run(notebook(), run_on)
    assert stored.libraries.library_set and stored.to_modernise
    assert chosen_again(notebook(), stored) == stored
    assert chosen_again(notebook(), run_on("")) is None


def test_a_checker_takes_in_a_new_rubric_and_new_data_when_refreshed(course, kernels):
    work = course.submissions / "ada.ipynb"
    with Checker(course.rubric) as checker:
        checker.refresh()
        assert kernels.starts == 1
        course.change_rubric("points: 3", "points: 4.5")
        checker.refresh()
        assert checker.check(work).score == 11.5
        with course.data.open("a", encoding="utf-8") as data:
            data.write("0.5,0.5,1.5\n")
        checker.refresh()
        assert len(checker.loaded.dataset.table) == 61


def test_a_refit_is_stored_and_outlasts_a_change_to_text(course, kernels, monkeypatch):
    def verify(facts, run, limits, execute):
        cells = [Cell(number=1, kind="code", source="0")]
        execute(Job(Notebook(name="refits.ipynb", cells=cells), {}))
        return facts

    monkeypatch.setattr("grader.verification.refits.verify", verify)
    for text in ("One", "One", "Two"):
        course.hand_in("bob", f"{CARELESS}# %% md\n{text}")
        course.grade()
    assert kernels.runs == ["refits.ipynb"]
