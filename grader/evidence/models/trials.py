"""Pairs each fitted model with the rows that it was trained on and those that it was tried on."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from grader.assignment.families import Task
from grader.assignment.scores import Floats, Ints, Mask
from grader.evidence import events as ev
from grader.evidence.lineage.columns import MIN_ROWS
from grader.evidence.lineage.lineage import Lineage, Rows
from grader.evidence.lineage.table import Values
from grader.evidence.models import kinds
from grader.evidence.models.target import Target, class_target, regression_target

# Slices that overlap by a row or two are a slip, and teach the model nothing.
NEGLIGIBLE = 0.02
# Fewer rows than this are a what-if or a sample, not a test.
MIN_TEST_ROWS = 10


@dataclass(eq=False)
class Fitted:
    event: ev.Fit | ev.CrossValidation
    family: str
    rows: Rows | None
    target: Target | None
    """None for a model that does not predict the assignment's target."""
    trials: list["Trial"] = field(default_factory=list)
    inner_target: Target | None = None
    """What a target transformer inside the model made of the data's target."""

    @property
    def name(self) -> str:
        return self.event.estimator.classes[0]

    @property
    def is_tested(self) -> bool:
        """Whether it was scored on rows that it had not seen."""
        return any(trial.held_out and not trial.is_mixed for trial in self.trials)


@dataclass(eq=False)
class Trial:
    """One set of a model's predictions."""

    model: Fitted
    event: ev.Predict | ev.CrossValidation
    rows: Rows | None
    predicted: Floats
    seen: Mask
    """Which of the rows the model was trained on."""
    kind: Literal["holdout", "cv", "contaminated", "training", "untraced"]
    train_rows: int
    folds: list[slice] = field(default_factory=lambda: [slice(None)])
    metrics: dict[str, int] = field(default_factory=dict)
    """Each metric that the notebook computed for it, with the cell."""
    scored: bool = False
    compared_with: tuple[int, int] | None = None
    """The true values that the notebook gave to a metric, and the order of that call."""

    @property
    def turn(self) -> tuple[int, int, str]:
        """The same for every turn of a loop."""
        return self.event.cell, self.event.line, self.model.name

    @property
    def held_out(self) -> bool:
        return self.kind in ("holdout", "cv")

    @property
    def is_mixed(self) -> bool:
        return bool(NEGLIGIBLE < self.seen.mean() < 1 - NEGLIGIBLE)

    @property
    def judged(self) -> Mask:
        """The rows that its scores are of: for a held-out trial, only the unseen ones."""
        real = self.rows.ids >= 0 if self.rows else np.zeros(len(self.seen), dtype=bool)
        return real & ~self.seen if self.held_out else real


