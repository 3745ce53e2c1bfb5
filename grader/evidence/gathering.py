"""From a run to its facts."""

import re
import warnings

import numpy as np

from grader.assignment.dataset import Dataset
from grader.assignment.families import Task
from grader.assignment.par import Par
from grader.evidence import events as ev
from grader.evidence.clustering import add_clustering_facts
from grader.evidence.errors import explain_errors
from grader.evidence.exploration import Exploration
from grader.evidence.facts import DataFacts, Facts
from grader.evidence.leaks.search import find_leaks
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage
from grader.evidence.lineage.table import DataTable
from grader.evidence.models.metric_calls import credit_metric_calls
from grader.evidence.models.metrics_by_hand import credit_shown_numbers
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.summary import selection_remarks, settings_tried, summarise, too_good
from grader.evidence.models.trials import Models
from grader.evidence.prose import read_prose, saved_scores, sentences_of
from grader.evidence.tested import locate_verdicts
from grader.evidence.text import Text
from grader.evidence.trace import Trace
from grader.evidence.writing import add_writing
from grader.execution.run import Run
from grader.intake.notebook import Notebook

# Students' matrices hold empty and constant columns. `catch_warnings` is not safe among threads.
warnings.filterwarnings("ignore", category=RuntimeWarning, module=r"grader\.evidence")
warnings.filterwarnings("ignore", message="Degrees of freedom|Mean of empty slice|All-NaN")


def gather_facts(
    notebook: Notebook, run: Run, task: Task, dataset: Dataset | None, given: list[str]
) -> Facts:
    trace, text = Trace(run.trace), Text(run.cells)
    sentences = sentences_of(run.cells, given)
    own_code = text.has_own_code(given)
    facts = Facts(
        own_code=own_code,
        own_work=own_code,
        errors=explain_errors(run, notebook),
        prose=read_prose(run.cells, sentences),
        saved_scores=saved_scores(notebook.cells) if dataset else {},
        probe_faults=[
            f"cell {trouble.cell}: {trouble.message}"
            for trouble in trace.events(ev.ProbeFault)[:5]
            if trouble.event == "fault"
        ],
        notes=list(dict.fromkeys(f"Cell {note.cell}: {note.message}" for note in run.notes)),
        versions=run.versions,
        practice_data=dataset is not None and dataset.practice,
    )
    facts.verdicts = locate_verdicts(run, facts.errors)
    if dataset is not None:
        with np.errstate(all="ignore"):
            _add_data_facts(facts, trace, text, Par(dataset, task))
    facts.trace_complete = trace.complete
    add_writing(facts, sentences)
    return facts


def _add_data_facts(facts: Facts, trace: Trace, text: Text, par: Par) -> None:
    data = DataTable(par.dataset)
    lineage = Lineage(trace, data)
    models, history = Models(lineage, par.task, par.target), History(lineage)
    scorer, explored = Scorer(models, par), Exploration(models, text)
    _add_unprinted_numbers(trace, text)

    facts.own_work &= explored.touched
    facts.data = DataFacts(
        rows=len(data),
        rows_with_gaps=int(np.isnan(data.values[:, data.features]).any(axis=1).sum()),
        categoricals=[data.names[k] for k in data.features if k in data.text],
    )
    facts.remarks = credit_metric_calls(models, text) + credit_shown_numbers(scorer, text)
    facts.remarks += selection_remarks(scorer)
    facts.leaks, leaky = find_leaks(scorer, history, text)
    summary = summarise(scorer, history, leaky)
    seeded_by_hand = any(re.search(r"random\.seed\(", code) for code in text.code.values())
    for model, fact in summary:
        fact.seeded |= seeded_by_hand
        (facts.models if model.rows or model.target else facts.other_data).append(fact)
    facts.too_good = too_good(summary, scorer)
    facts.tried = settings_tried(scorer)
    if par.task == "clustering":
        add_clustering_facts(facts, summary, history, par, text)
    for trial in models.trials:
        for name, cell in trial.metrics.items():
            facts.metrics[name] = min(cell, facts.metrics.get(name, cell))
    facts.model_calls, facts.traced_calls = models.calls, models.traced_calls
    facts.test_fraction = _test_fraction(models)
    if facts.own_work:
        facts.exploration, facts.plots = explored.ways(), explored.plots()
        facts.gaps_cell = explored.gaps_cell()
        if par.task == "classification":
            facts.balance_cell = explored.balance_cell(par.target)


def _add_unprinted_numbers(trace: Trace, text: Text) -> None:
    for variables in trace.events(ev.Variables):
        for name, value in variables.numbers.items():
            text.add_number(variables.cell, name, value)
    for plot in trace.events(ev.Plot):
        for number in plot.values if plot.kind in ("bar", "heatmap") else ():
            for value in trace.values(number).ravel()[:30]:
                text.add_number(plot.cell, "", value)


def _test_fraction(models: Models) -> float | None:
    """The first split's share of test rows."""
    trace = models.trace
    for split in trace.events(ev.Split):
        if models.lineage.rows(split.pieces[0].whole.values):
            train, test = len(trace.positions(split.train)), len(trace.positions(split.test))
            return round(test / (train + test), 2)
    for trial in models.trials:
        if trial.kind == "holdout":
            test = int((~trial.seen).sum())
            return round(test / (trial.train_rows + test), 2)
    return None
