"""Runs every test on one notebook, restarting its kernel whenever a test has ended it."""

import ast
import contextlib
import dataclasses
from collections.abc import Callable
from contextlib import AbstractContextManager

from grader.execution.job import Job
from grader.execution.pytest_bridge.driver.processes import PytestProcess, with_next
from grader.execution.run import Verdict
from grader.execution.session import Session
from grader.execution.workspace import Workspace
from grader.intake.notebook import Cell
from grader.intake.python_source import parse

STOPS_TO_GET_PAST = 3
"""How many cells may each end a kernel before the rest are run for their definitions only."""

NewKernel = Callable[[Job], AbstractContextManager[tuple[Session, Workspace]]]
NewPytest = Callable[[], AbstractContextManager[PytestProcess]]


class SuiteRun:
    """The tests of one notebook. It is made before the first cell, so that pytest starts early."""

    def __init__(
        self, job: Job, new_kernel: NewKernel, new_pytest: NewPytest, stack: contextlib.ExitStack
    ) -> None:
        self._job = job
        self._new_kernel, self._new_pytest = new_kernel, new_pytest
        self._kernel_stack = stack.enter_context(contextlib.ExitStack())
        self._pytest_stack = stack.enter_context(contextlib.ExitStack())
        self._pytest = self._pytest_stack.enter_context(new_pytest())
        self._avoided: dict[int, int] = {}
        """How often each cell has been stopped: once leaves its definitions, twice nothing."""
        self._seconds_left = job.limits.notebook_seconds
        """The CPU time left for running the cells again."""

    def prepare(self) -> None:
        """Wait for pytest to collect the tests. Raises `InputError` for a fault in them."""
        self._plan = self._pytest.plan()

    def run_now(self, session: Session, test: str) -> Verdict:
        """Run one test between two cells. It leaves the notebook's random numbers alone."""
        self._session = session
        if not self._pytest.usable:
            self._renew_pytest()
        return self._run(test, None, reseed=False)

    def run_tests(self, session: Session, stopped: list[int]) -> list[Verdict]:
        """Test a session whose cells have run, of which `stopped` were stopped from outside."""
        self._session = session
        self._avoid(stopped)
        verdicts: list[Verdict] = []
        for test, following in with_next(self._plan):
            lost_kernel = not self._session.alive
            if lost_kernel and not self._restart_kernel():
                message = "There was no time left to run your notebook again after it stopped."
                verdicts.append(Verdict(test=test, outcome="skipped", message=message))
                continue
            # The fixtures of the tests so far may hold objects of the kernel that was lost.
            if (lost_kernel and verdicts) or not self._pytest.usable:
                self._renew_pytest()
            verdicts.append(self._run(test, following, reseed=True))
        return verdicts

    def _renew_pytest(self) -> None:
        self._pytest_stack.close()
        self._pytest = self._pytest_stack.enter_context(self._new_pytest())

    def _run(self, test: str, following: str | None, *, reseed: bool) -> Verdict:
        seconds = min(self._plan[test].seconds, self._job.limits.cell_seconds)
        first = reseed
        stop: str | None = None

        def ask(question: bytes) -> bytes | str:
            nonlocal first, stop
            answer = stop or self._session.ask(question, seconds, reseed=first)
            first, stop = False, answer if isinstance(answer, str) else None
            return answer

        return self._pytest.run(test, following, seconds, ask)

    def _restart_kernel(self) -> bool:
        """Run the cells again in a new kernel, going round those that were stopped."""
        while self._seconds_left > 0 and not self._session.alive:
            cells = [self._as_replayed(cell) for cell in self._job.notebook.cells]
            notebook = self._job.notebook.model_copy(update={"cells": cells})
            job = dataclasses.replace(self._job, notebook=notebook)
            self._kernel_stack.close()
            self._session, _ = self._kernel_stack.enter_context(self._new_kernel(job))
            stopped = list(self._session.run_all())
            self._seconds_left -= max(self._session.seconds, 0.1)
            self._avoid(stopped)
        return self._session.alive

    def _avoid(self, stopped: list[int]) -> None:
        for number in stopped:
            self._avoided[number] = self._avoided.get(number, 0) + 1
        if stopped and not self._session.alive:
            out_of_time = self._session.seconds > self._job.limits.notebook_seconds
            if out_of_time or len(self._avoided) >= STOPS_TO_GET_PAST:
                for cell in self._job.notebook.cells:
                    if cell.number > max(stopped):
                        self._avoided.setdefault(cell.number, 1)

    def _as_replayed(self, cell: Cell) -> Cell:
        if stops := self._avoided.get(cell.number):
            return cell.model_copy(update={"source": _definitions(cell.source) * (stops == 1)})
        return cell


def _definitions(source: str) -> str:
    """A cell's definitions alone, so that a function survives the line that crashes on it."""
    module = parse(source)
    try:
        return "\n".join(map(ast.unparse, filter(_only_defines, module.body if module else [])))
    except (ValueError, RecursionError):
        return ""


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        work = ast.Call | ast.comprehension
        return isinstance(node.value, ast.Lambda) or not any(
            isinstance(part, work) for part in ast.walk(node)
        )
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
