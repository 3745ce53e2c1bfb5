"""Classroom 50's autograder: `python -m grader.releases.classroom50 KIT`, in a checkout."""

import json
import math
import os
import sys
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from grader.grading.checker import Checker
from grader.grading.options import Options
from grader.releases.kit import Kit, submission_in
from grader.releases.plain_text import PlatformTest, notes_of, platform_tests
from grader.reports.markdown import render_markdown
from grader.reports.text import one_line

NOTEBOOK_SECONDS = 600
"""The whole job has 15 minutes, installs included, and publishes nothing if it overruns."""
MAX_BODY = 120_000
"""GitHub refuses a release whose text is over 125,000 characters."""


def main(kit: Kit, checkout: Path) -> int:
    options = Options(data=kit.manifest.data, max_notebook_seconds=NOTEBOOK_SECONDS)
    checker = Checker(kit.rubric, options)
    examined = checker.examine_only(submission_in(checkout, checker.assignment))
    result = examined.result
    if result.status == "grader-error":  # With this status, no score is collected.
        print(one_line(result.message), file=sys.stderr)
        return 1
    result.notes += notes_of(result)
    payload = result_json(
        platform_tests(result, checker.assignment.rubric, examined.first_lines), os.environ
    )
    body = render_markdown(result, examined.first_lines)[:MAX_BODY]
    for name, text in (("result.json", json.dumps(payload, indent=2)), ("release-body.md", body)):
        (checkout / name).unlink(missing_ok=True)  # The student may have committed a link.
        (checkout / name).write_text(text, encoding="utf-8")
    print(f"Points {payload['score']}/{payload['max-score']}")
    return 0


def result_json(tests: Sequence[PlatformTest], variables: Mapping[str, str]) -> dict[str, object]:
    maxima = _whole([test.max_points for test in tests])
    maxima = maxima if any(maxima) else [math.ceil(test.max_points) for test in tests]
    scores = _whole(
        [
            most * min(test.points / test.max_points, 1) if most else 0
            for test, most in zip(tests, maxima, strict=True)
        ]
    )
    # From the exact points, bonuses too: the total is then never off by more than a half.
    total = min(_nearest(sum(test.points for test in tests)), sum(maxima))
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return {
        "schema": "classroom50/result/v1",
        "classroom": variables["CLASSROOM"],
        "assignment": variables["ASSIGNMENT"],
        # The runner writes these three again.
        "assignment_type": variables.get("ASSIGNMENT_TYPE") or "individual",
        "owner": variables.get("OWNER") or variables.get("USERNAME") or "unknown",
        "datetime": now,
        "submission": variables["SUBMISSION_TAG"],
        "commit": variables["COMMIT_URL"],
        "release": variables["RELEASE_URL"],
        "review": variables.get("REVIEW_URL") or variables["COMMIT_URL"],
        "score": total,
        "max-score": sum(maxima),
        "tests": [
            {
                "test-name": test.title,
                "passed": test.passed,
                "score": score,
                "max-score": most,
                "message": test.text,
            }
            for test, score, most in zip(tests, scores, maxima, strict=True)
        ],
    }


def _nearest(value: float) -> int:
    return math.floor(round(value, 6) + 0.5)


def _whole(values: Sequence[float]) -> list[int]:
    """Each value rounded up or down, so that they add up to their rounded sum."""
    whole = [math.floor(round(value, 6)) for value in values]
    by_remainder = sorted(range(len(values)), key=lambda i: whole[i] - values[i])
    for i in by_remainder[: _nearest(sum(values)) - sum(whole)]:
        whole[i] += 1
    return whole


if __name__ == "__main__":
    sys.exit(main(Kit.open(Path(sys.argv[1])), Path.cwd()))
