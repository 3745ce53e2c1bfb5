"""Pairs each fitted model with the rows that it predicted, and tells which it had trained on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask
from grader.definitions import Predictions
from grader.evidence import events as ev
from grader.evidence.facts import EvaluationKind, Mismatch
from grader.evidence.lineage.columns import MIN_ROWS
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.series import WINDOW
from grader.evidence.models.fitted import FORECASTER, OWN, TracedModel, predict_calls
from grader.evidence.models.target_rows import rows_of, time_order
from grader.evidence.traced_run import TracedRun

# Slices that overlap by a row or two are a slip, and teach the model nothing.
NEGLIGIBLE = 0.02
# Fewer rows than this are a what-if or a sample, not a test.
MIN_TEST_ROWS = 10
# A forecast may well be tested on half a year of months.
MIN_FORECAST_ROWS = 5
# Two test sets from one statement may be a validation set and a test set. Three are folds.
MIN_FOLDS = 3
# Bounds the time. With more uncertain rows than this, a few right ones would not help.
MAX_TWINS = 30
# Folds test each row once, but for the data's duplicates. Repeated random splits overlap far more.
MAX_TESTS_OF_A_ROW = 1.05


@dataclass(frozen=True, eq=False)
class TracedEvaluation:
    """One set of a model's predictions, with the rows that they are for."""

    model: TracedModel
    event: ev.Predict | ev.CrossValidation
    rows: Rows | None
    predicted: Predictions
    """In the units of the target that the model was given."""
    seen: Mask
    """Which of the rows the model was trained on."""
    kind: EvaluationKind
    train_rows: int
    folds: tuple[slice, ...] = (slice(None),)
    metrics: Mapping[str, int] = field(default_factory=dict)
    """Each metric that the notebook computed for it, with the cell."""
    scored: bool = False
    """The notebook compared it with true values, if only by a metric that has no definition."""
    compared_with: tuple[ev.ArrayId, int] | None = None
    """The true values that the notebook gave to a metric, and the order of that call."""
    leaky: bool = False
    lines: Mapping[str, int] = field(default_factory=dict)
    """The line of each of `metrics`, where that is known."""
    in_data_units: frozenset[str] = frozenset()
    """Those of `metrics` that a library computed in the data's own units."""
    mismatches: tuple[Mismatch, ...] = ()
    part: Ints | None = None
    """Where its rows stand in the event's, if it is a slice of them."""
    horizon: int | None = None
    """How far ahead of the known values each prediction was made, in a walk along a series."""
    identity: object = field(default_factory=object)
    """What it shares with its updated copies."""

    @property
    def outputs(self) -> set[ev.ArrayId]:
        """The arrays that the notebook got as its predictions."""
        event = self.event
        more = (event.chances, event.scores) if isinstance(event, ev.Predict) else ()
        return {matrix.values for matrix in (event.out, *more) if matrix}

    def credited(self, names: Iterable[str], cell: int, line: int) -> "TracedEvaluation":
        """A copy with these metrics. Each keeps the first place where it was computed."""
        new = [name for name in names if name not in self.metrics]
        metrics, lines = dict.fromkeys(new, cell), dict.fromkeys(new, line)
        return replace(
            self, metrics={**self.metrics, **metrics}, lines={**self.lines, **lines}, scored=True
        )

    def sliced(self, positions: Ints) -> "TracedEvaluation":
        """A new evaluation of some of these predictions."""
        seen = self.seen[positions]
        return replace(
            self._unscored(),
            rows=self.rows[positions] if self.rows else None,
            predicted=self.predicted[positions],
            seen=seen,
            kind="training" if seen.any() and (~seen).sum() < MIN_TEST_ROWS else self.kind,
            folds=(slice(None),),
            part=positions,
        )

    def with_classes(self, classes: Floats) -> "TracedEvaluation":
        """A new evaluation, with the classes that another threshold gives, in the data's order."""
        target, event = self.model.target, self.event
        codes = np.array(event.classes or np.unique(self.predicted.labels))
        theirs = target.back(codes) if target and target.back else codes
        labels = codes[(classes[:, np.newaxis] == theirs).argmax(axis=1)]
        return replace(self._unscored(), predicted=replace(self.predicted, labels=labels))

    def _unscored(self) -> "TracedEvaluation":
        return replace(
            self,
            metrics={},
            lines={},
            mismatches=(),
            scored=False,
            compared_with=None,
            identity=object(),
        )

    @property
    def size(self) -> int:
        return len(self.seen)

    @property
    def statement(self) -> tuple[int, int, str]:
        """The cell, line and class of model, which are the same for every turn of a loop."""
        return self.event.cell, self.event.line, self.model.name

    @property
    def held_out(self) -> bool:
        return self.kind in ("holdout", "cv")

    @cached_property
    def is_mixed(self) -> bool:
        """Whether it holds both training rows and others."""
        return bool(NEGLIGIBLE < self.seen.mean() < 1 - NEGLIGIBLE)

    @property
    def judged(self) -> Mask:
        """The rows that its scores are of: if it is held out, only the unseen ones."""
        real = self.rows.ids >= 0 if self.rows else np.zeros(self.size, dtype=bool)
        return real & ~self.seen if self.held_out else real


