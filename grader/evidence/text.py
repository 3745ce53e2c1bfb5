"""A notebook's code and output as text, and the numbers that it shows."""

import ast
import functools
import html
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.assignment.scores import Floats, Mask
from grader.intake.notebook import Cell

MAX_OUTPUT_CHARACTERS = 100_000
MAX_NUMBERS_IN_A_CELL = 5000

_NUMBER = re.compile(
    r"(?<![\w.])(\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,20})(?:\.(\d{1,20}))?(?:[eE]([-+]?\d{1,2}))?"
)
_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|#.*""")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+\S+[ \t]+)?import[ \t]+(?:\([^()]*\)|.*)", re.MULTILINE)
_TAG = re.compile(r"<style[^<>]*>[^<]*|<[^<>]*>")


def bare_code(source: str) -> str:
    """Without comments and imports, which earn nothing. Lines keep their numbers."""
    code = _COMMENT.sub(lambda found: found[1] or "", source)
    return _IMPORT.sub(lambda found: "\n" * found[0].count("\n"), code)


def output_text(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain") or ""
    if text.startswith("<") and "text/html" in data:  # A Styler, or HTML of the student's own.
        rows = data["text/html"][:MAX_OUTPUT_CHARACTERS].replace("\n", " ").replace("</tr>", "\n")
        text = html.unescape(_TAG.sub(" ", rows))
    return str(text)[:MAX_OUTPUT_CHARACTERS]


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """Without their signs: scorers negate errors."""
    steps: Floats
    """The worth of the last digit shown."""
    lines: list[str]

    @staticmethod
    def read(text: str) -> "Numbers":
        values, steps, lines = [], [], []
        for line in text.splitlines():
            for whole, fraction, power in _NUMBER.findall(line):
                values.append(float(f"{whole.replace(',', '')}.{fraction}0e{power or 0}"))
                steps.append(10.0 ** (int(power or 0) - len(fraction)))
                lines.append(line[:300])
            if len(values) > MAX_NUMBERS_IN_A_CELL:
                break
        return Numbers(np.array(values), np.array(steps), lines)

    @functools.cached_property
    def digits(self) -> Floats:
        return np.asarray(np.floor(np.log10(np.maximum(self.values / self.steps, 0.1)) + 1.0001))

    @functools.cached_property
    def _ranges(self) -> Floats:
        slack = self.steps * 0.501 + self.values * 2e-7
        return np.array([self.values - slack, self.values + np.where(self.steps == 1, 1.0, slack)])

    def showing(self, wanted: Floats) -> Mask:
        """Which of these numbers are one of the wanted, rounded or (if whole) cut short."""
        if not len(wanted) or not len(self.values):
            return np.zeros(len(self.values), dtype=bool)
        wanted = np.sort(np.abs(wanted))
        below, above = wanted.searchsorted(self._ranges)
        return np.asarray(above > below, dtype=bool)


class Text:
    def __init__(self, cells: list[Cell]) -> None:
        self.cells = {cell.number: cell for cell in cells if cell.kind == "code"}
        self.sources = {cell.number: cell.source for cell in cells}
        self.code = {number: bare_code(cell.source) for number, cell in self.cells.items()}
        self.output = {
            number: "\n".join(map(output_text, cell.outputs))[: 2 * MAX_OUTPUT_CHARACTERS]
            for number, cell in self.cells.items()
        }
        self.typed_in: dict[float, int] = {}
        """Each number that the code spells out, with the first cell that does."""
        for number, code in self.code.items():
            for value in Numbers.read(code).values:
                self.typed_in.setdefault(float(value), number)
        self._extra: dict[int, list[str]] = {}
        self._shown: dict[int, Numbers] = {}

    def add_number(self, cell: int, label: str, value: float) -> None:
        """A number that a cell left in a variable or drew in a chart counts as shown."""
        if np.isfinite(value):
            self._extra.setdefault(cell, []).append(f"{label[:80]} = {value:.9e}")

    def shown(self, cell: int) -> Numbers:
        """The numbers that a cell worked out: those in its output that were not typed in."""
        if cell not in self._shown:
            read = Numbers.read("\n".join([*self._extra.get(cell, []), self.output.get(cell, "")]))
            # `1.0` and `2` are in every notebook's code, and are also real results.
            typed = [
                self.typed_in.get(value, cell + 1) <= cell and value not in (0, 1, 100)
                for value in read.values.tolist()
            ]
            kept = np.flatnonzero(~np.array(typed, dtype=bool))
            lines = [read.lines[i] for i in kept]
            self._shown[cell] = Numbers(read.values[kept], read.steps[kept], lines)
        return self._shown[cell]

    def line(self, cell: int, line: int) -> str:
        lines = self.code.get(cell, "").splitlines()
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def last_cell_with(self, pattern: str, until: int) -> int:
        """For pointing at work done by hand, which leaves no event."""
        cells = [n for n, code in self.code.items() if n <= until and re.search(pattern, code)]
        return max(cells, default=until)

    def has_own_code(self, given: list[str]) -> bool:
        handed_out = {line.strip() for text in given for line in bare_code(text).splitlines()}
        lines = {line.strip() for code in self.code.values() for line in code.splitlines()}
        return not all(map(_is_idle, lines - handed_out))


def _is_idle(line: str) -> bool:
    """A line that does no work: empty, a magic, `pass`, a self-check, a printed constant."""
    if not line or line.startswith(("%", "!", "self_check(", "grader.self_check(")):
        return True
    try:
        nodes = list(ast.walk(ast.parse(line[:2000])))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    idle = (ast.Module, ast.Expr, ast.Pass, ast.Constant, ast.Call, ast.Load)
    return all(isinstance(node, idle) or getattr(node, "id", "") == "print" for node in nodes)
