"""Marks from the instructor's own pytest tests."""

from collections.abc import Iterable

from grader.assignment.criteria import Pytest, names_test
from grader.checks.outcome import Outcome
from grader.evidence.facts import Facts, LocatedVerdict
from grader.results.result import Flag

SHOWN = 3
"""How many different failures a student is told of at once."""


def tested(criterion: Pytest, facts: Facts) -> Outcome:
    verdicts = [v for v in facts.verdicts if any(names_test(n, v.test) for n in criterion.tests)]
    if not all(any(names_test(name, v.test) for v in verdicts) for name in criterion.tests):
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
    if len(lost) < total and not criterion.partial:
        count += "The points need all of them. "
    return Outcome(
        share if criterion.partial else 0,
        count + _first_few(_seen(verdict, criterion.hidden) for verdict in lost),
        _first_few(verdict.hint for verdict in lost) or _advice(lost[0]),
        cells,
        review=any(verdict.outcome != "failed" or verdict.environment for verdict in lost),
    )


def fault_flags(facts: Facts) -> list[Flag]:
    """For the instructor: tests that broke on this notebook through a mistake of their own."""
    faults = [
        f"{v.test.partition('[')[0]}: {v.detail}" for v in facts.verdicts if v.outcome == "fault"
    ]
    message = f"A test has a fault, so the mark may be too low. {_first_few(faults)}"
    return [Flag(kind="faulty-test", message=message)] if faults else []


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


def _advice(verdict: LocatedVerdict) -> str:
    if verdict.outcome != "failed":
        return ""
    if verdict.exception == "NotImplementedError":
        return "Replace the line that raises NotImplementedError with your own code."
    if verdict.exception == "NameError":
        return "Use the handout's names exactly, then restart the kernel and run all cells."
    return "Try your code on a small input whose answer you can work out by hand."


def _first_few(texts: Iterable[str]) -> str:
    return " ".join(list(dict.fromkeys(filter(None, map(str.strip, texts))))[:SHOWN])
