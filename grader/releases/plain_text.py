"""A result as platforms want it: one test for each criterion, in plain text."""

from collections.abc import Mapping
from dataclasses import dataclass

from grader.assignment.rubric import Rubric
from grader.reports import feedback
from grader.reports.text import one_line
from grader.results.result import CriterionResult, Result, tidy


@dataclass(frozen=True)
class PlatformTest:
    """One criterion as a test on a grading platform."""

    id: str
    title: str
    points: float
    max_points: float
    """0 for a bonus, which adds nothing to the maximum."""
    passed: bool
    """Nothing was lost. So a bonus passes, as does a criterion that waits for its mark."""
    text: str
    hidden: bool


def platform_tests(
    result: Result, rubric: Rubric, first_lines: Mapping[int, str]
) -> list[PlatformTest]:
    """A test for each criterion of the rubric. Without a score, each fails with the reason."""
    marked = {criterion.id: criterion for criterion in result.criteria}
    tests = []
    for asked in rubric.criteria:
        found = marked.get(asked.id)
        tests.append(
            PlatformTest(
                id=asked.id,
                title=one_line(asked.title) + (" (bonus)" if asked.bonus else ""),
                points=tidy(found.points) if found else 0,
                max_points=0 if asked.bonus else tidy(asked.points),
                passed=found is not None and not feedback.lost(found),
                text=advice(found, first_lines) if found else why_no_score(result),
                hidden=asked.hidden,
            )
        )
    return tests


def advice(criterion: CriterionResult, first_lines: Mapping[int, str]) -> str:
    parts = [criterion.message]
    if criterion.status != "passed":
        parts += [f"Cell {cell}: {first_lines.get(cell, '')}" for cell in criterion.cells[:3]]
        parts += [f"Try: {criterion.hint}"] if criterion.hint else []
    parts += [f"Remark: {remark}" for remark in criterion.remarks]
    return "\n".join(map(one_line, parts))


def why_no_score(result: Result) -> str:
    return one_line("{}. {}".format(*feedback.why_no_score(result)))


def notes_of(result: Result) -> list[str]:
    """What a student must know of how their notebook was chosen."""
    return [flag.message for flag in result.flags if flag.kind == "several-notebooks"]
