"""Finds hand-written models. No call of theirs is seen, so each is known by its evaluation."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grader.assignment.scores import Floats, Ints
from grader.definitions import METRICS, Predictions
from grader.evidence import events as ev
from grader.evidence.lineage.columns import follows, residual
from grader.evidence.lineage.reference import TOLERANCE, DistinctValues
from grader.evidence.models import kinds
from grader.evidence.models.copied import are_copied
from grader.evidence.models.evaluations import (
    MIN_TEST_ROWS,
    Evaluations,
    TracedEvaluation,
    seen_rows,
)
from grader.evidence.models.fitted import OWN, TracedModel, predict_calls
from grader.evidence.models.metric_calls import MAX_RECENT, EvaluationIndex
from grader.evidence.models.metrics_by_hand import DIGITS_NAMED_ON_LINE, possible_values
from grader.evidence.models.origins import given_values, is_blend, keeps_order
from grader.evidence.models.pairing import correlation
from grader.evidence.models.target_rows import (
    TargetRows,
    rows_of,
    shuffled_orders,
    target_rows,
    time_order,
    transform_between,
)
from grader.evidence.models.target_transform import TargetTransform
from grader.evidence.text import Text
from grader.evidence.traced_run import TracedRun

NAME = "Your own model"
# More of the data's rows than this share are its training rows, or all of them.
MAX_TEST_SHARE = 0.5
# A vector that follows the target less than this is no prediction of it.
MIN_CORRELATION = 0.1
# Two ways to solve one equation agree this closely. Rounding and float32 do not.
LAST_BITS = 1e-9
# After this many calls, the probe may have stopped recording a library model's predictions.
LONG_LOOP = 40
# What a straight line leaves of a linear model's predictions, as a share of their spread.
EXACT = 1e-4
# Beyond this, a probability has too few digits left to give its odds.
MAX_LOG_ODDS = 12
# These bound the time.
MAX_LEVELS = 30
MAX_CALLS, MAX_VECTORS, MAX_OUTPUTS = 60, 60, 100
_TRAINS = re.compile(
    r"linalg\.(p?inv|solve|lstsq)|polyfit|curve_fit|\.T\s*(@|\.dot)|\.dot\([\w.]+\.T\b"
    r"|def \w*(fit|gradient|predict)\w*\("
)
_WEIGHTED_SUM = re.compile(r"(@|\bdot\().*\.(coef_|params)\b|\.(coef_|params)\b.*(@|\bdot\()")
_TWICE = re.compile(r"\(\s*([\w.]+)\s*,\s*\1\s*[,)]")


@dataclass(frozen=True)
class _Candidate:
    """Predictions that no library's model made, with the true values that they may be for."""

    event: ev.Event
    predicted: ev.Matrix
    found: TargetRows
    true: Floats


@dataclass(frozen=True)
class OwnModels:
    evaluations: Sequence[TracedEvaluation]
    copied: Sequence[tuple[int, int]]
    """The cell and line of each score whose predictions were made from the true values."""


def find_own_models(
    run: TracedRun, fitted: Sequence[TracedModel], evaluations: Evaluations
) -> OwnModels:
    """The hand-written models whose predictions were scored, by a library or by hand."""
    found: dict[ev.ArrayId, TracedEvaluation] = {}
    predictions_in = Counter(event.cell for event in run.trace.events(ev.Predict))
    models: dict[object, TracedModel] = {}
    copied: dict[ev.ArrayId, tuple[int, int]] = {}
    for candidate in (*_from_calls(run, evaluations), *_from_vectors(run)):
        array, event = candidate.predicted.values, candidate.event
        if array in found or array in copied or predictions_in[event.cell] >= LONG_LOOP:
            continue
        each = _evaluation(run, candidate)
        if each is None or (isinstance(event, ev.Vector) and not _is_shown(run, each, evaluations)):
            continue
        if completed := _of_a_library_model(run, fitted, each):
            found[array] = completed
            continue
        target, rows = candidate.found.target, candidate.found.rows
        is_trained = not evaluations.all or _family_completed(run, each)
        if not is_trained and _is_baseline(run, each.predicted.labels, rows.ids):
            continue
        labels = target.back(each.predicted.labels) if target.back else each.predicted.labels
        if _is_given_twice(run, event) or (each.held_out and are_copied(run, rows.ids, labels)):
            copied[array] = (event.cell, event.line)
        elif each.held_out or not np.array_equal(each.predicted.labels, candidate.true):
            # Chances, and the classes that are cut from them, are of one model.
            key = (event.cell, rows.ids.tobytes(), array if run.task.has_numeric_target else None)
            found[array] = replace(each, model=models.setdefault(key, each.model))
    return OwnModels(list(found.values()), list(copied.values()))


