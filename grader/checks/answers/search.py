"""Decides whether a run shows the answer to a question, surely or perhaps by chance."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, Any

from grader.checks.answers.lines import Line, Number, blocks_of
from grader.checks.answers.questions import (
    Question,
    Section,
    headings,
    label_end,
    list_numbers,
    number_of,
    statistics_in,
    words_of,
)

if TYPE_CHECKING:
    from grader.evidence.facts import Facts

Item = bool | int | float | str

# A value's rarity is how many others of its size could be told from it: 100 for 1.00.
RARE_ALONE = 100
"""Shown by itself, a value as rare as this needs no label."""
RARE_TOGETHER = 1000
RARE_IN_TABLE = 40
"""Under its question's heading, a value as rare as this may be one of a small table's."""
RARE_IN_FEW_ROWS = 10
SMALL_TABLE = 24
FEW = 3
"""As many numbers as a sentence or a `shape` may hold, with each still meant."""
MAX_CHANCE = 0.01
"""Below this chance of a match among the notebook's numbers, a value counts anywhere."""
# Linear algebra on another machine differs in about the eighth digit.
NOISE = 1e-6
_QUOTED = re.compile(r"'[^']*'(?:, '[^']*')*(?P<key>:?)")
_PICKS = re.compile(r"sort|largest|smallest|max|min|groupby")


@dataclass(frozen=True)
class Sighting:
    """A place where the answer is."""

    line: Line
    sure: bool
    """It is there as this question's answer, and not by chance."""
    rarity: float = 0
    """Of a single number that only lacks a tie to the question."""


@dataclass(frozen=True)
class _Match:
    start: int
    end: int
    rarity: float
    weak: bool = False
    """It is rounded too far, or may have been typed."""


class Work:
    """All that a run showed or left in variables, read once for all questions."""

    def __init__(self, facts: Facts) -> None:
        self.blocks = blocks_of(facts)
        self.headings = list(headings(facts.cells))
        self.list_numbers = list_numbers(facts.cells)
        self.lines = [line for block in self.blocks for line in block]
        self.numbers = sorted({number.value for line in self.lines for number in line.numbers})
        self.has_data = bool(facts.data.rows)