class Models:
    def __init__(self, lineage: Lineage, task: Task, truth: Floats) -> None:
        self.lineage, self.trace, self.task = lineage, lineage.trace, task
        self._truth = np.append(truth, np.nan)
        self._every_value = Values.of(truth)
        self.by_fit: dict[int, Fitted] = {}
        self.all: list[Fitted] = []
        loops = {(e.cell, e.count, e.rows): e for e in self.trace.events(ev.Folds)}
        self._folds = list(loops.values())[:200]
        self.calls = self.traced_calls = 0
        fits: list[ev.Fit | ev.CrossValidation] = [*self.trace.events(ev.Fit)]
        for event in sorted([*fits, *self.trace.events(ev.CrossValidation)], key=lambda e: e.order):
            self._add_model(event)
        self._add_predictions()
        self._find_folds_made_by_hand()

    @property
    def trials(self) -> list[Trial]:
        return [trial for model in self.all for trial in model.trials]

    def truth(self, ids: Ints) -> Floats:
        """NaN for a row that is not the data's."""
        return self._truth[ids]

    def _add_model(self, event: ev.Fit | ev.CrossValidation) -> None:
        family = kinds.family_of(event.estimator)
        if family is None:
            return
        rows = self._traced(event.x)
        model = Fitted(event, family, rows, self._target(event, rows))
        if model.target and model.target.back and event.inner.y and event.inner.given_y:
            given = model.target.back(self.trace.column(event.inner.given_y.values))
            inner = self.trace.column(event.inner.y.values)
            model.inner_target = regression_target(given, inner, self._every_value)
        self.all.append(model)
        if isinstance(event, ev.Fit):
            self.by_fit[event.id] = model
        elif model.target:
            model.trials.append(self._cross_validation(model, event))

    def _traced(self, x: ev.Matrix) -> Rows | None:
        rows = self.lineage.rows(x.values)
        self.calls += 1
        self.traced_calls += rows is not None
        return rows

    def _target(self, event: ev.Fit | ev.CrossValidation, rows: Rows | None) -> Target | None:
        classifies = kinds.is_classifier(event.estimator)
        if event.y is None or kinds.is_clusterer(event.estimator):
            return None
        if self.task != ("classification" if classifies else "regression"):
            return None
        given = self.trace.column(event.y.values)
        if rows is None:
            return Target() if classifies and self._could_be_ours(given) else None
        # Where the features fit several rows, one may have been given another's target.
        true = self.truth(np.where(rows.sure, rows.ids, -1) if rows.sure.mean() > 0.2 else rows.ids)
        if classifies:
            return class_target(true, given)
        return regression_target(true, given, self._every_value)

    def _could_be_ours(self, labels: Floats) -> bool:
        """Untraceable features, but classes of the data's sizes: too unclear to deduct for."""
        ours = np.sort(np.unique(self._truth[np.isfinite(self._truth)], return_counts=True)[1])
        theirs = np.sort(np.unique(labels, return_counts=True)[1])
        if len(ours) != len(theirs) or not 0.5 <= theirs.sum() / ours.sum() <= 1:
            return False
        return bool(np.abs(ours / ours.sum() - theirs / theirs.sum()).max() < 0.04)

    def _cross_validation(self, model: Fitted, event: ev.CrossValidation) -> Trial:
        tested = self.trace.positions(event.tested)
        ends = np.cumsum(event.fold_sizes).tolist()
        return Trial(
            model,
            event,
            rows=model.rows[tested] if model.rows else None,
            predicted=self.trace.column(event.predictions),
            seen=np.zeros(len(tested), dtype=bool),
            kind="cv" if model.rows else "untraced",
            train_rows=len(self.trace.positions(event.last_trained)),
            folds=[slice(start, end) for start, end in zip([0, *ends], ends, strict=False)],
            metrics=dict.fromkeys(event.metrics, event.cell),
            scored=True,
        )

    def _add_predictions(self) -> None:
        singles: dict[Fitted, list[ev.Predict]] = defaultdict(list)
        for event in self.trace.events(ev.Predict):
            model = self._model_of(event)
            if model and self.trace.length(event.x.values) < MIN_ROWS:
                singles[model].append(event)
            elif model:
                rows = self._traced(event.x)
                self._add_trial(model, event, rows, self.trace.column(event.out.values))
        for model, events in singles.items():  # A loop that predicts row by row.
            inputs = [self.trace.values(event.x.values) for event in events]
            if len({values.shape[1] for values in inputs}) == 1:
                rows = self.lineage.recognise(np.vstack(inputs))
                outputs = [self.trace.column(event.out.values) for event in events]
                if rows:
                    self._add_trial(model, events[-1], rows, np.concatenate(outputs))

    def _model_of(self, event: ev.Predict) -> Fitted | None:
        if event.fit is not None:
            return self.by_fit.get(event.fit)
        twins = (m for m in reversed(self.by_fit.values()) if m.event.estimator == event.estimator)
        return next((model for model in twins if model.event.order < event.order), None)

    def _add_trial(
        self, model: Fitted, event: ev.Predict, rows: Rows | None, predicted: Floats
    ) -> None:
        if model.target is None or len(predicted) < MIN_TEST_ROWS:
            return
        trained = self.trace.length(model.event.x.values)
        seen = np.zeros(len(predicted), dtype=bool)
        trial = Trial(model, event, rows, predicted, seen, "untraced", trained)
        if event.x.values == model.event.x.values:
            trial.kind, trial.seen = "training", ~seen
        elif rows and model.rows:
            trial.seen = rows.among(model.rows)
            if rows.share_among(model.rows) > NEGLIGIBLE and rows.root != model.rows.root:
                trial.seen |= ~rows.sure
            trial.kind = "cv" if self._is_fold(trial) else "holdout"
            if (~trial.seen).sum() < MIN_TEST_ROWS:
                trial.kind = "training"
        model.trials.append(trial)

    def _find_folds_made_by_hand(self) -> None:
        """One statement that tests again and again, each time on other rows, cross-validates."""
        loops: dict[tuple[int, int, str], dict[Fitted, Trial]] = defaultdict(dict)
        for trial in self.trials:
            if trial.kind == "holdout" and not trial.is_mixed:
                loops[trial.turn][trial.model] = trial
        for turns in loops.values():
            tests = {trial.rows.ids.tobytes(): trial.rows for trial in turns.values() if trial.rows}
            tested = np.concatenate([rows.ids for rows in tests.values()] or [np.array([])])
            trained = max(trial.train_rows for trial in turns.values())
            if len(tests) > 2 and trained < len(tested) < 1.05 * len(np.unique(tested)):
                for trial in turns.values():
                    trial.kind = "cv"

    def _is_fold(self, trial: Trial) -> bool:
        """One turn of a loop over a splitter's folds."""
        size = len(trial.predicted)
        return any(
            folds.count > 1
            and folds.cell == trial.event.cell
            and folds.rows == trial.train_rows + size
            and trial.train_rows >= size - 1
            for folds in self._folds
        )
