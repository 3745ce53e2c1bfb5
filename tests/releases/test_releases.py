"""What a release holds, and what it may overwrite."""

import hashlib
import io
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from grader.assignment.catalog import builtin_course, find_assignment, list_assignments
from grader.assignment.data import load_dataset
from grader.enrolment.collection import collect
from grader.errors import InputError
from grader.releases import destinations
from grader.releases.destinations import release
from grader.releases.kit import choose
from grader.releases.requirements import OPTIONAL
from tests.grading.course import contents, grader
from tests.notebooks import write_notebook
from tests.releases.releasing import GOOD, SECRETS, copy_of, released


def mentioned(files):
    return {secret for secret in SECRETS for each in files.values() if secret.encode() in each}


@pytest.mark.parametrize("target", ["student", "actions", "classroom50"])
def test_nothing_hidden_reaches_students(course, tmp_path, target):
    files = contents(released(course, target, tmp_path / "out"))
    assert not mentioned(files)
    assert not [name for name in files if "closed" in name or "/demo/" in name or ".pyc" in name]
    assert {name.rpartition("/")[2] for name in files if name.endswith(".ipynb")} == {
        "starter.ipynb"
    }
    assert [name for name in files if name.endswith("rubrics/tiny/test_open.py")]


def test_gradescope_gets_hidden_criteria_but_no_reference(course, tmp_path):
    out = released(course, "gradescope", tmp_path / "out")
    with zipfile.ZipFile(io.BytesIO((out / "autograder.zip").read_bytes())) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    assert mentioned(files) == {"secret-criterion", "Secret title", "secret input"}
    for script in ("setup.sh", "run_autograder"):
        assert files[script].startswith(b"#!") and b"\r" not in files[script]


def test_students_see_the_materials_and_what_those_name(course, tmp_path):
    files = contents(released(course, "student", tmp_path / "out"))
    assert {name for name in files if not name.startswith(".")} == {
        *("README.md", "starter.ipynb", "points.csv", "rubric.yaml", "requirements.txt"),
        *("helper.py", "figures/points.png"),
    }
    assert files["starter.ipynb"] == (course.data.parent / "starter.ipynb").read_bytes()
    assert b"| `runs` | 2 |" in files["README.md"]


def test_it_installs_from_its_own_folder_with_the_instructors_versions(course, tmp_path):
    out = released(course, "student", tmp_path / "out")
    text = (out / "requirements.txt").read_text(encoding="utf-8")
    *libraries, last = [line for line in text.splitlines() if line and line[0] != "#"]
    applying = [r for r in map(Requirement, libraries) if not r.marker or r.marker.evaluate()]
    assert last == "./.grader"
    assert f"scikit-learn=={version('scikit-learn')}" in {
        f"{r.name}{r.specifier}" for r in applying
    }
    project = tomllib.loads((out / ".grader" / "pyproject.toml").read_text(encoding="utf-8"))
    assert set(project["project"]["dependencies"]) < set(libraries)
    assert "notebook-grader" not in text


def test_the_readme_leads_from_nothing_to_a_first_check(course, tmp_path):
    url = "https://data.example/points.csv"
    digest = hashlib.sha256(course.data.read_bytes()).hexdigest()
    course.change_rubric("target: y", f"target: y, url: '{url}', sha256: '{digest}'")
    handout = f"# Lines\n\nFit [the points]({url}).\n\n```\ngrader check mine.ipynb\n```\n"
    (course.data.parent / "README.md").write_text(handout, encoding="utf-8")
    text = (released(course, "student", tmp_path / "out") / "README.md").read_text("utf-8")
    steps = [
        *("# Lines", "[the points](points.csv)", "-m venv", "-r requirements.txt jupyterlab"),
        *("jupyter lab starter.ipynb", "%run .grader/check.py", "grader check"),
    ]
    assert sorted(steps, key=text.index) == steps


