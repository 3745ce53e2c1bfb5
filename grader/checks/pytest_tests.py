"""The `pytest` check: marks from the instructor's own tests."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from grader.assignment.criteria import InstructorFile, beside_the_rubric, names_test
from grader.checks.base import Check, Context, Outcome

if TYPE_CHECKING:
    from grader.evidence.facts import LocatedVerdict


SHOWN = 3
"""How many different failures a student is told of at once."""
_ONE_OR_MANY: dict[str, Any] = {"type": ["array", "string"]}


def _test_name(name: str) -> str:
    file, separator, test = name.partition("::")
    if PurePosixPath(file).suffix != ".py" or (separator and not test):
        raise ValueError("write it as FILE.py or FILE.py::TEST")
    return beside_the_rubric(file) + separator + test


class Pytest(Check):
    """The instructor's own pytest tests pass. Each test function earns an equal share."""

    check: Literal["pytest"]
    tests: list[Annotated[str, AfterValidator(_test_name)]] = Field(
        min_length=1,
        description="Each is FILE.py or FILE.py::TEST, from the rubric's folder.",
        json_schema_extra=_ONE_OR_MANY,
    )
    files: list[InstructorFile] = Field(
        [],
        description="Other files that the tests read, from the rubric's folder.",
        json_schema_extra=_ONE_OR_MANY,
    )
    partial: bool = Field(True, description="If false, one failed test loses all the points.")
    seconds: float = Field(
        10, gt=0, le=86_400, description="CPU time for one call to the student's code."
    )

    @property
    def test_files(self) -> list[str]:
        return list(dict.fromkeys(name.partition("::")[0] for name in self.tests))

    @field_validator("tests", "files", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    def needed_files(self) -> Sequence[str]:
        return [*self.test_files, *self.files]

    def secret_files(self) -> Sequence[str]:
        return self.test_files

    def test_names(self) -> Sequence[str]:
        return self.tests

    def judge(self, context: Context) -> Outcome:
        verdicts = [
            v for v in context.facts.verdicts if any(names_test(n, v.test) for n in self.tests)
        ]
        if not all(any(names_test(name, v.test) for v in verdicts) for name in self.tests):
            return Outcome(0, "The tests were not run, so your instructor will look.", review=True)
        # The cases of one function split its share, so adding a case does not change the weights.
        functions: dict[str, list[bool]] = {}
        for verdict in verdicts:
            cases = functions.setdefault(verdict.test.partition("[")[0], [])
            cases.append(verdict.outcome == "passed")
        share = sum(sum(cases) / len(cases) for cases in functions.values()) / len(functions)
        cells = sorted({cell for verdict in verdicts for cell in verdict.cells})[:5]
        lost = [verdict for verdict in verdicts if verdict.outcome != "passed"]
        total = len(verdicts)
        if not lost:
            return Outcome(
                1, f"All {total} tests passed." if total > 1 else "The test passed.", "", cells
            )
        count = f"{total - len(lost)} of {total} tests passed. " if total > 1 else ""
        if len(lost) < total and not self.partial:
            count += "The points need all of them. "
        return Outcome(
            share if self.partial else 0,
            count + first_few(_seen(verdict, self.hidden) for verdict in lost),
            first_few(verdict.hint for verdict in lost) or advice(lost[0]),
            cells,
            review=any(verdict.outcome != "failed" or verdict.environment for verdict in lost),
        )


def _seen(verdict: LocatedVerdict, hidden: bool) -> str:
    name = f"`{verdict.test.partition('[')[0].rpartition('::')[2]}`"
    if verdict.outcome == "fault":
        return f"{name} has a fault of its own, so your instructor will look."
    if verdict.outcome == "skipped":
        return f"{name} did not run, so your instructor will look. {verdict.message}"
    parts = [verdict.message or f"{name} failed.", "" if hidden else verdict.detail]
    if verdict.failed_cell:
        parts.append(f"Cell {verdict.failed_cell} failed.")
    if verdict.environment:
        parts.append("The grading machine's packages may be the cause.")
    return " ".join(filter(None, parts))


def advice(verdict: LocatedVerdict) -> str:
    if verdict.outcome != "failed":
        return ""
    if verdict.exception == "NotImplementedError":
        return "Replace the line that raises NotImplementedError with your own code."
    if verdict.exception == "NameError":
        return "Use the handout's names exactly, then restart the kernel and run all cells."
    return "Try your code on a small input whose answer you can work out by hand."


def first_few(texts: Iterable[str]) -> str:
    return " ".join(list(dict.fromkeys(filter(None, map(str.strip, texts))))[:SHOWN])
