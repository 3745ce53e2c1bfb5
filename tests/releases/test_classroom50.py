"""The bundle, run as Classroom 50's runner would run it."""

import re
import sys

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grader.releases.classroom50 import result_json
from grader.releases.plain_text import PlatformTest
from tests.releases.releasing import (
    BROKEN,
    GOOD,
    hand_in,
    load,
    make_course,
    released,
    run,
    variables,
)
from tests.releases.test_actions import commands_in

RUNNER = {
    "CLASSROOM": "stats1",
    "ASSIGNMENT": "hw-1",
    "ASSIGNMENT_TYPE": "individual",
    "OWNER": "ada",
    "SUBMISSION_TAG": "submit/2026-10-05T09-30-00Z-abc1234",
    "COMMIT_URL": "https://git.example/commit",
    "RELEASE_URL": "https://git.example/release",
    "REVIEW_URL": "https://git.example/compare",
}


def follows_the_schema(result):
    words = {"schema", "classroom", "assignment", "assignment_type", "owner", "submission"}
    words |= {"commit", "release", "review", "datetime"}
    assert set(result) == words | {"score", "max-score", "tests"}
    assert all(result[key] and isinstance(result[key], str) for key in words)
    assert result["schema"] == "classroom50/result/v1"
    assert (result["classroom"], result["assignment"]) == ("stats1", "hw-1")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result["datetime"])
    for each in (result, *result["tests"]):
        assert type(each["score"]) is type(each["max-score"]) is int
        assert 0 <= each["score"] <= each["max-score"]
    assert all(test["test-name"] and type(test["passed"]) is bool for test in result["tests"])


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    root = tmp_path_factory.mktemp("classroom50")
    return released(make_course(root), "classroom50", root / "bundle")


@pytest.mark.parametrize(
    ("text", "score", "said"),
    [(GOOD, 11, "11 / 20"), (BROKEN, 6, "Count the gaps."), (None, 0, "No notebook")],
    ids=["good", "broken", "missing"],
)
def test_it_exits_with_0_and_a_valid_result(bundle, tmp_path, text, score, said):
    checkout = hand_in(tmp_path / "checkout", text)
    for name in ("grader.py", "runpy.py", "yaml.py"):  # None of these is the autograder's.
        (checkout / name).write_text("raise SystemExit(7)", encoding="utf-8")
    env = variables(**RUNNER, GITHUB_ACTIONS="true")
    done = run(sys.executable, bundle / "autograder.py", cwd=checkout, env=env)
    assert done.returncode == 0, done.stderr
    assert commands_in(done.stdout + done.stderr) == []
    result = load(checkout / "result.json")
    follows_the_schema(result)
    assert (result["score"], result["max-score"]) == (score, 20)
    assert sum(test["score"] for test in result["tests"]) == score
    assert all(test["passed"] for test in result["tests"]) == (text == GOOD)
    assert said in (checkout / "release-body.md").read_text(encoding="utf-8")
    assert list(bundle.glob("kit/grader/grading/__pycache__/checker.*"))  # Its own copy ran.


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1000), st.floats(0, 1), st.booleans()), min_size=1))
def test_any_points_become_integers_close_to_the_real_total(criteria):
    lines = [
        PlatformTest(
            "id", "Title", round(most * share) / 100, 0 if bonus else most / 100, True, "", False
        )
        for most, share, bonus in criteria
    ]
    assume(any(line.max_points for line in lines))
    result = result_json(lines, RUNNER)
    follows_the_schema(result)
    earned = min(sum(line.points for line in lines), result["max-score"])
    assert result["max-score"] > 0
    assert abs(result["score"] - earned) <= 0.5 + 1e-6
