"""Finds a number or a text in one line of output, in any usual rounding or spelling."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from grader.checks.answers.lines import Number, OutputLine, Outputs
from grader.checks.answers.questions import (
    Question,
)

Item = bool | int | float | str

# A value's rarity is how many others of its size could be told from it: 100 for 1.00.
RARE_ALONE = 100
"""Shown by itself, a value as rare as this needs no label."""
FEW = 3
"""As many numbers as a sentence or a `shape` may hold, with each still meant."""
# Linear algebra on another machine differs in about the eighth digit.
NOISE = 1e-6


@dataclass(frozen=True)
class Match:
    start: int
    end: int
    rarity: float
    weak: bool = False
    """It is rounded too far, or may have been typed."""


@dataclass(frozen=True)
class Matcher:
    """Matches values as closely as one question asks."""

    outputs: Outputs
    question: Question
    tolerance: float | None = None

    def matches(self, item: Item, line: OutputLine, *, typed: bool = False) -> Iterator[Match]:
        if not isinstance(item, str | bool):
            yield from filter(None, (self.match(item, n, line) for n in line.numbers))
            return
        spelt = {True: "true|yes", False: "false|no"}.get(item) if isinstance(item, bool) else None
        spelt = spelt or r"[\s_]+".join(map(re.escape, str(item).replace("_", " ").split()))
        pattern = re.compile(rf"(?<!\w)(?:{spelt})(?!\w)", re.IGNORECASE)
        chosen = all(each.chosen for each in line.statements)
        spelt_out = 0 if typed or chosen else sum(len(pattern.findall(t)) for t in set(line.typed))
        for found in list(pattern.finditer(line.text))[spelt_out:]:
            yield Match(found.start(), found.end(), 10, not typed and _is_reworded(pattern, line))

    def match(self, value: float, number: Number, line: OutputLine) -> Match | None:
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
            doubtful = number.doubtful and (self.outputs.has_data or _only_adds(line))
            weak = doubtful or not (within or fine) or (number is line.index and bool(line.table))
            return Match(number.start, number.end, rarity, weak)
        return None

    def _is_percentage(self, value: float, number: Number, scale: float, rarity: float) -> bool:
        if scale < 1:
            return abs(value) <= 1 and (number.percent or rarity >= 10)
        return abs(value) <= 100 and (rarity >= 1000 or self._asks_percentage)

    @cached_property
    def _asks_percentage(self) -> bool:
        return bool(re.search(r"%|per ?cent|share", self.question.title, re.IGNORECASE))


def _is_reworded(pattern: re.Pattern[str], line: OutputLine) -> bool:
    """Whether a text may be a short typed one, split or put in another case."""
    flows = [each.flow for each in line.statements if not (each.flow.from_data or each.chosen)]
    texts = (text for flow in flows for text in flow.literals if isinstance(text, str))
    return any(len(text.split()) <= 2 * FEW and pattern.search(text) for text in texts)


def _only_adds(line: OutputLine) -> bool:
    """Without data, arithmetic on typed numbers is the work, unless it only adds to one."""
    return not any(re.search(r"[*/]", each.code) for each in line.statements)
