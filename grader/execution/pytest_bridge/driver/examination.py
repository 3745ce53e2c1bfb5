"""Runs every test on one notebook, with a new kernel whenever a test has cost it its last."""

import ast
import contextlib
import dataclasses
import re
from collections.abc import Callable
from contextlib import AbstractContextManager

from grader.execution.job import Job
from grader.execution.pytest_bridge.driver.testers import Tester
from grader.execution.run import Verdict
from grader.execution.session import Session
from grader.execution.workspace import Workspace
from grader.intake.notebook import Cell

STOPS_TO_GET_PAST = 3
"""After this many cells have each ended a kernel, the rest give only their definitions."""

NewKernel = Callable[[Job], AbstractContextManager[tuple[Session, Workspace]]]
NewTester = Callable[[], AbstractContextManager[Tester]]


class Examination:
    """Made before the first cell runs, so that a fault in the tests stops everything first."""

    def __init__(
        self, job: Job, new_kernel: NewKernel, new_tester: NewTester, stack: contextlib.ExitStack
    ) -> None:
        self._job = job
        self._new_kernel, self._new_tester = new_kernel, new_tester
        self._kernel_stack = stack.enter_context(contextlib.ExitStack())
        self._tester_stack = stack.enter_context(contextlib.ExitStack())
        self._tester = self._tester_stack.enter_context(new_tester())
        self._avoided: dict[int, int] = {}
        """How often each cell has been stopped: once leaves its definitions, twice nothing."""
        self._seconds_left = job.limits.notebook_seconds
        """For running the cells again, in all."""

    def prepare(self) -> None:
        self._plan = self._tester.plan()

    def conduct(self, session: Session, stopped: list[int]) -> list[Verdict]:
        """`session` has run the cells, and `stopped` are those that were stopped from outside."""
        self._session = session
        self._avoid(stopped)
        verdicts, tests = [], list(self._plan)
        for test, following in zip(tests, [*tests[1:], None], strict=True):
            lost_kernel = not self._session.alive
            if lost_kernel and not self._revive():
                message = "There was no time left to run your notebook again after it stopped."
                verdicts.append(Verdict(test=test, outcome="skipped", message=message))
                continue
            # The fixtures of the tests so far may hold objects of the kernel that was lost.
            if (lost_kernel and verdicts) or not self._tester.usable:
                self._tester_stack.close()
                self._tester = self._tester_stack.enter_context(self._new_tester())
            verdicts.append(self._run(test, following))
        return verdicts

    def _run(self, test: str, following: str | None) -> Verdict:
        seconds = min(self._plan[test].seconds, self._job.limits.cell_seconds)
        first = True
        stop: str | None = None

        def ask(question: bytes) -> bytes | str:
            nonlocal first, stop
            answer = stop or self._session.ask(question, seconds, reseed=first)
            first, stop = False, answer if isinstance(answer, str) else None
            return answer

        return self._tester.run(test, following, seconds, ask)

    def _revive(self) -> bool:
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
    """A function is not lost because the line that tries it out, in the same cell, crashes."""
    try:
        module = ast.parse(re.sub(r"(?m)^([ \t]*)(?:%%?[a-z]|!(?!=)).*", r"\1pass", source))
        return "\n".join(ast.unparse(node) for node in module.body if _only_defines(node))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        work = ast.Call | ast.comprehension
        return isinstance(node.value, ast.Lambda) or not any(
            isinstance(part, work) for part in ast.walk(node)
        )
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
