import pytest

from grader.grading import line, marking, reuse
from grader.grading.plan import plan
from grader.grading.reuse import Keys
from grader.grading.setting import Setting
from grader.intake.collect import collect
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


def test_an_unchanged_rerun_starts_no_parent_and_changes_nothing(course, kernels, gathered):
    before = contents(course.out)
    graded = course.grade()
    assert (kernels.starts, gathered, graded.reused) == (0, [], 2)
    assert contents(course.out) == before


def test_new_points_only_rescore(course, kernels, gathered, monkeypatch):
    monkeypatch.setattr(line, "render_notebook", None)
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


@pytest.mark.parametrize("options", [{"cell_timeout": 99}, {"memory": 3000}, {"sandbox": "off"}])
def test_other_conditions_run_everything_again(course, options):
    assert course.grade(**options).ran == {"ada", "bob"}


def test_other_packages_run_everything_again(course, monkeypatch):
    from dataclasses import replace

    from grader.grading import setting

    find = setting.find_environment
    monkeypatch.setattr(setting, "find_environment", lambda *a: replace(find(*a), fingerprint="x"))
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


def test_long_work_starts_first_and_the_parent_before_the_data(course):
    class Kernels:
        def start(self):
            self.data_was_loaded = "dataset" in vars(setting)

    course.hand_in("amy", CARELESS)
    course.hand_in("zed", CARELESS + "GridSearchCV(model, grid)")
    setting, kernels = Setting(course.rubric), Kernels()
    with collect(course.submissions, setting.assignment) as found:
        tasks = plan(found.submissions, Keys(setting, "off", True), [], kernels)
    assert [task.submission.student for task in tasks] == ["cyd", "zed", "ada", "amy", "bob"]
    assert kernels.data_was_loaded is False
