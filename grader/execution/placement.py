"""The instructor's tests that run among a notebook's cells, each with its place."""

from dataclasses import dataclass

from grader.assignment.template import Case

OUTSIDE_FILE = "test_cases_outside_the_kernel.py"
"""The module in the suite that has a pytest test for each case that runs outside the kernel."""


@dataclass(frozen=True)
class PlacedCase:
    name: str
    """Its verdict's: `FILE::NUMBER`."""
    case: Case
    hidden: bool
    seconds: float
    pytest_id: str = ""
    """Of its test in `OUTSIDE_FILE`, if it has one."""


@dataclass(frozen=True)
class PlacedTests:
    """One question's tests."""

    cell: int
    """The number of the cell after which they run."""
    replaces: bool
    """They stand for that cell, which is not run."""
    cases: tuple[PlacedCase, ...]


@dataclass(frozen=True)
class Placement:
    tests: tuple[PlacedTests, ...]
    before_each_cell: str = ""