@dataclass(frozen=True)
class Evaluations:
    """All the evaluations of a run, in the order of their models."""

    all: tuple[TracedEvaluation, ...] = ()

    def __iter__(self) -> Iterator[TracedEvaluation]:
        return iter(self.all)

    def of(self, model: TracedModel) -> Sequence[TracedEvaluation]:
        return self._by_model.get(model, ())

    def is_tested(self, model: TracedModel) -> bool:
        """Whether a model, or the same fit made again, predicted rows that it had not seen."""
        return _recipe(model) in self._tested

    def updated(self, changed: Iterable[TracedEvaluation]) -> "Evaluations":
        """A copy in which each of `changed` takes the place of its earlier self, or is added."""
        latest = {each.identity: each for each in (*self.all, *changed)}
        return Evaluations(tuple(sorted(latest.values(), key=lambda each: each.model.event.order)))

    @cached_property
    def _tested(self) -> set[object]:
        models = {each.model for each in self.all if each.held_out and not each.is_mixed}
        return set(map(_recipe, models))

    @cached_property
    def _by_model(self) -> Mapping[TracedModel, list[TracedEvaluation]]:
        groups = defaultdict(list)
        for evaluation in self.all:
            groups[evaluation.model].append(evaluation)
        return groups


def _recipe(model: TracedModel) -> object:
    fit = model.event
    return type(fit), fit.x.values, fit.y and fit.y.values, model.name, repr(fit.estimator.settings)


def find_evaluations(run: TracedRun, models: Sequence[TracedModel]) -> Evaluations:
    """Every evaluation of a model that predicts the assignment's target."""
    finders = (_cross_validations, _predictions, _forecasts)
    evaluations = Evaluations().updated(each for find in finders for each in find(run, models))
    return evaluations.updated(replace(each, kind="cv") for each in _folds_by_hand(evaluations))


def without_guesses(run: TracedRun, evaluations: Evaluations) -> Evaluations:
    """Leaves out predictions that nothing shows to be a test: a curve's grid, unlabelled rows."""
    trace, total = run.trace, len(run.par.target)
    splits = {
        (len(trace.positions(split.train)), len(trace.positions(split.test)))
        for split in trace.events(ev.Split)
    }

    def is_evident(each: TracedEvaluation) -> bool:
        if each.kind == "training" and run.lineage.lacks_target(each.event.x.values):
            return each.scored and not any(other.held_out for other in evaluations)
        sizes = each.train_rows, each.size
        fits_a_split = sizes in splits or sum(sizes) == total
        if run.lineage.series:  # Differences cost it some periods, so the sizes tell less.
            is_part = total / 2 <= each.train_rows < total - WINDOW
            fits_a_split = is_part and each.model.family == FORECASTER
        return each.scored or (
            fits_a_split if each.kind == "untraced" else each.model.family != OWN
        )

    return Evaluations(tuple(filter(is_evident, evaluations)))


