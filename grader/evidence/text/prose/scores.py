"""The scores that a notebook's outputs show for each model family."""

import re

from grader.evidence.text.outputs import output_text
from grader.evidence.text.prose.names import Timeline, built_in, mark_models, models_in
from grader.evidence.text.sentences import MAX_CELL
from grader.intake.notebook import Cell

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
