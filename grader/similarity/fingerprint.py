"""A notebook's code as a set of token n-grams that renaming does not change."""

import keyword
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from grader.intake import python_source
from grader.intake.notebook import Cell
from grader.reports.text import both_ends, printable

NGRAM_SIZE = 16
"""Tokens in an n-gram: more than most single statements, so that the order of statements counts."""
MAX_CODE = 200_000
"""Characters of a notebook's code that are compared."""
MAX_STATEMENT = 5000
"""Characters that are shown of one statement."""

_DEFINITION = re.compile(r"\b(?:def|class)[ \t]+(\w+)|\b(\w+)[ \t]*=[ \t]*lambda\b")
_ALIAS = re.compile(r"\bas[ \t]+(\w+)")
_LABEL = re.compile(r"""["'](\w{1,30})["']""")
_KEYWORDS = frozenset(keyword.kwlist)
_NOT_CODE = frozenset({"import", "from", "%", "!"})
_NAME, _TEXT = "<name>", "<text>"


class TokenisedStatement(NamedTuple):
    """A statement's tokens, with every name that the student chose made alike."""

    tokens: tuple[str, ...]
    first_line: int
    last_line: int


class StatementSpan(NamedTuple):
    """Where a statement is, and how many tokens it has."""

    cell: int
    first_line: int
    last_line: int
    tokens: int


@dataclass(frozen=True)
class Fingerprint:
    """The n-grams of a notebook's code, with the way back to its lines."""

    ngrams: list[int]
    """The hash of the n-gram that starts at each token."""
    spans: list[StatementSpan]
    """Where each token's statement is."""
    lines: dict[int, list[str]]
    """Each code cell's source."""

    def code_at(self, span: StatementSpan) -> str:
        code = "\n".join(self.lines[span.cell][span.first_line : span.last_line + 1])
        return printable(both_ends(code, MAX_STATEMENT))


def tokenised_statements(cells: list[Cell]) -> Iterator[tuple[Cell, TokenisedStatement]]:
    sources, room = [], MAX_CODE
    for cell in cells:
        if cell.kind == "code" and room > 0:
            sources.append((cell, cell.source[:room]))
            room -= len(cell.source)
    own = frozenset().union(*(_own_names(source) for _, source in sources))
    for cell, source in sources:
        for statement in _statements(source, own):
            yield cell, statement


def fingerprint(cells: list[Cell], given: Collection[tuple[str, ...]] = ()) -> Fingerprint:
    """The fingerprint of the cells, without the starter's statements, whose tokens are `given`."""
    tokens: list[str] = []
    spans: list[StatementSpan] = []
    lines: dict[int, list[str]] = {}
    for cell, statement in tokenised_statements(cells):
        if statement.tokens not in given:
            tokens += statement.tokens
            size = len(statement.tokens)
            spans += [
                StatementSpan(cell.number, statement.first_line, statement.last_line, size)
            ] * size
            if cell.number not in lines:
                lines[cell.number] = cell.source[:MAX_CODE].split("\n")
    ngrams = zip(*(tokens[start:] for start in range(NGRAM_SIZE)), strict=False)
    return Fingerprint(list(map(hash, ngrams)), spans, lines)


def _own_names(source: str) -> set[str]:
    """Names that the student chose although they are called, unlike `print` or `SVR`."""
    if not any(word in source for word in ("def", "class", "lambda", " as ")):
        return set()
    return {a or b for a, b in _DEFINITION.findall(source)}.union(_ALIAS.findall(source))


@lru_cache(maxsize=4096)
def _statements(source: str, own: frozenset[str]) -> list[TokenisedStatement]:
    """A cell's statements, without comments, imports, magics or layout."""
    found = []
    tokens: list[str] = []
    line = first_line = depth = 0
    words = python_source.tokens(source + "\n")
    for word, after in zip(words, [*words[1:], ""], strict=True):
        start = word[0]
        if start == "\n":
            if not depth or not after:
                if tokens and tokens[0] not in _NOT_CODE and tokens != [_TEXT]:
                    found.append(TokenisedStatement(tuple(tokens), first_line, line))
                tokens, first_line = [], line + 1
            line += 1
        elif start == "#":
            continue
        elif start in "([{":
            depth += 1
            tokens.append(word)
        elif start in ")]}":
            depth = max(depth - 1, 0)
            if tokens and tokens[-1] == ",":  # Formatters add trailing commas.
                tokens.pop()
            tokens.append(word)
        elif "'" in word or '"' in word:
            # Column names and settings say what the code does; messages are easily reworded.
            label = _LABEL.fullmatch(word)
            tokens.append(f"'{label[1]}'" if label else _TEXT)
            line += word.count("\n")
        elif word.isidentifier() and word not in _KEYWORDS:
            is_library = (after == "(" and word not in own) or tokens[-1:] == ["."]
            tokens.append(word if is_library else _NAME)
        else:
            tokens.append(word)
    return found
