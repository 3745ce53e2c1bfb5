"""From what a solution does to the criteria that ask for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np
from pydantic import TypeAdapter

from grader.assignment.criteria import Criterion, Exploration, PlotKind
from grader.assignment.families import FAMILY_NAMES, NEEDS_SCALING, Family
from grader.assignment.rubric import FORMAT, Rubric
from grader.authoring.margins import LEAST_MARGIN, Calibration, best_model, margin_for, rounded_up
from grader.authoring.pipelines import DEFAULTS
from grader.authoring.solution import Solution
from grader.checks.judging import judge
from grader.errors import InputError
from grader.evidence.facts import Facts

TOTAL = 100
# With a rarest class smaller than this part of the commonest, accuracy rewards ignoring it.
IMBALANCED = 1 / 3
WIDE_MARGIN = 0.4
USUAL_PLOTS = ("scatter", "box", "pair", "bar")
METRICS = {
    "regression": ("r2", "mae", "mse", "rmse"),
    "classification": (
        *("accuracy", "balanced_accuracy", "precision", "recall", "f1", "confusion_matrix"),
    ),
    "clustering": ("silhouette",),
}

_CRITERION: TypeAdapter[Criterion] = TypeAdapter(Criterion)

Entry = dict[str, Any]


@dataclass
class Draft:
    rubric: Rubric
    comments: dict[str, str] = field(default_factory=dict)
    """By criterion id, where a figure comes from."""
    notes: list[str] = field(default_factory=list)
    """What the teacher should know of things that are not asked for."""


def draft_rubric(name: str, solution: Solution) -> Draft:
    """Points start as weights, in the proportions of the built-in rubrics."""
    draft = Draft(_rubric(name, solution, [_entry("runs", "Runs from top to bottom", 5)]))
    families = _families(solution, draft.notes)
    entries = [
        *_looking(solution),
        *_preparing(solution, families),
        *_modelling(solution.facts, families),
        *_scoring(solution, families, draft),
    ]
    entries = [entry for entry in entries if _is_met(entry, solution, draft)]
    entries += _discussing(solution, families, draft)
    draft.rubric = _rubric(name, solution, _with_points(entries))
    return draft


def is_imbalanced(solution: Solution) -> bool:
    if solution.task != "classification":
        return False
    counts = solution.dataset.table[solution.dataset.target].value_counts()
    return bool(counts.min() < IMBALANCED * counts.max())


def _entry(id: str, title: str, points: float, check: str = "", **parameters: Any) -> Entry:
    check = check or id.replace("-", "_")
    return {"id": id, "title": title, "points": points, "check": check, **parameters}


def _rubric(name: str, solution: Solution, entries: list[Entry]) -> Rubric:
    aim = (
        "finding clusters"
        if solution.task == "clustering"
        else f"predicting {solution.spec.target}"
    )
    title = f"{name[:1].upper()}{name[1:].replace('-', ' ').replace('_', ' ')}: {aim}"
    return Rubric.model_validate(
        {
            "format": FORMAT,
            "name": name,
            "title": " ".join(title.split()),
            "task": solution.task,
            "data": solution.spec,
            "criteria": entries,
        }
    )


def _is_met(entry: Entry, solution: Solution, draft: Draft) -> bool:
    result = judge(_CRITERION.validate_python(entry), solution.facts, draft.rubric)
    if result.points < result.max_points:
        draft.notes.append(f"`{entry['id']}` is not asked for, as the solution would lose points. ")
        draft.notes[-1] += result.message
    return result.points >= result.max_points


def _families(solution: Solution, notes: list[str]) -> list[str]:
    """A ridge regression asks for `regularised`; only a plain one asks for `linear`."""
    found: set[str] = set()
    others: dict[str, None] = {}
    for model in solution.facts.evaluated():
        if any(evaluation.is_honest for evaluation in model.evaluations):
            known = set(model.variants or [model.family]) & DEFAULTS[solution.task].keys()
            # Rubrics have no word for a polynomial classifier but its family.
            if solution.task == "classification" and "polynomial" in known:
                known = known - {"polynomial"} | {model.family}
            found |= known
            others |= {} if known else {model.estimator: None}
    if not found:
        raise InputError(
            f"The solution's models ({', '.join(others)}) are of no family that a rubric can ask "
            f"for: {', '.join(DEFAULTS[solution.task])}."
        )
    notes += [
        f"{name} is not asked for: it belongs to no family that has a par." for name in others
    ]
    return [family for family in get_args(Family) if family in found]


def _looking(solution: Solution) -> Iterator[Entry]:
    facts = solution.facts
    yield _entry("runs", "Runs from top to bottom", 5)
    if facts.gaps_cell:
        yield _entry("missing-values", "Missing values", 5)
    if facts.balance_cell:
        yield _entry("class-balance", "Class balance", 5)
    ways = list(get_args(Exploration))
    if solution.task == "clustering":
        ways = ["correlation_heatmap", "summary_statistics"]
    if facts.exploration.keys() & ways:
        yield _entry("exploration", "Exploration", 8, any_of=ways)
    drawn = facts.plots.keys() & get_args(PlotKind)
    if solution.task == "clustering" and facts.elbow_cell:
        drawn.discard("line")  # The elbow has its own points.
    if drawn:
        kinds = [kind for kind in get_args(PlotKind) if kind in drawn or kind in USUAL_PLOTS]
        yield _entry("plots", "Plots", 7, kinds=kinds, at_least=min(len(drawn), 2))


def _preparing(solution: Solution, families: list[str]) -> Iterator[Entry]:
    facts, clusters = solution.facts, solution.task == "clustering"
    if any(model.categoricals for model in facts.evaluated()):
        yield _entry("encoding", "Categorical columns", 5)
    if not clusters:
        yield _entry("split", "Training and test rows", 5)
    for family in NEEDS_SCALING:
        if family in families and any(model.scaled for model in facts.evaluated(family)):
            yield _entry("scaling", "Feature scaling", 5, family=family)
            break
    if solution.spec.target:
        yield _entry("leakage", "Labels left out" if clusters else "No leakage", 10)


def _title(family: str) -> str:
    name = FAMILY_NAMES[family].removesuffix("" if family == "regularised" else " model")
    return name[:1].upper() + name[1:].replace("t-n", "t n")


def _modelling(facts: Facts, families: list[str]) -> Iterator[Entry]:
    for family in families:
        yield _entry(f"model-{family}", _title(family), 5, "model", family=family)
    for family, setting, title in (
        ("kmeans", "n_clusters", "K-means for several K"),
        ("dbscan", "eps", "DBSCAN at several radii"),
    ):
        tried = len(facts.tried.get(family, {}).get(setting, []))
        if family in families and tried > 1:
            # A range that is off by one, or a coarser grid, makes the same point.
            enough = min(max(2, tried * 4 // 5), 8 if family == "kmeans" else 2)
            parameters = {"family": family, "setting": setting, "at_least": enough}
            yield _entry(f"sweep-{family}", title, 5, "sweep", **parameters)
    if facts.elbow_cell:
        yield _entry("elbow", "Elbow plot", 7)
    if facts.chosen_clusters and len(facts.tried.get("kmeans", {}).get("n_clusters", [])) > 1:
        # The first is the one that K-means was fitted with. An elbow can be read a step off.
        count = next(iter(facts.chosen_clusters))
        bounds: Entry = {"at_least": max(2, count - 1), "at_most": count + 1}
        yield _entry("cluster-count", "Choice of K", 5, **bounds)
    if "pca" in facts.exploration and {"kmeans", "dbscan"} & set(families):
        yield _entry("pca", "PCA", 5, "exploration", any_of=["pca"])


def _main_metric(solution: Solution) -> str:
    return "balanced_accuracy" if is_imbalanced(solution) else METRICS[solution.task][0]


def _scoring(solution: Solution, families: list[str], draft: Draft) -> Iterator[Entry]:
    facts, metric = solution.facts, _main_metric(solution)
    calibration = Calibration(solution.dataset, solution.task)
    for family in families:
        best = best_model(facts, family, metric)
        if best is None or family == "dbscan":  # Its radius has no default that is correct work.
            continue
        spreads = calibration.spreads(family, metric, facts)
        within, key = margin_for(spreads), f"score-{family}"
        gaps: dict[str, float] = {}
        for spread in spreads:
            gaps[spread.recipe.label] = max(spread.gap(), gaps.get(spread.recipe.label, 0))
        listed = "".join(f"\n  {gap:.3f} for {label}" for label, gap in gaps.items())
        draft.comments[key] = f"On 99 of 100 seeds, the gap below par is at most:{listed}"
        if best[1] > within:
            # Its own features differ from the recipes', so add their luck to its gap.
            luck = max((s.gap() - s.gap(0.5) for s in spreads), default=LEAST_MARGIN)
            within = rounded_up(best[1] + luck)
            draft.comments[key] += f"\nThe solution's own run is {best[1]:.3f} below par."
        if within > WIDE_MARGIN:
            draft.notes.append(
                f"`{key}` needs a margin of {within:g} to pass all correct work, so it fails "
                f"little. To ask for more, require settings in `model-{family}` and narrow it."
            )
        title = f"{_title(family)} score"
        yield _entry(key, title, 3, "score", family=family, metric=metric, within=within)
    metrics = [name for name in METRICS[solution.task] if name in facts.metrics]
    if "rmse" in metrics and "mse" in metrics:
        metrics.remove("mse")  # It was only a step on the way.
    if metrics:
        yield _entry("metrics", "Metrics", 3 * len(metrics), metrics=metrics)


def _discussing(solution: Solution, families: list[str], draft: Draft) -> list[Entry]:
    facts, options = solution.facts, []
    if facts.prose.winner and len(families) > 1 and solution.task != "clustering":
        metrics = [_main_metric(solution)]
        if is_imbalanced(solution):
            metrics = sorted([*metrics, "f1"], key=lambda name: name not in facts.metrics)
        parameters: Entry = {"winner_points": 5 if facts.prose.explained else 9}
        # On small data, a model that is one test row behind is as good as the best.
        one_row = 1 / (0.2 * facts.data.rows) if solution.task == "classification" else 0
        parameters["within"] = rounded_up(max(LEAST_MARGIN, one_row))
        options += [
            _entry("discussion", "Discussion", 9, metric=metric, **parameters) for metric in metrics
        ]
    options.append(_entry("discussion", "Discussion", 9, "explanation"))
    results = [judge(_CRITERION.validate_python(o), facts, draft.rubric) for o in options]
    met = [entry for entry, r in zip(options, results, strict=True) if r.status == "passed"][:1]
    if len(options) > 1 and (not met or met[0]["check"] == "explanation"):
        draft.notes.append(f"Naming the best model is not asked for. {results[0].message}")
    elif not met:
        draft.notes.append("A discussion is not asked for, as the solution has none.")
    return met


def _with_points(entries: list[Entry]) -> list[Entry]:
    """Whole points that add up to the total. Models are worth the same, and so are scores."""
    exact = np.array([entry["points"] for entry in entries], dtype=float)
    exact *= TOTAL / exact.sum()
    points = np.maximum(np.round(exact), 1)
    free = [i for i, entry in enumerate(entries) if entry["check"] not in ("model", "score")]
    while spare := TOTAL - points.sum():
        step = np.sign(spare)
        points[max(free, key=lambda i: step * (exact[i] - points[i] - step) / exact[i])] += step
    for entry, given in zip(entries, points.astype(int).tolist(), strict=True):
        if "winner_points" in entry:
            entry["winner_points"] = round(given * entry["winner_points"] / entry["points"])
        entry["points"] = given
    return entries