@dataclass(frozen=True)
class Search:
    """The search for one question's answer."""

    work: Work
    question: Question
    tolerance: float | None = None
    ordered: bool = True

    def find(self, value: Any) -> Sighting | None:
        """The best sighting of a number, a text, a list or a table."""
        if not isinstance(value, list | dict):
            return _best(self._single(value)) or _best(self._to_count(value))
        layouts = list(_layouts(value))
        if isinstance(value, list) and not any(isinstance(row, list | dict) for row in value):
            whole = _best(self._list(value))
        else:
            found = (self._table(rows, block) for block in self.work.blocks for rows in layouts)
            whole = _best(filter(None, found))
        return whole or _best(self._part([item for row in layouts[0] for item in row]))

    def _to_count(self, value: Item) -> Iterator[Sighting]:
        """Lists under the question whose items a reader could count to get the answer."""
        for line in self.work.lines if type(value) in (int, float) and value != 1 else ():
            rows = [row for row in line.table if row.numbers]
            sizes = (len(rows), len(_marked(rows))) if rows else (_listed(line),)
            if value and value in sizes and _is_from_data(line) and self._section(line) == "own":
                yield Sighting(line, sure=False)

    def _part(self, items: list[Item]) -> Iterator[Sighting]:
        """Places where one of the values is given as the answer, which may be all that is meant."""
        for item in items:
            for each in self._single(item):
                if each.sure and each.line.crowd <= 1 and self._section(each.line) == "own":
                    yield replace(each, sure=False)

    def _single(self, item: Item) -> Iterator[Sighting]:
        is_text = isinstance(item, str | bool)
        for line in self.work.lines:
            for match in self._matches(item, line):
                if is_text:
                    sure = self._is_text_meant(line, match) and not _is_spelt_out([item], line)
                else:
                    sure = self._is_meant(item, line, match)
                if match.weak or self._is_passed_over(item, line):
                    yield Sighting(line, sure=False)
                else:
                    is_free = not sure and line.crowd == 1 and self._section(line) == "none"
                    yield Sighting(line, sure, match.rarity if sure or is_free else 0)

    def _is_passed_over(self, item: Item, line: Line) -> bool:
        """Whether the question ends on the other truth value, or on another of a list's."""
        if isinstance(item, str) or not (isinstance(item, bool) or line.table or line.crowd > FEW):
            return False
        last = self.last_shown
        if last is None or last.table or last.cell < line.cell or any(self._matches(item, last)):
            return False
        if isinstance(item, bool):
            return any(self._matches(not item, last))
        others = [n for row in line.table or [line] for n in row.numbers if n is not row.index]
        return len(last.numbers) == 1 and any(
            abs(n.value - last.numbers[0].value) <= max(n.step, last.numbers[0].step) / 2
            for n in others
        )

    @cached_property
    def last_shown(self) -> Line | None:
        """The line that ends the notebook's own part for the question."""
        shown = (line for line in reversed(self.work.lines) if not line.name)
        return next((line for line in shown if self._section(line) == "own"), None)

    def _matches(self, item: Item, line: Line, *, typed: bool = False) -> Iterator[_Match]:
        if not isinstance(item, str | bool):
            yield from filter(None, (self._match(item, n, line) for n in line.numbers))
            return
        spelt = {True: "true|yes", False: "false|no"}.get(item) if isinstance(item, bool) else None
        spelt = spelt or r"[\s_]+".join(map(re.escape, str(item).replace("_", " ").split()))
        pattern = re.compile(rf"(?<!\w)(?:{spelt})(?!\w)", re.IGNORECASE)
        chosen = all(each.chosen for each in line.statements)
        spelt_out = 0 if typed or chosen else sum(len(pattern.findall(t)) for t in set(line.typed))
        for found in list(pattern.finditer(line.text))[spelt_out:]:
            yield _Match(found.start(), found.end(), 10, not typed and _is_reworded(pattern, line))

    def _match(self, value: float, number: Number, line: Line) -> _Match | None:
        whole = float(value).is_integer()
        written = 1.0 if whole else 10.0 ** int(Decimal(repr(value)).as_tuple().exponent)
        tolerance = self.tolerance
        if tolerance is None:
            tolerance = 0 if whole else written / 2 + NOISE * abs(value)
        for scale in (1, 0.01, 100):
            shown, step = number.value * scale, number.step * scale
            gap = abs(shown - value)
            within = gap <= tolerance * 1.0001 + 1e-12 * abs(value)
            rounded = gap <= step * 0.5001 and not (whole and step <= 1)
            if not (within or rounded) or (value and not shown and not within):
                continue
            rarity = abs(value) / max(step, written, 2 * gap)
            if not within and rarity < FEW:  # Any 1 would do for 0.74.
                continue
            if scale != 1 and not self._is_percentage(value, number, scale, rarity):
                continue
            fine = rarity >= RARE_ALONE or (rarity >= 10 and step < 1) or step <= 0.001
            doubtful = number.doubtful and (self.work.has_data or _only_adds(line))
            weak = doubtful or not (within or fine) or (number is line.index and bool(line.table))
            return _Match(number.start, number.end, rarity, weak)
        return None

    def _is_percentage(self, value: float, number: Number, scale: float, rarity: float) -> bool:
        if scale < 1:
            return abs(value) <= 1 and (number.percent or rarity >= 10)
        return abs(value) <= 100 and (rarity >= 1000 or self._asks_percentage)

    @cached_property
    def _asks_percentage(self) -> bool:
        return bool(re.search(r"%|per ?cent|share", self.question.title, re.IGNORECASE))

    def _is_meant(self, value: Any, line: Line, match: _Match) -> bool:
        """Whether a number stands where it does as the answer."""
        low, high = sorted((0.9 * value, 1.1 * value))
        near = bisect(self.work.numbers, high) - bisect(self.work.numbers, low)
        before = max((n.end for n in line.numbers if n.end <= match.start), default=0)
        label = f"{line.name} {line.text[before if line.typed else 0 : match.start]}"
        code = " ".join(each.code for each in line.statements)
        if max(near, 1) * 5 < MAX_CHANCE * match.rarity:
            # A highest value is also one of the data's, and so in any listing of its rows.
            is_listed = line.index and line.crowd > FEW and not _PICKS.search(code)
            return not is_listed or (self._section(line) == "own" and line.crowd <= SMALL_TABLE)
        if self.question.asks_otherwise(label) or self.question.asks_otherwise(f"{label} {code}"):
            return False
        is_one_of_several = len(line.numbers) > 1 and not line.table and not words_of(label)
        if is_one_of_several and self.question.statistic and len(statistics_in(code)) > 1:
            return False
        if self.work.has_data and not _is_from_data(line):
            return match.rarity >= RARE_ALONE
        section, crowd = self._section(line), line.crowd
        if crowd > FEW or (line.table and crowd > 1 and match.rarity < RARE_IN_FEW_ROWS):
            is_asked_row = self.question.statistic in words_of(label)  # As in `describe()`.
            small = (crowd <= SMALL_TABLE or is_asked_row) and match.rarity >= RARE_IN_TABLE
            small |= is_asked_row and crowd <= SMALL_TABLE and len(line.numbers) == 1
            row_is_named = len(line.numbers) == 1 and self._names_row(label, code, section)
            return (section == "own" and small) or (row_is_named and crowd <= SMALL_TABLE)
        if self._is_rounded_from_another(value, line, match):
            return False
        if section == "own":
            return True
        if section == "other":
            return float(value).is_integer() and self.question.is_named_by(label)
        tied = label if line.table else f"{label} {code}"
        return match.rarity >= RARE_ALONE or self.question.is_named_by(tied)

    def _names_row(self, label: str, code: str, section: Section) -> bool:
        """Whether a row's label, such as `describe`'s "unique", picks it out for the question."""
        named = self.question.is_named_by
        is_about_it = section == "own" or not set(words_of(code)).isdisjoint(self.question.words)
        return is_about_it and section != "other" and named(f"{label} {code}") and not named(code)

    def _is_rounded_from_another(self, value: float, line: Line, match: _Match) -> bool:
        """Whether the variable behind a rounded number holds a wrong value."""
        shown = next(number for number in line.numbers if number.start == match.start)
        code = " ".join(each.code for each in line.statements)
        behind = [
            (number, other)
            for other in self.work.lines
            if other.cell == line.cell and other.name and len(other.numbers) == 1
            for number in other.numbers
            if number.step < shown.step and shown.shows(number.value) and other.name in code
        ]
        return bool(behind) and not any(self._match(value, *each) for each in behind)

    def _section(self, line: Line) -> Section:
        question = self.question
        found = {question.section(self.work.headings, line.cell, s.line) for s in line.statements}
        section = found.pop() if len(found) == 1 else "none"
        if not question.number:
            return section
        if number := number_of(line.text) or number_of(line.name):
            # A variable such as Q1 may be a quartile.
            is_own = question.has_number(number) or (section == "own" and line.name == f"Q{number}")
            return "own" if is_own else "other"
        if section != "none":
            return section
        # These may also number something else, so they never give a line to another question.
        item = [each for each in self.work.list_numbers if each.cell <= line.cell][-1:]
        is_own = any(question.has_number(str(each.number)) for each in item)
        is_own |= question.is_numbered_in(" ".join(each.code for each in line.statements))
        return "own" if is_own else "none"

    def _is_tied(self, line: Line) -> bool:
        code = " ".join(each.code for each in line.statements)
        section = self._section(line)
        named = self.question.is_named_by(f"{line.name} {' '.join(line.typed)} {code}")
        return section == "own" or (section == "none" and named)

    def _is_text_meant(self, line: Line, match: _Match) -> bool:
        """Whether a text stands by itself, or is a table's only row that is not 0 or False."""
        if line.table:
            marked = [row.text for row in _marked(line.table)]
            return marked == [line.text] and self._section(line) != "other"
        as_one = replace(line, text=f"{line.text[: match.start]}it{line.text[match.end :]}")
        return _listed(as_one) <= 1 and self._is_tied(line)

    def _list(self, items: list[Item]) -> Iterator[Sighting]:
        if len(items) == 1:
            yield from self._single(items[0])
            return
        for block in self.work.blocks:
            for lines in (*([line] for line in block), *_tables(block), block):
                if sighting := self._in_one_place(items, lines):
                    yield sighting
        # Numbers may also be shown one at a time, in any order.
        if not any(isinstance(item, str | bool) for item in items):
            each = [_best(self._single(item)) for item in items]
            found = [s for s in each if s and len(s.line.numbers) == 1]
            if len(found) == len(items):
                # Together they are rarer than each is alone.
                sure = all(s.sure for s in found) or (
                    len(set(items)) == len(items) and prod(s.rarity for s in found) >= RARE_TOGETHER
                )
                yield Sighting(found[0].line, sure and not any(s.line.table for s in found))

    def _in_one_place(self, items: list[Item], lines: Sequence[Line]) -> Sighting | None:
        places = [
            [((row, m.start), m) for row, line in enumerate(lines) for m in self._matches(i, line)]
            for i in items
        ]
        chosen = _one_each(places, in_order=self.ordered)
        any_order = chosen or _one_each(places, in_order=False)
        if not any_order:
            return None
        first = lines[any_order[0][0][0]]
        if any(isinstance(item, str | bool) for item in items):
            rows = [line for line in lines if line.table and (line.numbers or line.name)]
            size = len(rows) or sum(
                _listed(line) for line in lines if not line.typed or _listed(line) > 1
            )
            exact = size <= len(items) and not (first.table and len(lines) == 1)
        else:
            size = sum(len(line.numbers) - bool(line.index) for line in lines)
            # A table may have one more column than was asked for.
            exact = size == len(items) or (len(lines) > 1 and size == 2 * len(items))
            exact &= not (first.table and len(lines) == 1)
        matches = [match for _, match in any_order]
        sure = bool(chosen) and self._is_sure(matches, first, exact=exact)
        return Sighting(first, sure and not _is_spelt_out(items, first))

    def _is_sure(self, matches: list[_Match], line: Line, *, exact: bool) -> bool:
        rarity = 1.0
        for match in matches:
            rarity = min(rarity * max(match.rarity, 2), 1e30)
        if any(match.weak for match in matches):
            return False
        rare = min(match.rarity for match in matches) >= 10 * RARE_ALONE
        return rare or (exact and (rarity >= RARE_ALONE or self._is_tied(line)))

    def _table(self, rows: list[list[Item]], block: list[Line]) -> Sighting | None:
        """Find each row in a line, as its label (which may be typed) and then its values."""
        labels = [row[0] for row in rows if isinstance(row[0], str)]
        found: list[tuple[int, list[_Match]]] = []
        for row in rows:
            places = ((at, self._row(row, line, labels)) for at, line in enumerate(block))
            fitting = [place for place in places if place[1] and place not in found]
            if not fitting:
                return None
            found.append(fitting[0])
        order = [(at, matches[0].start) for at, matches in found]
        matches = [match for _, row in found for match in row]
        first = block[found[0][0]]
        exact = first.crowd <= max(SMALL_TABLE, 2 * len(matches))
        in_order = len(labels) == len(rows) or not self.ordered or order == sorted(order)
        return Sighting(first, in_order and self._is_sure(matches, first, exact=exact))

    def _row(self, row: list[Item], line: Line, labels: list[str]) -> list[_Match]:
        start, end, items = 0, len(line.text), row
        if isinstance(row[0], str) and len(row) > 1:
            label = next(self._matches(row[0], line, typed=True), None)
            if label is None:
                return []
            start, items = label.end, row[1:]
            others = (m.start for text in labels for m in self._matches(text, line, typed=True))
            end = min((at for at in others if at >= start), default=end)
        line = replace(line, table=())  # Here a row's number may be its label.
        places = [
            [((0, m.start), m) for m in self._matches(item, line) if start <= m.start < end]
            for item in items
        ]
        return [match for _, match in _one_each(places, in_order=True)]


