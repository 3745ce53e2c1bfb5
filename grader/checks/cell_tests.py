"""The `cell_tests` check: imported tests, which run in their place among the notebook's cells."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from pydantic import Field

from grader.assignment.criteria import InstructorFile
from grader.assignment.rubric import Rubric
from grader.assignment.template import Case, CaseFile, read_cases
from grader.checks.base import Check, Context, Outcome
from grader.checks.pytest_tests import advice, first_few

if TYPE_CHECKING:
    from grader.evidence.facts import LocatedVerdict

_read = functools.lru_cache(maxsize=1000)(read_cases)


class NamedCase(NamedTuple):
    name: str
    case: Case
    hidden: bool
    file: CaseFile


class CellTests(Check):
    """Tests from `grader import` pass, at their place among the cells."""

    check: Literal["cell_tests"]
    tests: InstructorFile | None = Field(None, description="From the rubric's folder.")
    hidden_tests: InstructorFile | None = Field(None, description="Left out of a release.")
    partial: bool = Field(True, description="If false, one failed test loses all the points.")
    seconds: float = Field(60, gt=0, le=86_400, description="CPU time for one test.")
    withheld: bool = Field(False, description="Set in a release that lacks the hidden tests.")

    def problems(self, rubric: Rubric) -> Iterator[str]:
        if rubric.template is None:
            yield "check: cell_tests needs the rubric to have a template"
        if not (self.tests or (self.hidden and self.hidden_tests)):
            yield "tests: give it, or give hidden_tests and set `hidden: true`"

    def needed_files(self) -> Sequence[str]:
        return [name for name in (self.tests, self.hidden_tests) if name]

    def cases(self, files: Mapping[str, bytes]) -> list[NamedCase]:
        """The tests to run, in order."""
        cases: list[NamedCase] = []
        for name in self.needed_files():
            file, hidden = _read(files[name], name), self.hidden or name == self.hidden_tests
            cases = [] if file.instead else cases
            cases += (NamedCase(f"{name}::{n}", c, hidden, file) for n, c in enumerate(file.cases))
        return cases

    def judge(self, context: Context) -> Outcome:
        cases = self.cases(context.files)
        verdicts = {verdict.test: verdict for verdict in context.facts.verdicts}
        ran = [(each, verdicts[each.name]) for each in cases if each.name in verdicts]
        if not ran:
            notebook = cases[0].file.notebook or "The notebook"
            return Outcome(
                0,
                f"{notebook} was not among the notebooks that were handed in.",
                "Hand in every notebook of the assignment, under its own name.",
            )
        cells = [ran[0][1].cell] if ran[0][1].cell else []
        first = next(
            (each for each in context.rubric.criteria_of(CellTests) if each.withheld), None
        )
        remarks = ["Some questions also have hidden tests, not run here."] if first is self else []
        lost = [(each, verdict) for each, verdict in ran if verdict.outcome != "passed"]
        earned = ran[-1][1].earned
        if not lost and earned is not None and earned < self.points:
            message = f"The test gave {earned:g} of its {self.points:g} points."
            hint = "Read the question again for the part that is missing."
            return Outcome(earned / self.points, message, hint, cells, remarks)
        is_one = len(cases) == 1 or cases[0].case.style == "cell"
        if not lost:
            message = "The test passed." if is_one else f"All {len(cases)} tests passed."
            return Outcome(1, message, "", cells, remarks)
        total = sum(each.case.points for each in cases)
        passed = sum(each.case.points for each, verdict in ran if verdict.outcome == "passed")
        count = "" if is_one else f"{len(ran) - len(lost)} of {len(cases)} tests passed. "
        if count and len(lost) < len(ran) and not self.partial:
            count += "The points need all of them. "
        machine = any(error.environment for error in context.facts.errors)
        return Outcome(
            min(passed / total, 1) if self.partial and total else 0,
            count + first_few(_seen(*each) for each in lost),
            first_few(each.case.hint for each, _ in lost if not each.hidden) or advice(lost[0][1]),
            cells,
            remarks,
            review=any(
                verdict.outcome != "failed"
                or verdict.environment
                or (machine and verdict.exception == "NameError")
                for _, verdict in lost
            ),
        )

    def describe(self, rubric: Rubric) -> str:
        return "Pass its tests" + (", some of which are hidden." if self.hidden_tests else ".")

    def for_students(self) -> Self:
        if not (self.tests and self.hidden_tests):
            return self
        return self.model_copy(update={"hidden_tests": None, "withheld": True})


def _seen(named: NamedCase, verdict: LocatedVerdict) -> str:
    test = "A hidden test" if named.hidden else "A test"
    if verdict.outcome != "failed":
        return f"{test} could not be run, so your instructor will look. {verdict.message}"
    if verdict.exception == "NotImplementedError":
        return f"{test} reached code that is not written yet."
    if verdict.detail:
        return f"{verdict.detail.rstrip('.')}."
    raised = f" with {verdict.exception}" if verdict.exception not in ("", "AssertionError") else ""
    return f"{test} failed{raised}. {verdict.message}"