def test_students_install_only_the_libraries_that_the_assignment_names(course, tmp_path):
    def installs(**machine):
        out = released(course, "student", tmp_path / "out")
        lines = (out / ".grader" / "requirements.txt").read_text(encoding="utf-8").splitlines()
        each = map(Requirement, lines)
        names = {r.name for r in each if not r.marker or r.marker.evaluate(machine)}
        return {name.removesuffix("-cpu") for name in names} & set(OPTIONAL)

    pytest.importorskip("lightgbm")
    assert installs() == set()
    (course.data.parent / "README.md").write_text("Try LightGBM, and Altair.", encoding="utf-8")
    assert installs(platform_machine="arm64") == {"lightgbm", "vl-convert-python"}
    assert "lightgbm" not in installs(platform_machine="ARM64", sys_platform="win32")
    assert "libomp" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("assignment", list_assignments(), ids=lambda each: each.rubric.name)
def test_a_built_in_is_released_alone_with_the_same_criteria_and_data(assignment, tmp_path):
    name = assignment.rubric.name
    data = "practice" if assignment.rubric.data and assignment.rubric.data.practice else None
    release(name, "student", tmp_path, data)
    assert [path.stem for path in tmp_path.rglob("rubrics/*.yaml")] == [name]
    choice = choose(tmp_path, None, None, None)
    theirs = find_assignment(choice.assignment)
    assert theirs.rubric.criteria == [c for c in assignment.rubric.criteria if not c.hidden]
    if assignment.rubric.data:
        ours, found = load_dataset(assignment, data), load_dataset(theirs, choice.data)
        assert (found.digest, found.practice) == (ours.digest, ours.practice)
        assert (tmp_path / ours.file_name).read_bytes() == ours.content


def test_a_criterion_hidden_in_a_copy_of_a_built_in_is_nowhere(tmp_path):
    text = (builtin_course() / "rubrics" / "insurance.yaml").read_text(encoding="utf-8")
    rubric = tmp_path / "mine.yaml"
    rubric.write_text(text.replace("id: score-svm", "id: score-svm\n    hidden: true"), "utf-8")
    release(rubric, "student", tmp_path / "out", "practice")
    files = contents(tmp_path / "out")
    assert not [name for name, content in files.items() if b"score-svm" in content]
    assert b"score-tree" in files["README.md"]


def test_given_data_is_the_releases_own(course, tmp_path):
    rows = course.data.read_text(encoding="utf-8").splitlines()[:40]
    given = tmp_path / "this year.csv"
    given.write_text("\n".join(rows).replace(",", ";"), encoding="utf-8-sig")
    out = released(course, "student", tmp_path / "out", given)
    theirs = load_dataset(find_assignment(choose(out, None, None, None).assignment))
    assert theirs.digest == load_dataset(find_assignment(course.rubric), given).digest
    assert len(theirs.table) == 39


def with_requirements(course, text):
    course.change_rubric("task:", "requirements: pins.txt\ntask:")
    (course.data.parent / "pins.txt").write_text(text, encoding="utf-8")


def test_the_courses_requirements_travel_with_what_they_include(course, tmp_path):
    with_requirements(course, "-r ../../base.txt\nseaborn==0.11.2\n")
    (course.root / "course" / "base.txt").write_text("pandas==1.5.3\n", encoding="utf-8")
    (course.data.parent / ".python-version").write_text("3.11\n", encoding="utf-8")
    out = released(course, "student", tmp_path / "out")
    pins = find_assignment(out / ".grader" / "rubrics" / "tiny.yaml").requirements
    included, own = pins.read_text(encoding="utf-8").splitlines()
    assert own == "seaborn==0.11.2"
    assert pins.with_name(included.split()[1]).read_bytes().strip() == b"pandas==1.5.3"
    assert pins.with_name(".python-version").is_file()
    with pytest.raises(InputError, match="would install packages"):
        choose(out, None, None, None)  # As an instructor, in what may be a student's clone.