_Place = tuple[tuple[int, int], _Match]


def _one_each(places: list[list[_Place]], *, in_order: bool) -> list[_Place]:
    """A different place for each item, or none."""
    chosen: list[_Place] = []
    for options in places:
        taken = [at for at, _ in chosen]
        free = [p for p in options if p[0] not in taken and not (in_order and [p[0]] < taken[-1:])]
        if not free:
            return []
        chosen.append(min(free, key=lambda place: (place[1].weak, place[0])))
    return chosen


def _best(sightings: Iterator[Sighting]) -> Sighting | None:
    return min(sightings, key=lambda s: (not s.sure, not s.rarity, s.line.crowd), default=None)


def _tables(block: list[Line]) -> list[Sequence[Line]]:
    tables: dict[int, list[Line]] = {}
    for line in block:
        if line.table:
            tables.setdefault(id(line.table), []).append(line)
    return list(tables.values())


def _marked(rows: Sequence[Line]) -> list[Line]:
    return [row for row in rows if not re.search(r"\s(0|0\.0+|False)$", row.text)]


def _is_from_data(line: Line) -> bool:
    return any(each.flow.from_data for each in line.statements)


def _is_spelt_out(items: Sequence[Item], line: Line) -> bool:
    """Whether a line's code names just these texts, to pick them from the data."""

    def spells(code: str) -> bool:
        lists = (found[0][1:-1] for found in _QUOTED.finditer(code) if not found["key"])
        return " else " not in code and any(set(each.split("', '")) == set(items) for each in lists)

    return all(spells(each.code) and not each.chosen for each in line.statements)


