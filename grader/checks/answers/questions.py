"""How a notebook ties its work to a question: by headings, comments, labels and names."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from grader.evidence.facts import RunCell

Section = Literal["own", "other", "none"]

_NUMBER = r"(\d{1,3}(?:[._-]\d{1,2}(?!\d))?(?:[ ._-]?\(?[a-h](?![a-z])(?! [a-z]))?)(?!\d)"
_KINDS = "q|qn|ques|question|problem|exercise|ex|task|pregunta|aufgabe|frage"
# "Answer 3:" and `answer_3` give a question's number, but "Answer 3" may give its value.
_ANSWER = r"(?:answer|ans)(?=_?\d| \d{1,2}[a-h]?[:)])|a(?=\d{1,2}[:)])"
_NUMBERED = re.compile(
    rf"[\W_]{{0,20}}(?:{_KINDS}|{_ANSWER})[ ._#-]{{0,3}}{_NUMBER}", re.IGNORECASE
)
_BARE_NUMBER = re.compile(rf"[ *]*{_NUMBER}[.):]?(?:\s|\*|$)")
_IN_CODE = re.compile(r"(?<![^\W_])(?:q|question|answer|ans|problem|ex)_?(\d{1,2})(?![^\W_])", re.I)
_BANNER = re.compile(r"""\s*print\(\s*(["'])(?:\\n)*([^"'{]+)\1\s*\)\s*$""")
_HEADING = re.compile(r" {0,3}(#{1,6})(.*)")
_FILLER_WORDS = (
    "an and answer are as at be by df do doe each for from ha have how in is it its many much "
    "np of on once one or pd print question take that the their there thi to what when which "
    "with value number count data dataset table least"
)
_FILLER = frozenset(_FILLER_WORDS.split())
_SAME = {
    word: words.split()[0]
    for words in (
        "missing empty null nan na isna isnull gap",
        "unique nunique distinct different",
        "row record len shape entrie observation",
        "column col",
        "fill filled filling fillna impute imputed",
        "median quantile 50%",
        "mode commonest frequent common counts",
        "mean average avg",
        "max maximum highest largest",
        "min minimum lowest smallest",
        "std deviation",
        "correlation corr corrcoef pearsonr",
    )
    for word in words.split()
}
_STATISTICS = ("median", "mode", "mean", "max", "min", "std")


def words_of(text: str) -> list[str]:
    """The words that say what a text or a line of code is about, in one form each."""
    found = re.findall(r"50%|[^\W\d_]{2,}", text.lower())
    singular = (_SAME.get(word) or word.removesuffix("s") for word in found)
    return [_SAME.get(word, word) for word in singular if len(word) > 1 and word not in _FILLER]


def statistics_in(text: str) -> set[str]:
    return set(words_of(text)).intersection(_STATISTICS)


def number_of(text: str) -> str | None:
    """The question's number with which a text begins: `2b` for "**Question 2 (b)**"."""
    found = _NUMBERED.match(text)
    return _plain(found[1]) if found else None


def label_end(text: str) -> int:
    """Where the question's number with which a text begins ends, or 0."""
    found = _NUMBERED.match(text)
    return found.end() if found else 0


def _plain(number: str) -> str:
    return ".".join(re.findall(r"[1-9]\d*|0$|[a-h]", number.lower()))


@dataclass(frozen=True)
class Heading:
    """Where a part of the notebook begins."""

    cell: int
    line: int
    number: str | None
    text: str
    """Its own line, then the rest of a Markdown cell."""


def headings(cells: Sequence[RunCell]) -> Iterator[Heading]:
    """The numbered questions, and the other headings that are not inside one."""
    found = list(_headings(cells, bare_numbers=False))
    # Where questions are called so, a heading with only a number is a step within one.
    is_numbered = sum(bool(heading.number) for heading in found) > 1
    return iter(found) if is_numbered else _headings(cells, bare_numbers=True)


def list_numbers(cells: Sequence[RunCell]) -> list[Heading]:
    """The cells that begin with only a number, in text or a comment, if those numbers rise."""
    found = []
    for cell in cells:
        lines = cell.source.strip().splitlines() or [""]
        marks = [_BARE_NUMBER.match(line.lstrip("#")) for line in lines]
        if marks[0] and not any(marks[1:]) and (cell.kind != "code" or lines[0][0] == "#"):
            found.append(Heading(cell.number, 0, _plain(marks[0][1]), lines[0]))
    order = [int(str(each.number).partition(".")[0] or 0) for each in found]
    return found if len(found) > 1 and order == sorted(order) else []


def _headings(cells: Sequence[RunCell], *, bare_numbers: bool) -> Iterator[Heading]:
    level = 0  # Of the open question's heading. 7 is that of plain text or a comment.
    for cell in cells:
        lines = cell.source.splitlines()
        for index, line in enumerate(lines):
            marked = _HEADING.match(line)
            if cell.kind == "code" and not marked:
                if not (banner := _BANNER.match(line)):
                    continue
                line = banner[2].replace("\\n", "")
            depth = len(marked[1]) if marked and cell.kind != "code" else 7
            number = number_of(re.sub(r"<[^<>]{1,80}>", "", line[:300]))
            if bare_numbers and not number and marked and depth <= min(level or 6, 6):
                bare = _BARE_NUMBER.match(marked[2])
                number = _plain(bare[1]) if bare else None
            if number or (depth < 7 and (depth <= level or not level)):
                level = depth if number else 0
                text = line if cell.kind == "code" else "\n".join(lines[index : index + 12])
                yield Heading(cell.number, index + 1, number, text[:1000])


@dataclass(frozen=True)
class Question:
    """What a criterion says of its question."""

    id: str
    title: str
    rivals: Sequence[Question] = ()
    """The rubric's other questions."""

    @cached_property
    def number(self) -> str | None:
        bare = _BARE_NUMBER.match(self.title)
        return number_of(self.id) or number_of(self.title) or (_plain(bare[1]) if bare else None)

    @cached_property
    def words(self) -> list[str]:
        return words_of(f"{self.title} {self.id}")

    def has_number(self, number: str) -> bool:
        """Whether a number is this question's, or that of a part or the whole of it."""
        own = f"{self.number}."
        return own.startswith(f"{number}.") or f"{number}.".startswith(own)

    def is_numbered_in(self, code: str) -> bool:
        """Whether code has this question's number alone, as in `question_3()`."""
        found = {_plain(number) for number in _IN_CODE.findall(code)}
        return len(found) == 1 and self.has_number(found.pop())

    def is_named_by(self, text: str) -> bool:
        """Whether a text is about this question, and no more about another."""
        found = set(words_of(text))
        shared = len(found & set(self.words))
        enough = shared >= min(2, len(set(words_of(self.title))) or 1)
        return enough and all(shared >= len(found & set(r.words)) for r in self.rivals)

    @cached_property
    def statistic(self) -> str | None:
        """The one that it asks for."""
        return next((word for word in self.words if word in _STATISTICS), None)

    def asks_otherwise(self, text: str) -> bool:
        """Whether a text names statistics, but not the one that the question asks for."""
        asked = self.statistic
        named = statistics_in(text)
        if re.search("sqrt|squared|error", text):  # That mean is part of a metric.
            named -= {"mean"} - {asked}
        return bool(asked and named and asked not in named)

    def section(self, parts: Sequence[Heading], cell: int, line: int) -> Section:
        """Whose part of the notebook a line of code is in."""
        index = bisect_right(parts, (cell, line), key=lambda part: (part.cell, part.line))
        if not index:
            return "none"
        part = parts[index - 1]
        if part.number and self.number:
            return "own" if self.has_number(part.number) else "other"
        if self.is_named_by(part.text):
            return "own"
        return "other" if any(rival.is_named_by(part.text) for rival in self.rivals) else "none"
