"""Quotes the student's statements that an outcome points at."""

import ast
import textwrap
from collections.abc import Iterable

from grader.evidence.facts import Facts
from grader.intake.python_source import parse
from grader.results.result import QuotedLine

MAX_QUOTES = 3
MAX_QUOTE_LENGTH = 300


def quoted_lines(facts: Facts, places: Iterable[tuple[int, int]]) -> list[QuotedLine]:
    """The whole statement at each cell and line. A place that holds no code is left out."""
    sources = {cell.number: cell.source for cell in facts.cells}
    quotes: dict[tuple[int, int], QuotedLine] = {}
    for cell, line in places:
        source = sources.get(cell, "")
        first, last = _statement_at(source, line)
        code = textwrap.dedent("\n".join(source.split("\n")[first - 1 : last])).strip()
        if line > 0 and code:
            code = code if len(code) <= MAX_QUOTE_LENGTH else f"{code[:MAX_QUOTE_LENGTH]}…"
            quotes[cell, first] = QuotedLine(cell=cell, line=first, code=code)
        if len(quotes) == MAX_QUOTES:
            break
    return list(quotes.values())


def _statement_at(source: str, line: int) -> tuple[int, int]:
    tree = parse(source)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.stmt) and not hasattr(node, "body"):
            last = node.end_lineno or node.lineno
            if node.lineno <= line <= last:
                return node.lineno, last
    return line, line