def _listed(line: Line) -> int:
    """How many items a line lists, apart from its label."""
    text = line.text[label_end(line.text) :]
    for typed in line.typed:
        text = text.replace(typed, "", 1)
    return sum(bool(re.search(r"\w", part)) for part in re.split(r",|' '| {2,}(?=[^\W\d])", text))


def _is_reworded(pattern: re.Pattern[str], line: Line) -> bool:
    """Whether a text may be a short typed one, split or put in another case."""
    flows = [each.flow for each in line.statements if not (each.flow.from_data or each.chosen)]
    texts = (text for flow in flows for text in flow.literals if isinstance(text, str))
    return any(len(text.split()) <= 2 * FEW and pattern.search(text) for text in texts)


def _only_adds(line: Line) -> bool:
    """Without data, arithmetic on typed numbers is the work, unless it only adds to one."""
    return not any(re.search(r"[*/]", each.code) for each in line.statements)


def _layouts(table: Any) -> Iterator[list[list[Item]]]:
    """The ways in which a table's values may be laid out as rows."""
    if isinstance(table, Mapping):
        inner = list(table.values())
        yield [[str(label), *_cells(row)] for label, row in table.items()]
        if all(isinstance(row, Mapping) and row.keys() == inner[0].keys() for row in inner):
            yield [[str(label), *(row[label] for row in inner)] for label in inner[0]]
    else:
        yield [_cells(row) for row in table]


def _cells(row: Any) -> list[Item]:
    return (
        list(row.values()) if isinstance(row, Mapping) else row if isinstance(row, list) else [row]
    )
