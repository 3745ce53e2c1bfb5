"""The models that a notebook fitted, each with its training rows and what it predicts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.evidence import events as ev
from grader.evidence.lineage.columns import MIN_ROWS
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import DistinctValues
from grader.evidence.models import kinds
from grader.evidence.models.target_rows import target_rows
from grader.evidence.models.target_transform import TargetTransform, class_target, regression_target
from grader.evidence.traced_run import TracedRun

# With fewer certain rows than this share, too few are left to recognise the target by.
MIN_CERTAIN_SHARE = 0.2
# A training set has at least this share of the data's rows.
MIN_TRAINING_SHARE = 0.5
# A random split moves a class's share of the rows by less than this.
MAX_CLASS_DRIFT = 0.04
# Its models are given the series alone, with no features to trace rows by.
FORECASTER = "forecaster"
OWN = "own"


@dataclass(frozen=True, eq=False)
class TracedModel:
    """A fitted model, or a library's cross-validation of one, as the trace shows it."""

    event: ev.Fit | ev.CrossValidation
    family: str
    rows: Rows | None
    """The training rows, or None where they are not the data's."""
    target: TargetTransform | None
    """None for a model that does not predict the assignment's target."""
    inner_target: TargetTransform | None = None
    """What a target transformer inside the model made of the data's target."""

    @property
    def name(self) -> str:
        return self.event.estimator.classes[0]


def find_models(run: TracedRun) -> tuple[TracedModel, ...]:
    """Every fitted model, in the order of the run."""
    events: list[ev.Fit | ev.CrossValidation] = [*run.trace.events(ev.Fit)]
    events += run.trace.events(ev.CrossValidation)
    every_value, models = DistinctValues.of(run.par.target), []
    asked = {call.fit for call in run.trace.events(ev.Predict)}
    for event in sorted(events, key=lambda event: event.order):
        if isinstance(event, ev.CrossValidation) or event.id in asked:
            event = _as_its_model(event)
        family = kinds.family_of(event.estimator)
        if family is None:
            continue
        if family == FORECASTER:
            series = target_rows(run, event.x) if run.task.has_numeric_target else None
            rows, target = (series.rows, series.target) if series else (None, None)
            models.append(TracedModel(event, family, rows, target))
            continue
        rows = run.lineage.rows(event.x.values)
        target, inner = _target(run, event, rows, every_value), None
        if target and target.back and event.inner.y and event.inner.given_y:
            given = target.back(run.trace.column(event.inner.given_y.values))
            inner = regression_target(given, run.trace.column(event.inner.y.values), every_value)
        models.append(TracedModel(event, family, rows, target, inner))
    return tuple(_as_derived(run, model) or model for model in models)


def _as_its_model(event: ev.Fit | ev.CrossValidation) -> ev.Fit | ev.CrossValidation:
    """A selector that is asked to predict, as RFE can be, stands for the model that it holds."""
    held = event.estimator.held
    return event.model_copy(update={"estimator": held, "specification": None}) if held else event


def _as_derived(run: TracedRun, model: TracedModel) -> TracedModel | None:
    """A model of a series' differences or monthly means is on the task, but has no rows."""
    series, given = run.lineage.series, model.event.y
    if model.target or not (series and given and run.task.has_numeric_target):
        return None
    is_derived = series.is_source_of(run.trace.column(given.values))
    return TracedModel(model.event, model.family, None, TargetTransform()) if is_derived else None


def predict_calls(
    run: TracedRun, models: Sequence[TracedModel]
) -> Iterator[tuple[TracedModel, ev.Predict]]:
    """Each call of `predict`, with its model. A copy is known by its class and hyperparameters."""
    by_id = {model.event.id: model for model in models if isinstance(model.event, ev.Fit)}
    for event in run.trace.events(ev.Predict):
        if event.fit is not None:
            model = by_id.get(event.fit)
        else:
            earlier = (m for m in reversed(by_id.values()) if m.event.order < event.order)
            model = next((m for m in earlier if m.event.estimator == event.estimator), None)
        if model:
            yield model, event


def count_calls(run: TracedRun, models: Sequence[TracedModel]) -> tuple[int, int]:
    """How many calls of `fit` and `predict` there were, and how many were traced to rows."""
    inputs = [event.x.values for _, event in predict_calls(run, models)]
    rows = [run.lineage.rows(x) for x in inputs if run.trace.length(x) >= MIN_ROWS]
    rows += [model.rows for model in models]
    return len(rows), sum(found is not None for found in rows)


def loops(models: Iterable[TracedModel]) -> list[list[TracedModel]]:
    """The models grouped by cell and class, as the turns of a loop would be."""
    groups: dict[tuple[int, str], list[TracedModel]] = defaultdict(list)
    for model in models:
        groups[model.event.cell, model.name].append(model)
    return list(groups.values())


def has_class_sizes(labels: Floats, class_sizes: Ints) -> bool:
    """Whether these labels could be a training set of data with classes of these sizes."""
    ours, theirs = np.sort(class_sizes), np.sort(np.unique(labels, return_counts=True)[1])
    if len(ours) != len(theirs) or not MIN_TRAINING_SHARE <= theirs.sum() / ours.sum() <= 1:
        return False
    return bool(np.abs(ours / ours.sum() - theirs / theirs.sum()).max() < MAX_CLASS_DRIFT)


def _target(
    run: TracedRun,
    event: ev.Fit | ev.CrossValidation,
    rows: Rows | None,
    every_value: DistinctValues,
) -> TargetTransform | None:
    if event.y is None or not run.task.supervised or kinds.task_of(event.estimator) != run.task:
        return None
    given = run.trace.column(event.y.values)
    if rows is None:  # With the data's classes, it is too unclear to deduct for.
        return TargetTransform() if has_class_sizes(given, run.class_sizes) else None
    # Where the features fit several rows, one may have been given another's target.
    true = run.truth(rows.certain_ids if rows.sure.mean() > MIN_CERTAIN_SHARE else rows.ids)
    if run.task.has_classes:
        return class_target(true, given)
    return regression_target(true, given, every_value)
