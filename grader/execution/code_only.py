"""A job without its text, and a run carried over to a notebook in which only the text differs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from grader.execution.job import Job
from grader.execution.outputs import Output
from grader.execution.run import CellError, Note, Run, Verdict
from grader.intake.notebook import Cell, Notebook

InCell = TypeVar("InCell", CellError, Note, Verdict)

_EVENT = re.compile(rb'\{"event": "(\w+)", "cell": (\d{1,9})\b')
_SIZE = re.compile(rb'"size": (\d{1,12})')
_TRACEBACK_LINE = re.compile(r"^Cell (\d{1,9})(?=, line \d)")


def active_cells(job: Job) -> list[int]:
    """The numbers of the cells at which something runs: their code, or tests."""
    tested = {tests.cell for tests in job.placement.tests} if job.placement else set()
    return [c.number for c in job.notebook.cells if c.kind == "code" or c.number in tested]


def code_only(job: Job) -> Job:
    """All of a job that its run depends on: the active cells' code, numbered from 1."""
    new = {number: position for position, number in enumerate(active_cells(job), 1)}
    cells = [
        Cell(number=new[cell.number], kind=cell.kind, source=cell.source * (cell.kind == "code"))
        for cell in job.notebook.cells
        if cell.number in new
    ]
    if placement := job.placement:
        tests = (replace(each, cell=new[each.cell]) for each in placement.tests if each.cell in new)
        placement = replace(placement, tests=tuple(tests))
    return replace(job, notebook=Notebook(name=job.notebook.name, cells=cells), placement=placement)


def carried_over(run: Run, active: Sequence[int], job: Job) -> Run:
    """What `job` would give, from the run of one with the same code in the `active` cells."""
    new = dict(zip(active, active_cells(job), strict=True))
    outputs = {
        new[cell.number]: [_output(output, new) for output in cell.outputs]
        for cell in run.cells
        if cell.number in new
    }
    changes: dict[str, Any] = {
        "cells": [
            cell.model_copy(update={"outputs": outputs.get(cell.number, [])})
            for cell in job.notebook.cells
        ],
        "errors": _moved(run.errors, new),
        "notes": _moved(run.notes, new),
        "verdicts": _moved(run.verdicts, new),
        "other_runs": [
            other.model_copy(update={"errors": _moved(other.errors, new)})
            for other in run.other_runs
        ],
        "trace": _trace(run.trace, new),
    }
    return run.model_copy(update=changes)


def _moved(entries: Sequence[InCell], new: Mapping[int, int]) -> list[InCell]:
    return [e.model_copy(update={"cell": new.get(e.cell or 0, e.cell)}) for e in entries]


def _output(output: Output, new: Mapping[int, int]) -> Output:
    if output["output_type"] != "error":
        return output
    lines = [
        _TRACEBACK_LINE.sub(lambda found: f"Cell {new.get(int(found[1]), found[1])}", line)
        for line in output["traceback"]
    ]
    return output | {"traceback": lines}


def _trace(trace: bytes, new: Mapping[int, int]) -> bytes:
    """Only the events' cell numbers change. A line that the probe did not write stays as it is."""
    pieces: list[bytes | memoryview] = []
    view, copied, start = memoryview(trace), 0, 0
    while end := trace.find(b"\n", start) + 1:
        if event := _EVENT.match(trace, start):
            if number := new.get(int(event[2])):
                pieces += view[copied : event.start(2)], b"%d" % number
                copied = event.end(2)
            if event[1] == b"array" and (size := _SIZE.search(trace, start, end)):
                end += int(size[1])
        start = end
    return b"".join([*pieces, view[copied:]])
