"""Runs a teacher's solution, and works out from it what the task and its data are."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from grader.assignment.data import make_dataset
from grader.assignment.dataset import Dataset
from grader.assignment.rubric import DataSpec
from grader.assignment.table import read_file
from grader.definitions import TASKS, Task, column_kind
from grader.errors import InputError
from grader.evidence import events as ev
from grader.evidence.errors import explain_errors
from grader.evidence.facts import Facts
from grader.evidence.gathering import gather_facts
from grader.evidence.lineage.columns import is_varied
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage
from grader.evidence.lineage.reference import DataTable, spaced
from grader.evidence.models import kinds
from grader.evidence.trace import Trace
from grader.execution.job import Job
from grader.execution.run import Run
from grader.grading.options import Options
from grader.grading.pipeline import make_executor
from grader.intake.collect import single
from grader.intake.notebook import Notebook
from grader.intake.reading import Unreadable, read_notebook

MAX_CLASSES = 100
MAX_FITS_READ = 60

Fits = list[ev.Fit | ev.CrossValidation]


@dataclass(frozen=True)
class Solution:
    """A teacher's notebook, with the task and the data that its run shows."""

    content: bytes
    files: dict[str, bytes]
    """What it needs beside it, apart from the data."""
    task: str
    spec: DataSpec
    dataset: Dataset
    facts: Facts


def study(path: Path, data: Path, target: str | None, python: Path | None = None) -> Solution:
    """Run a solution on its data. One that fails, leaks or models nothing raises InputError."""
    saved = read_file(data)
    spec = DataSpec(file=f"{data.stem[:150]}.csv", target=target or None)
    dataset = make_dataset(saved, str(data), spec, None)
    content, notebook, files = _read(path)
    files = {name: file for name, file in files.items() if file != saved}
    with contextlib.closing(make_executor(Options(python=python))) as executor:
        run = executor.run(Job(notebook, files, data_files={dataset.file_name: dataset.content}))
    _require_clean_run(path, run, notebook)

    history = History(Lineage(Trace(run.trace), DataTable(dataset)))
    for task, fits in _tasks(history.trace, dataset):
        ignore = _not_features(dataset, history, fits)
        spec = DataSpec(file=spec.file, target=dataset.target, ignore=ignore)
        narrowed = make_dataset(dataset.content, str(data), spec, task)
        facts = gather_facts(notebook, run, task, narrowed, [])
        if facts.evaluated():
            _require_honest_scores(path, facts)
            return Solution(content, files, task, spec, narrowed, facts)
    if target is None:
        raise InputError(
            f"{path} clusters nothing from {data}. If it predicts a column, name it with --target."
        )
    raise InputError(
        f"{path} does not train and evaluate a model that predicts {dataset.target} from {data}. "
        "Check --data and --target, and that the solution scores its models on test rows."
    )


def _read(path: Path) -> tuple[bytes, Notebook, dict[str, bytes]]:
    submission = single(path)
    try:
        if submission.status != "ready":
            raise Unreadable(submission.problem)
        content, files = submission.load()
        return content, read_notebook(content, path.name), files
    except Unreadable as error:
        raise InputError(f"Cannot use {path}: {error}") from None


def _require_clean_run(path: Path, run: Run, notebook: Notebook) -> None:
    for error in explain_errors(run, notebook)[:1]:
        raise InputError(
            f"{path} fails in cell {error.cell}: {error.message.rstrip('.')}. "
            f"{error.explanation} A solution must run from top to bottom.".replace("  ", " ")
        )


def _require_honest_scores(path: Path, facts: Facts) -> None:
    for leak in facts.leaks:
        if leak.sure and leak.kind != "preprocessing_cv":
            raise InputError(
                f"{path} leaks: in cell {leak.cell}, {leak.what}; this reaches {leak.estimator}, "
                f"evaluated in cell {leak.model_cell}. Students would lose points for that, so "
                "put it right in the solution first."
            )
    if not any(each.is_honest for model in facts.evaluated() for each in model.evaluations):
        raise InputError(
            f"{path} never scores a model on held-out rows of the data. Split the data, or "
            "cross-validate."
        )


def _tasks(trace: Trace, dataset: Dataset) -> list[tuple[str, Fits]]:
    """The tasks that the solution's models suggest, likeliest first, each with its fits."""
    fits: dict[Task, Fits] = {}
    events: Fits = [*trace.events(ev.Fit), *trace.events(ev.CrossValidation)]
    for event in events:
        classes = set(event.estimator.classes)
        task = next((t for t in TASKS.values() if classes & set(t.classes)), TASKS["regression"])
        if kinds.family_of(event.estimator) and _suits(task, dataset):
            fits.setdefault(task, []).append(event)

    def rank(task: Task) -> tuple[bool, int]:
        return task.finds_clusters, -len({tuple(fit.estimator.classes) for fit in fits[task]})

    return [(task.name, fits[task]) for task in sorted(fits, key=rank)]


def _suits(task: Task, dataset: Dataset) -> bool:
    if not task.supervised or dataset.target is None:
        return not task.supervised
    target = dataset.table[dataset.target]
    return target.nunique() <= MAX_CLASSES if task.has_classes else not column_kind(target).is_label


def _not_features(dataset: Dataset, history: History, fits: Fits) -> list[str]:
    """Ids, and the columns that the solution leaves out: par must not learn from them either."""
    lineage, data = history.lineage, history.lineage.data
    used = np.zeros(len(data.names), dtype=bool)
    made_from_others = False
    for position in spaced(len(fits), MAX_FITS_READ):
        for root in history.of(fits[position].x.values, fits[position].order).roots:
            grid = lineage.sources(root)
            used |= grid.any(axis=0)
            # A ratio, say, follows no single column, so any of them may be behind it.
            values = history.trace.values(root)
            unexplained = _is_rich(values) & ~grid.any(axis=1) & ~history.copied_columns(root)
            made_from_others |= lineage.rows(root) is not None and bool(unexplained.any())
    clear = _is_rich(data.values) & ~used & used.any() & (not made_from_others)
    unused = {data.names[k] for k in np.flatnonzero(clear)}
    names = [name for name in dataset.features if name in unused or _is_id(dataset.table[name])]
    return names if len(names) < len(dataset.features) else []


def _is_rich(values: np.ndarray) -> np.ndarray:
    """The columns that vary enough for their absence from a model to be certain."""
    parts = np.array_split(values[np.random.default_rng(0).permutation(len(values))[:400]], 2)
    return np.asarray(np.all([is_varied(np.nan_to_num(part)) for part in parts], axis=0))


def _is_id(column: pd.Series) -> bool:
    distinct = column.nunique()
    if column_kind(column).is_label:
        return bool(distinct > max(30, 0.9 * len(column)))
    if not pd.api.types.is_integer_dtype(column) or distinct < 0.95 * len(column):
        return False
    named = re.search(r"(?i:^|[\W_])(?i:id|index|key)$|[a-z]I[dD]$|^(?i:id)[\W_]", str(column.name))
    return bool(named or (column.diff().iloc[1:] == 1).all())
