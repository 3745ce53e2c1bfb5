"""A release carries its rubric's plug-ins, and marks with them where they are not installed."""

import shutil
import sys
import tomllib

import pytest

from grader.execution.protections import missing_sandbox
from grader.releases import kit
from tests.grading.course import contents
from tests.releases.releasing import GOOD, hand_in, in_release, load, make_course, run, variables
from tests.releases.test_classroom50 import RUNNER
from tests.releases.test_gradescope import set_up, submit

CHECK = '''\
from typing import Literal

from grader.checks.base import Check, Outcome


class Mine(Check):
    """A check from another package."""

    check: Literal["{name}"]

    def judge(self, context):
        return Outcome(0 if context.facts.errors else 1, "Judged by {name}.")
'''
CRITERIA = """\
  - {id: extra, title: Extra, points: 7, check: shown}
  - {id: more, title: Secret too, points: 1, check: unseen, hidden: true}
"""


def install(site, name, module):
    """A distribution with one check, as pip would leave it."""
    info = site / f"course_{name}-1.0.dist-info"
    dotted = module.removesuffix(".py").replace("/", ".")
    texts = {
        site / module: CHECK.format(name=name),
        info / "entry_points.txt": f"[grader.checks]\nmine = {dotted}:Mine\n",
        info / "METADATA": f"Metadata-Version: 2.1\nName: course-{name}\nVersion: 1.0\n"
        'Requires-Dist: notebook_grader\nRequires-Dist: rich>=1\nRequires-Dist: mypy; extra=="x"\n',
    }
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def release_with_plugins(root, destination, compiled=False):
    """Release to instructor/out, by a grader that has three plug-ins which then disappear."""
    course, site = make_course(root / "instructor"), root / "site"
    course.change_rubric("  - {id: essay", CRITERIA + "  - {id: essay")
    install(site, "shown", "course_shown/checks.py")
    install(site, "unseen", "course_unseen.py")
    install(site, "unused", "course_unused.py")
    (site / "course_shown" / ("fast.so" if compiled else "words.txt")).touch()
    out = root / "instructor" / "out"
    command = "-m", "grader", "release", course.rubric, "--for", destination, "-o", out
    done = run(sys.executable, *command, cwd=root, env=variables(site))
    shutil.rmtree(site)
    assert done.returncode == (2 if compiled else 0), done.stderr
    return done.stderr if compiled else out


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return hand_in(release_with_plugins(tmp_path_factory.mktemp("plugins"), "actions"), GOOD)


def test_students_get_the_plug_ins_of_visible_criteria_and_what_those_need(folder):
    files = contents(folder)
    assert ".grader/course_shown/words.txt" in files
    assert not [name for name in files if "course_unseen" in name or "course_unused" in name]
    libraries = files["requirements.txt"].decode().splitlines()
    assert "rich>=1" in libraries
    assert not [line for line in libraries if line.startswith(("mypy", "notebook"))]
    project = tomllib.loads(files[".grader/pyproject.toml"].decode())
    checks = project["project"]["entry-points"]["grader.checks"].values()
    assert {"course_shown.checks:Mine", "grader.checks.runs:Runs"} <= set(checks)
    assert "course_shown" in project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]


def test_check_marks_with_the_plug_in_on_actions(folder):
    done = in_release(folder, "grader", "check", GITHUB_ACTIONS="true")
    assert "Points 18/27" in done.stdout, done.stderr


def test_pytest_marks_with_the_plug_in(folder):
    done = in_release(folder, "pytest", "-k", "extra")
    assert "1 passed" in done.stdout, done.stdout


def test_classroom50_marks_with_the_plug_in(tmp_path):
    bundle = release_with_plugins(tmp_path, "classroom50")
    checkout = hand_in(tmp_path / "checkout", GOOD)
    done = run(sys.executable, bundle / "autograder.py", cwd=checkout, env=variables(**RUNNER))
    assert done.returncode == 0, done.stderr
    assert load(checkout / "result.json")["score"] == 18


@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
def test_gradescope_marks_with_a_hidden_plug_in_that_no_notebook_can_read(tmp_path):
    if reason := missing_sandbox():
        pytest.skip(reason)
    release_with_plugins(tmp_path, "gradescope")
    home = set_up(tmp_path, variables())
    (copy,) = home.rglob("course_unseen.py")
    prying = f"# %%\nimport subprocess\nassert subprocess.run(['cat', {str(copy)!r}]).returncode\n"
    assert submit(home, GOOD + prying)["score"] == 24


def test_a_plug_in_with_compiled_code_is_refused(tmp_path):
    assert "course-shown holds compiled code" in release_with_plugins(tmp_path, "student", True)


def test_only_a_released_copy_takes_a_named_assignment_from_the_folder(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(kit, "PACKAGE", tmp_path)  # An installation stripped of all extras.
    assert kit.choose(folder, "tiny", None, None).assignment == "tiny"
    monkeypatch.setattr(kit, "PACKAGE", folder / ".grader" / "grader")
    assert kit.choose(folder, "tiny", None, None).assignment.is_relative_to(folder)
