"""Computes par on an idle core while the first notebook that will need it runs."""

import contextlib
import sys
import threading
from collections.abc import Iterator

from grader.assignment.dataset import Dataset
from grader.definitions import ANY, FAMILIES, Family, task_named
from grader.execution import cores
from grader.intake.notebook import Notebook

# Python's own 5 ms would hold up each message to the kernel while par's thread is busy.
SWITCH_SECONDS = 0.0002

_one_at_a_time = threading.Lock()
_begun: set[tuple[str, str]] = set()
"""Each digest of a data set and family for which this process has looked ahead."""


@contextlib.contextmanager
def par_ahead(notebook: Notebook, dataset: Dataset | None, task: str | None) -> Iterator[None]:
    """During the block, fill par's cache for the families that the notebook's code names."""
    if dataset is None or dataset.time or cores.usable() < 2:
        yield
        return
    from grader.assignment.par import Par  # It needs pandas, and only data needs it.

    wanted = [name for name in named_families(notebook) if (dataset.digest, name) not in _begun]
    if not wanted or not _one_at_a_time.acquire(blocking=False):
        yield
        return
    ended = threading.Event()

    def work() -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        try:
            with contextlib.suppress(Exception):  # Marking meets it again, if it needs that par.
                par = Par(dataset, task_named(task))
                for family in wanted:
                    if not ended.is_set():
                        _begun.add((dataset.digest, family))
                        if par.covers(family):
                            par.predictions(family)
        finally:
            sys.setswitchinterval(usual)
            _one_at_a_time.release()

    thread = threading.Thread(target=work, name="par", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
    thread.join()


def named_families(notebook: Notebook) -> list[str]:
    """The families whose usual classes the code calls, after the one that holds for any model."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
    named = [
        family.name
        for family in FAMILIES.values()
        if family.classes and any(f"{name}(" in code for name in _class_names(family))
    ]
    named.sort(key=lambda name: name == "forest")  # Last, since it can use cores that fall idle.
    return [ANY, *named] if named else []


def _class_names(family: Family) -> list[str]:
    usual = [family.default_estimator(task).name for task in family.tasks]
    return [*family.classes, *usual]
