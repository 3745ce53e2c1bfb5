"""The grader's vocabulary: each metric, model family, task and kind of column is one record.

Reading these tables imports no numerical library.
"""

from grader.definitions.columns import COLUMN_KINDS, ColumnKind, column_kind
from grader.definitions.families import ANY, FAMILIES, Family, families_for
from grader.definitions.lazy import Lazy
from grader.definitions.metrics import METRICS, Metric, Predictions, metrics_for
from grader.definitions.registry import Plugin, Registry, installed_plugins
from grader.definitions.tasks import TASKS, Task, task_named

__all__ = [
    "ANY",
    "COLUMN_KINDS",
    "FAMILIES",
    "METRICS",
    "TASKS",
    "ColumnKind",
    "Family",
    "Lazy",
    "Metric",
    "Plugin",
    "Predictions",
    "Registry",
    "Task",
    "column_kind",
    "families_for",
    "installed_plugins",
    "metrics_for",
    "task_named",
]
