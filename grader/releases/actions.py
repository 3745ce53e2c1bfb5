"""What `check` tells GitHub Actions: a summary, annotations and GitHub Classroom's points."""

import base64
import json
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from grader.assignment.rubric import Rubric
from grader.grading.pipeline import Examined
from grader.intake.submission import Submission
from grader.releases.plain_text import PlatformTest, advice, platform_tests, why_no_score
from grader.reports import feedback
from grader.reports.markdown import render_markdown
from grader.reports.text import count, one_line, printable
from grader.results.atomic import writing_to
from grader.results.result import tidy

MAX_ANNOTATIONS = 10
MAX_MESSAGE = 1300
"""Still under the runner's 4,096 when every character is escaped."""
MAX_SUMMARY_BYTES = 1_000_000


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def commands_stopped(log: TextIO) -> Iterator[None]:
    """Stop the runner from obeying what is printed in the block, or the message of its error."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", file=log, flush=True)
    yield
    print(f"::{token}::", file=log, flush=True)


def publish(examined: Examined, submission: Submission, rubric: Rubric, log: TextIO) -> None:
    result = examined.result
    summary = render_markdown(result, examined.first_lines).encode("utf-8")
    _append("GITHUB_STEP_SUMMARY", summary[:MAX_SUMMARY_BYTES].decode("utf-8", "ignore"))
    commands = []
    if result.status != "grader-error":  # Our own fault must not be collected as a zero.
        score, out_of = tidy(result.score or 0), tidy(result.max_score)
        report = json.dumps({"totalPoints": score, "maxPoints": out_of}, separators=(",", ":"))
        commands += [
            command("notice", f"Points {score}/{out_of}", title="Autograding complete"),
            command("notice", report, title="Autograding report"),
        ]
        tests = platform_tests(result, rubric, examined.first_lines)
        _append("GITHUB_OUTPUT", f"result={_step_result(tests, out_of)}\n")
    print(*commands, *_annotations(examined, submission), sep="\n", file=log, flush=True)


def command(name: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{key}={_escaped(one_line(value, 250)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {listed}::{_escaped(printable(message)[:MAX_MESSAGE])}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\n", "%0A")


def _annotations(examined: Examined, submission: Submission) -> Iterator[str]:
    result = examined.result
    file, starts = _location(submission)
    if result.score is None:
        yield command("error", why_no_score(result), **file, title="No score")
    for criterion in feedback.to_fix(result)[:MAX_ANNOTATIONS]:
        cell = criterion.cells[0] if criterion.cells else 0
        line = {"line": str(starts[cell - 1])} if file and 0 < cell <= len(starts) else {}
        yield command(
            "error" if criterion.status == "failed" else "warning",
            advice(criterion, examined.first_lines),
            **file,
            **line,
            title=f"{criterion.title} ({count(feedback.lost(criterion), 'point')} to gain)",
        )


def _location(submission: Submission) -> tuple[dict[str, str], list[int]]:
    """The notebook's path in the repository, and the line at which each of its cells starts."""
    path = submission.notebook.origin if submission.notebook else None
    repository = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    if not isinstance(path, Path) or not path.is_relative_to(repository):
        return {}, []
    starts: list[int] = []
    with suppress(OSError), path.open("rb") as file:
        starts = [n for n, line in enumerate(file, 1) if re.match(rb'\s*"cell_type"', line)]
    return {"file": path.relative_to(repository).as_posix()}, starts


def _step_result(tests: list[PlatformTest], max_score: float) -> str:
    """What GitHub Classroom's reporter action takes from a step."""
    entries = [
        {
            "name": test.title,
            "status": "pass" if test.passed else "fail",
            "score": test.points,
            "message": test.text,
            "test_code": "",
            "filename": "",
            "line_no": 0,
            "duration": 0,
        }
        for test in tests
    ]
    status = "pass" if all(test.passed for test in tests) else "fail"
    payload = {"version": 1, "status": status, "max_score": max_score, "tests": entries}
    return base64.b64encode(json.dumps(payload).encode("ascii")).decode("ascii")


def _append(variable: str, text: str) -> None:
    if name := os.environ.get(variable):
        with writing_to(Path(name)), Path(name).open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)