def _of_a_library_model(
    run: TracedRun, fitted: Sequence[TracedModel], each: TracedEvaluation
) -> TracedEvaluation | None:
    """The evaluation as that of a model which predicts a rate, such as a price for each metre."""
    rates = [model for model in fitted if model.rows and not model.target]
    if not (rates and each.rows and run.task.has_numeric_target):
        return None
    data = run.lineage.data
    for model, event in reversed([*predict_calls(run, rates)][-MAX_OUTPUTS:]):
        rates_given = run.trace.column(event.out.values)
        if not (model.rows and event.order <= each.event.order and len(rates_given) == each.size):
            continue
        factors = each.predicted.labels / rates_given
        columns = data.values[each.rows.ids][:, data.features].T
        if any(np.allclose(factors, column, rtol=TOLERANCE, atol=0) for column in columns):
            seen = seen_rows(each.rows, model.rows)
            return replace(
                each,
                model=replace(model, target=each.model.target),
                event=event.model_copy(update={"out": each.event.out, "model_x": None}),
                seen=seen,
                kind="holdout" if (~seen).sum() >= MIN_TEST_ROWS else "training",
                train_rows=len(model.rows),
            )
    return None


def hand_written_cell(text: Text) -> int | None:
    """The first cell whose code looks like a model's training, written by hand."""
    return next((cell for cell, code in text.code.items() if _TRAINS.search(code)), None)


def form_of(run: TracedRun, evaluation: TracedEvaluation) -> str | None:
    """The family of model that the predictions evidently come from, if there is one."""
    data, rows, scores = run.lineage.data, evaluation.rows, evaluation.predicted.scores
    family, values = "linear", evaluation.predicted.labels
    if rows is None:
        return None
    is_own = evaluation.model.family == OWN
    if is_own and (completed := _family_completed(run, evaluation)):
        return completed
    if run.task.has_classes and scores is None:
        return "logistic" if is_own and _applies_coefficients(run, evaluation) else None
    if scores is not None:
        family, values = "logistic", np.log(scores[:, 0] / scores[:, 1])
    known = np.isfinite(values) & (rows.ids >= 0)
    if family == "logistic":
        known &= np.abs(values) < MAX_LOG_ODDS
    table, columns = data.values[rows.ids[known]], []
    for k in data.features:
        levels = np.unique(table[:, k]) if k in data.text else ()
        columns += [table[:, k] == level for level in levels[:MAX_LEVELS]] or [table[:, k]]
    if not is_own:  # A network of one layer, whose features are known.
        given = run.trace.values(evaluation.event.x.values)
        columns = list(given[known].T) if len(given) == len(known) else []
    if not columns or known.sum() < len(columns) + MIN_TEST_ROWS:
        return None
    left = residual(values[known], np.column_stack(columns))
    return family if left.std() < EXACT * values[known].std() else None


def _family_completed(run: TracedRun, evaluation: TracedEvaluation) -> str | None:
    """The family that has just predicted as many periods of a series that was changed by hand.

    Its season or its differences are then put back. True values, as of last year, are no such work.
    """
    trace, labels = run.trace, evaluation.predicted.labels
    made: list[ev.Forecast | ev.Predict] = [*trace.events(ev.Forecast)]
    made += trace.events(ev.Predict) if run.lineage.series else []
    earlier = [each for each in made if each.order <= evaluation.event.order]
    last = max(earlier, key=lambda each: each.order, default=None)
    if last is None or last.fit is None or trace.length(last.out.values) != len(labels):
        return None
    fit = run.history.fits.get(last.fit)
    if not (fit and fit.y) or target_rows(run, fit.y) is not None:
        return None
    are_copies = DistinctValues.of(run.par.target).share(labels) == 1
    return None if are_copies else kinds.family_of(fit.estimator)


def _applies_coefficients(run: TracedRun, evaluation: TracedEvaluation) -> bool:
    """Whether classes come after a library's logistic regression whose weights the code uses."""
    event = evaluation.event
    fits = (fit for fit in run.trace.events(ev.Fit) if fit.order <= event.order)
    since = min((f.cell for f in fits if kinds.family_of(f.estimator) == "logistic"), default=None)
    cells = () if since is None else range(since, event.cell + 1)
    return any(_WEIGHTED_SUM.search(run.text.code.get(cell, "")) for cell in cells)


