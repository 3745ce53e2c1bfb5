"""Decides whether a value stands in a line as the answer to a question, or by chance."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from grader.checks.answers.lines import OutputLine
from grader.checks.answers.matching import FEW, RARE_ALONE, Item, Match, Matcher
from grader.checks.answers.questions import (
    Section,
    label_end,
    number_of,
    statistics_in,
    words_of,
)

RARE_IN_TABLE = 40
"""Under its question's heading, a value as rare as this may be one of a small table's."""
RARE_IN_FEW_ROWS = 10
"""A value that is less rare than this is no more telling in a table of two rows than of twenty."""
SMALL_TABLE = 24
"""As many numbers as `describe()` gives for three columns. In more, any value turns up."""
MAX_CHANCE = 0.01
"""Below this chance of a match among the notebook's numbers, a value counts anywhere."""
_PICKS = re.compile(r"sort|largest|smallest|max|min|groupby")


class Relevance(Matcher):
    """Ties the lines that match to the question."""

    def section(self, line: OutputLine) -> Section:
        question, headings = self.question, self.outputs.headings
        found = {question.section(headings, line.cell, s.line) for s in line.statements}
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
        item = [each for each in self.outputs.list_numbers if each.cell <= line.cell][-1:]
        is_own = any(question.has_number(str(each.number)) for each in item)
        is_own |= question.is_numbered_in(line.code)
        return "own" if is_own else "none"

    def is_tied(self, line: OutputLine) -> bool:
        section = self.section(line)
        named = self.question.is_named_by(f"{line.name} {' '.join(line.typed)} {line.code}")
        return section == "own" or (section == "none" and named)

    @cached_property
    def last_shown(self) -> OutputLine | None:
        """The line that ends the notebook's own part for the question."""
        shown = (line for line in reversed(self.outputs.lines) if not line.name)
        return next((line for line in shown if self.section(line) == "own"), None)

    def is_passed_over(self, item: Item, line: OutputLine) -> bool:
        """Whether the question ends on the other truth value, or on another of a list's."""
        is_listed = line.table or line.candidates > FEW
        if isinstance(item, str) or not (isinstance(item, bool) or is_listed):
            return False
        last = self.last_shown
        if last is None or last.table or last.cell < line.cell or any(self.matches(item, last)):
            return False
        if isinstance(item, bool):
            return any(self.matches(not item, last))
        others = [n for row in line.table or [line] for n in row.numbers if n is not row.index]
        return len(last.numbers) == 1 and any(
            abs(n.value - last.numbers[0].value) <= max(n.step, last.numbers[0].step) / 2
            for n in others
        )

    def is_meant(self, value: Any, line: OutputLine, match: Match) -> bool:
        """Whether a number stands where it does as the answer."""
        low, high = sorted((0.9 * value, 1.1 * value))
        near = bisect(self.outputs.numbers, high) - bisect(self.outputs.numbers, low)
        before = max((n.end for n in line.numbers if n.end <= match.start), default=0)
        label = f"{line.name} {line.text[before if line.typed else 0 : match.start]}"
        code = line.code
        if max(near, 1) * 5 < MAX_CHANCE * match.rarity:
            # A highest value is also one of the data's, and so in any listing of its rows.
            is_listed = line.index and line.candidates > FEW and not _PICKS.search(code)
            return not is_listed or (self.section(line) == "own" and line.candidates <= SMALL_TABLE)
        if self.question.asks_otherwise(label) or self.question.asks_otherwise(f"{label} {code}"):
            return False
        is_one_of_several = len(line.numbers) > 1 and not line.table and not words_of(label)
        if is_one_of_several and self.question.statistic and len(statistics_in(code)) > 1:
            return False
        if self.outputs.has_data and not line.from_data:
            return match.rarity >= RARE_ALONE
        section, candidates = self.section(line), line.candidates
        if candidates > FEW or (line.table and candidates > 1 and match.rarity < RARE_IN_FEW_ROWS):
            is_asked_row = self.question.statistic in words_of(label)  # As in `describe()`.
            small = (candidates <= SMALL_TABLE or is_asked_row) and match.rarity >= RARE_IN_TABLE
            small |= is_asked_row and candidates <= SMALL_TABLE and len(line.numbers) == 1
            row_is_named = len(line.numbers) == 1 and self._names_row(label, code, section)
            return (section == "own" and small) or (row_is_named and candidates <= SMALL_TABLE)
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

    def _is_rounded_from_another(self, value: float, line: OutputLine, match: Match) -> bool:
        """Whether the variable behind a rounded number holds a wrong value."""
        shown = next(number for number in line.numbers if number.start == match.start)
        behind = [
            (number, other)
            for other in self.outputs.lines
            if other.cell == line.cell and other.name and len(other.numbers) == 1
            for number in other.numbers
            if number.step < shown.step and shown.shows(number.value) and other.name in line.code
        ]
        return bool(behind) and not any(self.match(value, *each) for each in behind)

    def is_text_meant(self, line: OutputLine, match: Match) -> bool:
        """Whether a text stands by itself, or is a table's only row that is not 0 or False."""
        if line.table:
            marked = [row.text for row in marked_rows(line.table)]
            return marked == [line.text] and self.section(line) != "other"
        as_one = replace(line, text=f"{line.text[: match.start]}it{line.text[match.end :]}")
        return count_listed(as_one) <= 1 and self.is_tied(line)


def marked_rows(rows: Sequence[OutputLine]) -> list[OutputLine]:
    return [row for row in rows if not re.search(r"\s(0|0\.0+|False)$", row.text)]


def count_listed(line: OutputLine) -> int:
    """How many items a line lists, apart from its label."""
    text = line.text[label_end(line.text) :]
    for typed in line.typed:
        text = text.replace(typed, "", 1)
    return sum(bool(re.search(r"\w", part)) for part in re.split(r",|' '| {2,}(?=[^\W\d])", text))
