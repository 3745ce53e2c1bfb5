"""What the course's tests share: where the course is, and how to compare marks."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAMES = ["insurance", "hits", "cancer"]
SCORES = {f"score-{family}": 3 for family in ["linear", "tree", "forest", "svm"]}
NOTHING_HELD_OUT = {"split": 5, "leakage": 10} | SCORES


def assert_loses(result, expected):
    """The result loses exactly these points, by criterion, out of 100."""
    assert result.status == "graded", result.message
    short = [c for c in result.criteria if c.points != c.max_points]
    reasons = "\n".join(f"{c.id}: {c.message}" for c in short)
    assert {c.id: c.max_points - c.points for c in short} == expected, reasons
    assert (result.score, result.max_score) == (100 - sum(expected.values()), 100)
    assert all(c.message and c.hint for c in short), "every lost point is explained"


def assert_flawless(result):
    """Full marks, and nothing left for the instructor to look at."""
    assert_loses(result, {})
    assert {c.id: c.message for c in result.criteria if c.status != "passed"} == {}
    assert result.errors == []
    assert result.flags == []
    assert result.observed.leakage == []
