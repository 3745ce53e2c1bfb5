"""A notebook's sentences, from Markdown, comments and printed output, with the starter's marked."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from grader.evidence.text.prose.timeline import MAX_CELL
from grader.intake.notebook import Cell

MAX_SENTENCE = 600
MAX_TEXT = 400_000
"""Characters, a short sentence counting as 100. The end is read, since the discussion is there."""
_PRINTED_LINES = 60
"""Of each cell, so that a long log cannot crowd out the text before it."""
_RUN = 4
"""Words in a row by which a piece of the starter is recognised."""

_BEFORE_BLANK = ("is", "was", "because")
"""A given sentence that ends so is one for the student to finish."""

Origin = Literal["text", "comment", "printed"]


@dataclass(frozen=True)
class Sentence:
    cell: int
    origin: Origin
    """`text` is Markdown, or a code cell with nothing but comments."""
    text: str
    line: str
    """The start of its line as typed, with any heading, list or table marks."""
    given: bool = False
    """The starter's or the handout's: context for an answer, never an answer."""

    @property
    def heading(self) -> bool:
        return self.origin == "text" and self.line.startswith(("#", "<h"))


_WORD = re.compile(r"[^\W_]+")
_LEXEME = re.compile(
    r"""#+(?P<comment>.*)|(?P<quotes>"{3}|'{3})(?P<block>(?s:.*?))(?:(?P=quotes)|\Z)"""
    r"""|"(?P<double>(?:[^"\\\n]|\\.)*+)"?|'(?P<single>(?:[^'\\\n]|\\.)*+)'?"""
)
_BARE_PROSE = re.compile(r"(?!(?:from|import|for|if|elif|while|return|with) )(?:[\w,.']+ ){5}\w")
_CODE = re.compile(r"[\w.\[\]'\", ]{1,80}=[^=]|[\w.]{1,80}\(.*\)$|(?:from \S+ )?import |[%!]")
_UNSEEN = re.compile(r"(?s:<!--.*?(?:-->|\Z))|```py(?s:.*?)(?:```|\Z)|\]\([^()\s]*+\)|https?://\S+")
_BREAK = re.compile(r"<br ?/?>|</(?:p|li|tr|h\d|div)>", re.IGNORECASE)
_SETTINGS = re.compile(r"(?<=[a-zA-Z])\([a-zA-Z_]++=[^()]*+(?:\)|$)")
_MARKUP = re.compile(
    r"</?[a-zA-Z][^<>]{0,300}>|[*`$~\[\]{}]|(?<!\w)_++|(?<!_)_++(?!\w)|\\text\w{0,2}"
)
_BULLET = re.compile(r"[\s#>+•●▪-]*+(?:\d{1,2}[.)](?!\d))?\s*")
_END = re.compile(
    r"(?<=[.!?])(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[a-z]{2}[.?])(?=[A-Z][a-z]+ )"
)
_OPEN_ENDED = re.compile(r"(?:,|\b(?:the|a|an|is|was|by|of|and|than|that|with|because|to|it))$")
_WORTH_READING = re.compile(r"[^\W\d]{2}[:,]? [^\W\d]|[^\0-\u2e7f]{4}")


def sentences_of(cells: list[Cell], given: list[str]) -> list[Sentence]:
    starter = _starter(tuple(given))
    found: list[Sentence] = []
    size = 0
    for cell in reversed(cells):
        for sentence in reversed(list(_split(cell))):
            size += max(len(sentence.text), 100)
            if size > MAX_TEXT:
                return found[::-1]
            found += reversed(starter.separate(sentence))
    return found[::-1]


def string_literals(code: str) -> list[str]:
    matches = _LEXEME.finditer(code[:MAX_CELL])
    return [text for m in matches if (text := m["block"] or m["double"] or m["single"])]


def shown_text(cell: Cell) -> str:
    """What the cell printed or displayed, without warnings and tracebacks."""
    parts = []
    for output in cell.outputs:
        data = output.get("data")
        if isinstance(data, dict):
            parts.append(f"{data.get('text/markdown') or data.get('text/plain') or ''}\n")
        elif output.get("name") != "stderr":
            parts.append(str(output.get("text", "")))
    text = "".join(parts)
    return text if len(text) <= 20_000 else f"{text[:10_000]}\n{text[-10_000:]}"


