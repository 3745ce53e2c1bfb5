"""The facts of a clustering task: each clustering's scores beside par, the elbow and the K."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints, Mask, all_scores
from grader.definitions import METRICS, Predictions
from grader.evidence import events as ev
from grader.evidence.facts import Evaluation, FittedModel, Leak, RowSet, ScoreSet, TaskFacts
from grader.evidence.lineage.columns import affine_between, sources
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.reference import DistinctValues, spaced
from grader.evidence.models import kinds
from grader.evidence.models.fitted import TracedModel, loops
from grader.evidence.models.metrics_by_hand import DIGITS_NAMED_ELSEWHERE
from grader.evidence.models.summary import describe, split_fraction, values_tried
from grader.evidence.text import Sentence, Text, stated_cluster_counts
from grader.evidence.trace import Trace
from grader.evidence.traced_run import TracedRun

# The family that is given its number of clusters, and so has an elbow and a choice of K.
KMEANS = "kmeans"
# The time of a silhouette grows with the square of the points, and a sample gives the same score.
MAX_POINTS = 1000
# More clusters than this describe no groups, and par would have to be fitted for each count.
MAX_CLUSTERS = 30
MAX_TURNS_KEPT = 40
MAX_INERTIAS_TRIED = 60
# This many different K from one line of code are a search for the elbow, and not a choice.
SWEEP = 3
# A plotted sum of squares may have been rounded to two decimals.
ROUNDING = 0.006
# Curves of this many points have one shape if they correlate so well. A silhouette's does not.
MIN_POINTS_OF_A_SHAPE, SAME_SHAPE = 6, 0.997


@dataclass(frozen=True, eq=False)
class Clustering:
    """A clusterer that was fitted on rows of the data."""

    model: TracedModel
    fit: ev.Fit
    rows: Rows
    labels: Floats | None


def clustering_facts(
    run: TracedRun, models: Sequence[TracedModel], sentences: list[Sentence]
) -> TaskFacts:
    kept = [model for turns in loops(models) for model in turns[:MAX_TURNS_KEPT]]
    kept.sort(key=lambda model: model.event.order)
    found = [
        Clustering(
            model, fit, model.rows, run.trace.column(fit.labels.values) if fit.labels else None
        )
        for model in kept
        if isinstance(fit := model.event, ev.Fit) and model.rows
        if kinds.task_of(fit.estimator).finds_clusters
    ]
    scored = _scored(run, found)
    chosen = chosen_counts(found, list(scored.get(run.task.main_metric, {})))
    leaks = {each: leak for each in found if (leak := _label_leak(run, each, found))}

    inertias = np.array([each.fit.inertia for each in found if each.fit.inertia is not None])
    elbow = elbow_cell(inertias, run.trace)
    metrics = {name: min(cells.values()) for name, cells in scored.items()}
    if inertia_cell := _shown_in(inertias, run.text) or elbow:
        metrics["inertia"] = inertia_cell

    facts = {e.model: _fitted_model(run, e, chosen, e in leaks, sorted(metrics)) for e in found}
    counts: dict[int, int] = {}
    for each in (each for each in found if each in chosen):
        counts.setdefault(chosen[each], each.fit.cell)
    if any(each.model.family == KMEANS for each in found):
        start = min(each.fit.cell for each in found)
        stated = stated_cluster_counts(sentences, start, fitted_alone=bool(counts))
        counts |= {count: cell for count, cell in stated.items() if count not in counts}
    return TaskFacts(
        models=[facts.get(model) or describe(run, model) for model in kept if model.rows],
        other_data=[describe(run, model) for model in kept if not model.rows],
        unexplained={
            model.family: model.event.cell
            for model in reversed(kept)
            if not model.rows and run.trace.length(model.event.x.values) == len(run.lineage.data)
        },
        leaks=list(leaks.values())[:1],
        metrics=metrics,
        tried=values_tried(model for model in models if model.rows),
        test_fraction=split_fraction(run),
        elbow_cell=elbow,
        chosen_clusters=counts,
    )


def _fitted_model(
    run: TracedRun,
    clustering: Clustering,
    chosen: Mapping[Clustering, int],
    leaky: bool,
    metrics: Sequence[str],
) -> FittedModel:
    rows, family = clustering.rows, clustering.model.family
    scores, par = cluster_scores(clustering.labels, rows.ids, run.par)
    if family == KMEANS and clustering not in chosen and max(chosen.values(), default=0) > 1:
        par = {}  # One easy K in a sweep must not earn the score of the chosen one.
    evaluation = Evaluation(
        cell=clustering.fit.cell,
        kind="clustering",
        train_rows=len(rows),
        test_rows=0,
        trained_on=RowSet.of(rows.ids),
        tested_on=RowSet.of(rows.ids),
        score_sets=[ScoreSet(scores=scores, par={family: par} if par else {})] if scores else [],
        leaky=leaky,
    )
    return describe(run, clustering.model).model_copy(
        update={
            "on_task": True,
            "rows_used": len(rows),
            "evaluations": (evaluation,),
            "metrics": tuple(metrics),
        }
    )


def cluster_scores(
    labels: Floats | None, ids: Ints, par: Par
) -> tuple[dict[str, float], dict[str, float]]:
    """A clustering's scores, and those of par's K-means with as many clusters.

    Both are on the standardised features, whatever the student's own, without DBSCAN's noise.
    """
    if labels is None or len(labels) != len(ids):
        return {}, {}
    usable = np.flatnonzero((ids >= 0) & (labels >= 0))
    usable = usable[spaced(len(usable), MAX_POINTS)]
    count, points = len(np.unique(labels[usable])), par.points[ids[usable]]
    if not 2 <= count <= min(MAX_CLUSTERS, len(usable) - 1):
        return {}, {}
    scores, standard = (
        all_scores(par.task, points, Predictions(each))
        for each in (labels[usable], par.clusters(count)[ids[usable]])
    )
    return scores, standard


def _label_leak(run: TracedRun, clustering: Clustering, found: Sequence[Clustering]) -> Leak | None:
    """The data's known classes among a clustering's features."""
    data, trace, history, fit = run.lineage.data, run.trace, run.history, clustering.fit
    if data.target is None:
        return None
    # An earlier clustering may match the classes exactly, and was found without them.
    earlier = [each.labels for each in found if each.fit.id < fit.id and each.labels is not None]

    def labelled(values: Floats, grid: Mask) -> bool:
        suspects = values.T[grid[:, data.target] & ~grid[:, data.features].any(axis=1)]
        innocent = [labels for labels in earlier if len(labels) == len(values)]
        return any(not any(affine_between(each, c) for each in innocent) for c in suspects)

    provenance = history.of(fit.x.values, fit.order)
    if "ColumnTransformer" in {*fit.estimator.steps, *history.steps(provenance)}:
        # It may be handed the whole table, and pass on only the measurements.
        reached, ids = trace.values((fit.inner.x or fit.x).values), clustering.rows.certain_ids
        if len(reached) != len(ids) or not labelled(reached, sources(reached, ids, data)):
            return None
    for root in sorted(provenance.roots):
        if labelled(trace.values(root), run.lineage.sources(root)):
            return Leak(
                kind="target",
                cell=history.first_use.get(root, fit).cell,
                model_cell=fit.cell,
                estimator=clustering.model.name,
                what=f"the label `{data.names[data.target]}` is among the features",
            )
    return None


def elbow_cell(inertias: Floats, trace: Trace) -> int | None:
    """The first cell that plots the sums of squares, or another measure with their curve."""
    known = DistinctValues.of(inertias)
    for plot in trace.events(ev.Plot):
        for array in plot.values if plot.kind != "heatmap" else ():
            for column in np.abs(trace.values(array)).T:
                found = [known.codes(column, slack=ROUNDING)]
                found += [
                    known.codes(column * i / column[0]) for i in inertias[:MAX_INERTIAS_TRIED]
                ]
                counts = (len(np.unique(codes[codes >= 0])) for codes in found)
                if max(counts) >= max(SWEEP, len(column) / 2) or _has_shape(column, inertias):
                    return plot.cell
    return None


def _has_shape(curve: Floats, inertias: Floats) -> bool:
    """Whether a curve follows a sweep's sums, as a mean distance or a share explained does."""
    inertias = inertias[:MAX_INERTIAS_TRIED]
    if not MIN_POINTS_OF_A_SHAPE <= len(curve) <= len(inertias) or not np.diff(curve, 2).any():
        return False
    sweeps = np.lib.stride_tricks.sliding_window_view(inertias, len(curve))
    with np.errstate(all="ignore"):
        likeness = np.corrcoef(curve, np.vstack([sweeps, np.sqrt(sweeps), np.log(sweeps)]))[0, 1:]
    return bool((np.abs(likeness) > SAME_SHAPE).any())


