"""The numbers that a piece of text shows, and the values that they may be rounded from."""

import functools
import re
from dataclasses import dataclass

import numpy as np

from grader.assignment.scores import Floats, Mask

MAX_NUMBERS_IN_A_CELL = 5000
MAX_PADDING = 6

_NUMBER = re.compile(
    r"(?<![\w.])(\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,20})(?:\.(\d{1,20}))?(?:[eE]([-+]?\d{1,2}))?"
)


@dataclass(frozen=True)
class Numbers:
    """The numbers in a piece of text, each with its precision and its line."""

    values: Floats
    """The numbers without their signs, since scorers negate errors."""
    steps: Floats
    """The worth of the last digit shown."""
    lines: list[str]

    @staticmethod
    def read(text: str) -> "Numbers":
        values, steps, lines = [], [], []
        for line in text.splitlines():
            for whole, fraction, power in _NUMBER.findall(line):
                values.append(float(f"{whole.replace(',', '')}.{fraction}0e{power or 0}"))
                steps.append(10.0 ** (int(power or 0) - len(fraction)))
                lines.append(line[:300])
            if len(values) > MAX_NUMBERS_IN_A_CELL:
                break
        return Numbers(np.array(values), np.array(steps), lines)

    @functools.cached_property
    def digits(self) -> Floats:
        return np.asarray(np.floor(np.log10(np.maximum(self.values / self.steps, 0.1)) + 1.0001))

    @functools.cached_property
    def unpadded(self) -> "Numbers":
        """The same numbers without the zeros that a table adds to a rounded one: 4181.000."""
        steps = self.steps
        for _ in range(MAX_PADDING):
            wider = steps * 10
            is_zero = np.abs(self.values - np.round(self.values / wider) * wider) < steps / 2
            steps = np.where(is_zero & (wider < 2), wider, steps)
        return Numbers(self.values, np.where(np.isclose(steps, 1), 1, steps), self.lines)

    @functools.cached_property
    def _ranges(self) -> Floats:
        slack = self.steps * 0.501 + self.values * 2e-7
        return np.array([self.values - slack, self.values + np.where(self.steps == 1, 1.0, slack)])

    def showing(self, wanted: Floats) -> Mask:
        """Which of these numbers show a wanted value, rounded or (if whole) cut short."""
        if not len(wanted) or not len(self.values):
            return np.zeros(len(self.values), dtype=bool)
        wanted = np.sort(np.abs(wanted))
        below, above = wanted.searchsorted(self._ranges)
        return np.asarray(above > below, dtype=bool)
