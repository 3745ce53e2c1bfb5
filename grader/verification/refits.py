"""Has each suspect model fitted again, as one more job, and reports those that differ."""

import io
import json
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.assignment.rubric import Limits
from grader.evidence import events as ev
from grader.evidence.facts import Facts
from grader.evidence.text import output_text
from grader.evidence.trace import Trace
from grader.evidence.unverified import Suspect, Unverified
from grader.execution.job import Job
from grader.execution.run import Run
from grader.intake.notebook import Cell, Notebook

# A refit gives the very same predictions. These leave room for a solver that magnifies rounding.
MAX_GAP = 0.05
"""The typical gap between two sets of predictions, as a share of the target's spread."""
MAX_OTHER_LABELS = 2

Case = dict[str, Any]
"""The arrays of one refit, by the names that `runtime/refitting.py` reads."""


def verify(facts: Facts, run: Run, limits: Limits, execute: Callable[[Job], Run]) -> Facts:
    """The facts, with each suspect whose refit predicts otherwise among the `unverified`.

    A model that cannot be rebuilt, or whose refit fails or runs out of time, is not accused.
    """
    if not facts.suspects:
        return facts
    trace = Trace(run.trace)
    cases = [(suspect, case) for suspect in facts.suspects if (case := _case(trace, suspect))]
    if not cases:
        return facts
    refitted = execute(_job([case for _, case in cases], limits))
    differing = [
        Unverified(
            cell=suspect.cell,
            what=f"the {suspect.estimator}'s predictions are not those that it gives when it is "
            "fitted again with the same settings and rows",
        )
        for (suspect, case), cell in zip(cases, refitted.cells, strict=True)
        if _distance(cell) > _allowed(case)
    ]
    return facts.model_copy(update={"unverified": (*facts.unverified, *dict.fromkeys(differing))})


def _allowed(case: Case) -> float:
    return MAX_OTHER_LABELS if "classes" in case else MAX_GAP


def _job(cases: list[Case], limits: Limits) -> Job:
    cells, files = [], {}
    for number, case in enumerate(cases, 1):
        saved = io.BytesIO()
        np.savez(saved, **case)
        files[f"{number}.npz"] = saved.getvalue()
        call = f"refitting.run('{number}.npz', {_allowed(case)})"
        code = f"from _grader_runtime import refitting; {call}"
        cells.append(Cell(number=number, kind="code", source=code))
    return Job(Notebook(name="refits.ipynb", cells=cells), files, limits=limits)


def _distance(cell: Cell) -> float:
    """What a refit printed last, or 0 if it did not finish."""
    last = output_text(cell).rpartition("distance ")
    return float(last[2]) if last[1] else 0.0


def _case(trace: Trace, suspect: Suspect) -> Case | None:
    """What a refit needs, if the trace holds all of it."""
    events: list[ev.Event] = [*trace.events(ev.Fit), *trace.events(ev.CrossValidation)]
    by_order = {event.order: event for event in (*events, *trace.events(ev.Predict))}
    fit, asked = by_order.get(suspect.fit), by_order.get(suspect.prediction)
    if not (isinstance(fit, ev.Fit | ev.CrossValidation) and fit.specification and fit.y):
        return None
    specified = fit.specification
    try:
        x, y = (trace.values(m.values) for m in (fit.inner.x or fit.x, fit.inner.y or fit.y))
        if isinstance(fit, ev.CrossValidation):  # Its last fold.
            trained, last = trace.positions(fit.last_trained), slice(-fit.fold_sizes[-1], None)
            rows, claimed = (
                x[trace.positions(fit.tested)[last]],
                trace.values(fit.predictions)[last],
            )
            x, y = x[trained], y[trained]
        elif isinstance(asked, ev.Predict) and asked.model_x and asked.fit == fit.id:
            rows, claimed = trace.values(asked.model_x.values), trace.values(asked.out.values)
        else:
            return None
        case: Case = {"model": json.dumps(specified.model), "reshaped": bool(fit.inner.y)}
        if specified.classes is not None:
            case["classes"] = trace.column(specified.classes)
        if specified.random_state is not None:
            case["random_state"] = trace.positions(specified.random_state)
    except KeyError:
        return None
    if y.shape != (len(x), 1) or claimed.shape != (len(rows), 1):
        return None
    return case | {"x": x, "y": y[:, 0], "asked": rows, "claimed": claimed[:, 0]}
