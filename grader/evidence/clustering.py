"""The facts of an unsupervised task: each clustering's silhouette beside par, and the elbow."""

from collections import defaultdict

import numpy as np

from grader.assignment.par import Par
from grader.assignment.scores import Floats, silhouette
from grader.evidence import events as ev
from grader.evidence.facts import Evaluation, Facts, Leak, ModelFact, Reading
from grader.evidence.models import kinds
from grader.evidence.models.trials import Fitted
from grader.evidence.rows.history import History
from grader.evidence.rows.lineage import Rows
from grader.evidence.rows.table import Values, spaced
from grader.evidence.text import Text

MAX_POINTS = 1000
MAX_CLUSTERS = 30
# One K-means this often in a cell, with different K, is a search for the elbow and not a choice.
SWEEP = 3


def add_clustering_facts(
    facts: Facts, models: list[tuple[Fitted, ModelFact]], history: History, par: Par, text: Text
) -> None:
    fits: list[ev.Fit] = []
    for model, fact in models:
        fit = model.event
        if isinstance(fit, ev.Fit) and kinds.is_clusterer(fit.estimator) and model.rows:
            fits.append(fit)
            fact.on_task, fact.rows_used = True, len(model.rows)
            leak = _label_leak(fit, history)
            facts.leaks += [leak] if leak and not facts.leaks else []
            labels = history.trace.column(fit.labels.values) if fit.labels else None
            fact.evaluations = [
                Evaluation(
                    cell=fit.cell,
                    kind="clustering",
                    train_rows=len(model.rows),
                    test_rows=0,
                    readings=[] if labels is None else _readings(fact, labels, model.rows, par),
                    leaky=leak is not None,
                )
            ]
    inertias = np.array([fit.inertia for fit in fits if fit.inertia is not None])
    facts.elbow_cell = _elbow_cell(inertias, history)
    facts.chosen_clusters = _fitted_alone(fits)
    facts.metrics = _metrics(fits, inertias, history, text, facts.elbow_cell)
    for fact in facts.evaluated():
        fact.metrics = sorted(facts.metrics)


def _readings(fact: ModelFact, labels: Floats, rows: Rows, par: Par) -> list[Reading]:
    """On the standardised features, whatever the student's own, and without DBSCAN's noise."""
    usable = np.flatnonzero((rows.ids >= 0) & (labels >= 0))
    usable = usable[spaced(len(usable), MAX_POINTS)]
    ids, count = rows.ids[usable], len(np.unique(labels[usable]))
    score = silhouette(par.points[ids], labels[usable]) if count <= MAX_CLUSTERS else None
    if score is None:
        return []
    standard = silhouette(par.points[ids], par.clusters(count)[ids])
    pars = {} if standard is None else {fact.family: {"silhouette": standard}}
    return [Reading(scores={"silhouette": score}, par=pars)]


def _label_leak(fit: ev.Fit, history: History) -> Leak | None:
    data = history.lineage.data
    if data.target is None:
        return None
    for root in history.of(fit.x.values, fit.order).roots:
        grid = history.lineage.sources(root)
        if (grid[:, data.target] & ~grid[:, data.features].any(axis=1)).any():
            return Leak(
                kind="target",
                cell=history.first_use.get(root, fit).cell,
                model_cell=fit.cell,
                estimator=fit.estimator.classes[0],
                what=f"the label `{data.names[data.target]}` is among the features",
            )
    return None


def _elbow_cell(inertias: Floats, history: History) -> int | None:
    """A plot of the sums of squares, or of numbers in proportion to them, such as their means."""
    known = Values.of(inertias)
    for plot in history.trace.events(ev.Plot):
        for number in plot.values:
            for column in np.abs(history.trace.values(number)).T:
                scales = [1.0, *(inertias[:60] / column[0])]
                found = (np.unique(known.codes(column * scale, slack=0.006)) for scale in scales)
                if any(np.sum(codes >= 0) >= max(SWEEP, len(column) / 2) for codes in found):
                    return plot.cell
    return None


def _fitted_alone(fits: list[ev.Fit]) -> dict[int, int]:
    counts: dict[tuple[int, int], set[int]] = defaultdict(set)
    for fit in fits:
        count = fit.estimator.settings.get("n_clusters")
        if isinstance(count, int) and kinds.family_of(fit.estimator) == "kmeans":
            counts[fit.cell, fit.line].add(count)
    return {k: cell for (cell, _), ks in counts.items() if len(ks) < SWEEP for k in sorted(ks)}


def _metrics(
    fits: list[ev.Fit], inertias: Floats, history: History, text: Text, elbow: int | None
) -> dict[str, int]:
    trace = history.trace
    found: dict[str, int] = {}
    shown = (
        cell
        for cell in text.code
        if (text.shown(cell).showing(inertias) & (text.shown(cell).digits >= 4)).any()
    )
    inertia = next(shown, elbow)
    if inertia:
        found["inertia"] = inertia
    labelings = [trace.column(fit.labels.values) for fit in fits if fit.labels]
    for call in trace.events(ev.MetricCall):
        given = trace.column(call.first.values)
        ours = (
            np.array_equal(given, part) for each in labelings for part in (each, each[each >= 0])
        )
        if "silhouette" in call.names and any(ours):
            found.setdefault("silhouette", call.cell)
    return found
