"""A notebook's sentences, from Markdown, comments and printed output, with the starter's marked."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from markdown_it import MarkdownIt

from grader.evidence.text.citations import without_citations
from grader.evidence.text.outputs import output_text
from grader.intake.notebook import Cell
from grader.intake.python_source import segments

MAX_CELL = 100_000
MAX_SENTENCE = 600
MAX_TEXT = 400_000
"""Characters, a short sentence counting as 100. The end is read, since the discussion is there."""
MAX_PRINTED_LINES = 60
"""Lines read of each cell's output, so that a long log cannot crowd out the text before it."""
STARTER_RUN = 4
"""Words in a row by which a piece of the starter is recognised."""

Origin = Literal["text", "comment", "printed"]
Style = Literal["paragraph", "heading", "item", "picture"]

# Students indent prose without meaning it as code.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("code")
_PICTURE_DATA = re.compile(r"data:image/[^\s)\"']*")
_ADDRESS = re.compile(r"https?://[^\s)\"']+")
_HTML_BREAK = re.compile(r"<br ?/?>|</(?:p|li|tr|h\d|div)>", re.IGNORECASE)
_HTML = re.compile(r"(?s:<!--.*?(?:-->|\Z))|</?[a-zA-Z][^<>]*>")
# Struck-out words, a model's arguments, and marks of emphasis or mathematics.
_NOISE = re.compile(
    r"~~[^~]{1,300}~~|"
    r"(?<=[a-zA-Z])\([a-zA-Z_]++=[^()]*+(?:\)|$)|[*`$~\[\]{}]|\\text\w{0,2}|\b_++|(?<!_)_++\b"
    r"|^[\s#>+•●▪-]*+(?:\d{1,2}[.)](?!\d))?"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[a-z]{2}[.?])(?=[A-Z][a-z]+ )"
)
_OPEN_ENDED = re.compile(r"(?:,|\b(?:the|a|an|is|was|by|of|and|than|that|with|because|to|it))$")
_WORD = re.compile(r"[^\W_]+")
_TWO_WORDS = re.compile(r"[^\W\d]{2}[:,]? [^\W\d]|[^\0-\u2e7f]{4}")
_PROSE_AS_CODE = re.compile(
    r"(?!(?:from|import|for|if|elif|while|return|with) )(?:[\w,.']+ ){5}\w(?:[^=(]|(?<= )\()*"
)
_CODE = re.compile(r"[\w.\[\]'\", ]{1,80}=[^=]|[\w.]{1,80}\(.*\)$|(?:from \S+ )?import |[%!]")


@dataclass(frozen=True)
class Sentence:
    """One sentence, heading, list item or table row, without its markup."""

    cell: int
    origin: Origin
    """`text` is Markdown, or a code cell with nothing but comments."""
    text: str
    style: Style = "paragraph"
    given: bool = False
    """It is the starter's or the handout's: context for an answer, never an answer."""
    computed: bool = False
    """It was printed with words that the cell's code put together."""
    displayed: bool = False
    """It was printed, and most of its words are not in the cell's code: data, or a library's."""

    @property
    def heading(self) -> bool:
        return self.style == "heading"


def sentences_of(cells: list[Cell], given: list[str]) -> list[Sentence]:
    """The sentences of all cells, in order. `given` holds the starter's cells and the handout."""
    starter = _starter(tuple(given))
    found: list[Sentence] = []
    size = 0
    for cell in reversed(cells):
        for sentence in reversed(list(_in_cell(cell))):
            size += max(len(sentence.text), 100)
            if size > MAX_TEXT:
                return found[::-1]
            found += reversed(starter.separate(sentence))
    return found[::-1]


def _in_cell(cell: Cell) -> Iterator[Sentence]:
    if cell.kind != "code":
        for style, text in _markdown_blocks(cell.source):
            yield from _split(cell.number, "text", text, style)
        return
    comments, strings, has_code = _read_code(cell.source[:MAX_CELL])
    yield from _split(cell.number, "comment" if has_code else "text", comments)
    lines = output_text(cell).splitlines()
    # Wide gaps mark the rows of a printed table.
    wordy = [line for line in lines if line.strip().count("  ") < 3 and _TWO_WORDS.search(line)]
    typed = _letters(strings)
    for sentence in _split(cell.number, "printed", "\n".join(wordy[-MAX_PRINTED_LINES:])):
        computed = _letters(sentence.text) not in typed
        displayed = computed and not _is_mostly_typed(sentence.text, typed)
        yield replace(sentence, computed=computed, displayed=displayed)


def _is_mostly_typed(text: str, typed: str) -> bool:
    """Whether a printed sentence is the student's wording, with a name or a value filled in."""
    runs = _runs(tuple(filter(None, map(_letters, text.split()))))
    return 2 * sum("".join(run) in typed for run in runs) > len(runs)