def _scored(run: TracedRun, found: Sequence[Clustering]) -> dict[str, dict[Clustering, int]]:
    """For each metric, the clusterings that the notebook computed it for, each with the cell."""
    scored: dict[str, dict[Clustering, int]] = defaultdict(dict)
    trace = run.trace
    for call in trace.events(ev.MetricCall):
        names = [name for name in call.names if run.task.name in METRICS[name].tasks]
        given = trace.column(call.second.values)
        predicted = {e.fit for e in trace.events(ev.Predict) if e.out.values == call.second.values}
        for each in found if names else ():
            if each.labels is not None and (
                each.fit.id in predicted
                or np.array_equal(given, each.labels)
                or np.array_equal(given, each.labels[each.labels >= 0])
            ):
                for name in names:
                    scored[name].setdefault(each, call.cell)
    return scored


def chosen_counts(
    found: Sequence[Clustering], scored: Sequence[Clustering]
) -> dict[Clustering, int]:
    """The K-means fits that were settled on, each with its K.

    They are fitted on their own, or again after a sweep, or picked from it for a silhouette.
    """
    counts = {
        each: count
        for each in found
        if isinstance(count := each.fit.estimator.settings.get("n_clusters"), int)
        and each.model.family == KMEANS
    }
    by_line: dict[tuple[int, int], list[Clustering]] = defaultdict(list)
    for each in counts:
        by_line[each.fit.cell, each.fit.line].append(each)
    chosen: list[Clustering] = []
    for turns in by_line.values():
        tried = [counts[turn] for turn in turns]
        if len(set(tried)) < SWEEP:
            chosen += turns
        elif tried[-1] in tried[:-1] and tried[-1] != max(tried):
            chosen.append(turns[-1])
    picked = [each for each in scored if each in counts]
    if not chosen and len({counts[each] for each in picked}) < SWEEP:
        chosen = picked
    return {each: counts[each] for each in chosen}


def _shown_in(inertias: Floats, text: Text) -> int | None:
    for cell in text.code:
        shown = text.shown(cell)
        if (shown.showing(inertias) & (shown.digits >= DIGITS_NAMED_ELSEWHERE)).any():
            return cell
    return None
