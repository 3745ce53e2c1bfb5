"""The questions of a solution, each with the answer that its code gives."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from grader.checks.answers.lines import Number, OutputLine, Outputs, read_numbers
from grader.checks.answers.questions import Heading, label_end

if TYPE_CHECKING:
    from grader.evidence.facts import Facts

MAX_ROWS = 20
DIGITS = 6
"""Kept of a long number: more would fail work that adds in another order."""


@dataclass(frozen=True)
class SolvedQuestion:
    id: str
    title: str
    cells: range
    """The numbers of its cells, from its heading's."""
    value: Any
    """None if its code shows and leaves nothing small enough to be an answer."""
    is_plain: bool = True
    """Its code ends on one value or list, and shows no other in that cell."""


def solved_questions(facts: Facts) -> Iterator[SolvedQuestion]:
    """One for each heading that has a question's number or ends in a question mark."""
    outputs, ids = Outputs(facts), set[str]()
    end = Heading(len(facts.cells) + 1, 0, None, "")
    for part, following in zip_longest(outputs.headings, outputs.headings[1:], fillvalue=end):
        if not (part.number or part.text.partition("\n")[0].rstrip(" *").endswith("?")):
            continue
        name = f"q{(part.number or str(len(ids) + 1)).replace('.', '-')}"
        name = re.sub(r"-(?=[a-h]$)", "", name)
        if name in ids:  # Such as a comment that repeats its heading's number.
            continue
        ids.add(name)
        later = (h for h in outputs.headings if _at(h) >= _at(following))
        stop = next((h for h in later if _ends(h, part)), end)
        inside = [
            [line for line in block if _at(part) <= _place(line) < _at(stop) and _says(line)]
            for block in outputs.blocks
        ]
        # What is shown comes before what is only left in a variable, and later before earlier.
        blocks = sorted(filter(None, inside), key=lambda b: (not b[0].name, _place(b[-1])))
        value = _value(blocks[-1]) if blocks else None
        is_plain = not blocks or sum(map(_results, blocks[-1])) <= 1
        cells = range(part.cell, max(stop.cell, part.cell + 1))
        yield SolvedQuestion(name, _title(part), cells, value, is_plain)


def _at(heading: Heading) -> tuple[int, int]:
    return heading.cell, heading.line


def _place(line: OutputLine) -> tuple[int, int]:
    return line.cell, line.statements[-1].line


def _says(line: OutputLine) -> bool:
    """Whether a line is more than a rule or a typed remark."""
    is_typed = " ".join(line.text.split()) in line.typed
    is_chosen = all(each.chosen for each in line.statements)
    return any(map(str.isalnum, line.text)) and (is_chosen or not is_typed)


def _results(line: OutputLine) -> int:
    return 1 if line.text.startswith(("[", "array(")) else len(line.numbers)


def _ends(heading: Heading, part: Heading) -> bool:
    return heading.number is None or heading.number != part.number


def _title(heading: Heading) -> str:
    """The heading's words; with its question, where it has only a number."""
    lines = [" ".join(re.sub(r"[#*`|]", "", line).split()) for line in heading.text.splitlines()]
    lines = [line for line in lines if line and not re.match(r"(?i)(answer|solution) ?:", line)]
    text = " ".join(lines[: 1 if len(re.findall(r"[^\W\d]{2,}", "".join(lines[:1]))) > 1 else 2])
    return text if len(text) <= 120 else f"{text[:117].rpartition(' ')[0]}..."


def _value(block: Sequence[OutputLine]) -> Any:
    last = block[-1]
    if last.table:
        rows = [row for row in last.table if any(n is not row.index for n in row.numbers)]
        if not rows and all(row.typed == last.typed and "  " not in row.text for row in last.table):
            return [_value([replace(row, table=())]) for row in last.table]  # A loop's turns.
        return _table(rows) if 0 < len(rows) <= MAX_ROWS else None
    text = last.text[label_end(last.text) :].lstrip(": ")
    for typed in last.typed:
        text = text.replace(typed[label_end(typed) :].lstrip(": "), "", 1)
    if listed := re.search(r"[\[({](.+)[\])}]", text):
        inner = listed[1].strip("[]")
        if re.search("[:=]", inner):
            return _mapping(inner)
        if re.search(r"[^\W\d]{2}", inner):
            items = [item.strip(" '\"") for item in re.split(r",|' '", inner)]
            return [item for item in items if item][: MAX_ROWS + 1]
        return [_number(number) for number in last.numbers] or None
    if last.numbers and not re.search(r"[^\W\d]{2}", text):
        return _number(last.numbers[-1])
    text = text.strip(" '\"")
    return {"True": True, "False": False}.get(text, text) if 0 < len(text) <= 60 else None


def _mapping(text: str) -> Any:
    """The numbers of a dictionary as Python shows it."""
    pairs = [pair.rpartition(": ") for pair in text.split(", ")]
    found = {key.strip("'\""): list(read_numbers(value)) for key, _, value in pairs}
    is_simple = all(key and len(numbers) == 1 for key, numbers in found.items())
    return {key: _number(numbers[0]) for key, numbers in found.items()} if is_simple else None


def _table(rows: Sequence[OutputLine]) -> Any:
    labels, values = [], []
    for position, row in enumerate(rows):
        numbers, start = list(row.numbers), 0
        first = re.match(r"\s*(\S+(?: \S+)*) {2,}(\S+)( {2,})?", row.text)
        if first and row.index and first[3] and (row.index.value == position or first[2].isalpha()):
            numbers, start = numbers[1:], first.start(2)  # A frame's row number says nothing.
        label = row.text[start : numbers[0].start].strip()
        if not label and len(numbers) > 1 and first and not row.text.lstrip().startswith("["):
            label, numbers = row.text[numbers[0].start : numbers[0].end], numbers[1:]
        labels.append(label)
        values.append([_number(number) for number in numbers])
    if not all(labels) or len(set(labels)) < len(labels):
        return values
    return {
        label: row[0] if len(row) == 1 else row for label, row in zip(labels, values, strict=True)
    }


def _number(number: Number) -> float:
    return int(number.value) if number.value.is_integer() else float(f"{number.value:.{DIGITS}g}")
