"""Scoring a file of predictions against the instructor's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from grader.assignment.dataset import Dataset
from grader.assignment.keyed_table import KeyedTable, class_key, key_spellings
from grader.assignment.scores import class_labels, score_of
from grader.assignment.table import heading_key
from grader.definitions import Metric, Predictions
from grader.errors import InputError

# Fewer rows than this are all right by luck.
MIN_PERFECT_ROWS = 30
_ANSWERS = "The answers"


@dataclass(frozen=True)
class Expected:
    """What a file of predictions must hold."""

    key: str
    target: str
    labels: Sequence[str]
    """The data's classes, the rarest last. Empty for a numeric target."""
    given_keys: Sequence[Sequence[str]]
    """The keys of each of the assignment's other tables that has them."""
    answers: bytes | None


@dataclass(frozen=True)
class Scored:
    """How a file of predictions did."""

    score: float
    is_perfect: bool


def score_file(content: bytes, name: str, expected: Expected, metric: Metric) -> Scored | None:
    """The file's score, or None if there are no answers. A malformed one raises `InputError`."""
    found = KeyedTable.read(content, name, expected.key, expected.target)
    given = [_spelt(tuple(keys)) for keys in expected.given_keys]
    known = {key for keys in given for key in keys}
    if expected.answers is None:
        if given:
            _require_rows(found, max(given, key=lambda keys: len(keys.keys() & found.rows)), known)
        _predictions(found, expected.labels, metric)
        return None
    answers = _answers(expected.answers, expected.key, expected.target)
    _require_rows(found, {key: answers.key_of(row) for key, row in answers.rows.items()}, known)
    labels = list(expected.labels)
    predicted = _predictions(found, labels, metric)[[found.rows[key] for key in answers.rows]]
    truth = answers.classes(labels) if labels else answers.numbers()
    score = score_of(metric, truth, predicted, len(labels))
    if score is None:
        values = "between 0 and 1, adding up to 1 over the classes" if labels else "not negative"
        raise InputError(f"{name} has no {metric.label}: that needs values which are {values}.")
    is_perfect = len(truth) >= MIN_PERFECT_ROWS and np.allclose(truth, predicted.labels)
    return Scored(score, is_perfect)


# These two are the same for a whole class, and may have many rows.
@lru_cache(maxsize=2)
def _answers(content: bytes, key: str, target: str) -> KeyedTable:
    return KeyedTable.read(content, _ANSWERS, key, target)


@lru_cache(maxsize=4)
def _spelt(keys: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(key_spellings(keys), keys, strict=True))


def constant_score(expected: Expected, metric: Metric) -> float | None:
    """The best that a file with one value for every row can score on the answers."""
    answers = _answers(expected.answers or b"", expected.key, expected.target)
    count = len(expected.labels)
    truth = answers.classes(expected.labels) if count else answers.numbers()
    shares = np.bincount(truth.astype(int), minlength=count) / len(truth) if count else None
    chances = None if shares is None else np.tile(shares, (len(truth), 1))
    values = range(count) or (truth.mean(), np.median(truth))
    found = (
        score_of(metric, truth, Predictions(np.full(len(truth), float(value)), chances), count)
        for value in values
    )
    return max((score for score in found if score is not None), key=metric.merit, default=None)


def check_answers(content: bytes, name: str, key: str, dataset: Dataset, is_number: bool) -> None:
    """Refuse answers that cannot be read, that fit no given rows, or that notebooks are given."""
    labels = [] if is_number else list(map(str, class_labels(dataset)))
    try:
        answers = _answers(content, key, dataset.target or "")
        answers.classes(labels) if labels else answers.numbers()
    except InputError as error:
        raise InputError(str(error).replace(_ANSWERS, name, 1)) from error
    truth = answers.values()
    has_rows = []
    for file, table in {dataset.file_name: dataset.table, **dataset.other_tables}.items():
        columns = {heading_key(str(heading)): column for heading, column in table.items()}
        if content == dataset.files[file]:
            raise _given_away(name, file)
        if heading_key(key) not in columns:
            continue
        keys = key_spellings(list(map(str, columns[heading_key(key)].tolist())))
        has_rows.append(answers.rows.keys() <= set(keys))
        if has_rows[-1] and (target := columns.get(heading_key(answers.target))) is not None:
            values = dict(zip(keys, map(str, target), strict=True))
            if all(class_key(values[k]) == class_key(truth[n]) for k, n in answers.rows.items()):
                raise _given_away(name, file)
    if has_rows and not any(has_rows):
        raise InputError(
            f"No file that notebooks get has every {key} of {name}. List the file with the rows "
            "to predict under the rubric's data: files."
        )


def _given_away(name: str, file: str) -> InputError:
    return InputError(
        f"Notebooks get {file}, which holds the answers in {name}. Give them a copy without the "
        "target, or other rows."
    )


def _predictions(found: KeyedTable, labels: Sequence[str], metric: Metric) -> Predictions:
    if not labels:
        return Predictions(found.numbers())
    if metric.needs == "scores":
        return found.class_scores(labels)
    return Predictions(found.classes(labels))


def _require_rows(found: KeyedTable, wanted: dict[str, str], known: set[str]) -> None:
    """Refuse a file that lacks a `wanted` key, or has one that is not wanted or `known`."""
    name, key = found.table.name, found.table.header[found.key]
    lacking = [written for spelt, written in wanted.items() if spelt not in found.rows]
    strange = [row for spelt, row in found.rows.items() if not (spelt in wanted or spelt in known)]
    problems = []
    if lacking:
        problems.append(
            f"lacks {len(lacking):,} of the {len(wanted):,} rows to predict, such as {key} "
            f"{lacking[0]:.60}"
        )
    if strange:
        problems.append(
            f"has {key} {found.key_of(strange[0]):.60} in line {found.table.lines[strange[0]]}, "
            "which is not a row to predict"
        )
    if problems:
        raise InputError(f"{name} {', and '.join(problems)}.")
