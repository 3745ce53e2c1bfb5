"""Drafts the `predictions` criterion, from a teacher's answers and the solution's own file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.assignment.data_cleaning import clean, is_unnamed
from grader.assignment.dataset import Dataset
from grader.assignment.hidden_answers import Expected, check_answers, constant_score, score_file
from grader.assignment.table import heading_key, read_file, read_rows
from grader.checks.base import Proposal
from grader.definitions import METRICS, Metric, Task
from grader.errors import InputError
from grader.evidence.written import Written

USUAL_FILE = "submission.csv"
ALLOWANCE = {"absolute": 0.05, "share": 0.2}
"""How much worse than the solution's file a student's may be."""


@dataclass(frozen=True)
class Answers:
    """The true target of the rows that students predict."""

    source: Path
    content: bytes
    path: str
    """Where the rubric keeps them."""

    @staticmethod
    def read(source: Path, assignment: str) -> "Answers":
        return Answers(source, read_file(source), f"{assignment}/answers.csv")

    @property
    def files(self) -> Mapping[str, bytes]:
        return {self.path: self.content}

    def key(self, target: str) -> str:
        """The first column that is not the target."""
        header = clean(read_rows(self.content, self.source.name)).header
        others = (name for name in header if heading_key(name) != heading_key(target))
        key = next((name for name in others if not is_unnamed(name)), None)
        if key is None:
            raise InputError(f"{self.source} needs a column that says which row is which.")
        return key


def predictions_proposal(
    answers: Answers, written: Written, dataset: Dataset, task: Task, metric_name: str
) -> Proposal:
    """A criterion that the solution's file meets with room to spare, and a constant one fails."""
    key, target = answers.key(dataset.target or ""), dataset.target or ""
    check_answers(answers.content, answers.source.name, key, dataset, task.has_numeric_target)
    given = written.keys.get(heading_key(key), ())
    expected = Expected(key, target, written.labels, given, answers.content)
    problems = []
    for file, text in written.files.items():
        # A file of classes cannot be scored as probabilities, nor the other way round.
        for metric in _metrics(metric_name, task):
            try:
                scored = score_file((text or "").encode("latin-1"), file, expected, metric)
            except InputError as error:
                problems.append(str(error))
                continue
            assert scored is not None
            bar = _bar(metric, scored.score, constant_score(expected, metric), file)
            parameters = {"file": file, "key": key, "metric": metric.name, "answers": answers.path}
            limit = {"at_least" if metric.higher_is_better else "at_most": bar}
            comment = f"The solution's file scores {scored.score:.4g}."
            return Proposal("predictions", "Predictions", 10, parameters | limit, comment)
    why = problems[0] if problems else "It writes no CSV file."
    raise InputError(f"The solution's predictions cannot be scored on {answers.source}. {why}")


def _metrics(name: str, task: Task) -> list[Metric]:
    """The metrics to try. One that needs probabilities is only for a file that has no classes."""
    main, own = METRICS[task.main_metric], METRICS[name]
    if own.needs == "scores":
        return [main, own]
    return [own, METRICS["roc_auc"]] if task.has_classes else [own]


def _bar(metric: Metric, score: float, constant: float | None, file: str) -> float:
    """The solution's score less an allowance, but at least halfway there from a constant's."""
    bars = [metric.needed(score, ALLOWANCE[metric.margin])]
    if constant is not None:
        if metric.merit(score - constant) <= 0:
            raise InputError(
                f"On the answers, the solution's {file} does no better than one answer for all "
                f"rows: its {metric.label} is {score:.4g}. Check its keys and its units."
            )
        bars.append((score + constant) / 2)
    bar = max(bars, key=metric.merit)
    # Three digits, rounded towards the lenient side.
    digits = 2 - math.floor(math.log10(abs(bar) or 1))
    return round(metric.merit(math.floor(metric.merit(bar) * 10**digits) / 10**digits), digits)
