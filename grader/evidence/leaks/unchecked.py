"""The steps behind a test that could not be examined for leaks."""

from collections.abc import Iterator

import numpy as np

from grader.evidence import events as ev
from grader.evidence.leaks.finding import provenance
from grader.evidence.leaks.preprocessing import learner_name
from grader.evidence.models import kinds
from grader.evidence.models.evaluations import NEGLIGIBLE, Evaluations, TracedEvaluation
from grader.evidence.models.fitted import FORECASTER
from grader.evidence.traced_run import TracedRun

MAX_LISTED = 3


def unchecked_steps(run: TracedRun, evaluations: Evaluations) -> tuple[str, ...]:
    """A phrase for each, to follow "Not checked:"."""
    tests = {each.statement: each for each in evaluations if each.kind != "training"}
    found = [phrase for each in tests.values() for phrase in _unchecked(run, each)]
    if not (run.trace.complete and run.lineage.complete) or run.trace.unobserved:
        found.insert(0, "work that the grader could not watch")
    return tuple(dict.fromkeys(found))[:MAX_LISTED]


def _unchecked(run: TracedRun, each: TracedEvaluation) -> Iterator[str]:
    model, history, lineage = each.model, run.history, run.lineage
    if model.rows is None:
        yield f"which rows the model in cell {model.event.cell} learned from"
        return
    if each.rows is None:
        yield f"which rows were predicted in cell {each.event.cell}"
        return
    if (each.rows.ids < 0).mean() > NEGLIGIBLE and model.family != FORECASTER:
        yield f"where some of the rows that were predicted in cell {each.event.cell} came from"
    behind = provenance(each, history)
    for fit in (history.fits[number] for number in sorted(behind.fits & history.fits.keys())):
        seen, name = lineage.rows(fit.x.values), (fit.estimator.classes or ["transformer"])[0]
        if seen is None:
            if not lineage.is_other_file(fit.x.values):
                yield f"which rows the {name} in cell {fit.cell} learned from"
        elif each.rows[~each.seen].among(seen).any() and not (
            learner_name(fit, history) or set(fit.estimator.steps) & kinds.HARMLESS
        ):
            yield f"what the {name} in cell {fit.cell} learned from the test rows"
    for root in sorted(behind.roots):
        if name := _filled_unevenly(run, root):
            yield f"which rows the values in the gaps of `{name}` were learned from"
        values = run.trace.values(root)
        followed = lineage.sources(root).any(axis=1) | history.copied_columns(root)
        followed[list(run.trace.texts(root))] = True
        if root in history.first_use and (~followed & (values != values[0]).any(axis=0)).any():
            cell = history.first_use[root].cell
            yield f"every step behind the columns that were made by hand up to cell {cell}"
            break
    if any(
        event.fit is None and event.order < each.event.order
        for event in run.trace.events(ev.Transform)
    ):
        yield "a transformer whose fit was not seen"


def _filled_unevenly(run: TracedRun, root: ev.ArrayId) -> str:
    """A column whose gaps were filled by hand with several values, as from neighbours or groups."""
    rows, data = run.lineage.rows(root), run.lineage.data
    if rows is None:
        return ""
    values, gaps = run.trace.values(root)[rows.sure], np.isnan(data.values[rows.ids[rows.sure]])
    own = run.lineage.sources(root) & ~run.history.copied_columns(root)[:, np.newaxis]
    for column, source in np.argwhere(own & gaps.any(axis=0)).tolist():
        if own[column].sum() == 1 and np.ptp(values[gaps[:, source], column]) > 0:
            return str(data.names[source])
    return ""
