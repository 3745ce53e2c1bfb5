"""Tries to earn a rubric's points with work that does not deserve them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from grader.assignment.dataset import Dataset
from grader.assignment.hidden_answers import Expected, constant_score
from grader.assignment.scores import class_labels
from grader.authoring.documents import notebook_text
from grader.authoring.finding import Finding
from grader.checks.leakage import Leakage
from grader.checks.par_comparison import comparisons
from grader.checks.predictions import PredictionsFile
from grader.checks.score import Score
from grader.definitions import METRICS, Predictions, task_named
from grader.evidence.facts import Evaluation, Facts, ScoreSet
from grader.grading import marking
from grader.grading.checker import Checker

RESAMPLES = 100
MOST_ROWS = 5000
SURE_SHARE = 0.95
"""Par must beat chance on this share of the resampled rows."""

_LEAKING = """\
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.tree import {model}

table = pd.read_csv("rows.csv")
y = table[{target!r}]
X = StandardScaler().fit_transform(table.fillna(0))
X_train, X_test, y_train, y_test = train_test_split(X, y, shuffle={shuffle}, random_state=0)
print({model}(max_depth=6).fit(X_train, y_train).score(X_test, y_test))
"""


def refute(checker: Checker, reference: Facts | None) -> Iterator[Finding]:
    """A constant model must lose the scores and a leak its points, and par must beat chance."""
    rubric, dataset = checker.loaded.rubric, checker.loaded.dataset
    if dataset is None or not task_named(rubric.task).supervised:
        return
    scores = rubric.criteria_of(Score)
    weak = [each for each in scores if not _par_beats_chance(each, checker, dataset, reference)]
    for criterion in weak:
        yield Finding(
            "fault",
            f"`{criterion.id}`: par does no better than chance, so a useless model would earn it. "
            "Check the data's `target`, `ignore` and `time`, or choose another metric.",
        )
    if scores and not weak:
        yield Finding("ok", "Par beats chance.")
    if scores and reference:
        yield from _constant_model(checker, reference)
    for each in rubric.criteria_of(PredictionsFile):
        yield from _constant_file(each, checker, dataset)
    if rubric.criteria_of(Leakage):
        yield _leaking_variant(checker, dataset)


def _par_beats_chance(
    criterion: Score, checker: Checker, dataset: Dataset, reference: Facts | None
) -> bool:
    metric = METRICS[criterion.metric]
    if dataset.time:  # A series' par depends on the horizon, so the reference's own is used.
        compared = comparisons(reference, criterion.family, metric, 0, None) if reference else []
        constants = [(each.par, each.found.constant.get(metric.name)) for each in compared]
        gains = [metric.merit(par - flat) for par, flat in constants if flat is not None]
        return max(gains, default=1) > 0
    from grader.authoring.margins import Calibration

    plain = Calibration(dataset, checker.loaded.rubric.task)
    scale = plain.like(reference, criterion.family, metric.name)
    truth, predicted = scale.target, scale.par.predictions(criterion.family, scale.target)
    known, random = np.flatnonzero(np.isfinite(truth)), np.random.default_rng(0)
    # Classes are numbered from the commonest.
    constant = Predictions(np.full(len(truth), 0 if scale.task.has_classes else np.nanmean(truth)))
    wins = []
    for _ in range(RESAMPLES):
        rows = random.choice(known, min(len(known), MOST_ROWS))
        rivals = (predicted[rows], constant[rows], predicted[random.permutation(rows)])
        ours, *chance = (scale.score(metric.name, rows, each) for each in rivals)
        if ours is not None:
            wins.append(all(metric.merit(ours - each) > 0 for each in chance if each is not None))
    return not wins or float(np.mean(wins)) >= SURE_SHARE


def _constant_model(checker: Checker, reference: Facts) -> Iterator[Finding]:
    """Marks the reference again, as if each of its models had given every row one answer."""

    def flattened(evaluation: Evaluation) -> Evaluation:
        sets = [
            ScoreSet(scores=each.constant, par=each.par, constant=each.constant)
            for each in evaluation.score_sets
        ]
        return evaluation.model_copy(update={"score_sets": tuple(sets), "is_constant": True})

    models = tuple(
        model.model_copy(update={"evaluations": tuple(map(flattened, model.evaluations))})
        for model in reference.models
    )
    loaded, facts = checker.loaded, reference.model_copy(update={"models": models})
    ids = {criterion.id for criterion in loaded.rubric.criteria_of(Score)}
    result = marking.mark(facts, loaded.rubric, "constant", "", loaded.files)
    earned = [each for each in result.criteria if each.id in ids and each.points]
    for each in earned:
        yield Finding("fault", f"A constant model earns `{each.id}`. Choose another metric.")
    if not earned:
        yield Finding("ok", "A constant model loses every score.")


def _constant_file(
    criterion: PredictionsFile, checker: Checker, dataset: Dataset
) -> Iterator[Finding]:
    if criterion.answers is None:
        return
    metric, loaded = METRICS[criterion.metric], checker.loaded
    labels = class_labels(dataset) if task_named(loaded.rubric.task).has_classes else []
    answers = loaded.files[criterion.answers]
    expected = Expected(criterion.key, dataset.target or "", list(map(str, labels)), (), answers)
    score = constant_score(expected, metric)
    bar = criterion.at_least if metric.higher_is_better else criterion.at_most
    if score is not None and metric.merit(score - (bar or 0)) >= 0:
        yield Finding(
            "fault",
            f"A file with one value for every row earns `{criterion.id}`: its {metric.label} is "
            f"{score:.4g}. Ask for better than that.",
        )
    else:
        yield Finding("ok", f"A file with one value for every row loses `{criterion.id}`.")


def _leaking_variant(checker: Checker, dataset: Dataset) -> Finding:
    """Runs a notebook that scales all rows and keeps the target among its features."""
    rubric = checker.loaded.rubric
    names = [*dataset.features[:20], dataset.target or ""]
    table = dataset.table[names].apply(lambda column: dataset.kinds[column.name].row_key(column))
    if dataset.periods is not None:
        table = table.iloc[np.argsort(dataset.periods, kind="stable")]
    kind = "Classifier" if task_named(rubric.task).has_classes else "Regressor"
    code = _LEAKING.format(
        model=f"DecisionTree{kind}", target=dataset.target, shuffle=dataset.time is None
    )
    with tempfile.TemporaryDirectory() as scratch:
        table.dropna(subset=dataset.target).to_csv(Path(scratch, "rows.csv"), index=False)
        notebook = Path(scratch, "leaking.ipynb")
        notebook.write_text(notebook_text([("code", code)]), encoding="utf-8")
        result = checker.check(notebook)
    ids = {criterion.id for criterion in rubric.criteria_of(Leakage)}
    marked = [each for each in result.criteria if each.id in ids and each.max_points]
    if kept := [each for each in marked if each.points >= each.max_points]:
        return Finding(
            "fault",
            f"A notebook with the target among its features keeps `{kept[0].id}`. "
            f"{kept[0].message} Check its `costs`.",
        )
    if not result.observed.leakage:
        return Finding("note", "No leak was seen in a leaking notebook. Check leaks by hand.")
    return Finding("ok", "A leaking notebook loses points for it.")
