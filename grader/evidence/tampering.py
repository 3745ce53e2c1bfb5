"""Signs that a notebook reached into the probe, patched a library or hid an error."""

import re
from collections.abc import Iterator, Sequence

from grader.evidence import events as ev
from grader.evidence.trace import Trace
from grader.evidence.unverified import Unverified
from grader.execution.run import Run
from grader.intake.notebook import Cell
from grader.intake.python_source import without_comments

_WHAT = {
    "library": "the notebook replaced the library's {name} with other code",
    "grader": "the notebook replaced a part of the grader ({name})",
    "errors": "the notebook had later cells rewritten so that their errors are caught",
    "failed": "an error ({name}) was kept out of the grader's record",
}
_REACHES_IN = re.compile(
    r"\b_grader_runtime\b"
    r"|\.(?:fit|predict|score|transform|fit_transform)\.__(?:wrapped|closure|globals)__"
)
_LISTS_MODULES = re.compile(r"\bsys\.modules\b|\bgc\.get_objects\b")
_NAMES_THE_PROBE = re.compile(r"""["'][\w.]{0,40}\b(?:probe|[rR]ecorder|journal)[\w.]{0,40}["']""")
_SEALED = (ev.Fit, ev.Predict, ev.CrossValidation, ev.MetricCall, ev.Split, ev.Transform)
_SEALED_TOO = (ev.Resample, ev.Inspection, ev.Plot, ev.Counts, ev.Folds, ev.Importances)


def find_tampering(run: Run, trace: Trace) -> tuple[Unverified, ...]:
    """Each sign once, in the order of the cells."""
    found = [*reaching_in(run.cells), *_noticed(run, trace), *_unsealed(trace)]
    first = {each.what: each for each in sorted(found, key=lambda each: -each.cell)}
    return tuple(sorted(first.values(), key=lambda each: (each.cell, each.what)))


def reaching_in(cells: Sequence[Cell]) -> Iterator[Unverified]:
    """The cells whose code gets hold of the grader's own objects."""
    for cell in cells:
        if cell.kind == "code" and _reaches_in(cell.source):  # Few do, and comments cost time.
            code = without_comments(cell.source)
            if _reaches_in(code):
                yield Unverified(cell=cell.number, what="the code reaches into the grader's probe")


def _reaches_in(code: str) -> bool:
    searches = _LISTS_MODULES.search(code) and _NAMES_THE_PROBE.search(code)
    return bool(searches or _REACHES_IN.search(code))


def _noticed(run: Run, trace: Trace) -> Iterator[Unverified]:
    recorded = {error.cell for error in run.errors}
    for event in trace.events(ev.Integrity):
        if event.kind != "start" and not (event.kind == "failed" and event.cell in recorded):
            yield Unverified(cell=event.cell, what=_WHAT[event.kind].format(name=event.name))


def _unsealed(trace: Trace) -> Iterator[Unverified]:
    """The events without the mark that the probe chose before the first cell ran."""
    starts = [event.seal for event in trace.events(ev.Integrity) if event.kind == "start"]
    for kind in (*_SEALED, *_SEALED_TOO):
        events: Sequence[ev.Event] = trace.events(kind)
        for event in events:
            if event.seal != (starts[0] if starts else ""):
                what = "the notebook wrote to the grader's record of the run"
                yield Unverified(cell=event.cell, what=what)
