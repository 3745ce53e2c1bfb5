"""Gradescope's autograder: `python -m grader.releases.gradescope ROOT [SECONDS MEGABYTES]`.

ROOT is `/autograder`. With the container's limits it prints the results, which `run_autograder`
puts in their place. Without them it only prepares the image.
"""

import contextlib
import json
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.assignment.catalog import find_assignment
from grader.environments.executor import build_library_sets
from grader.errors import GraderError
from grader.execution.protections import missing_sandbox
from grader.grading.checker import Checker
from grader.grading.options import Options
from grader.grading.pipeline import make_executor
from grader.grading.reuse import digest
from grader.releases.kit import Kit, submission_in
from grader.releases.plain_text import PlatformTest, notes_of, platform_tests, why_no_score
from grader.reports import feedback
from grader.reports.text import one_line
from grader.results.result import Result, tidy

OWN_MB = 400
"""This process and a kernel with its libraries, before the first cell."""
PYTEST_MB = 100
OWN_SECONDS = 120
CPU_SHARE = 0.5

# A kernel is started as `python launch.py SETUP FOLDER`.
_AS_NOBODY = """#!/bin/sh
set -e
python={python}
if [ -d "$3" ]; then
    chown -hR 65534:65534 "$2" "$3" "$MPLCONFIGDIR"
    chmod 711 "$(dirname "$3")"
fi
PATH=$(dirname "$python"):$PATH
exec setpriv --reuid=65534 --regid=65534 --clear-groups --no-new-privs "$python" "$@"
"""


def grade(root: Path, seconds: int, megabytes: int) -> dict[str, object]:
    _close_to_others(root)
    kit = Kit.open(root / "source" / "kit")
    assignment = find_assignment(kit.rubric)
    # Running over either limit would lose the points already earned.
    options = replace(
        _options(kit, root),
        max_notebook_seconds=max(seconds - OWN_SECONDS, 10) * CPU_SHARE,
        max_memory_mb=max(
            megabytes - OWN_MB - (PYTEST_MB if assignment.rubric.test_names else 0), 100
        ),
    )
    with Checker(kit.rubric, options) as checker:
        examined = checker.examine(submission_in(root / "submission", assignment))
    result = examined.result
    for flag in result.flags:  # Only staff see what is printed.
        print(one_line(f"Flag ({flag.kind}): {flag.message}"))
    return results_json(result, platform_tests(result, assignment.rubric, examined.first_lines))


def results_json(result: Result, tests: Sequence[PlatformTest]) -> dict[str, object]:
    return {
        "score": tidy(result.score or 0),
        "output": _overview(result),
        # The default would render a student's text as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": result.status},
        "tests": [
            {
                "name": test.title,
                "score": test.points,
                "max_score": test.max_points,
                "status": "passed" if test.passed else "failed",
                "output": test.text,
                "visibility": "after_published" if test.hidden else "visible",
            }
            for test in tests
        ],
    }


def _overview(result: Result) -> str:
    """The summary that students see at once: with neither the total nor a hidden criterion."""
    if result.score is None:
        return why_no_score(result)
    parts = [f"Marked {result.notebook}.", *notes_of(result)]
    if result.practice_data:
        parts.append(feedback.PRACTICE_NOTICE)
    fixes = [criterion for criterion in feedback.to_fix(result) if not criterion.hidden]
    parts += [f"Fix next: {criterion.title}." for criterion in fixes[:1]]
    for group in feedback.error_groups(result)[:5]:
        error = group.cause
        parts.append(f"Error in cell {error.cell}: {error.message} {error.explanation}")
    return "\n".join(map(one_line, parts + result.notes[:10]))


def _options(kit: Kit, root: Path) -> Options:
    """Options with an ordinary kernel: for one notebook, a fork server would only take up room."""
    stand_in = partial(_unprivileged, tools=root / "tools") if missing_sandbox() else None
    return Options(data=kit.manifest.data, fork=False, stand_in=stand_in, require_sandbox=True)


def _unprivileged(python: Path, tools: Path) -> Path:
    """A stand-in for `python` that runs a kernel as a user who owns nothing but its folder."""
    if sys.platform == "win32" or os.geteuid() != 0:
        raise GraderError("With neither a sandbox nor root, a notebook could read the rubric.")
    script = tools / f"unprivileged-{digest(str(python))}"
    script.write_text(_AS_NOBODY.format(python=shlex.quote(str(python))), encoding="utf-8")
    script.chmod(0o700)
    return script


def _close_to_others(root: Path) -> None:
    """Keep other users out of all but tools/, and out of whatever is made from now on."""
    os.umask(0o077)
    for path in root.iterdir():
        if path.name != "tools":
            path.chmod(path.stat().st_mode & 0o700)


def prepare(root: Path) -> None:
    """Build the course's environment and fill the caches. A fault here fails the image's build."""
    kit = Kit.open(root / "source" / "kit")
    with Checker(kit.rubric, _options(kit, root)) as checker:
        starter = checker.assignment.starter
        if starter and (result := checker.check(starter)).status == "grader-error":
            raise GraderError(result.message)
    # Each submission starts from the image, so a set that it lacks would be built for each.
    executor = make_executor(_options(kit, root), checker.assignment.requirements)
    with contextlib.closing(executor):
        for failure in build_library_sets(executor):
            print(failure)


def main(root: str, *limits: str) -> None:
    # Plug-ins may hold hidden checks, so they stay where a notebook cannot read them.
    sys.path.append(str(Path(root) / "source" / "kit"))
    if not limits:
        prepare(Path(root))
        return
    with contextlib.redirect_stdout(sys.stderr):
        results = grade(Path(root), *map(int, limits))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
