"""The facts of an unsupervised task: each clustering's silhouette beside par, and the elbow."""

from collections import defaultdict

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, Ints, Mask, silhouette
from grader.evidence import events as ev
from grader.evidence.facts import Evaluation, Facts, Leak, ModelFact, ScoreSet
from grader.evidence.lineage.columns import line_between, sources
from grader.evidence.lineage.history import History
from grader.evidence.lineage.lineage import Rows
from grader.evidence.lineage.table import Values, spaced
from grader.evidence.models import kinds
from grader.evidence.models.trials import Fitted
from grader.evidence.text import Text
from grader.evidence.trace import Trace

MAX_POINTS = 1000
MAX_CLUSTERS = 30
# This many different K from one line of code are a search for the elbow, and not a choice.
SWEEP = 3
# A plotted sum of squares may have been rounded to two decimals.
ROUNDING = 0.006


def add_clustering_facts(
    facts: Facts, models: list[tuple[Fitted, ModelFact]], history: History, par: Par, text: Text
) -> None:
    trace = history.trace
    found = [
        (model.event, model.rows, fact)
        for model, fact in models
        if isinstance(model.event, ev.Fit) and kinds.is_clusterer(model.event.estimator)
        if model.rows
    ]
    fits = [fit for fit, _, _ in found]
    inertias = np.array([fit.inertia for fit in fits if fit.inertia is not None])
    labelings = {fit.id: trace.column(fit.labels.values) for fit in fits if fit.labels}
    rated = _rated(labelings, trace)
    chosen = _chosen(fits, rated)
    facts.chosen_clusters = {}
    for fit, rows, fact in found:
        leak = _label_leak(fit, rows, history, [labelings.get(f.id) for f in fits if f.id < fit.id])
        facts.leaks += [leak] if leak and not facts.leaks else []
        score, standard = None, None
        if fit.id in labelings:
            score, standard = silhouettes(labelings[fit.id], rows.ids, par)
        if fit.id in chosen:
            facts.chosen_clusters.setdefault(chosen[fit.id], fit.cell)
        elif fact.family == "kmeans" and max(chosen.values(), default=0) > 1:
            standard = None  # One easy K in a sweep must not earn the score of the chosen one.
        pars = {} if standard is None else {fact.family: {"silhouette": standard}}
        fact.on_task, fact.rows_used = True, len(rows)
        fact.evaluations = [
            Evaluation(
                cell=fit.cell,
                kind="clustering",
                train_rows=len(rows),
                test_rows=0,
                score_sets=[]
                if score is None
                else [ScoreSet(scores={"silhouette": score}, par=pars)],
                leaky=leak is not None,
            )
        ]
    facts.elbow_cell = _elbow_cell(inertias, trace)
    cells = {
        "inertia": _shown_in(inertias, text) or facts.elbow_cell,
        "silhouette": min(rated.values(), default=None),
    }
    facts.metrics = {name: cell for name, cell in cells.items() if cell}
    for fact in facts.evaluated():
        fact.metrics = sorted(facts.metrics)


def silhouettes(labels: Floats, ids: Ints, par: Par) -> tuple[float | None, float | None]:
    """A clustering's silhouette, and that of par's K-means with as many clusters.

    Both are on the standardised features, whatever the student's own, without DBSCAN's noise.
    """
    if len(labels) != len(ids):
        return None, None
    usable = np.flatnonzero((ids >= 0) & (labels >= 0))
    usable = usable[spaced(len(usable), MAX_POINTS)]
    points, count = par.points[ids[usable]], len(np.unique(labels[usable]))
    score = silhouette(points, labels[usable]) if count <= MAX_CLUSTERS else None
    if score is None:
        return None, None
    return score, silhouette(points, par.clusters(count)[ids[usable]])