def _cross_validations(run: TracedRun, models: Sequence[TracedModel]) -> Iterator[TracedEvaluation]:
    for model in models:
        event = model.event
        if model.target and isinstance(event, ev.CrossValidation):
            tested, ends = run.trace.positions(event.tested), np.cumsum(event.fold_sizes).tolist()
            yield TracedEvaluation(
                model,
                event,
                rows=model.rows[tested] if model.rows else None,
                predicted=Predictions(
                    run.trace.column(event.predictions),
                    _class_scores(run, model, [event.scores], event.classes),
                ),
                seen=np.zeros(len(tested), dtype=bool),
                kind="cv" if model.rows else "untraced",
                train_rows=len(run.trace.positions(event.last_trained)),
                folds=tuple(map(slice, [0, *ends], ends)),
                metrics=dict.fromkeys(event.metrics, event.cell),
                scored=True,
            )


def _predictions(run: TracedRun, models: Sequence[TracedModel]) -> Iterator[TracedEvaluation]:
    trace = run.trace
    batches: list[tuple[TracedModel, Sequence[ev.Predict], Rows | None]] = []
    singles: dict[tuple[TracedModel, int], list[ev.Predict]] = defaultdict(list)
    for model, event in predict_calls(run, models):
        if model.target and trace.length(event.x.values) < MIN_ROWS:
            singles[model, event.cell].append(event)
        elif model.target:
            batches.append((model, [event], run.lineage.rows(event.x.values)))
    for (model, _), calls in singles.items():  # A loop that predicts row by row.
        inputs = [trace.values(call.x.values) for call in calls]
        if len({values.shape[1] for values in inputs}) == 1:
            rows = run.lineage.by_lags(np.vstack(inputs), model.event.x.values)
            if rows := rows or run.lineage.recognise(np.vstack(inputs)):
                batches.append((model, calls, rows))

    splitters = {(e.cell, e.rows) for e in trace.events(ev.Folds) if e.count > 1}
    for model, events, rows in batches:
        event, trained = events[-1], trace.length(model.event.x.values)
        labels = np.concatenate([trace.column(each.out.values) for each in events])
        if len(labels) < MIN_TEST_ROWS:
            continue
        if rows and (rows.ids >= 0).sum() < MIN_TEST_ROWS:
            rows = None  # They are made up, or of a file with no target.
        kind: EvaluationKind = "untraced"
        seen = np.zeros(len(labels), dtype=bool)
        # A score against a sample submission is no more a test than one of the training rows.
        if event.x.values == model.event.x.values or run.lineage.lacks_target(event.x.values):
            kind, seen = "training", ~seen
        elif rows and model.rows:
            rows = _told_from_twins(run, rows, model.rows)
            seen = seen_rows(rows, model.rows)
            is_fold = (event.cell, trained + len(seen)) in splitters and trained >= len(seen) - 1
            is_test = (~seen & (rows.ids >= 0)).sum() >= MIN_TEST_ROWS
            kind = "training" if not is_test else "cv" if is_fold else "holdout"
        arrays = [each.scores.values if each.scores else None for each in events]
        predicted = Predictions(labels, _class_scores(run, model, arrays, event.classes))
        horizon = 1 if event.refitted else None
        yield TracedEvaluation(model, event, rows, predicted, seen, kind, trained, horizon=horizon)


def _class_scores(
    run: TracedRun, model: TracedModel, arrays: Sequence[ev.ArrayId | None], classes: list[float]
) -> Floats | None:
    """A model's probabilities or decision values, with a column for each of the data's classes."""
    parts = [run.trace.values(array) for array in arrays if array is not None]
    if not (run.task.has_classes and model.target and model.target.back):
        return None
    columns = model.target.back(np.array(classes)).astype(np.int64)
    if len(parts) < len(arrays) or {p.shape[1] for p in parts} != {len(columns)} or -1 in columns:
        return None
    given = np.vstack(parts)
    scores = np.full((len(given), len(run.class_sizes)), min(given.min(), 0.0))
    scores[:, columns] = given
    return scores


