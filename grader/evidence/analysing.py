"""The stages of `gathering` that need the data, in their order."""

from collections.abc import Sequence

import numpy as np

from grader.assignment.dataset import Dataset
from grader.assignment.par import Par
from grader.evidence.analysis import Analysis
from grader.evidence.clustering import clustering_facts
from grader.evidence.exploration import explore
from grader.evidence.facts import DataFacts, TaskFacts
from grader.evidence.leaks.search import find_leaks
from grader.evidence.leaks.unchecked import unchecked_steps
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage
from grader.evidence.lineage.reference import DataTable
from grader.evidence.models.evaluations import Evaluations, find_evaluations, without_guesses
from grader.evidence.models.fitted import OWN, TracedModel, count_calls, find_models
from grader.evidence.models.metric_calls import credit_metric_calls
from grader.evidence.models.metrics_by_hand import credit_shown_numbers
from grader.evidence.models.own import find_own_models, hand_written_cell
from grader.evidence.models.slips import find_slips
from grader.evidence.models.supervised import selection_remarks, supervised_facts
from grader.evidence.suspicion import find_suspects
from grader.evidence.text import (
    Sentence,
    Text,
)
from grader.evidence.trace import Trace
from grader.evidence.traced_run import TracedRun


def analyse(trace: Trace, text: Text, sentences: list[Sentence], par: Par) -> Analysis:
    data = DataTable(par.dataset)
    lineage = Lineage(trace, data)
    run = TracedRun(trace, text, lineage, History(lineage), par)
    models = find_models(run)
    evaluations = find_evaluations(run, models)
    calls = count_calls(run, models)
    explored = explore(
        lineage,
        text,
        [model.event for model in models if model.rows],
        [evaluation.rows for evaluation in evaluations if evaluation.rows],
        par.target if par.task.has_classes else None,
    )
    if par.task.finds_clusters:
        modelling = clustering_facts(run, models, sentences)
    elif par.dataset.target is None or not par.task.supervised:
        modelling = TaskFacts()  # Nothing to predict, as in a list of questions.
    else:
        modelling = _supervised(run, models, evaluations)
    return Analysis(_data_facts(data, par.dataset), modelling, explored, calls, lineage.complete)


def _supervised(run: TracedRun, models: Sequence[TracedModel], found: Evaluations) -> TaskFacts:
    own = find_own_models(run, models, found)
    with_calls, swapped = credit_metric_calls(run, found.updated(own.evaluations))
    with_shown, mislabelled = credit_shown_numbers(run, with_calls)
    credited = without_guesses(run, find_slips(run, with_shown))
    # A model may only now have been found to be on the task.
    models = [*{id(m.event): m for m in (*models, *(e.model for e in credited))}.values()]
    remarks = (*swapped, *mislabelled, *selection_remarks(models, credited))
    checked, leaks = find_leaks(run, credited)
    facts = supervised_facts(run, models, checked, leaks, remarks)
    is_explained = own.copied or facts.evaluated(OWN)
    return facts.model_copy(
        update={
            "unchecked": unchecked_steps(run, checked),
            "suspects": find_suspects(run, checked),
            "copied": tuple(own.copied),
            "hand_written_cell": None if is_explained else hand_written_cell(run.text),
        }
    )


def _data_facts(data: DataTable, dataset: Dataset) -> DataFacts:
    return DataFacts(
        rows=len(data),
        rows_with_gaps=int(np.isnan(data.values[:, data.features]).any(axis=1).sum()),
        categoricals=[n for n in dataset.features if dataset.kinds[n].name == "category"],
    )
