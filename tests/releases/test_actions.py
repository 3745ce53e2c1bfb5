"""The template repository, run as GitHub's runner would run its workflow."""

import base64
import json
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.releases.actions import command
from tests.releases.releasing import (
    BROKEN,
    GOOD,
    hand_in,
    in_release,
    make_course,
    released,
    run,
    variables,
)

WORKFLOW = ".github/workflows/classroom.yml"
PROJECT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("actions")
    return released(make_course(root), "actions", root / "repository")


def commands_in(log):
    """What the runner would take for a command, whether or not it has been told to stop."""
    found = []
    for line in re.split(r"\r\n|\r|\n", log):
        if match := re.match(r"\s*::([^\s:]+) ?(.*?)::(.*)", line):
            pairs = [pair.split("=", 1) for pair in match[2].split(",") if pair]
            found.append((match[1], {k: unquote(v) for k, v in pairs}, unquote(match[3])))
        else:
            assert "##[" not in line
    return found


def push(repository, tmp_path, text, *options):
    job = yaml.safe_load((repository / WORKFLOW).read_bytes())["jobs"]["run-autograding-tests"]
    step = next(step["run"] for step in job["steps"] if step.get("id") == "grader")
    (repository / "grader-report.html").unlink(missing_ok=True)
    summary, output = tmp_path / "summary", tmp_path / "output"
    done = in_release(
        hand_in(repository, text),
        *shlex.split(step),
        *options,
        GITHUB_ACTIONS="true",
        GITHUB_WORKSPACE=repository,
        GITHUB_STEP_SUMMARY=summary,
        GITHUB_OUTPUT=output,
    )
    stop, resume, *commands = commands_in(done.stdout) + commands_in(done.stderr)
    assert (stop[0], stop[2]) == ("stop-commands", resume[0])
    (line,) = output.read_text(encoding="utf-8").splitlines()
    payload = json.loads(base64.b64decode(line.removeprefix("result="), validate=True))
    assert (repository / "grader-report.html").is_file()
    return done, commands, summary.read_text(encoding="utf-8"), payload


def test_good_work_gets_its_points_in_every_form(repository, tmp_path):
    done, commands, summary, payload = push(repository, tmp_path, GOOD)
    assert done.returncode == 0
    assert commands == [
        ("notice", {"title": "Autograding complete"}, "Points 11/20"),
        ("notice", {"title": "Autograding report"}, '{"totalPoints":11,"maxPoints":20}'),
    ]
    assert summary.startswith("# Score: 11 / 20")
    assert (payload["version"], payload["status"], payload["max_score"]) == (1, "pass", 20)
    assert [test["score"] for test in payload["tests"]] == [2, 3, 4.5, 1.5, 0]


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_broken_work_is_annotated_and_issues_no_command(repository, tmp_path, format):
    done, commands, summary, payload = push(repository, tmp_path, BROKEN, "--format", format)
    assert (done.returncode, payload["status"]) == (0, "fail")
    assert [name for name, _, _ in commands] == ["notice", "notice", "error", "error"]
    assert commands[0][2] == "Points 6/20"
    assert commands[2][1]["file"] == "work.ipynb"
    assert "mine" in commands[2][2] and "mine" in done.stdout
    assert "Count the gaps." in commands[3][2]
    assert "<b>" not in summary
    if format == "json":
        assert "##[error]" in json.loads(done.stdout)["errors"][0]["message"]


@pytest.mark.parametrize(("text", "cause"), [(None, "No notebook"), (b"%PDF-1.7", "PDF")])
def test_without_a_notebook_the_step_fails_and_says_why(repository, tmp_path, text, cause):
    done, commands, summary, payload = push(repository, tmp_path, text)
    assert done.returncode == 1
    assert commands[2][0] == "error" and cause in commands[2][2]
    assert cause in summary
    assert {test["status"] for test in payload["tests"]} == {"fail"}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(*[st.text(st.sampled_from("a%0A:,=#[\r\n\x1b ")).map(lambda text: text * 3)] * 2)
def test_any_text_stays_inside_its_annotation(message, title):
    ((name, properties, text),) = commands_in(command("error", message, title=title))
    assert (name, list(properties)) == ("error", ["title"])
    assert text == message.replace("\r", "") or "\x1b" in message


def test_the_workflow_may_only_read(repository):
    workflow = yaml.safe_load((repository / WORKFLOW).read_bytes())
    assert workflow["permissions"] == {"contents": "read"}
    assert {"push", "repository_dispatch"} <= set(workflow[True])  # YAML reads `on` so.


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflows_pass_actionlint(repository):
    files = [repository / WORKFLOW, PROJECT / ".github" / "workflows" / "tests.yml"]
    done = run("actionlint", *files, cwd=repository, env=variables())
    assert (done.returncode, done.stdout) == (0, "")