def _split(cell: Cell) -> Iterator[Sentence]:
    if cell.kind != "code":
        yield from _sentences(cell.number, "text", cell.source)
        return
    comments, has_code = _comments(cell.source[:MAX_CELL])
    yield from _sentences(cell.number, "comment" if has_code else "text", comments)
    lines = [line for line in shown_text(cell).splitlines() if _is_wordy(line)]
    yield from _sentences(cell.number, "printed", "\n".join(lines[-_PRINTED_LINES:]))


def _is_wordy(line: str) -> bool:
    """Not a row of a printed table."""
    return bool(_WORTH_READING.search(line)) and line.strip().count("  ") < 3


def _comments(code: str) -> tuple[str, bool]:
    """Comments, free-standing strings and prose typed as code; and whether there is code too."""
    parts, end, has_code = [], 0, False
    if not re.search(r"[=(]", code.replace(" (", " ")) and _BARE_PROSE.match(code.strip()):
        return code, False
    for match in _LEXEME.finditer(code):
        between, end = code[end : match.start()], match.end()
        if between.strip() or between.count("\n") > 1:
            parts.append("")
        has_code = has_code or bool(between.strip())
        text = (match["comment"] or "").strip()
        if text and not _CODE.match(text):
            parts.append(text)
        elif match["block"] and not between.rstrip(" ").endswith(("(", "f")):
            parts.append(match["block"])
    return "\n".join(parts), has_code or bool(code[end:].strip())


def _sentences(cell: int, origin: Origin, text: str) -> Iterator[Sentence]:
    for line in _unwrapped(_BREAK.sub("\n", _UNSEEN.sub("", text)[-MAX_CELL:])):
        bare = _MARKUP.sub("", _SETTINGS.sub("", line).replace("</td>", "|"))
        plain = " ".join(html.unescape(bare).split())
        for sentence in _END.split(_BULLET.sub("", plain, count=1)):
            for start in range(0, len(sentence), MAX_SENTENCE):
                piece = sentence[start : start + MAX_SENTENCE]
                if _WORD.search(piece):
                    yield Sentence(cell, origin, piece, line[:200])


def _unwrapped(text: str) -> list[str]:
    """Lines, joined where a sentence runs on to the next."""
    lines: list[list[str]] = []
    before = ""
    for line in map(str.strip, text.splitlines()):
        wrapped = len(before) > 50 and before[-1] not in ".!?:|" and line[:1].islower()
        if line and not before.startswith("#") and (wrapped or _OPEN_ENDED.search(before[-9:])):
            lines[-1].append(line)
        elif line:
            lines.append([line])
        before = line
    return [" ".join(parts) for parts in lines]


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(text))


class _Starter:
    def __init__(self, texts: tuple[str, ...]) -> None:
        self.lines: set[str] = set()
        self.runs: set[tuple[str, ...]] = set()
        self.by_opening: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        for text in texts:
            # The texts come without their kind of cell, so each is read in every way.
            for reading in (text, _comments(text)[0], "\n".join(string_literals(text))):
                for sentence in _sentences(0, "text", reading):
                    self._add(sentence)

    def _add(self, sentence: Sentence) -> None:
        words = _words(sentence.text)
        self.lines.add(sentence.line)
        self.runs.update(_runs(words))
        if len(words) >= _RUN:
            self.by_opening.setdefault(words[:_RUN], set()).add(words)

    def separate(self, sentence: Sentence) -> list[Sentence]:
        """Mark a given sentence, or cut one from an answer that was typed straight after it."""
        if not self.lines:
            return [sentence]
        words = _words(sentence.text)
        runs = _runs(words)
        if self.runs.issuperset(runs) if runs else sentence.line in self.lines:
            return [replace(sentence, given=True)]
        openings = self.by_opening.get(words[:_RUN], ())
        size = max((len(given) for given in openings if words[: len(given)] == given), default=0)
        if not size or words[size - 1] in _BEFORE_BLANK:
            return [sentence]
        cut = list(_WORD.finditer(sentence.text))[size].start()
        prompt = replace(sentence, text=sentence.text[:cut], given=True)
        return [prompt, replace(sentence, text=sentence.text[cut:], line="")]


def _runs(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [words[i : i + _RUN] for i in range(len(words) - _RUN + 1)]


_starter = lru_cache(maxsize=4)(_Starter)
