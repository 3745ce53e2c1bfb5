"""Runs the tasks that scikit-learn gives to joblib: in sequence, or in forks on idle cores.

Where a task runs depends on the load and the clock. Which random numbers it gets never does.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import threading
import time
import warnings
from collections.abc import Generator, Iterator
from types import GeneratorType
from typing import Any

from .. import seeding
from ..patching import Function, replace, when_imported
from ..probe.adapter import entropy
from . import workers
from .task import FOLDS, Task

# They return all that they make, and change none of their arguments.
INDEPENDENT = FOLDS | {
    *("_parallel_build_trees", "_fit_single_estimator", "cross_val_predict", "_rfe_single_fit"),
    *("_calculate_permutation_scores", "_fit_binary", "_fit_estimator"),
}
# A search may have millions of tasks, each with its rows.
TASKS_AT_ONCE = 500
# A worker takes some hundredths of a second to start, and a task a little to pass.
SECONDS_FOR_A_WORKER = 0.2
SHORTEST_TASK_SECONDS = 0.001
# On a table of this size the first fold may take long, so the others do not wait to see it timed.
MANY_CELLS = 200_000

_depth = 0
"""How many tasks the main thread is inside."""
_quick: set[str] = set()
"""The models whose folds were too quick for workers, though the table was large."""


def install() -> None:
    when_imported("joblib.parallel", _take_over)


def _take_over(joblib: Any) -> None:
    # joblib's own workers would draw their own random numbers, and hide their fits from the probe.
    joblib.BACKENDS.update(dict.fromkeys(joblib.BACKENDS, joblib.SequentialBackend))
    replace(joblib.Parallel, "__call__", _call)


def _call(original: Function, parallel: Any, iterable: Any) -> Any:
    is_plain = isinstance(iterable, GeneratorType) and not vars(parallel).get("return_generator")
    if not is_plain or threading.current_thread() is not threading.main_thread():
        return original(parallel, iterable)
    with contextlib.closing(_for_joblib(iterable, parallel.n_jobs not in (None, 1))) as calls:
        return original(parallel, calls)


def _for_joblib(calls: Iterator[Any], wants_workers: bool) -> Generator[Any, None, None]:
    """The same calls, or calls that only return the results of those."""
    for first in itertools.islice(calls, 1):
        calls = itertools.chain([first], calls)
        name = Task(*first).name
        if name not in INDEPENDENT:
            yield from calls
            return
        # A notebook that seeds the global generators and asks for no workers gets the numbers that
        # its author saw. So does the inside of a model, which must come out the same when refitted.
        own_seeds = name in FOLDS and not _depth and (wants_workers or not seeding.by_notebook)
        tasks = (Task(f, a, k, entropy.getrandbits(31), not own_seeds) for f, a, k in calls)
        with contextlib.closing(_seeded(tasks) if own_seeds else _unseeded(tasks)) as results:
            for result in results:
                yield (lambda made=result: made), (), {}


def _seeded(tasks: Iterator[Task]) -> Generator[Any, None, None]:
    """Give each task random numbers of its own, and leave the notebook's as they are."""
    seconds = None
    while some := list(itertools.islice(tasks, TASKS_AT_ONCE)):
        with seeding.restored():
            seconds = yield from _results(some, seconds)


def _unseeded(tasks: Iterator[Task]) -> Generator[Any, None, None]:
    """Tasks that share the notebook's random numbers can only run at once while they draw none."""
    first = next(tasks)
    before, began = seeding.state(), time.perf_counter()
    yield _run_here(first)
    seconds: float | None = time.perf_counter() - began
    if seeding.state() != before:
        yield from map(_run_here, tasks)
    while some := list(itertools.islice(tasks, TASKS_AT_ONCE)):
        seconds = yield from _results(some, seconds)


def _results(tasks: list[Task], seconds: float | None) -> Generator[Any, None, float | None]:
    """The results in order. `seconds`, which it also returns, is a task's time as far as known."""
    model, may_fork = repr(type(tasks[0].args[0])) if tasks[0].args else "", True
    is_large = seconds is None and tasks[0].cells >= MANY_CELLS and model not in _quick
    done, timed, spent = 0, int(seconds is not None), seconds or 0.0
    while done < len(tasks):
        left, each = len(tasks) - done, spent / timed if timed else math.inf if is_large else 0.0
        most = int(min(left, left * each / SECONDS_FOR_A_WORKER))
        began, start = time.perf_counter(), done
        if may_fork and most > 1 and each > SHORTEST_TASK_SECONDS and workers.cores() > 1:
            may_fork = False  # They stop early only at a task that has to run here.
            with contextlib.closing(workers.results(tasks[done:], most, _run_here)) as results:
                for result in results:
                    done += 1
                    yield result
            if is_large and time.perf_counter() - began < SECONDS_FOR_A_WORKER:
                _quick.add(model)
        else:
            done += 1
            yield _run_here(tasks[start])
        timed, spent = timed + done - start, spent + time.perf_counter() - began
    return spent / timed


def _run_here(task: Task) -> Any:
    global _depth
    _depth += 1
    try:
        if not task.shares_numbers:
            seeding.start_from(task.seed)
        # No task knows which warnings another has shown.
        with warnings.catch_warnings(), seeding.own_entropy(task.seed):
            return task.function(*task.args, **task.kwargs)
    finally:
        _depth -= 1