def _forecasts(run: TracedRun, models: Sequence[TracedModel]) -> Iterator[TracedEvaluation]:
    """A forecast is for the rows that follow, in time, the first one that its model was given."""
    by_id = {model.event.id: model for model in models if isinstance(model.event, ev.Fit)}
    order = time_order(run)
    for forecast in run.trace.events(ev.Forecast):
        model = by_id.get(forecast.fit)
        if not (model and model.target):
            continue
        labels, trained = (run.trace.column(m.values) for m in (forecast.out, model.event.x))
        periods = forecast.start + np.arange(len(labels))
        places = periods + (np.argmax(order == model.rows.ids[0]) if model.rows else 0)
        ids = np.where(places < len(order), order[np.minimum(places, len(order) - 1)], -1)
        seen = periods < len(trained)
        if (ids >= 0).sum() < MIN_FORECAST_ROWS:
            continue
        kind: EvaluationKind = "holdout" if model.rows else "untraced"
        place = {"cell": forecast.cell, "line": forecast.line, "order": forecast.order}
        found = TracedEvaluation(
            model,
            ev.Predict(
                event="predict", fit=forecast.fit, x=forecast.out, out=forecast.out, **place
            ),
            rows_of(ids, forecast.out.values) if model.rows else None,
            Predictions(labels),
            seen,
            kind if (~seen & (ids >= 0)).sum() >= MIN_FORECAST_ROWS else "training",
            len(trained),
            horizon=forecast.horizon,
        )
        yield found
        is_in_sample = model.rows and forecast.start == 1 and len(labels) == len(trained) - 1
        if is_in_sample and any("cumsum" in code for code in run.text.code.values()):
            # An old ARIMA gives the fitted changes, which are then added up from the first value.
            summed = Predictions(np.cumsum(np.r_[trained[0], labels - trained[:-1]]))
            seen = np.ones(len(trained), dtype=bool)
            yield replace(found, rows=model.rows, predicted=summed, seen=seen, identity=object())


def _told_from_twins(run: TracedRun, rows: Rows, trained: Rows) -> Rows:
    """Of rows with equal features, test rows are most likely those that were not trained on."""
    unsure = np.flatnonzero(~rows.sure & (rows.ids >= 0))
    if not 0 < len(unsure) <= MAX_TWINS or rows.share_among(trained) > NEGLIGIBLE:
        return rows
    features, ids = run.lineage.data.values[:, run.lineage.data.features], rows.ids.copy()
    free = np.ones(len(features), dtype=bool)
    free[trained.real] = free[rows.ids[rows.sure & (rows.ids >= 0)]] = False
    for place in unsure:
        candidates = np.flatnonzero(free)
        twins = candidates[(features[candidates] == features[ids[place]]).all(axis=1)]
        if len(twins) and not free[ids[place]]:
            ids[place] = twins[0]
        free[ids[place]] = False
    return replace(rows, ids=ids)


def seen_rows(rows: Rows, trained: Rows) -> Mask:
    """Which of `rows` a model was trained on. Where many were, the uncertain ones count too."""
    seen = rows.among(trained)
    if rows.share_among(trained) > NEGLIGIBLE and rows.root != trained.root:
        return seen | ~rows.sure
    return seen


def _folds_by_hand(evaluations: Evaluations) -> Iterator[TracedEvaluation]:
    """The evaluations of each statement that tests again and again, each time on other rows."""
    by_statement: dict[object, dict[TracedModel, TracedEvaluation]] = defaultdict(dict)
    for each in evaluations:
        if each.kind == "holdout" and not each.is_mixed:
            by_statement[each.statement][each.model] = each
    for turns in by_statement.values():
        tests = [each.rows for each in turns.values() if each.rows]
        if are_folds(tests, max(each.train_rows for each in turns.values())):
            yield from turns.values()


def are_folds(tests: Sequence[Rows], train_rows: int) -> bool:
    """Whether these test sets divide up more rows than any one model was trained on."""
    distinct = {rows.ids.tobytes(): rows.ids for rows in tests}
    if len(distinct) < MIN_FOLDS:
        return False
    tested = np.concatenate([*distinct.values()])
    return train_rows < len(tested) < MAX_TESTS_OF_A_ROW * len(np.unique(tested))