def _markdown_blocks(source: str) -> Iterator[tuple[Style, str]]:
    """The plain text of each heading, paragraph, list item and table row."""
    row: list[str] = []
    opened = ""
    text = without_citations(_PICTURE_DATA.sub("", source)[-MAX_CELL:])
    for block in _MARKDOWN.parse(_ADDRESS.sub("", text)):
        if block.type == "inline":
            parts = [part for part in block.children or () if part.type != "image"]
            text = _without_html("".join("\n" if "break" in p.type else p.content for p in parts))
            if opened in ("td", "th"):
                row.append(text)
            elif opened.startswith("h") or (text.startswith("#") and "\n" not in text):
                yield "heading", text
            else:
                yield "item" if block.level > 1 else "paragraph", text
        elif block.type == "tr_close":
            yield "item", " | ".join(row)
            row = []
        elif block.type == "html_block":
            titled = re.fullmatch(r"<h\d.*</h\d>\s*", block.content)
            yield "heading" if titled else "paragraph", _without_html(block.content)
        elif block.type == "fence" and not block.info.startswith("py"):
            yield "paragraph", block.content
        if "![" in block.content or "<img" in block.content:
            yield "picture", "picture"
        opened = block.tag


def _without_html(text: str) -> str:
    return html.unescape(_HTML.sub("", _HTML_BREAK.sub("\n", text.replace("</td>", " | "))))


def _read_code(source: str) -> tuple[str, str, bool]:
    """A code cell's comments and free-standing strings; all its strings; whether it has code."""
    if _PROSE_AS_CODE.fullmatch(source.strip()):
        return source, "", False
    comments, strings, code, has_code = [], [], "", False
    for segment in segments(source):
        if segment.kind == "code":
            code = segment.source
            has_code = has_code or bool(code.strip())
            if code.strip() or code.count("\n") > 1:
                comments.append("")
        elif segment.kind == "string":
            strings.append(re.sub(r"\{[^{}]*\}|\\[nt]", "\n", segment.content))
            if segment.source.startswith(('"""', "'''")) and not code.rstrip(" ").endswith("("):
                comments.append(segment.content)
        elif segment.content and not _CODE.match(segment.content):
            comments.append(segment.content)
    return "\n".join(comments), "\n".join(strings), has_code


def _split(cell: int, origin: Origin, text: str, style: Style = "paragraph") -> Iterator[Sentence]:
    for line in _unwrapped(text):
        for sentence in _SENTENCE_END.split(" ".join(_NOISE.sub("", line).split())):
            for start in range(0, len(sentence), MAX_SENTENCE):
                if _WORD.search(piece := sentence[start : start + MAX_SENTENCE]):
                    yield Sentence(cell, origin, piece, style)


def _unwrapped(text: str) -> list[str]:
    """The lines of a text, joined where a sentence runs on to the next."""
    lines: list[list[str]] = []
    before = ""
    for line in map(str.strip, text.splitlines()):
        wrapped = len(before) > 50 and before[-1] not in ".!?:|" and line[:1].islower()
        if line and (wrapped or _OPEN_ENDED.search(before[-9:])):
            lines[-1].append(line)
        elif line:
            lines.append([line])
        before = line
    return [" ".join(parts) for parts in lines]


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(text))


def _runs(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [words[i : i + STARTER_RUN] for i in range(len(words) - STARTER_RUN + 1)]


class _Starter:
    """The sentences that were handed out."""

    def __init__(self, texts: tuple[str, ...]) -> None:
        self.sentences: set[tuple[Style, tuple[str, ...]]] = set()
        for text in texts:
            # The texts come without their kind of cell, so each is read in every way.
            comments, strings, _ = _read_code(text)
            blocks = [*_markdown_blocks(text), ("paragraph", f"{comments}\n\n{strings}")]
            for style, block in blocks:
                self.sentences |= {
                    (s.style, _words(s.text)) for s in _split(0, "text", block, style)
                }
        self.runs = {run for _, words in self.sentences for run in _runs(words)}
        # A sentence that ends in one of these words is for the student to finish.
        self.prompts = {w for _, w in self.sentences if w[-1] not in ("is", "was", "because")}

    def separate(self, sentence: Sentence) -> list[Sentence]:
        """Mark a given sentence, or cut one from an answer that was typed straight after it."""
        words = _words(sentence.text)
        runs = _runs(words)
        if self.runs.issuperset(runs) if runs else (sentence.style, words) in self.sentences:
            return [replace(sentence, given=True)]
        if runs and runs[0] in self.runs:
            for size in reversed(range(STARTER_RUN, len(words))):
                if words[:size] in self.prompts:
                    cut = [word.start() for word in _WORD.finditer(sentence.text)][size]
                    return [
                        replace(sentence, text=sentence.text[:cut], given=True),
                        replace(sentence, text=sentence.text[cut:], style="paragraph"),
                    ]
        return [sentence]


_starter = lru_cache(maxsize=4)(_Starter)
