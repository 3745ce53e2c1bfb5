"""Runs a teacher's solution, and works out from it what the task and its data are."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.assignment.data import make_dataset
from grader.assignment.dataset import Dataset
from grader.assignment.rubric import DataSpec
from grader.assignment.table import read_file
from grader.authoring.data_files import other_files
from grader.authoring.functions import TestedFunction, tested_functions
from grader.authoring.hidden_answers import USUAL_FILE, Answers
from grader.authoring.questions import questions_of
from grader.authoring.unused_columns import not_features
from grader.definitions import TASKS, Task, column_kind
from grader.errors import InputError
from grader.evidence import events as ev
from grader.evidence.errors import explain_errors
from grader.evidence.facts import Facts
from grader.evidence.gathering import gather_facts
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage
from grader.evidence.lineage.reference import DataTable
from grader.evidence.models import kinds
from grader.evidence.trace import Trace
from grader.execution.job import Job, Selection, Suite
from grader.execution.run import Run
from grader.grading.options import Options
from grader.grading.pipeline import make_executor
from grader.intake.collect import single
from grader.intake.notebook import Notebook
from grader.intake.reading import Unreadable, read_notebook

MAX_CLASSES = 100
# A hand-written model of a target with more values than this is taken for a regression.
USUAL_CLASSES = 10
TEST_SECONDS = 10

Fits = list[ev.Fit | ev.CrossValidation]


@dataclass(frozen=True)
class Solution:
    """A teacher's notebook, with the task and the data that its run shows."""

    content: bytes
    files: dict[str, bytes]
    """What it needs beside it, apart from the data."""
    task: str | None
    """None for questions and functions alone."""
    spec: DataSpec | None
    dataset: Dataset | None
    facts: Facts
    functions: Sequence[TestedFunction]
    suite: Suite | None
    """The tests of `functions`."""
    notes: Sequence[str]
    answers: Answers | None


def study(
    path: Path,
    data: Sequence[Path],
    target: str | None,
    time: str | None,
    test_file: str,
    python: Path | None = None,
    answers: Answers | None = None,
) -> Solution:
    """Run a solution. One that fails, leaks or does nothing to mark raises InputError."""
    if not data and (target or time):
        raise InputError("--target and --time name columns of the data, so give --data too.")
    if answers and not target:
        raise InputError("--answers holds true values of the target, so give --target too.")
    content, notebook, beside = _read(path)
    code = "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
    others = other_files(data, beside, code, target, answers.content if answers else None)
    spec = dataset = None
    if data:
        files = {"files": list(others.handed_out)}
        keys = {"file": f"{data[0].stem[:150]}.csv", "target": target or None, "time": time}
        spec = DataSpec.model_validate(keys | files)
        saved = read_file(data[0])
        dataset = make_dataset(saved, str(data[0]), spec, None, others=others.handed_out)
    functions = tested_functions(notebook.cells)
    tests = "\n\n".join(function.tests for function in functions).encode()
    suite = Suite({test_file: tests}, (Selection(test_file, TEST_SECONDS),)) if tests else None
    given, wanted = dataset.files if dataset else {}, (USUAL_FILE,) if answers else ()
    job = Job(notebook, others.kept, given, suite=suite, wanted_files=wanted)
    with contextlib.closing(make_executor(Options(python=python))) as executor:
        run = executor.run(job)
    _require_clean_run(path, run, notebook)

    facts = gather_facts(notebook, run, None, dataset, [])
    plain = Solution(
        content, others.kept, None, spec, dataset, facts, functions, suite, others.notes, answers
    )
    has_questions = bool(functions or questions_of(facts))
    for solution in _as_modelling(plain, notebook, run, code):
        is_a_series = solution.spec and solution.spec.time and not time
        if is_a_series and not _keeps_to_time(solution.facts):
            continue
        _require_honest_scores(path, solution.facts)
        return solution
    only_explores = dataset is not None and not _fits(Trace(run.trace))
    if (has_questions or only_explores) and not target:
        return plain
    if not target:
        raise InputError(
            f"{path} has nothing to mark: no question headings, no function with an assert, and "
            "no clustering. If it predicts a column, give --data and name the column with --target."
        )
    raise InputError(
        f"{path} does not train and evaluate a model that predicts {target} from {data[0]}. "
        "Check --data and --target, and that the solution scores its models on test rows."
    )


def _as_modelling(plain: Solution, notebook: Notebook, run: Run, code: str) -> Iterator[Solution]:
    """Each way to read the run as a task in which it evaluates a model, the likeliest first."""
    spec, whole = plain.spec, plain.dataset
    if spec is None or whole is None:
        return
    history = History(Lineage(Trace(run.trace), DataTable(whole)))
    dates = [name for name in whole.features if whole.kinds[name].name == "time"]
    for task, fits in _tasks(history.trace, whole):
        guesses = [*dates[:1], None] if task.supervised else [None]
        for time in [whole.time] if whole.time else guesses:
            ignore = not_features(replace(whole, time=time), history, fits, code)
            keys = {"target": whole.target, "time": time, "ignore": ignore}
            narrowed = spec.model_copy(update=keys)
            try:
                dataset = make_dataset(
                    whole.content, spec.file, narrowed, task.name, others=whole.other_files
                )
            except InputError:
                if time is None:
                    raise
                continue  # Dates with gaps, say, order no series.
            facts = gather_facts(notebook, run, task.name, dataset, [])
            if facts.evaluated():
                yield replace(plain, task=task.name, spec=narrowed, dataset=dataset, facts=facts)


def _keeps_to_time(facts: Facts) -> bool:
    """Whether the solution treats its rows as a series, by testing on the later ones."""
    held_out = (each.held_out for model in facts.evaluated() for each in model.evaluations)
    return any(held_out) and not any(leak.kind == "future" for leak in facts.leaks)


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


def _fits(trace: Trace) -> Fits:
    return [*trace.events(ev.Fit), *trace.events(ev.CrossValidation)]


def _tasks(trace: Trace, dataset: Dataset) -> list[tuple[Task, Fits]]:
    """The tasks that the solution's models suggest, likeliest first, each with its fits."""
    fits: dict[Task, Fits] = {}
    for event in _fits(trace):
        task = kinds.task_of(event.estimator)
        if kinds.family_of(event.estimator) and _suits(task, dataset):
            fits.setdefault(task, []).append(event)

    def rank(task: Task) -> tuple[bool, int]:
        return task.finds_clusters, -len({tuple(fit.estimator.classes) for fit in fits[task]})

    found = [(task, fits[task]) for task in sorted(fits, key=rank)]
    if dataset.target is None:
        return found
    # A hand-written model has no fit, and a network's classes do not say what it predicts.
    has_classes = dataset.table[dataset.target].nunique() <= USUAL_CLASSES
    rest = [t for t in TASKS.values() if t.supervised and t not in fits and _suits(t, dataset)]
    return found + [(t, []) for t in sorted(rest, key=lambda t: t.has_classes != has_classes)]


def _suits(task: Task, dataset: Dataset) -> bool:
    if not task.supervised or dataset.target is None:
        return not task.supervised
    target = dataset.table[dataset.target]
    return target.nunique() <= MAX_CLASSES if task.has_classes else not column_kind(target).is_label
