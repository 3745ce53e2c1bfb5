"""The files that a notebook wrote, with what the data says of the shape that they should have."""

from collections.abc import Mapping

from pydantic import BaseModel

from grader.assignment.dataset import Dataset
from grader.assignment.scores import class_labels
from grader.assignment.table import heading_key
from grader.definitions import Task
from grader.execution.run import Run

# Ids come first in a table. Later columns whose values all differ are measurements.
MAX_KEYS = 3


class Written(BaseModel, frozen=True):
    """What a check needs to read a file of predictions."""

    files: Mapping[str, str | None] = {}
    """As in `Run.written`."""
    keys: Mapping[str, tuple[tuple[str, ...], ...]] = {}
    """By `heading_key`, the values of each column that could name the rows of another table."""
    labels: tuple[str, ...] = ()
    """The target's classes, in the order in which they are numbered."""


def written_facts(run: Run, dataset: Dataset | None, task: Task) -> Written:
    if dataset is None or not run.written:
        return Written(files=run.written)
    keys: dict[str, tuple[tuple[str, ...], ...]] = {}
    for table in dataset.other_tables.values():
        unique = [column for _, column in table.items() if column.nunique() == len(column)]
        for column in unique[:MAX_KEYS]:
            key = heading_key(str(column.name))
            keys[key] = (*keys.get(key, ()), tuple(column.astype(str)))
    labels = class_labels(dataset) if task.has_classes else []
    return Written(files=run.written, keys=keys, labels=tuple(map(str, labels)))
