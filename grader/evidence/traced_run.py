"""What every stage of the analysis reads: the trace, its lineage, the text and the data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints, all_scores
from grader.definitions import Predictions, Task
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Lineage
from grader.evidence.text import Text
from grader.evidence.trace import Trace


@dataclass(frozen=True)
class TracedRun:
    """A run whose matrices can be traced to rows of the assignment's data."""

    trace: Trace
    text: Text
    lineage: Lineage
    history: History
    par: Par

    @property
    def task(self) -> Task:
        return self.par.task

    @cached_property
    def class_sizes(self) -> Ints:
        """How many of the data's rows each class has. Empty for a task without classes."""
        known = self.par.target[np.isfinite(self.par.target) & self.task.has_classes]
        return np.bincount(known.astype(np.int64))

    def truth(self, ids: Ints) -> Floats:
        """The data's target in these rows, and NaN for a row that is not the data's."""
        return np.where(ids >= 0, self.par.target[ids], np.nan)

    def scores(self, truth: Floats, predicted: Predictions) -> dict[str, float]:
        return all_scores(self.task, truth, predicted, len(self.class_sizes))
