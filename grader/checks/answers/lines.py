"""The lines that a run showed or left in variables, each with the code that made it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from grader.checks.answers.questions import headings, label_end, list_numbers
from grader.checks.answers.typed import Flow, LiteralTracer, Statement

if TYPE_CHECKING:
    from grader.evidence.facts import Facts, RunCell

MAX_LINE = 2000
_NUMBER = re.compile(
    r"(?<![\w.])(?:(?<![-\])])([-\N{MINUS SIGN}]))?"
    r"(\d{1,3}(?:,\d{3}){1,5}(?!\d|,\d)|\d{1,40})(?:\.(\d{0,20}))?(?:[eE]([-+]?\d{1,2}))?"
    r"(?!\d|\.\d)( ?%)?"
)
_NOISE = re.compile(
    r"np\.\w+\(|np\.(?=True_|False_)|(?:(?<=True)|(?<=False))_\b|,? ?dtype[=:] ?\S+|\x1b\[[\d;]*m"
    r"|^Name: .*|^<.*>$|^.*\wWarning: .*|^(?:CPU times|Wall time): .*"
)
_ROW = re.compile(r"\S {2,}\S|\t|\|")
_INDEX = re.compile(r"\s*\d+ {2,}\S")
_FOOTER = re.compile(r"\[\d+ rows x \d+ columns\]|dtypes: |memory usage: ")


@dataclass(frozen=True)
class Number:
    """A number as it is written."""

    value: float
    step: float
    """The worth of its last digit."""
    start: int
    end: int
    percent: bool = False
    doubtful: bool = False
    """It may come from typed numbers, and not from work."""

    def shows(self, value: float) -> bool:
        return abs(self.value - value) <= self.step * 0.5001


@dataclass(frozen=True)
class OutputLine:
    """A line of an output or of a variable's text."""

    cell: int
    name: str
    """The variable's, if it is one."""
    text: str
    numbers: tuple[Number, ...]
    """Those that were not typed."""
    typed: tuple[str, ...]
    """The typed texts that it holds."""
    statements: Sequence[Statement]
    """Those that may have made it."""
    table: Sequence[OutputLine] = ()
    """All the rows, if it is a row of a table or one turn of a loop."""

    @property
    def code(self) -> str:
        return " ".join(each.code for each in self.statements)

    @property
    def from_data(self) -> bool:
        return any(each.flow.from_data for each in self.statements)

    @property
    def index(self) -> Number | None:
        """The number that only labels a table's row."""
        first = self.numbers[0] if self.numbers and _INDEX.match(self.text) else None
        return first if first and not self.text[: first.start].strip() else None

    @property
    def candidates(self) -> int:
        """How many numbers a reader must pick one from."""
        if _FOOTER.match(self.text):
            return MAX_LINE
        return sum(len(row.numbers) - bool(row.index) for row in self.table or [self])


class Outputs:
    """All that a run showed or left in variables, read once for all questions."""

    def __init__(self, facts: Facts) -> None:
        self.blocks = _blocks(facts)
        self.headings = list(headings(facts.cells))
        self.list_numbers = list_numbers(facts.cells)
        self.lines = [line for block in self.blocks for line in block]
        self.numbers = sorted({number.value for line in self.lines for number in line.numbers})
        self.has_data = bool(facts.data.rows)


def read_numbers(text: str) -> Iterator[Number]:
    for found in _NUMBER.finditer(text):
        sign, whole, fraction, power, percent = found.groups("")
        value = float(f"{'-' if sign else ''}{whole.replace(',', '')}.{fraction}0e{power or 0}")
        step = 10.0 ** (int(power or 0) - len(fraction))
        yield Number(value, step, found.start(), found.end(), bool(percent))


def _blocks(facts: Facts) -> list[list[OutputLine]]:
    """The lines of each output and each variable."""
    left: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for value in facts.values:
        left[value.cell][value.name] = value.text
    tracer, blocks = LiteralTracer(), []
    for cell in facts.cells:
        if cell.kind != "code":
            continue
        statements = tracer.read(cell.source)
        texts = left[cell.number]
        output = cell.output.rpartition("\n")[0] if "" in texts else cell.output
        for name, text in (texts | {"": f"{output}\n{texts.get('', '')}"}).items():
            own = [each for each in statements or () if each.name == name]
            block = _block(cell, name, text, (own[-1:] if name else own) or [_all_of(cell)])
            blocks.append([_doubted(line, tracer.absorbed) for line in block])
    return [_in_tables(block) for block in blocks if block]


def _all_of(cell: RunCell) -> Statement:
    """Stands for code that could not be followed: whatever it spells out counts as typed."""
    numbers = (number.value for number in read_numbers(cell.code))
    texts = re.findall(r"""["']([^"'\n]+)["']""", cell.code) + re.findall(r"echo (.*)", cell.code)
    flow = Flow((*numbers, *texts), from_data=True)
    return Statement(cell.source.count("\n") + 1, cell.code[:500], flow, repeated=True)


def _texts(statement: Statement) -> list[str]:
    """A statement's typed texts, cut where values are filled in."""
    texts = (text for text in statement.flow.literals if isinstance(text, str))
    gap = r"\n|\{[\w.]*(?:![rs])?(?::[^{} ]*)?\}|%[\d.]*[sdf]"
    pieces = (piece for text in texts for piece in re.split(gap, text))
    return [" ".join(piece.split()) for piece in pieces if piece.strip()]