@pytest.mark.parametrize(
    ("line", "cause"),
    [("-e ../lib", "do not have"), ("-i https://me:word@index.example/simple", "password")],
)
def test_requirements_that_cannot_be_handed_out_are_refused(course, tmp_path, line, cause):
    with_requirements(course, f"pandas\n{line}\n")
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        released(course, "student", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_starter_that_is_the_reference_is_refused(course, tmp_path):
    (course.data.parent / "solution.ipynb").replace(course.data.parent / "starter.ipynb")
    with pytest.raises(InputError, match="never holds the reference"):
        released(course, "student", tmp_path / "out")


def test_a_bundle_over_the_platforms_limit_is_refused(course, tmp_path, monkeypatch):
    monkeypatch.setattr(destinations, "MAX_BUNDLE_BYTES", 1000)
    with pytest.raises(InputError, match="Classroom 50 takes"):
        released(course, "classroom50", tmp_path / "out")


def test_releasing_again_removes_what_is_now_hidden_and_keeps_the_rest(course, tmp_path):
    out = released(course, "actions", tmp_path / "out")
    (out / "LICENSE").write_text("mine", encoding="utf-8")
    course.change_rubric("tests: tiny/test_open.py", "tests: tiny/test_open.py, hidden: true")
    files = contents(released(course, "actions", out))
    assert not [name for name in files if "test_open" in name]
    assert files["LICENSE"] == b"mine"


@pytest.mark.parametrize("kind", ["a stranger's", "the course", "a clone with work", "a file"])
def test_it_overwrites_nothing_that_it_did_not_write(course, tmp_path, kind):
    out = tmp_path / "out"
    if kind == "the course":
        out = course.data.parent
    elif kind == "a file":
        out = course.data
    else:
        if kind == "a clone with work":
            released(course, "student", out)
        write_notebook(out / "starter.ipynb", GOOD)
    before = contents(tmp_path)
    with pytest.raises(InputError):
        released(course, "student", out)
    assert contents(tmp_path) == before


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_it_follows_no_link_out_of_the_folder(course, tmp_path):
    out = released(course, "student", tmp_path / "out")
    (out / "README.md").unlink()
    (out / "README.md").symlink_to(tmp_path / "elsewhere.md")
    with pytest.raises(InputError, match="leads out"):
        released(course, "student", out)
    assert not (tmp_path / "elsewhere.md").exists()


def test_in_a_clone_intake_sees_the_work_and_nothing_of_the_kit(course, tmp_path):
    out = released(course, "actions", tmp_path / "out")
    write_notebook(copy_of(out, tmp_path / "class" / "ada") / "starter.ipynb", GOOD)
    write_notebook(copy_of(out, tmp_path / "class" / "bob") / "Untitled.ipynb", GOOD)
    with collect(tmp_path / "class", find_assignment(course.rubric)) as found:
        assert [each.notebook_name for each in found.submissions] == [
            "starter.ipynb",
            "Untitled.ipynb",
        ]
        assert not found.warnings
        for submission in found.submissions:
            assert not submission.flags
            assert not [name for name in submission.files if "grader" in name]


def test_an_instructor_who_names_the_assignment_never_gets_a_clones_rubric(course, tmp_path):
    assert (
        choose(released(course, "student", tmp_path / "a"), "tiny", None, None).assignment == "tiny"
    )


def test_the_command_says_what_it_left_out(course, tmp_path):
    done = grader("release", course.rubric, "--for", "student", "-o", tmp_path / "out")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Left out: 1 hidden criterion." in done.stdout


def test_what_runs_before_any_install_is_fit_for_an_old_python(course, tmp_path):
    """Without site-packages, and in the syntax of 3.9."""
    kit = released(course, "student", tmp_path / "out") / ".grader"
    script = (
        "import ast, sys, grader.releases.inline\n"
        "for name, module in list(sys.modules.items()):\n"
        "    if name.startswith('grader'):\n"
        "        ast.parse(open(module.__file__, 'rb').read(), feature_version=(3, 9))"
    )
    subprocess.run([sys.executable, "-S", "-c", script], cwd=kit, check=True, timeout=60)