def _label_leak(
    fit: ev.Fit, rows: Rows, history: History, earlier: list[Floats | None]
) -> Leak | None:
    data, trace = history.lineage.data, history.trace
    if data.target is None:
        return None

    def labelled(values: Floats, grid: Mask) -> bool:
        """An earlier clustering may match the labels exactly, and was found without them."""
        suspects = values.T[grid[:, data.target] & ~grid[:, data.features].any(axis=1)]
        found = [labels for labels in earlier if labels is not None and len(labels) == len(values)]
        return any(not any(line_between(each, column) for each in found) for column in suspects)

    past = history.of(fit.x.values, fit.order)
    if "ColumnTransformer" in {*fit.estimator.steps, *history.steps(past)}:
        # It may be handed the whole table, and pass on only the measurements.
        reached = trace.values((fit.inner.x or fit.x).values)
        ids = np.where(rows.sure, rows.ids, -1)
        if len(reached) != len(ids) or not labelled(reached, sources(reached, ids, data)):
            return None
    for root in sorted(past.roots):
        if labelled(trace.values(root), history.lineage.sources(root)):
            return Leak(
                kind="target",
                cell=history.first_use.get(root, fit).cell,
                model_cell=fit.cell,
                estimator=fit.estimator.classes[0],
                what=f"the label `{data.names[data.target]}` is among the features",
            )
    return None


def _elbow_cell(inertias: Floats, trace: Trace) -> int | None:
    """A plot of the sums of squares, or of numbers in proportion to them, such as their means."""
    known = Values.of(inertias)
    for plot in trace.events(ev.Plot):
        for number in plot.values if plot.kind != "heatmap" else ():
            for column in np.abs(trace.values(number)).T:
                found = [known.codes(column, slack=ROUNDING)]
                found += [known.codes(column * inertia / column[0]) for inertia in inertias[:60]]
                counts = (len(np.unique(codes[codes >= 0])) for codes in found)
                if max(counts) >= max(SWEEP, len(column) / 2):
                    return plot.cell
    return None


def _rated(labelings: dict[int, Floats], trace: Trace) -> dict[int, int]:
    """The fits whose silhouette the notebook computed, each with the cell."""
    rated: dict[int, int] = {}
    for call in trace.events(ev.MetricCall):
        if "silhouette" in call.names:
            given = trace.column(call.first.values)
            predicted = {
                e.fit for e in trace.events(ev.Predict) if e.out.values == call.first.values
            }
            for fit, labels in labelings.items():
                if fit in predicted or any(
                    np.array_equal(given, part) for part in (labels, labels[labels >= 0])
                ):
                    rated.setdefault(fit, call.cell)
    return rated


def _chosen(fits: list[ev.Fit], rated: dict[int, int]) -> dict[int, int]:
    """The K-means fits that were settled on, each with its K.

    They are fitted on their own, or again after a sweep, or picked from it for a silhouette.
    """
    counts = {
        fit.id: count
        for fit in fits
        if isinstance(count := fit.estimator.settings.get("n_clusters"), int)
        and kinds.family_of(fit.estimator) == "kmeans"
    }
    by_line: dict[tuple[int, int], list[int]] = defaultdict(list)
    for fit in fits:
        if fit.id in counts:
            by_line[fit.cell, fit.line].append(fit.id)
    chosen: list[int] = []
    for turns in by_line.values():
        tried = [counts[turn] for turn in turns]
        if len(set(tried)) < SWEEP:
            chosen += turns
        elif tried[-1] in tried[:-1] and tried[-1] != max(tried):
            chosen.append(turns[-1])
    picked = [fit for fit in rated if fit in counts]
    if not chosen and len({counts[fit] for fit in picked}) < SWEEP:
        chosen = picked
    return {fit: counts[fit] for fit in chosen}


def _shown_in(inertias: Floats, text: Text) -> int | None:
    for cell in text.code:
        shown = text.shown(cell)
        if (shown.showing(inertias) & (shown.digits >= 4)).any():
            return cell
    return None
