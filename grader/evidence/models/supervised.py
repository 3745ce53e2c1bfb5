"""The facts of a task with a target: each model's evaluations, with their scores beside par."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from grader.assignment.scores import Ints
from grader.definitions import ANY, METRICS
from grader.evidence import events as ev
from grader.evidence.facts import Evaluation, FittedModel, Leak, Mismatch, Remark, RowSet, TaskFacts
from grader.evidence.lineage.columns import sources
from grader.evidence.lineage.reference import DistinctValues, row_set
from grader.evidence.models import kinds
from grader.evidence.models.evaluations import Evaluations, TracedEvaluation
from grader.evidence.models.features import raw_columns
from grader.evidence.models.fitted import FORECASTER, TracedModel, loops, predict_calls
from grader.evidence.models.metric_calls import metrics_of
from grader.evidence.models.metrics_by_hand import name_pattern
from grader.evidence.models.own import form_of
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.summary import describe, split_fraction, values_tried
from grader.evidence.traced_run import TracedRun

# A loop may refit one model a thousand times. Its best few turns and its last say it all.
MAX_TURNS_KEPT = 12
MAX_EVALUATIONS_KEPT = 50
MAX_SPLITS = 3
# This many tries at one test set, or one model on as many splits, is a search.
SEARCH_TURNS = 5
# One column may hold the data's own numbers by chance.
MIN_UNSCALED_COLUMNS = 2
# On fewer test rows, luck alone can beat par by far.
MIN_ROWS_FOR_TOO_GOOD = 40
# Tuning gains less than this over par, and does not remove this share of par's error.
TOO_GOOD_GAIN = 0.06
TOO_GOOD_ERROR_REMOVED = 0.5
# For a family with no par of its own, a first screen that saves computing another's.
USUAL_BEST = 0.85


def supervised_facts(
    run: TracedRun,
    models: Sequence[TracedModel],
    evaluations: Evaluations,
    leaks: Sequence[Leak],
    remarks: Sequence[Remark],
) -> TaskFacts:
    scorer = Scorer(run, evaluations)
    kept = [m for turns in loops(models) for m in _best_turns(run, turns, evaluations, scorer)]
    kept.sort(key=lambda model: model.event.order)
    facts = {model: _fitted_model(run, model, evaluations, scorer) for model in kept}
    too_good = [
        message
        for model, fact in facts.items()
        for message in _too_good(run, fact, _distinct(model, evaluations), scorer)
    ]
    shown = sorted(_metrics_seen(run, models, evaluations))
    fraction = split_fraction(run)
    return TaskFacts(
        models=[fact for model, fact in facts.items() if model.rows or model.target],
        other_data=[fact for model, fact in facts.items() if not (model.rows or model.target)],
        unexplained=_unexplained(run, models, evaluations),
        leaks=leaks,
        remarks=remarks,
        metrics={name: cell for cell, name in reversed(shown)},
        tried=values_tried(model for model in models if evaluations.of(model)),
        too_good=too_good,
        test_fraction=_holdout_fraction(evaluations) if fraction is None else fraction,
    )


def _unexplained(
    run: TracedRun, models: Sequence[TracedModel], evaluations: Evaluations
) -> dict[str, int]:
    """The first cell, by family, with a model of the data that could not be followed."""
    calls = list(predict_calls(run, models))
    known = {event.order for _, event in calls}
    used = {model.event.order for model, _ in calls}
    forecast = {event.fit for event in run.trace.events(ev.Forecast)}
    lost = {
        model.family: event.cell
        for model in reversed(models)
        if isinstance(event := model.event, ev.CrossValidation)
        or event.order in used
        or event.id in forecast
        if not evaluations.of(model) and _may_be_of_the_target(run, model)
    }
    return lost | {
        family: event.cell
        for event in reversed(run.trace.events(ev.Predict))
        if event.order not in known and event.estimator
        if (family := kinds.family_of(event.estimator)) and run.lineage.rows(event.x.values)
    }


def _may_be_of_the_target(run: TracedRun, model: TracedModel) -> bool:
    """Whether a model that was not matched to the target may predict it in some other form."""
    given = model.event.y
    if (
        not (given and run.task.has_numeric_target)
        or kinds.task_of(model.event.estimator) != run.task
    ):
        return False
    if run.lineage.series:
        return model.rows is None or model.target is None
    values = run.trace.values(given.values)[:, :1]
    if model.rows is None:
        return DistinctValues.of(run.par.target).share(values[:, 0]) == 1
    return not (model.target or sources(values, model.rows.ids, run.lineage.data).any())


def _metrics_seen(
    run: TracedRun, models: Sequence[TracedModel], evaluations: Evaluations
) -> Iterator[tuple[int, str]]:
    """Each metric that the notebook computed for a model of the data, with its cell."""
    code = "\n".join(run.text.code.values())
    # An RMSE of logarithms earns both names, but is listed as what its author calls it.
    unused = "rmsle"
    if name_pattern("rmsle").search(code):
        unused = "" if re.search("(?i)rmse|mean_squared_error", code) else "rmse"
    for each in evaluations:
        yield from ((mismatch.cell, mismatch.metric) for mismatch in each.mismatches)
        is_both = "rmsle" in each.metrics
        yield from (
            (c, name) for name, c in each.metrics.items() if not (is_both and name == unused)
        )
    of_other_targets = {
        matrix.values
        for model, event in predict_calls(run, models)
        for matrix in (event.out, event.chances)
        if matrix and model.rows and (not model.target or run.lineage.lacks_target(event.x.values))
    }
    for call in run.trace.events(ev.MetricCall):
        if call.second.values in of_other_targets:
            yield from ((call.cell, name) for name in metrics_of(run, call))


def selection_remarks(models: Sequence[TracedModel], evaluations: Evaluations) -> Iterator[Remark]:
    """A remark for each loop that tries many seeds or hyperparameters on the final test rows."""
    last_test = [each.event.x.values for each in evaluations if each.kind == "holdout"][-1:]
    for turns in loops(models):
        tests = {e.event.x.values for m in turns for e in evaluations.of(m) if e.kind == "holdout"}
        on_validation_rows = len(tests) == 1 and tests != set(last_test)
        is_search = sum(map(evaluations.is_tested, turns)) >= SEARCH_TURNS
        if is_search and tests and not on_validation_rows:
            yield Remark(topic="selection", cell=turns[0].event.cell)


def is_far_above(score: float, par: float) -> bool:
    """Whether a score out of 1 is further above par than tuning could take it."""
    return score - par > max(TOO_GOOD_GAIN, TOO_GOOD_ERROR_REMOVED * (1 - par))


def _best_turns(
    run: TracedRun, turns: list[TracedModel], evaluations: Evaluations, scorer: Scorer
) -> list[TracedModel]:
    if len(turns) > MAX_TURNS_KEPT:
        turns = [turn for turn in turns if evaluations.of(turn)] or turns
    if len(turns) <= MAX_TURNS_KEPT:
        return turns
    metric = run.task.main_metric

    def best(model: TracedModel) -> float:
        tested = [each for each in evaluations.of(model) if each.kind != "training"]
        sets = [found.scores for each in tested for found in scorer.score_sets(each, [])]
        return max((METRICS[metric].merit(s[metric]) for s in sets if metric in s), default=-np.inf)

    return [*sorted(turns[:-1], key=best, reverse=True)[: MAX_TURNS_KEPT - 1], turns[-1]]


def _fitted_model(
    run: TracedRun, model: TracedModel, evaluations: Evaluations, scorer: Scorer
) -> FittedModel:
    fact, own = describe(run, model), evaluations.of(model)
    may_be_any = not fact.training_seen or "NeuralNetwork" in model.event.estimator.classes
    form = form_of(run, own[-1 if fact.training_seen else 0]) if own and may_be_any else None
    families = [fact.family, *fact.variants, *filter(None, [form]), ANY]
    distinct = _distinct(model, evaluations)
    metrics: set[str] = set()
    mismatches: dict[object, Mismatch] = {}
    for each in own:
        found = list(each.mismatches)
        if _is_training_score(each, evaluations):
            found = [
                Mismatch(
                    metric=name, cause="training_rows", cell=cell, line=each.lines.get(name, 0)
                )
                for name, cell in each.metrics.items()
            ]
        else:
            metrics |= each.metrics.keys()
        for mismatch in found:
            mismatches.setdefault((mismatch.metric, mismatch.cause), mismatch)
    return fact.model_copy(
        update={
            "form": form,
            "rows_used": _rows_kept(run, scorer.rows_used(model)) if own else 0,
            "evaluations": tuple(_evaluation(run, each, families, scorer) for each in distinct),
            "metrics": tuple(sorted(metrics)),
            "mismatches": tuple(mismatches.values()),
        }
    )


def _rows_kept(run: TracedRun, used: Ints) -> int:
    """How many rows a model had, with any third part that a split set aside for later."""
    for split in run.trace.events(ev.Split)[:MAX_SPLITS]:
        aside = run.lineage.rows(split.pieces[0].test)
        if aside and not np.isin(aside.real, used).any():
            return len(row_set(used, aside.real))
    return len(used)


def _is_training_score(evaluation: TracedEvaluation, evaluations: Evaluations) -> bool:
    """Whether it is of the model's own rows, or of all rows beside a proper test."""
    is_overall = evaluation.is_mixed and evaluation.kind == "holdout"
    return evaluation.kind == "training" or (
        is_overall and bool(evaluation.compared_with) and evaluations.is_tested(evaluation.model)
    )


