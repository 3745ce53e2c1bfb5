"""Running a notebook without the empty last column that only some copies of a data set have."""

import re
from collections.abc import Callable
from dataclasses import replace

from grader.environments.choosing import lines_missed
from grader.evidence.text import output_text
from grader.execution.job import Job
from grader.execution.run import CellError, Note, Run

_LAST_SEPARATOR = re.compile(rb",(?=\r?\n|\Z)")
_NOTE = (
    "The course's data file ends in an empty column, which your copy seems to lack. "
    "It was left out, at no cost to you."
)


def run_on_authors_copy(job: Job, run_job: Callable[[Job], Run]) -> Run:
    """Run a job, and again without the data's empty last column if its author never had that."""
    run = run_job(job)
    error = _unseen_by_author(job, run)
    if error is None or not _ends_in_unnamed_column(job):
        return run
    name, content = next(iter(job.data_files.items()))
    header, _, rows = content.partition(b"\n")
    if _fills_last_column(header, rows):
        return run
    # Rows that lack the last separator keep their own last field, even an empty one.
    lines = (
        _LAST_SEPARATOR.sub(b"", line) if line.count(b",") >= header.count(b",") else line
        for line in content.splitlines(keepends=True)
    )
    other = run_job(replace(job, data_files={**job.data_files, name: b"".join(lines)}))
    if lines_missed(job.notebook, other) >= lines_missed(job.notebook, run):
        return run
    return other.model_copy(update={"notes": [Note(cell=error.cell, message=_NOTE), *other.notes]})


def signs_of_authors_copy(job: Job) -> list[object]:
    """All that the choice of a copy reads in a notebook's text and saved outputs."""
    if not _ends_in_unnamed_column(job):
        return []
    cells = job.notebook.cells
    firsts = [[o.get("output_type") for o in c.outputs[:1]] for c in cells if c.kind == "code"]
    return [_names_column(job), firsts]


def _ends_in_unnamed_column(job: Job) -> bool:
    header = next(iter(job.data_files.values()), b"").partition(b"\n")[0]
    return header.rstrip(b"\r").endswith(b",")


def _names_column(job: Job) -> bool:
    return any("Unnamed: " in cell.source + output_text(cell) for cell in job.notebook.cells)


def _unseen_by_author(job: Job, run: Run) -> CellError | None:
    """The first refusal of some values, if the saved notebook shows neither it nor the column."""
    cells = job.notebook.cells
    for error in run.errors:
        later = [output for cell in cells if cell.number >= error.cell for output in cell.outputs]
        if error.name == "ValueError" and later and later[0].get("output_type") != "error":
            return None if _names_column(job) else error
    return None


def _fills_last_column(header: bytes, rows: bytes) -> bool:
    width = header.count(b",")
    return any(row.count(b",") >= width and not row.endswith(b",") for row in rows.splitlines())
