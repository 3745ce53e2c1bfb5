"""A notebook's code and outputs as text, and the numbers that each cell worked out."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from grader.evidence.text.numbers import Numbers, with_decimal_commas
from grader.evidence.text.outputs import output_text
from grader.intake.notebook import Cell
from grader.intake.python_source import parse, without_comments

_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+\S+[ \t]+)?import[ \t]+(?:\([^()]*\)|.*)", re.MULTILINE)
# These are in every notebook's code, and are also real results.
_ALWAYS_TYPED = (0, 1, 100)


class Text:
    """The text of a notebook's cells, by cell number. Nothing changes it once it is made.

    `unprinted` holds a cell and a line of text for each number that was left in a variable or
    drawn in a chart. Those count as shown.
    """

    def __init__(self, cells: list[Cell], unprinted: Iterable[tuple[int, str]] = ()) -> None:
        self.sources: Mapping[int, str] = {cell.number: cell.source for cell in cells}
        self.cells: Mapping[int, Cell] = {c.number: c for c in cells if c.kind == "code"}
        self.code: Mapping[int, str] = {n: _bare_code(self.sources[n]) for n in self.cells}
        """Each code cell without comments and imports, which earn nothing."""
        self.output: Mapping[int, str] = {
            number: output_text(cell, stderr=True) for number, cell in self.cells.items()
        }
        self.typed_in: Mapping[float, int] = {
            value: number
            for number, code in reversed(self.code.items())
            for value in Numbers.read(code).values.tolist()
        }
        """Each number that the code spells out, with the first cell that does."""
        self._unprinted: dict[int, list[str]] = defaultdict(list)
        for cell, line in unprinted:
            self._unprinted[cell].append(line)
        self._shown: dict[int, Numbers] = {}

    def shown(self, cell: int) -> Numbers:
        """The numbers that a cell worked out: those in its output that were not typed in."""
        if cell not in self._shown:
            output = self.output.get(cell, "")
            converted = [
                line
                for first, line in with_decimal_commas(output)
                if not any(first in code for code in self.code.values())
            ]
            read = Numbers.read("\n".join([*self._unprinted[cell], output, *converted]))
            typed = [
                self.typed_in.get(value, cell + 1) <= cell and value not in _ALWAYS_TYPED
                for value in read.values.tolist()
            ]
            self._shown[cell] = read[np.flatnonzero(~np.array(typed, dtype=bool))]
        return self._shown[cell]

    def line(self, cell: int, line: int) -> str:
        lines = self.code.get(cell, "").splitlines()
        return lines[line - 1] if 0 < line <= len(lines) else ""

    def has_own_code(self, given: list[str]) -> bool:
        """Whether any line does work and is not among the texts that were handed out."""
        handed_out = {line.strip() for text in given for line in _bare_code(text).splitlines()}
        lines = {line.strip() for code in self.code.values() for line in code.splitlines()}
        return not all(map(_is_idle, lines - handed_out))


def _bare_code(source: str) -> str:
    """The source without comments and imports. Lines keep their numbers."""
    return _IMPORT.sub(lambda found: "\n" * found[0].count("\n"), without_comments(source))


def _is_idle(line: str) -> bool:
    """Whether a line does no work: empty, a magic, `pass`, a self-check, a printed constant."""
    if line.startswith(("%", "!", "self_check(", "grader.self_check(")):
        return True
    tree = parse(line[:2000])
    idle = (ast.Module, ast.Expr, ast.Pass, ast.Constant, ast.Call, ast.Load)
    return tree is not None and all(
        isinstance(node, idle) or getattr(node, "id", "") == "print" for node in ast.walk(tree)
    )