def _is_baseline(run: TracedRun, labels: Floats, ids: Ints) -> bool:
    """Whether this is a rule of thumb that nothing trained: by one column, or a series' past."""
    data = run.lineage.data
    return not hand_written_cell(run.text) and (
        run.par.dataset.periods is not None
        or any(follows(labels[:, np.newaxis], data.values[ids, k])[0] for k in data.features)
    )


def _is_given_twice(run: TracedRun, call: ev.Event) -> bool:
    """Whether a metric was given one thing twice. Perfect classes only look the same."""
    if not isinstance(call, ev.MetricCall) or call.first != call.second:
        return False
    return call.first.index is not None or bool(_TWICE.search(run.text.line(call.cell, call.line)))


def _from_calls(run: TracedRun, evaluations: Evaluations) -> Iterator[_Candidate]:
    index = EvaluationIndex(run, evaluations)
    for call in run.trace.events(ev.MetricCall)[-MAX_CALLS:]:
        if next(index.readings(call), None) and not _is_worked_out_again(run, call.second):
            continue
        for true, predicted in ((call.first, call.second), (call.second, call.first)):
            if found := target_rows(run, true):
                if not _is_a_librarys(run, predicted, call.order):
                    yield _Candidate(call, predicted, found, run.trace.column(true.values))
                break


def _from_vectors(run: TracedRun) -> Iterator[_Candidate]:
    trace = run.trace
    given = {m.values for c in trace.events(ev.MetricCall) for m in (c.first, c.second)}
    vectors = {vector.values.values: vector for vector in reversed(trace.events(ev.Vector))}
    recent = sorted(vectors.values(), key=lambda vector: vector.order)[-MAX_VECTORS:]
    unexplained = [
        vector
        for vector in recent
        if vector.values.values not in given
        and trace.length(vector.values.values) <= MAX_TEST_SHARE * len(run.par.target)
        and not _is_a_librarys(run, vector.values, vector.order)
    ]
    parts = [ev.Matrix(values=p.test) for split in trace.events(ev.Split) for p in split.pieces]
    truths: dict[ev.ArrayId, TargetRows | None] = {}
    for vector in unexplained:
        size = trace.length(vector.values.values)
        copy_of = _rows_copied(run, vector.values)
        if copy_of is not None and run.par.dataset.periods is None:
            continue  # The true values themselves.
        candidates = []
        for true in (*(other.values for other in recent), *parts[-MAX_VECTORS:]):
            if true.values != vector.values.values and trace.values(true.values).shape == (size, 1):
                if true.values not in truths:
                    truths[true.values] = target_rows(run, true)
                if found := truths[true.values]:
                    values = trace.column(true.values)
                    candidates.append(_Candidate(vector, vector.values, found, values))
        for candidate in (*candidates, *_with_no_true_values(run, vector, size)):
            # Past values of a series are a forecast of later ones, and not the other way round.
            periods, ids = run.par.dataset.periods, candidate.found.rows.ids
            if copy_of is None or periods is None or (periods[copy_of] < periods[ids]).all():
                yield candidate


def _rows_copied(run: TracedRun, vector: ev.Matrix) -> Ints | None:
    """The rows whose true values a vector holds, if it does."""
    found = target_rows(run, vector)
    if found and run.task.has_classes and found.target.back:
        classes = found.target.back(run.trace.column(vector.values))
        return found.rows.ids if np.array_equal(classes, run.truth(found.rows.ids)) else None
    return found.rows.ids if found else None


def _with_no_true_values(run: TracedRun, vector: ev.Vector, size: int) -> Iterator[_Candidate]:
    """The true values may be a column of a frame, so try the rows that the predictions suggest."""
    data, index = run.lineage.data, vector.values.index
    orders = [] if index is None else [run.trace.positions(index)]
    for order in (*orders, time_order(run), *shuffled_orders(run)):
        if len(order) < size or order.min() < 0 or order.max() >= len(data):
            continue
        for ids in (order[-size:], order[:size]):
            truth = run.truth(ids)
            true = truth if data.target in data.text else data.values[ids, data.target]
            target = transform_between(run, truth, true) or TargetTransform()
            found = TargetRows(rows_of(ids, vector.values.values), target)
            yield _Candidate(vector, vector.values, found, true)


