"""Runs a notebook from top to bottom, and puts together the record of that run."""

from grader.execution.job import Job
from grader.execution.pytest_bridge.driver.placed import run_cells
from grader.execution.pytest_bridge.driver.suite_run import SuiteRun
from grader.execution.run import CellError, Note, Run
from grader.execution.session import Session, out_of_memory
from grader.execution.workspace import Workspace


def record(
    job: Job,
    session: Session,
    workspace: Workspace,
    suite_run: SuiteRun | None,
    *,
    sandboxed: bool,
) -> Run:
    stops, placed = run_cells(job, session, suite_run)
    # Put together first: what a test makes the notebook do is not the student's work.
    run = _assemble(job, session, workspace, stops, sandboxed)
    run.verdicts = placed
    if suite_run:
        run.verdicts += suite_run.run_tests(session, list(stops))
    session.end()
    run.written = workspace.written()
    workspace.check_disk()
    return run


def _assemble(
    job: Job, session: Session, workspace: Workspace, stops: dict[int, CellError], sandboxed: bool
) -> Run:
    numbers = {cell.number for cell in job.notebook.cells}
    entries = [entry for entry in workspace.journal() if entry.cell in numbers]
    return Run(
        cells=[
            cell.model_copy(update={"outputs": session.outputs(index)})
            for index, cell in enumerate(job.notebook.cells)
        ],
        errors=_errors(job, [entry for entry in entries if isinstance(entry, CellError)], stops),
        notes=[entry for entry in entries if isinstance(entry, Note)],
        versions=session.versions,
        sandboxed=sandboxed,
        trace=workspace.trace(),
    )


def _errors(job: Job, raised: list[CellError], stops: dict[int, CellError]) -> list[CellError]:
    """The cells' errors in order. A cell stopped from outside takes only its exception's line."""
    errors = []
    for error in raised:
        if error.cell in stops and not error.continued:
            stops[error.cell].line = error.line
            continue
        if error.kind == "memory":
            error.message = f"{out_of_memory(job)} {error.message}".strip()
        errors.append(error)
    return sorted([*errors, *stops.values()], key=lambda error: error.cell)
