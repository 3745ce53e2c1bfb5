"""Classroom 50's autograder: `python -m grader.releases.classroom50 KIT`, in a checkout."""

import json
import math
import os
import sys
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from grader.grading.checker import Checker
from grader.releases.lines import Line, lines_of, notes_of
from grader.releases.reading import Kit, submission_in
from grader.reports.markdown import render_markdown
from grader.reports.text import one_line

NOTEBOOK_SECONDS = 600
"""The whole job has 15 minutes, installs included, and publishes nothing if it overruns."""
MAX_BODY = 120_000
"""GitHub refuses a release whose text is over 125,000 characters."""


def main(kit: Kit, checkout: Path) -> int:
    checker = Checker(kit.rubric, data=kit.label.data)
    setting = checker.setting
    seconds = min(setting.limits.notebook_seconds, NOTEBOOK_SECONDS)
    setting.limits = setting.limits.model_copy(update={"notebook_seconds": seconds})
    with checker:
        examined = checker.examine(submission_in(checkout, setting.assignment))
    result = examined.result
    if result.status == "grader-error":  # With this status, no score is collected.
        print(one_line(result.message), file=sys.stderr)
        return 1
    result.notes += notes_of(result)
    payload = result_json(lines_of(result, setting.rubric, examined.first_lines), os.environ)
    body = render_markdown(result, examined.first_lines)[:MAX_BODY]
    for name, text in (("result.json", json.dumps(payload, indent=2)), ("release-body.md", body)):
        (checkout / name).unlink(missing_ok=True)  # The student may have committed a link.
        (checkout / name).write_text(text, encoding="utf-8")
    print(f"Points {payload['score']}/{payload['max-score']}")
    return 0


def result_json(lines: Sequence[Line], variables: Mapping[str, str]) -> dict[str, object]:
    maxima = _whole([line.max_points for line in lines])
    maxima = maxima if any(maxima) else [math.ceil(line.max_points) for line in lines]
    scores = _whole(
        [
            most * min(line.points / line.max_points, 1) if most else 0
            for line, most in zip(lines, maxima, strict=True)
        ]
    )
    # From the exact points, bonuses too: the total is then never off by more than a half.
    total = min(_nearest(sum(line.points for line in lines)), sum(maxima))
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
                "test-name": line.title,
                "passed": line.passed,
                "score": score,
                "max-score": most,
                "message": line.text,
            }
            for line, score, most in zip(lines, scores, maxima, strict=True)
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