def _is_worked_out_again(run: TracedRun, predicted: ev.Matrix) -> bool:
    """Whether hand-written algebra gave a library's predictions, but for the last few bits."""
    trace = run.trace
    outputs = {event.out.values for event in trace.events(ev.Predict)[-MAX_OUTPUTS:]}
    if predicted.values in outputs or not hand_written_cell(run.text):
        return False
    values = trace.column(predicted.values)
    same = [trace.column(array) for array in outputs if trace.length(array) == len(values)]
    return any(np.allclose(values, out, rtol=LAST_BITS, atol=0) for out in same)


def _is_a_librarys(run: TracedRun, predicted: ev.Matrix, order: int) -> bool:
    """Whether these are a library model's predictions, a part of them, a blend or a vote."""
    if _is_worked_out_again(run, predicted):
        return False
    trace, values = run.trace, given_values(run, predicted)
    matrices = [(event.order, event.out) for event in trace.events(ev.CrossValidation)]
    matrices += [(event.order, event.out) for event in trace.events(ev.Forecast)]
    matrices += [(event.order, event.out) for event in trace.events(ev.Predict)]
    matrices += [(event.order, event.chances) for event in trace.events(ev.Predict)]
    matrices += [(event.order, event.labels) for event in trace.events(ev.Fit)]
    arrays = [m.values for place, m in sorted(matrices, key=lambda m: m[0]) if m and place < order]
    outputs = [trace.column(array) for array in list(dict.fromkeys(arrays[::-1]))[:MAX_OUTPUTS]]
    is_classes = len(np.unique(values)) <= len(run.class_sizes)
    if not is_classes and any(DistinctValues.of(out).share(values) == 1 for out in outputs):
        return True
    same = [out for out in outputs if len(out) == len(values)]
    return any(keeps_order(values, out) for out in same) or is_blend(run, values, same)


def _evaluation(run: TracedRun, candidate: _Candidate) -> TracedEvaluation | None:
    event, matrix, found = candidate.event, candidate.predicted, candidate.found
    predicted = _predictions(run, candidate)
    size, total = len(found.rows), int(np.isfinite(run.par.target).sum())
    if predicted is None or size < MIN_TEST_ROWS:
        return None
    fit = abs(correlation(predicted.labels, candidate.true))
    if not fit or (isinstance(event, ev.Vector) and fit < MIN_CORRELATION):
        return None
    place = {"cell": event.cell, "line": event.line, "order": event.order - 1}
    estimator = ev.Estimator(classes=[NAME], steps=[], settings={})
    stand_in = ev.Fit(event="fit", id=-1, estimator=estimator, x=matrix, **place)
    is_test = size <= MAX_TEST_SHARE * total
    return TracedEvaluation(
        TracedModel(stand_in, OWN, None, found.target),
        ev.Predict(event="predict", fit=None, x=matrix, out=matrix, **place),
        found.rows,
        predicted,
        seen=np.full(size, not is_test),
        kind="holdout" if is_test else "training",
        train_rows=total - size if is_test else size,
    )


def _predictions(run: TracedRun, candidate: _Candidate) -> Predictions | None:
    """The numbers, the classes, or the chances of the greater of two classes, that were given."""
    values, back = given_values(run, candidate.predicted), candidate.found.target.back
    if not np.isfinite(values).all():
        return None
    codes = np.unique(candidate.true[np.isfinite(candidate.true)])
    if run.task.has_numeric_target or np.isin(values, codes).all():
        return Predictions(values)
    if not (len(codes) == len(run.class_sizes) == 2 and back):
        return None
    is_chance = values.min() >= 0 and values.max() <= 1
    scores = np.column_stack([1 - values if is_chance else -values, values])
    return Predictions(codes[scores.argmax(axis=1)], scores[:, np.argsort(back(codes))])


def _is_shown(run: TracedRun, evaluation: TracedEvaluation, others: Evaluations) -> bool:
    """Whether a cell shows a score of these predictions that no library's model has too."""

    def scores_of(each: TracedEvaluation) -> Floats:
        found = possible_values(run, each)
        values = [found[name] for name in found if METRICS[name].compute]
        return np.concatenate([[], *values, *(100 * v for v in values)])

    ours = scores_of(evaluation)
    for cell in (cell for cell in run.text.code if cell >= evaluation.event.cell):
        shown = run.text.shown(cell)
        hits = shown.showing(ours) & (shown.digits >= DIGITS_NAMED_ON_LINE + bool(others.all))
        for other in others.all[-MAX_RECENT:] if hits.any() else ():
            hits &= ~shown.showing(scores_of(other))
        if hits.any():
            return True
    return False
