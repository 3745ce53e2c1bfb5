"""Turns fitted models and their trials into facts."""

from collections import defaultdict

import numpy as np

from grader.assignment.families import METRIC_NAMES
from grader.evidence import events as ev
from grader.evidence.facts import Evaluation, ModelFact, Remark
from grader.evidence.lineage.history import History
from grader.evidence.models import kinds
from grader.evidence.models.features import Features, raw_columns
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.trials import Fitted, Trial

# A loop may refit one model a thousand times. Its best few turns and its last say it all.
MAX_TURNS_KEPT = 12
MAX_CLUSTERINGS_KEPT = 40
# More tries than this at one test set, or one model on as many splits, is a search.
SEARCH_TURNS = 5
MIN_ROWS_FOR_TOO_GOOD = 40
# For a family with no par of its own, a first screen that saves computing another's.
USUAL_BEST = 0.85


def main_metric(scorer: Scorer) -> str:
    return "r2" if scorer.par.task == "regression" else "accuracy"


def summarise(
    scorer: Scorer, history: History, leaky: set[Trial]
) -> list[tuple[Fitted, ModelFact]]:
    kept = [model for turns in _loops(scorer).values() for model in _best_turns(turns, scorer)]
    kept.sort(key=lambda model: model.event.order)
    return [(model, _fact(model, scorer, history, leaky)) for model in kept]


def _loops(scorer: Scorer) -> dict[tuple[int, str], list[Fitted]]:
    loops: dict[tuple[int, str], list[Fitted]] = defaultdict(list)
    for model in scorer.models.all:
        loops[model.event.cell, model.name].append(model)
    return loops


def _best_turns(turns: list[Fitted], scorer: Scorer) -> list[Fitted]:
    if scorer.par.task == "clustering":
        return turns[:MAX_CLUSTERINGS_KEPT]
    if len(turns) <= MAX_TURNS_KEPT:
        return turns

    def best(model: Fitted) -> float:
        tested = [trial for trial in model.trials if trial.kind != "training"]
        readings = [reading for trial in tested for reading in scorer.readings(trial, [])]
        return max((r.scores.get(main_metric(scorer), -np.inf) for r in readings), default=-np.inf)

    return [*sorted(turns[:-1], key=best, reverse=True)[: MAX_TURNS_KEPT - 1], turns[-1]]


def _fact(model: Fitted, scorer: Scorer, history: History, leaky: set[Trial]) -> ModelFact:
    event, features = model.event, Features(model, history)
    variants = kinds.variants_of(event.estimator, model.family, features.steps)
    if model.family == "linear" and "polynomial" not in variants and features.has_products():
        variants.append("polynomial")
    categoricals, coded = features.categoricals()
    splits = history.trace.events(ev.Split)
    unseeded = [split for split in splits if not split.seeded and split.order < event.order]
    return ModelFact(
        family=model.family,
        variants=variants,
        estimator=model.name,
        settings=event.estimator.settings,
        cell=event.cell,
        on_task=model.target is not None,
        train_rows=history.trace.length(event.x.values),
        scaled=features.are_scaled(),
        from_search=isinstance(event, ev.CrossValidation) and event.search,
        has_gaps=bool(np.isnan(features.values).any()),
        seeded=kinds.is_seeded(event.estimator, model.family) and not unseeded,
        categoricals=categoricals,
        integer_coded=coded,
        rows_used=len(scorer.rows_used(model.trials[0])) if model.trials else 0,
        evaluations=[
            _evaluation(trial, [model.family, *variants], scorer, trial in leaky)
            for trial in _distinct(model.trials)
        ],
        metrics=sorted({name for t in model.trials for name in t.metrics if name in METRIC_NAMES}),
    )


def _distinct(trials: list[Trial]) -> list[Trial]:
    """`predict` and then `score` on the same rows are one evaluation."""
    firsts: dict[tuple[int, str], Trial] = {}
    for trial in trials:
        firsts.setdefault((trial.event.x.values, trial.kind), trial)
    # Predictions for all rows, made for a plot, add nothing to a proper test.
    distinct = list(firsts.values())[:50]
    proper = [trial for trial in distinct if not (trial.is_mixed and trial.kind == "holdout")]
    return proper if trials and trials[0].model.is_tested else distinct


def _evaluation(trial: Trial, families: list[str], scorer: Scorer, leaky: bool) -> Evaluation:
    trace, data = scorer.models.trace, scorer.models.lineage.data
    raw = [
        int(raw_columns(trace.values(event.x.values), data).sum())
        for event in (trial.model.event, trial.event)
    ]
    tested = len(trial.predicted) - (int(trial.seen.sum()) if trial.kind == "holdout" else 0)
    return Evaluation(
        cell=trial.event.cell,
        kind=trial.kind,
        train_rows=trial.train_rows,
        test_rows=round(tested / len(trial.folds)),
        score_sets=scorer.readings(trial, families if trial.held_out else []),
        leaky=leaky,
        unscaled_input=raw[1] >= raw[0] + 2,
    )


def settings_tried(scorer: Scorer) -> dict[str, dict[str, list[str]]]:
    tried: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    clustering = scorer.par.task == "clustering"
    for model in scorer.models.all:
        if model.trials or (clustering and model.rows):
            searched = model.event.searched if isinstance(model.event, ev.CrossValidation) else {}
            for name, value in model.event.estimator.settings.items():
                tried[model.family][name] |= dict.fromkeys(
                    map(str, [value, *searched.get(name, [])])
                )
    return {
        family: {name: list(values)[:200] for name, values in settings.items()}
        for family, settings in tried.items()
    }


def selection_remarks(scorer: Scorer) -> list[Remark]:
    """Loops that try many seeds or settings on the final test rows."""
    last_tests = [t.event.x.values for t in scorer.models.trials if t.kind == "holdout"][-1:]
    remarks = []
    for (cell, _), turns in _loops(scorer).items():
        tests = [t.event.x.values for model in turns for t in model.trials if t.kind == "holdout"]
        on_validation_rows = len(set(tests)) == 1 and tests[:1] != last_tests
        if sum(m.is_tested for m in turns) >= SEARCH_TURNS and tests and not on_validation_rows:
            remarks.append(Remark(topic="selection", cell=cell))
    return remarks


def too_good(models: list[tuple[Fitted, ModelFact]], scorer: Scorer) -> list[str]:
    """Held-out scores that leave far less error than the best standard pipelines do."""
    metric, found = main_metric(scorer), []

    def beats(score: float, par: float) -> bool:
        return score > par + 0.06 and 1 - score < 0.5 * (1 - par)

    for model, fact in models:
        for trial, seen in zip(_distinct(model.trials), fact.evaluations, strict=True):
            if not seen.held_out or not seen.readings or trial.judged.sum() < MIN_ROWS_FOR_TOO_GOOD:
                continue
            score = seen.readings[0].scores.get(metric, 0.0)
            own = [par.get(metric, 1.0) for par in seen.readings[0].par.values()]
            if not all(beats(score, par) for par in own or [USUAL_BEST]):
                continue
            pars = [seen.readings[0].par, scorer.readings(trial, ["forest"])[0].par]
            best = max((p.get(metric, 1.0) for par in pars for p in par.values()), default=1.0)
            if beats(score, best):
                found.append(
                    f"{fact.estimator} in cell {seen.cell} has a held-out {METRIC_NAMES[metric]} "
                    f"of {score:.3f}, far above the best par of {best:.3f}."
                )
    return found[:3]
