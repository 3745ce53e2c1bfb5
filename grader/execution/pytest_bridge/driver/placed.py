"""Runs a notebook's cells with the instructor's tests in their places among them."""

import json
from collections import defaultdict

from pydantic import ValidationError

from grader.assignment.template import Case
from grader.execution.job import Job
from grader.execution.placement import PlacedCase, PlacedTests
from grader.execution.pytest_bridge.driver.suite_run import SuiteRun
from grader.execution.run import CellError, Verdict
from grader.execution.session import Session

MAX_REPLY = 20_000


def run_cells(
    job: Job, session: Session, suite_run: SuiteRun | None
) -> tuple[dict[int, CellError], list[Verdict]]:
    """What stopped any cell from outside, and the verdicts of the tests among the cells."""
    if job.placement is None:
        return session.run_all(), []
    before = job.placement.before_each_cell
    at: defaultdict[int, list[PlacedTests]] = defaultdict(list)
    for tests in job.placement.tests:
        at[tests.cell].append(tests)
    stops: dict[int, CellError] = {}
    verdicts: list[Verdict] = []
    for cell in job.notebook.cells:
        if before and cell.kind == "code" and session.alive:
            _ask(session, Case(style="cell", code=before), job.limits.cell_seconds)
        if not any(tests.replaces for tests in at[cell.number]):
            stops |= session.run_all(only=cell.number)
        for tests in at[cell.number]:
            for placed in tests.cases:
                verdict = _run(placed, job, session, suite_run)
                update = {"test": placed.name, "cell": cell.number, "names": []}
                # What a hidden test says may give its values away.
                update |= {"detail": "", "hint": ""} if placed.hidden else {}
                verdicts.append(verdict.model_copy(update=update))
                if placed.case.style == "cell" and verdict.outcome != "passed":
                    break  # The rest is the rest of the same cell.
    return stops, verdicts


def _run(placed: PlacedCase, job: Job, session: Session, suite_run: SuiteRun | None) -> Verdict:
    seconds = min(placed.seconds, job.limits.cell_seconds)
    if not session.alive:
        return Verdict(test="", outcome="skipped", message="The notebook had stopped by then.")
    if placed.pytest_id and suite_run:
        return suite_run.run_now(session, placed.pytest_id)
    reply = _ask(session, placed.case, seconds)
    if isinstance(reply, str):
        return Verdict(test="", outcome="failed", message=f"It {reply}.")
    try:
        told = Verdict.model_validate_json(reply[:MAX_REPLY])
    except ValidationError:
        return Verdict(test="", outcome="skipped", message="Its result could not be read.")
    exception = told.exception if told.exception.isidentifier() else ""
    return told.model_copy(update={"message": "", "exception": exception[:30]})


def _ask(session: Session, case: Case, seconds: float) -> bytes | str:
    question = json.dumps({"style": case.style, "code": case.code}).encode()
    return session.ask(question, seconds, reseed=False)
