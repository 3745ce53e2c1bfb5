"""Finding the part of a notebook that a criterion's title names."""

import re
from collections.abc import Sequence

from grader.intake.notebook import Cell

_HEADING = re.compile(
    r"(#{1,6}) .*|\*\*[^*]+\*\*:?|\**(?:q|question|task|exercise) ?\d.*|.*\?\W{0,3}", re.I
)
"""A line that opens a section: a heading, a bold line, a numbered task or a question."""
_ANSWER_LABEL = re.compile(r"\W*(?:(?:my|your) )?(?:answer|solution|response)\b", re.I)
_LOWEST_LEVEL = 7
_LONGEST_HEADING = 500
_SHARE_OF_TITLE = 0.65
_STEM = 5


def section_on(title: str, cells: Sequence[Cell]) -> list[Cell]:
    """The cells from the heading that has most of the title's words to the next; [] if none has."""
    wanted = _words(title)
    numbers = {word for word in wanted if word.isdigit()}
    matches = [
        (-len(shared), len(words), at, level)
        for at, cell in enumerate(cells)
        for line in _lines(cell)
        if (level := _level(line))
        and numbers <= (shared := wanted & (words := _words(line)))
        and len(shared) >= max(_SHARE_OF_TITLE * len(wanted), 1)
    ]
    if not matches:
        return []
    *_, start, level = min(matches)
    for end in range(start + 1, len(cells)):
        first = next(iter(_lines(cells[end])), "")
        if 0 < _level(first) <= level and not _ANSWER_LABEL.match(first):
            return list(cells[start:end])
    return list(cells[start:])


def _lines(cell: Cell) -> list[str]:
    lines = map(str.strip, cell.source.splitlines()) if cell.kind == "markdown" else ()
    return [line[:_LONGEST_HEADING] for line in lines if line]


def _level(line: str) -> int:
    """A heading's level, from 1. It is 0 for other lines."""
    match = _HEADING.fullmatch(line)
    return (len(match[1] or "") or _LOWEST_LEVEL) if match else 0


def _words(text: str) -> set[str]:
    text = re.sub(r"\bq ?(?=\d)", "question ", text.casefold())
    return {word[:_STEM] for word in re.findall(r"[^\W\d_]{3,}|\d+|(?<=\d)[a-z]\b", text)}