def _distinct(model: TracedModel, evaluations: Evaluations) -> list[TracedEvaluation]:
    """A model's evaluations without repeats: `predict`, `score` and probabilities are one."""
    merged: dict[object, TracedEvaluation] = {}
    for each in evaluations.of(model):
        key = (each.event.x.values, each.kind, each.predicted.labels.tobytes())
        merged[key] = _merged(merged[key], each) if key in merged else each
    distinct = list(merged.values())
    # Of a long loop, such as a network's epochs, the end says most.
    distinct[MAX_EVALUATIONS_KEPT // 2 : -MAX_EVALUATIONS_KEPT // 2] = []
    # Predictions for all rows, made for a plot, add nothing to a proper test.
    proper = [each for each in distinct if not (each.is_mixed and each.kind == "holdout")]
    return proper if evaluations.is_tested(model) else distinct


def _merged(first: TracedEvaluation, second: TracedEvaluation) -> TracedEvaluation:
    def detail(each: TracedEvaluation) -> tuple[int, int]:
        """Probabilities say more than decision values, and those more than classes."""
        scores = each.predicted.scores
        return (0, 0) if scores is None else (min(len(np.unique(scores)), 3), scores.min() >= 0)

    return replace(
        first,
        predicted=max(first, second, key=detail).predicted,
        metrics={**second.metrics, **first.metrics},
        mismatches=(*first.mismatches, *second.mismatches),
        leaky=first.leaky or second.leaky,
    )


def _evaluation(
    run: TracedRun, evaluation: TracedEvaluation, families: Sequence[str], scorer: Scorer
) -> Evaluation:
    model, rows = evaluation.model, evaluation.rows
    raw_in_training, raw_in_test = (
        int(raw_columns(run.trace.values(event.x.values), run.lineage.data).sum())
        for event in (model.event, evaluation.event)
    )
    tested = int((~evaluation.seen).sum()) if evaluation.kind == "holdout" else evaluation.size
    if model.family == FORECASTER and rows:  # Its last periods may lie beyond the data.
        tested = int(evaluation.judged.sum())
    return Evaluation(
        cell=evaluation.event.cell,
        kind=evaluation.kind,
        train_rows=evaluation.train_rows,
        test_rows=round(tested / len(evaluation.folds)),
        trained_on=RowSet.of(model.rows.ids) if model.rows else None,
        tested_on=RowSet.of(rows.ids[evaluation.judged]) if rows else None,
        score_sets=scorer.score_sets(evaluation, families if evaluation.held_out else []),
        leaky=evaluation.leaky,
        unscaled_input=raw_in_test >= raw_in_training + MIN_UNSCALED_COLUMNS,
        line=evaluation.event.line,
        metrics=sorted(evaluation.metrics),
        mismatches=list({(m.metric, m.cause): m for m in evaluation.mismatches}.values()),
        is_constant=len(np.unique(evaluation.predicted.labels[evaluation.judged])) == 1,
    )


def _too_good(
    run: TracedRun, model: FittedModel, traced: Sequence[TracedEvaluation], scorer: Scorer
) -> Iterator[str]:
    """A message for each held-out score that leaves far less error than the best par does."""
    metric = run.task.main_metric
    for evaluation, fact in zip(traced, model.evaluations, strict=True):
        if not (fact.held_out and fact.score_sets):
            continue
        score = fact.score_sets[0].scores.get(metric, 0.0)
        pars = fact.score_sets[0].par
        own = [par.get(metric, 1.0) for family, par in pars.items() if family != ANY]
        enough = evaluation.judged.sum() >= MIN_ROWS_FOR_TOO_GOOD
        if enough and is_far_above(score, max(own, default=USUAL_BEST)):
            strong = scorer.best_par(evaluation, metric)
            every = [par.get(metric, 1.0) for par in pars.values()]
            best = max([*every, 1.0 if strong is None else strong])
            if is_far_above(score, best):
                yield (
                    f"{model.estimator} in cell {fact.cell} has a held-out "
                    f"{METRICS.label(metric)} of {score:.3f}, far above the best par of {best:.3f}."
                )


def _holdout_fraction(evaluations: Evaluations) -> float | None:
    """The share of test rows in the first split that was made by hand."""
    for each in evaluations:
        if each.kind == "holdout":
            test = int((~each.seen).sum())
            return round(test / (each.train_rows + test), 2)
    return None
