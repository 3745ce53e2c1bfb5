"""Gradescope's autograder: `python -m grader.platforms.gradescope ROOT SECONDS` prints results.

ROOT is `/autograder`. Without SECONDS it only prepares the image. `run_autograder` puts what is
printed in its place, so this process needs no right to write there.
"""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grader.errors import GraderError
from grader.execution.protections import missing_sandbox
from grader.grading.checker import Checker
from grader.platforms.lines import Line, lines_of, notes_of, why_no_score
from grader.platforms.released import Kit, submission_in
from grader.reports import feedback
from grader.reports.text import one_line
from grader.results.result import Result, tidy

NOBODY = 65534
CONTAINER_MB = 768
OWN_MB = 400
"""This process and a kernel with its libraries, before the first cell."""
OWN_SECONDS = 120
CPU_SHARE = 0.5
MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def grade(root: Path, seconds: float) -> dict[str, object]:
    checker = _checker(root)
    setting = checker.setting
    # Running over either limit would lose the points already earned.
    cpu = min(setting.limits.notebook_seconds, max(seconds - OWN_SECONDS, 10) * CPU_SHARE)
    memory = min(setting.limits.memory_mb, max(_container_mb() - OWN_MB, 100))
    setting.limits = setting.limits.model_copy(
        update={"notebook_seconds": cpu, "memory_mb": memory}
    )
    if missing_sandbox():
        _give_up_root(root)
    with checker:
        examined = checker.examine(submission_in(root / "submission", setting.assignment))
    result = examined.result
    for flag in result.flags:  # Only staff see what is printed.
        print(one_line(f"Flag ({flag.kind}): {flag.message}"))
    return results_json(result, lines_of(result, setting.rubric, examined.first_lines))


def results_json(result: Result, lines: Sequence[Line]) -> dict[str, object]:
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
                "name": line.title,
                "score": line.points,
                "max_score": line.max_points,
                "status": "passed" if line.passed else "failed",
                "output": line.text,
                "visibility": "after_published" if line.hidden else "visible",
            }
            for line in lines
        ],
    }


def _overview(result: Result) -> str:
    """Students see this at once, so it gives neither the total nor a hidden criterion."""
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


def _checker(root: Path) -> Checker:
    """With all that it needs from `source` in memory. A warm parent would only take up room."""
    kit = Kit.open(root / "source" / "kit")
    checker = Checker(kit.rubric, data=kit.label.data, fork=False)
    checker.setting.load()
    return checker


def _container_mb() -> int:
    for name in MEMORY_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            if (limit := int(Path(name).read_text(encoding="ascii")) // 2**20) < 2**20:
                return limit
    return CONTAINER_MB


def _give_up_root(root: Path) -> None:
    """Go on as a user who can read the submission and the tools, and nothing else in ROOT.

    The notebook runs as that user too, but Linux keeps the memory and the open files of a process
    that has changed its user from everyone but root.
    """
    if sys.platform == "win32" or os.geteuid() != 0:
        raise GraderError("With neither a sandbox nor root, a notebook could read the rubric.")
    for path in root.iterdir():
        if path.name not in ("submission", "tools"):
            path.chmod(path.stat().st_mode & 0o700)
    for path in (root / "submission", *(root / "submission").rglob("*")):
        os.lchown(path, NOBODY, NOBODY)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    os.environ["HOME"] = os.environ["GRADER_CACHE"] = tempfile.mkdtemp()


def main(root: str, seconds: str | None = None) -> None:
    if seconds is None:
        _checker(Path(root))  # Builds the course's environment, if it has one.
        return
    with contextlib.redirect_stdout(sys.stderr):
        results = grade(Path(root), float(seconds))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
