"""Recognises a metric computed by hand: the notebook shows the number that we compute too."""

import functools
import re
from collections import Counter, defaultdict

import numpy as np

from grader.assignment.scores import Floats, confusion, scores_by_class
from grader.evidence import events as ev
from grader.evidence.facts import Remark
from grader.evidence.models.scoring import Scorer
from grader.evidence.models.trials import Trial
from grader.evidence.text import Text

MAX_TRIALS_OF_A_FAMILY = 40

LABELS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "r2": r"r[_^ -]?(2|²|sq)|determination|ss_?res|ss_?tot",
        "mae": r"mae|absolute|abs\(",
        "mse": r"(?<!r)mse|(?<!root[ _])mean[ _]squared?",
        "rmse": r"rmse|root[ _]mean|sqrt|\*\* ?0?\.5",
        "accuracy": r"acc|correct",
        "balanced_accuracy": r"balanced[ _]acc",
        "precision": r"prec(?!ision\s*=\s*\d+\s*[,)])|ppv",
        "recall": r"rec(?<!prec)(?<!correc)|sensitiv|tpr",
        "f1": r"f1|f[ _-]?(score|measure)",
        "confusion_matrix": r"confusion|crosstab|\bcm|\b(tp|tn)\b|true[ _]pos",
    }.items()
}
# Shares of a few hundred rows are often equal by chance, and need a name nearby to tell them apart.
SHARES = {"accuracy", "balanced_accuracy", "precision", "recall", "f1"}
PERCENTAGES = SHARES | {"r2"}


def credit_shown_numbers(scorer: Scorer, text: Text) -> list[Remark]:
    @functools.cache
    def is_named(name: str, cell: int | None = None) -> bool:
        """In this cell's code or output, or else anywhere in the code."""
        parts = text.code.values() if cell is None else [text.code[cell] + text.output[cell]]
        return bool(LABELS[name].search("\n".join(parts)))

    remarks = []
    for trial, values in _values_by_trial(scorer).items():
        for cell in (cell for cell in text.code if cell >= trial.event.cell):
            if not len(text.shown(cell).values):
                continue
            for name in values.keys() - trial.metrics.keys():
                wanted = values[name]
                if name == "confusion_matrix":
                    found = is_named(name, cell) and _shows_table(text, cell, wanted)
                elif found := bool(lines_showing(text, cell, name, wanted, 2)):
                    digits = 3 if is_named(name, cell) else 4 if is_named(name) else 7
                    if name in SHARES and not is_named(name, cell):
                        digits = 5 if name == "accuracy" else 99
                    if name in SHARES and np.abs(wanted - values["accuracy"][0]).min() < 1e-3:
                        digits = digits if name == "accuracy" else max(digits, 5)
                    found = bool(lines_showing(text, cell, name, wanted, digits))
                if found:
                    trial.metrics[name], trial.scored = cell, True
            if "mse" in values and "rmse" not in trial.metrics:
                lines = lines_showing(text, cell, "mse", values["mse"], 4)
                if any(re.search(r"rmse|root", line, re.IGNORECASE) for line in lines):
                    remarks.append(Remark(topic="mse_as_rmse", cell=cell))
    return remarks


def lines_showing(text: Text, cell: int, name: str, values: Floats, digits: int) -> list[str]:
    """The lines of a cell's output that show one of these values of a metric.

    Two digits are enough on a line that names the metric.
    """
    shown = text.shown(cell)
    wanted = np.concatenate([values, values * 100]) if name in PERCENTAGES else values
    hits = np.flatnonzero(shown.showing(wanted) & (shown.digits >= 2))[:50]
    label = LABELS.get(name)
    return [
        shown.lines[i]
        for i in hits
        if (shown.digits[i] >= digits and shown.values[i] not in (1, 100))
        or (label and label.search(shown.lines[i]))
    ]


def _shows_table(text: Text, cell: int, counts: Floats) -> bool:
    """Small counts are in everybody's code, so typed numbers are ruled out by the largest."""
    printed = set(map(float, re.findall(r"\d{1,9}", text.output[cell]))) | {
        *text.shown(cell).values
    }
    return counts.max() in text.shown(cell).values and set(counts[counts > 0]) <= printed


def _values_by_trial(scorer: Scorer) -> dict[Trial, dict[str, Floats]]:
    taken: Counter[str] = Counter()
    values: dict[Trial, dict[str, Floats]] = {}
    # The last trials of a long loop, and those after it, are the ones that get reported.
    for trial in reversed(scorer.models.trials):
        taken[trial.model.family] += 1
        if trial.rows and taken[trial.model.family] <= MAX_TRIALS_OF_A_FAMILY:
            values[trial] = possible_values(scorer, trial)
    loops: dict[tuple[int, str], list[Trial]] = defaultdict(list)
    for trial in values:
        if isinstance(trial.event, ev.Predict) and trial.kind != "training":
            loops[trial.event.cell, trial.model.name].append(trial)
    for trials in (trials for trials in loops.values() if len(trials) > 1):
        for name, first in values[trials[0]].items():  # The mean over a loop of folds or seeds.
            turns = [values[trial].get(name, np.array([])) for trial in trials]
            if name != "confusion_matrix" and all(len(turn) == len(first) for turn in turns):
                values[trials[0]][name] = np.concatenate([first, np.mean(turns, axis=0)])
    return values


def possible_values(scorer: Scorer, trial: Trial) -> dict[str, Floats]:
    """What a student may rightly have got for each metric: in either unit, by fold or overall."""
    target = trial.model.target
    if trial.rows is None or target is None:
        return {}
    truth = scorer.models.truth(trial.rows.ids)
    scales = [(truth, target.back(trial.predicted))] if target.back else []
    if scorer.par.task == "regression":
        scales.append((target.forward(truth), trial.predicted))
    found: dict[str, list[float]] = defaultdict(list)
    for true, predicted in scales:
        known = np.isfinite(true)
        by_fold = [
            _scores(scorer, true[fold][known[fold]], predicted[fold][known[fold]])
            for fold in trial.folds[:50]
        ]
        overall = _scores(scorer, true[known], predicted[known]) if len(by_fold) > 1 else by_fold[0]
        for name, value in overall.items():
            found[name] += value
            folds = [fold[name] for fold in by_fold if name in fold]
            if len(folds) > 1 and name != "confusion_matrix":
                mean = np.mean(folds, axis=0)
                found[name] += [*mean, *np.ravel(folds)]
                if name == "mse":
                    found["rmse"] += [*np.sqrt(mean)]
        if trial.is_mixed and (known & ~trial.seen).any():
            chosen = known & ~trial.seen
            for name, value in _scores(scorer, true[chosen], predicted[chosen]).items():
                found[name] += value if name != "confusion_matrix" else []
    return {name: np.array(values) for name, values in found.items()}


def _scores(scorer: Scorer, true: Floats, predicted: Floats) -> dict[str, list[float]]:
    if not len(true):
        return {}
    scores = {name: [value] for name, value in scorer.scores(true, predicted).items()}
    if scorer.par.task == "classification":
        counts = confusion(true, predicted, scorer.classes)
        # Either class may have been taken as the positive one.
        scores |= {name: [*each, each.mean()] for name, each in scores_by_class(counts).items()}
        scores["confusion_matrix"] = [float(count) for count in counts.flat]
    return scores
