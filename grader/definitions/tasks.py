"""The kinds of task that an assignment can set."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Task:
    """What an assignment's models are asked to do."""

    name: str
    needs_data: bool = True
    target: Literal["number", "class"] | None = None
    """What the target column holds, if the task needs one."""
    finds_clusters: bool = False
    main_metric: str = ""
    """The metric that ranks models where a rubric names none."""
    classes: tuple[str, ...] = ()
    """Base classes of the library models that do this task."""
    model_hint: str = ""
    """What to do about a missing model. `{model}` is, for example, "a decision tree"."""

    @property
    def supervised(self) -> bool:
        return self.target is not None

    @property
    def has_classes(self) -> bool:
        return self.target == "class"

    @property
    def has_numeric_target(self) -> bool:
        return self.target == "number"


_TRAIN = "Train {model} on the training rows, and score its predictions for the test rows."

_BUILT_IN = (
    Task(
        name="regression",
        target="number",
        main_metric="r2",
        classes=("RegressorMixin",),
        model_hint=_TRAIN,
    ),
    Task(
        name="classification",
        target="class",
        main_metric="accuracy",
        classes=("ClassifierMixin", "Logit"),
        model_hint=_TRAIN,
    ),
    Task(
        name="clustering",
        finds_clusters=True,
        main_metric="silhouette",
        classes=("ClusterMixin",),
        model_hint="Fit {model} to the data's features.",
    ),
    Task(name="functions", needs_data=False),
)

TASKS: Mapping[str, Task] = {task.name: task for task in _BUILT_IN}


def task_named(name: str | None) -> Task:
    """The task of a rubric. Naming none means the same as `functions`: no model is asked for."""
    return TASKS[name or "functions"]
