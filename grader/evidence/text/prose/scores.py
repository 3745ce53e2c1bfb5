"""The scores that a notebook's outputs show for each model family."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from grader.evidence.text.outputs import output_text
from grader.evidence.text.prose.names import Timeline, built_in, mark_models, models_in
from grader.evidence.text.sentences import MAX_CELL
from grader.intake.notebook import Cell

# A number with under three digits equals some score by chance, and sums differ in late decimals.
MAX_STEP, MAX_DECIMALS = 0.01, 6
# These bound the time.
MAX_LINES, MAX_LINE = 100, 300

_NUMBER = re.compile(r"(?<![\w.])(-?\d{1,15}\.\d{1,20}(?:e[-+]?\d{1,2})?)( ?%)?")
_SETTINGS = re.compile(r"(?<=[a-zA-Z])\(\w{1,40}=[^()]*\)|\{[^{}]*\}")
_BINDING = re.compile(r"^[ \t]*+(\w++) *+=(?!=)(.*)", re.MULTILINE)
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_SCORING = re.compile(r"(?i)score|error|accura|(?<![a-z])(?:r2|r?mse|mae)|report|metric|evaluat")


def saved_scores(cells: list[Cell]) -> dict[str, list[float]]:
    """The decimal numbers shown for each family, as fractions, without training scores.

    A number belongs to the model named on its line or above it, or else to the only model that
    the cell's code uses.
    """
    timeline = Timeline.of(cells)
    scores: dict[str, list[float]] = {}
    variables: dict[str, str] = {}
    for cell in cells:
        if cell.kind != "code":
            continue
        code = cell.source[:MAX_CELL]
        for name, value in _BINDING.findall(code):
            if len(used := _used(value, variables)) == 1:
                variables[name] = used[0]
            else:
                variables.pop(name, None)
        used = _used(code, variables) if _SCORING.search(code) else []
        shown: dict[str, list[float]] = {}
        output = output_text(cell)
        _read_output(output, used if len(used) == 1 else [], timeline.lr, shown)
        for family, numbers in shown.items():
            # Displayed data may hold a model's name by chance, as the neighbourhood "NoRidge" does.
            if family in timeline.first or _SCORING.search(f"{code} {output}"):
                _add(scores, family, numbers)
    return scores


def with_unnamed_scores(
    named: dict[str, list[float]],
    saved: list[Cell],
    ran: list[Cell],
    scores: Sequence[tuple[str, float]],
) -> dict[str, list[float]]:
    """Adds each saved number that stands where this run shows one family's score, from `scores`."""
    found = {family: list(numbers) for family, numbers in named.items()}
    values, before = np.array([score for _, score in scores]), {c.number: c for c in saved}
    for cell in (cell for cell in ran if scores and cell.number in before):
        old = _by_place(before[cell.number])
        for place, (number, step) in _by_place(cell).items() if old else ():
            if place in old and step <= MAX_STEP * abs(number):
                hits = np.flatnonzero(np.abs(values - number) <= step / 2).tolist()
                if len(families := {scores[hit][0] for hit in hits}) == 1:
                    _add(found, families.pop(), [old[place][0]])
    return found


def _by_place(cell: Cell) -> dict[tuple[str, int], tuple[float, float]]:
    """Each number of an output with its last digit's worth, by its line's words and its turn."""
    found, turns = {}, Counter[str]()
    for line in output_text(cell).splitlines()[-MAX_LINES:]:
        words = " ".join(_NUMBER.sub("", line[:MAX_LINE]).split())
        for digits, percent in _NUMBER.findall(line[:MAX_LINE]):
            turns[words] += 1
            unit = 0.01 if percent else 1
            step = 10.0 ** max(-len(digits.partition(".")[2]), -MAX_DECIMALS)
            found[words, turns[words]] = (float(digits) * unit, step * unit)
    return found


def _used(code: str, variables: dict[str, str]) -> list[str]:
    held = (variables[name] for name in _NAME.findall(code) if name in variables)
    return built_in(code) or list(dict.fromkeys(held))


def _read_output(text: str, current: list[str], lr: str, scores: dict[str, list[float]]) -> None:
    for line in text.splitlines():
        marked = mark_models(line, lr)
        named = models_in(marked)
        if len(named) > 1 and _NUMBER.search(line):
            for family, after in re.findall(r"@(\w+)([^@]*)", marked):
                _add(scores, family, _numbers(after))
            continue
        current = named or current
        if "train" in line.lower() and "test" not in line.lower():
            continue
        numbers = _numbers(_SETTINGS.sub("", line))
        if len(current) == 1:
            _add(scores, current[0], numbers)
        elif len(current) == len(numbers):  # a table with a column for each model
            for family, number in zip(current, numbers, strict=True):
                _add(scores, family, [number])


def _numbers(text: str) -> list[float]:
    return [float(digits) / (100 if percent else 1) for digits, percent in _NUMBER.findall(text)]


def _add(scores: dict[str, list[float]], family: str, numbers: list[float]) -> None:
    if numbers:
        scores.setdefault(family, []).extend(numbers)
