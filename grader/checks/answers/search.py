"""Finds the best occurrence of an answer in a run: of a value, a list or a table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

from grader.checks.answers.lines import OutputLine
from grader.checks.answers.matching import RARE_ALONE, Item, Match
from grader.checks.answers.relevance import SMALL_TABLE, Relevance, count_listed, marked_rows

RARE_TOGETHER = 1000
"""Values that are shown one at a time need no label if their rarities multiply to this."""
_QUOTED = re.compile(r"'[^']*'(?:, '[^']*')*(?P<key>:?)")
_Located = tuple[tuple[int, int], Match]


@dataclass(frozen=True)
class Occurrence:
    """A place where the answer is."""

    line: OutputLine
    sure: bool
    """It is there as this question's answer, and not by chance."""
    rarity: float = 0
    """Of a single number that only lacks a tie to the question."""


@dataclass(frozen=True)
class Search(Relevance):
    """The search for one question's answer."""

    ordered: bool = True

    def find(self, value: Any) -> Occurrence | None:
        """The best occurrence of a number, a text, a list or a table."""
        if not isinstance(value, list | dict):
            return _best(self._single(value)) or _best(self._to_count(value))
        layouts = list(_layouts(value))
        if isinstance(value, list) and not any(isinstance(row, list | dict) for row in value):
            whole = _best(self._list(value))
        else:
            found = (self._table(rows, block) for block in self.outputs.blocks for rows in layouts)
            whole = _best(filter(None, found))
        return whole or _best(self._part([item for row in layouts[0] for item in row]))

    def _to_count(self, value: Item) -> Iterator[Occurrence]:
        """Lists under the question whose items a reader could count to get the answer."""
        for line in self.outputs.lines if type(value) in (int, float) and value != 1 else ():
            rows = [row for row in line.table if row.numbers]
            sizes = (len(rows), len(marked_rows(rows))) if rows else (count_listed(line),)
            if value and value in sizes and line.from_data and self.section(line) == "own":
                yield Occurrence(line, sure=False)

    def _part(self, items: list[Item]) -> Iterator[Occurrence]:
        """Places where one of the values is given as the answer, which may be all that is meant."""
        for item in items:
            for each in self._single(item):
                if each.sure and each.line.candidates <= 1 and self.section(each.line) == "own":
                    yield replace(each, sure=False)

    def _single(self, item: Item) -> Iterator[Occurrence]:
        is_text = isinstance(item, str | bool)
        for line in self.outputs.lines:
            for match in self.matches(item, line):
                if is_text:
                    sure = self.is_text_meant(line, match) and not _is_spelt_out([item], line)
                else:
                    sure = self.is_meant(item, line, match)
                if match.weak or self.is_passed_over(item, line):
                    yield Occurrence(line, sure=False)
                else:
                    is_free = not sure and line.candidates == 1 and self.section(line) == "none"
                    yield Occurrence(line, sure, match.rarity if sure or is_free else 0)

    def _list(self, items: list[Item]) -> Iterator[Occurrence]:
        if len(items) == 1:
            yield from self._single(items[0])
            return
        for block in self.outputs.blocks:
            for lines in (*([line] for line in block), *_tables(block), block):
                if occurrence := self._in_one_place(items, lines):
                    yield occurrence
        # Numbers may also be shown one at a time, in any order.
        if not any(isinstance(item, str | bool) for item in items):
            each = [_best(self._single(item)) for item in items]
            found = [s for s in each if s and len(s.line.numbers) == 1]
            if len(found) == len(items):
                # Together they are rarer than each is alone.
                sure = all(s.sure for s in found) or (
                    len(set(items)) == len(items) and prod(s.rarity for s in found) >= RARE_TOGETHER
                )
                yield Occurrence(found[0].line, sure and not any(s.line.table for s in found))

    def _in_one_place(self, items: list[Item], lines: Sequence[OutputLine]) -> Occurrence | None:
        places = [
            [((row, m.start), m) for row, line in enumerate(lines) for m in self.matches(i, line)]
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
                count_listed(line) for line in lines if not line.typed or count_listed(line) > 1
            )
            exact = size <= len(items) and not (first.table and len(lines) == 1)
        else:
            size = sum(len(line.numbers) - bool(line.index) for line in lines)
            # A table may have one more column than was asked for.
            exact = size == len(items) or (len(lines) > 1 and size == 2 * len(items))
            exact &= not (first.table and len(lines) == 1)
        matches = [match for _, match in any_order]
        sure = bool(chosen) and self._is_sure(matches, first, exact=exact)
        return Occurrence(first, sure and not _is_spelt_out(items, first))

    def _is_sure(self, matches: list[Match], line: OutputLine, *, exact: bool) -> bool:
        rarity = 1.0
        for match in matches:
            rarity = min(rarity * max(match.rarity, 2), 1e30)
        if any(match.weak for match in matches):
            return False
        rare = min(match.rarity for match in matches) >= 10 * RARE_ALONE
        return rare or (exact and (rarity >= RARE_ALONE or self.is_tied(line)))

    def _table(self, rows: list[list[Item]], block: list[OutputLine]) -> Occurrence | None:
        """Find each row in a line, as its label (which may be typed) and then its values."""
        labels = [row[0] for row in rows if isinstance(row[0], str)]
        found: list[tuple[int, list[Match]]] = []
        for row in rows:
            places = ((at, self._row(row, line, labels)) for at, line in enumerate(block))
            fitting = [place for place in places if place[1] and place not in found]
            if not fitting:
                return None
            found.append(fitting[0])
        order = [(at, matches[0].start) for at, matches in found]
        matches = [match for _, row in found for match in row]
        first = block[found[0][0]]
        exact = first.candidates <= max(SMALL_TABLE, 2 * len(matches))
        in_order = len(labels) == len(rows) or not self.ordered or order == sorted(order)
        return Occurrence(first, in_order and self._is_sure(matches, first, exact=exact))

    def _row(self, row: list[Item], line: OutputLine, labels: list[str]) -> list[Match]:
        start, end, items = 0, len(line.text), row
        if isinstance(row[0], str) and len(row) > 1:
            label = next(self.matches(row[0], line, typed=True), None)
            if label is None:
                return []
            start, items = label.end, row[1:]
            others = (m.start for text in labels for m in self.matches(text, line, typed=True))
            end = min((at for at in others if at >= start), default=end)
        line = replace(line, table=())  # Here a row's number may be its label.
        places = [
            [((0, m.start), m) for m in self.matches(item, line) if start <= m.start < end]
            for item in items
        ]
        return [match for _, match in _one_each(places, in_order=True)]


