"""`grader check` and pytest in a released folder, with the release's own copy of the package."""

import json
import os
import queue
import subprocess
import sys
import threading
from xml.etree import ElementTree

import psutil
import pytest

from tests.grading.course import CARELESS, grader
from tests.notebooks import write_notebook
from tests.releases.releasing import (
    BROKEN,
    DOUBLE,
    GOOD,
    hand_in,
    in_release,
    released,
    run,
    variables,
)


@pytest.fixture
def folder(course, tmp_path):
    return released(course, "student", tmp_path / "my homework (1)")


def test_with_no_arguments_it_finds_the_work_and_opens_the_report(folder):
    write_notebook(folder / "answer.ipynb", CARELESS + DOUBLE)
    write_notebook(folder / "Untitled.ipynb", "1 + 1")
    # Stands in for the browser, which would otherwise really open.
    script = (
        "import grader, webbrowser; from grader.cli.main import main;"
        "webbrowser.open = lambda url: print(url, grader.__file__, sep='\\n'); main()"
    )
    env = variables(folder / ".grader")
    done = run(sys.executable, "-c", script, "check", "--open", cwd=folder / "figures", env=env)
    lines = done.stdout.splitlines()
    assert lines[0].startswith("answer.ipynb: 8 / 20"), done.stderr
    assert lines[2].startswith("Fix next: Gaps")
    assert len(lines) < 24
    report = folder / "figures" / "grader-report.html"
    assert done.stderr.splitlines()[:2] == [
        report.as_uri(),
        str(folder / ".grader" / "grader" / "__init__.py"),
    ]
    assert "Count the gaps." in report.read_text(encoding="utf-8")


def test_a_folder_without_a_notebook_gets_a_result_that_says_so(folder):
    done = in_release(hand_in(folder, None), "grader", "check", "-a", "tiny", "--format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["score"]) == (0, "missing", None)


@pytest.mark.parametrize("options", [[], ["-a", "insurance"]])
def test_elsewhere_it_runs_no_notebook_that_was_not_named(tmp_path, options):
    write_notebook(tmp_path / "a stranger's.ipynb", "1")
    done = grader("check", *options, cwd=tmp_path)
    assert done.returncode == 2
    assert "grader check NOTEBOOK -a NAME" in done.stderr


def test_the_report_never_replaces_a_notebook(folder):
    done = grader("check", "--report", "starter.ipynb", cwd=folder)
    assert done.returncode == 2
    assert json.loads((folder / "starter.ipynb").read_bytes())["cells"]


def test_watching_checks_each_change_on_one_parent(folder):
    notebook = write_notebook(folder / "answer.ipynb", CARELESS + "from mine import double")
    (folder / "mine.py").write_text("double = abs", encoding="utf-8")
    command = [sys.executable, "-m", "grader", "check", "--watch", "--report", "report.html"]
    env = variables(folder / ".grader")
    lines = queue.Queue()
    with psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as process:
        reader = threading.Thread(target=lambda: list(map(lines.put, process.stdout)))
        reader.start()

        def next_result():
            while not (line := lines.get(timeout=300)).startswith("answer.ipynb:"):
                pass
            return line.removeprefix("answer.ipynb: ")

        try:
            assert next_result().startswith("6.5 / 20")
            warm = set(process.children())
            (folder / "mine.py").write_text("double = lambda x: 2 * x", encoding="utf-8")
            assert next_result().startswith("8 / 20")
            notebook.write_bytes(notebook.read_bytes())  # Nothing new, so no check.
            write_notebook(folder / ".saving", GOOD).replace(notebook)
            assert next_result().startswith("11 / 20")
            if sys.platform == "linux":
                assert warm and set(process.children()) == warm
        finally:
            process.terminate()
            reader.join(60)
    assert process.returncode == 0 or os.name == "nt"


def cases_in(report):
    cases = ElementTree.parse(report).iter("testcase")
    outcomes = {case.get("name"): [*case.iter("failure"), *case.iter("skipped")] for case in cases}
    return {name: found[0] if found else None for name, found in outcomes.items()}


def test_pytest_shows_a_test_for_each_criterion_with_its_hint(folder, tmp_path):
    done = in_release(hand_in(folder, BROKEN), "pytest", f"--junitxml={tmp_path / 'report.xml'}")
    cases = cases_in(tmp_path / "report.xml")
    assert done.returncode == 1
    assert {name: case if case is None else case.tag for name, case in cases.items()} == {
        "runs": "failure",
        "gaps": "failure",
        "line": None,
        "double": None,
        "essay": "skipped",
    }
    assert "Try: Count the gaps." in cases["gaps"].text
    assert "Traceback" not in done.stdout


def test_pytest_runs_one_criterion_by_its_id_and_explains_a_missing_notebook(folder):
    done = in_release(hand_in(folder, None), "pytest", "rubric.yaml::line")
    assert "1 failed" in done.stdout
    assert "No notebook was found" in done.stdout


def test_in_another_project_the_plugin_collects_and_imports_nothing(course, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "rubric.yaml").write_bytes(course.rubric.read_bytes())
    (project / "test_own.py").write_text(
        "import sys\n"
        "def test_own():\n"
        "    assert 'grader.releases.pytest_plugin' in sys.modules\n"
        "    assert not {'grader.assignment', 'numpy', 'pydantic'} & set(sys.modules)\n",
        encoding="utf-8",
    )
    done = run(sys.executable, "-m", "pytest", "-q", cwd=project, env=variables())
    assert done.stdout.splitlines()[-1].startswith("1 passed in"), done.stdout
