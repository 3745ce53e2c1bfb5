"""The stages that turn a run into its facts, in their order.

Each stage takes the values of earlier ones and returns a new frozen value. None changes its input.
"""

from collections.abc import Iterator

import numpy as np

from grader.assignment.dataset import Dataset
from grader.definitions import task_named
from grader.evidence import events as ev
from grader.evidence.analysis import Analysis
from grader.evidence.errors import explain_errors
from grader.evidence.facts import Facts, RunCell, TaskFacts
from grader.evidence.tampering import find_tampering
from grader.evidence.tested import locate_verdicts
from grader.evidence.text import (
    Text,
    read_own_prose,
    read_prose,
    saved_scores,
    sentences_of,
    with_unnamed_scores,
    words_written,
)
from grader.evidence.trace import Trace
from grader.evidence.values import small_values
from grader.evidence.written import written_facts
from grader.execution.run import Run
from grader.intake.notebook import Notebook

# Facts are read again for every student whenever the rubric changes, so they must stay small.
MAX_STORED_OUTPUT = 10_000
# A chart of scores has a few bars. One with more shows data.
MAX_CHARTED_NUMBERS = 30


def gather_facts(
    notebook: Notebook, run: Run, task: str | None, dataset: Dataset | None, given: list[str]
) -> Facts:
    """Work out what a run shows. `given` holds the text that every student was handed."""
    trace = Trace(run.trace)
    text = Text(run.cells, _unprinted_numbers(trace))
    sentences = sentences_of(run.cells, given)
    errors = explain_errors(run, notebook, dataset)
    found = Analysis()
    if dataset is not None:
        # These need pandas, whose import takes longer than a short notebook without data.
        from grader.assignment.par import Par
        from grader.evidence.analysing import analyse

        with np.errstate(all="ignore"):  # Students' matrices hold empty and constant columns.
            found = analyse(trace, text, sentences, Par(dataset, task_named(task)))

    own_code = text.has_own_code(given)
    own_work = own_code and (found.explored is None or found.explored.touched)
    explored = found.explored if own_work else None
    # Writing counts from the first model on. With no data, there is no model to wait for.
    start = min((model.cell for model in found.modelling.evaluated()), default=0)
    has_results = bool(start) or (own_work and dataset is None)
    saved = _saved_scores(notebook, run, found.modelling) if dataset else {}
    return Facts(
        **dict(found.modelling),
        cells=tuple(_cells(run, text)),
        data=found.data,
        values=tuple(small_values(trace, text, MAX_STORED_OUTPUT)),
        own_code=own_code,
        own_work=own_work,
        errors=errors,
        exploration=explored.ways if explored else {},
        plots=explored.plots if explored else {},
        gaps_cell=explored.gaps_cell if explored else None,
        balance_cell=explored.balance_cell if explored else None,
        writing=words_written(sentences, start) if has_results else {},
        own_prose=read_own_prose(sentences, start, text.code.values()),
        prose=read_prose(run.cells, sentences),
        saved_scores=saved,
        named_in_outputs=tuple(saved_scores(run.cells)) if saved else (),
        verdicts=locate_verdicts(run, errors),
        written=written_facts(run, dataset, task_named(task)),
        model_calls=found.calls[0],
        traced_calls=found.calls[1],
        trace_complete=trace.complete and found.complete,
        unverified=find_tampering(run, trace),
        probe_faults=trace.unobserved,
        notes=tuple(
            dict.fromkeys(f"Cell {n.cell}: {n.message}" for n in run.to_modernise + run.notes)
        ),
        versions=run.versions,
        libraries=run.libraries.library_set,
        not_installed=run.not_installed,
        practice_data=dataset is not None and dataset.practice,
    )


def _saved_scores(notebook: Notebook, run: Run, modelling: TaskFacts) -> dict[str, list[float]]:
    scores = [
        (model.family, score)
        for model in modelling.evaluated()
        for evaluation in model.evaluations
        for found in (evaluation.score_sets if evaluation.held_out else ())
        for score in found.scores.values()
    ]
    return with_unnamed_scores(saved_scores(notebook.cells), notebook.cells, run.cells, scores)


def _unprinted_numbers(trace: Trace) -> Iterator[tuple[int, str]]:
    """The numbers that cells left in variables or drew in charts, as lines with their cells."""
    for event in trace.events(ev.Variables):
        yield from ((event.cell, f"{name[:80]} = {v:.9e}") for name, v in event.numbers.items())
        yield from ((event.cell, caption) for caption in event.captions)
    for plot in trace.events(ev.Plot):
        for array in plot.values if plot.kind in ("bar", "heatmap", "line", "box") else ():
            charted = trace.values(array).ravel()[:MAX_CHARTED_NUMBERS]
            # The points of a ROC curve are recalls, but none is given as a score.
            is_curve = plot.kind == "line" and charted[:1].tolist() == [0] and charted[-1] == 1
            yield from ((plot.cell, f" = {value:.9e}") for value in charted if not is_curve)


def _cells(run: Run, text: Text) -> Iterator[RunCell]:
    for cell in run.cells:
        shown = text.shown(cell.number)
        yield RunCell(
            number=cell.number,
            kind=cell.kind,
            source=cell.source,
            labels=cell.labels,
            code=text.code.get(cell.number, ""),
            output=text.output.get(cell.number, "")[:MAX_STORED_OUTPUT],
            shown=shown.values.tolist(),
            shown_steps=shown.steps.tolist(),
        )