def _one_each(places: list[list[_Located]], *, in_order: bool) -> list[_Located]:
    """A different place for each item, or none."""
    chosen: list[_Located] = []
    for options in places:
        taken = [at for at, _ in chosen]
        free = [p for p in options if p[0] not in taken and not (in_order and [p[0]] < taken[-1:])]
        if not free:
            return []
        chosen.append(min(free, key=lambda place: (place[1].weak, place[0])))
    return chosen


def _best(found: Iterator[Occurrence]) -> Occurrence | None:
    return min(found, key=lambda s: (not s.sure, not s.rarity, s.line.candidates), default=None)


def _tables(block: list[OutputLine]) -> list[Sequence[OutputLine]]:
    tables: dict[int, list[OutputLine]] = {}
    for line in block:
        if line.table:
            tables.setdefault(id(line.table), []).append(line)
    return list(tables.values())


def _is_spelt_out(items: Sequence[Item], line: OutputLine) -> bool:
    """Whether a line's code names just these texts, to pick them from the data."""

    def spells(code: str) -> bool:
        lists = (found[0][1:-1] for found in _QUOTED.finditer(code) if not found["key"])
        return " else " not in code and any(set(each.split("', '")) == set(items) for each in lists)

    return all(spells(each.code) and not each.chosen for each in line.statements)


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