def _block(cell: RunCell, name: str, text: str, statements: list[Statement]) -> list[OutputLine]:
    texts = [_texts(statement) for statement in statements]
    unlabelled = [each for each, own in zip(statements, texts, strict=True) if not own]
    rows = [_NOISE.sub("", row[:MAX_LINE]).rstrip() for row in text.splitlines()]
    rows = [row for row in rows if row.strip(" )")]
    typed_numbers: Counter[float] = Counter()
    for statement in statements:
        for literal in statement.flow.literals:
            for number in [literal] if isinstance(literal, float) else _only_number(literal):
                many = statement.repeated or name or len(rows) > len(statements)
                typed_numbers[abs(number)] += MAX_LINE if many else 1
    lines = []
    for row in rows:
        plain = " ".join(row.split())
        held = [[piece for piece in own if piece in plain] for own in texts]
        lengths = [sum(map(len, pieces)) for pieces in held]
        makers = [s for s, n in zip(statements, lengths, strict=True) if n == max(lengths) > 0]
        typed = tuple(piece for pieces in held for piece in pieces)
        numbers = tuple(_computed(row, typed, typed_numbers))
        lines.append(OutputLine(cell.number, name, row, numbers, typed, makers))
    in_turn, between = _in_turn(rows, statements), _between_labels(lines, statements)
    for at, line in enumerate(lines):
        if not line.statements:
            makers = [in_turn[at]] if in_turn.get(at) in unlabelled else between[at]
            lines[at] = replace(line, statements=makers or unlabelled or statements)
    return lines


def _between_labels(lines: list[OutputLine], statements: list[Statement]) -> list[list[Statement]]:
    """For each line, the statements that ran between those of the labelled lines around it."""
    if any(each.repeated for each in statements):
        return [[] for _ in lines]
    bare = {id(each) for each in statements if not _texts(each)}
    places = {id(each): at for at, each in enumerate(statements)}
    known = [
        places[id(line.statements[0])] if len(line.statements) == 1 else None for line in lines
    ]

    def latest(before: int | None, own: int | None) -> int | None:
        return before if own is None else own

    starts = accumulate(known, latest)
    ends = reversed(list(accumulate(reversed(known), latest)))
    return [
        [each for each in statements[start:end] if id(each) in bare]
        for start, end in zip(starts, ends, strict=True)
    ]


def _in_turn(rows: list[str], statements: list[Statement]) -> dict[int, Statement]:
    """The statement that made each row, counting one row for each from either end to a table."""
    if len(rows) == len(statements):
        return dict(enumerate(statements))
    tables = [at for at, row in enumerate(rows) if _ROW.search(row)]
    if not tables or any(each.repeated or each.chosen for each in statements):
        return {}
    before = zip(range(tables[0]), statements, strict=False)
    after = zip(range(len(rows) - 1, tables[-1], -1), reversed(statements), strict=False)
    return dict(before) | dict(after)


def _only_number(text: str) -> list[float]:
    """The number that a text spells, which `float` or `round` may show in another form."""
    found = _NUMBER.fullmatch(text.strip())
    return [number.value for number in read_numbers(text)] if found else []


def _computed(row: str, texts: Sequence[str], numbers: Counter[float]) -> Iterator[Number]:
    """A row's numbers that are neither in a typed text nor typed numbers, which get used up."""
    patterns = (r"\s+".join(map(re.escape, text.split())) for text in set(texts))
    spans = [found.span() for pattern in patterns for found in re.finditer(pattern, row)]
    spans.append((0, label_end(row)))
    for number in read_numbers(row):
        digits_end = number.start + len(row[number.start : number.end].rstrip(" %"))
        if any(start <= number.start and digits_end <= end for start, end in spans):
            continue
        size = replace(number, value=abs(number.value))
        scales = (1, 100) if number.percent else (1,)
        same = (n for n, left in numbers.items() if left and any(size.shows(n * s) for s in scales))
        if (literal := next(same, None)) is None:
            yield number
        else:
            numbers[literal] -= 1


def _doubted(line: OutputLine, absorbed: set[float]) -> OutputLine:
    """Mark the numbers that are sums of typed ones, or long ones that were typed in earlier."""
    sums = [abs(number) for each in line.statements for number in each.flow.sums]

    def is_doubtful(number: Number) -> bool:
        size = replace(number, value=abs(number.value))
        is_long = len(f"{size.value:.12g}".replace(".", "").strip("0")) >= 4
        scaled = (n * scale for n in sums if math.isfinite(n) for scale in (1, 100))
        return any(map(size.shows, scaled)) or (is_long and size.value in absorbed)

    numbers = (replace(n, doubtful=True) if is_doubtful(n) else n for n in line.numbers)
    return replace(line, numbers=tuple(numbers))


def _in_tables(block: list[OutputLine]) -> list[OutputLine]:
    """Group the rows of a table, and the lines that differ only in their numbers."""
    groups: defaultdict[object, list[OutputLine]] = defaultdict(list)
    keys: list[object] = []
    for position, line in enumerate(block):
        if label_end(line.text):  # Such as "q3  2", among all of a notebook's answers.
            keys.append((position,))
        elif line.name or (_ROW.search(line.text) and not line.typed):
            follows_row = keys and isinstance(keys[-1], int)
            keys.append(keys[-1] if follows_row else position)
        elif line.typed and not any(each.repeated for each in line.statements):
            keys.append((position,))
        else:
            makers = tuple(each.line for each in line.statements)
            keys.append((makers, line.typed))
        groups[keys[-1]].append(line)
    return [
        replace(line, table=groups[key]) if len(groups[key]) > 1 else line
        for line, key in zip(block, keys, strict=True)
    ]
