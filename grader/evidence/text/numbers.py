"""The numbers that a piece of text shows, and the values that they may be rounded from."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from grader.assignment.scores import Floats, Ints, Mask

MAX_NUMBERS_IN_A_CELL = 5000
MAX_PADDING = 6

_NUMBER = re.compile(
    r"(?<![\w.])(\d{1,3}(?:[,'_]\d{3}){1,5}(?!\d)|\d{1,20})"
    r"(?:\.(\d{1,20}))?(?:[eE]([-+]?\d{1,2}))?"
)
_NO_GROUPING = str.maketrans("", "", ",'_")
_HEADER = re.compile(r"\S+(?: \S+)*")
# "4,181" is left as thousands.
_CONTINENTAL = re.compile(
    r"(?<![\w.,])(?![1-9]\d{0,2},\d{3}(?!\d))"
    r"(\d{1,3}(?:[. \xa0]\d{3}){1,5}|\d{1,9}),(\d{1,9})(?![.,]?\d)"
)


def with_decimal_commas(text: str) -> Iterator[tuple[str, str]]:
    """For each line with numbers such as 4.181,19: the first, and the line with 4181.19."""
    for line in text.splitlines()[:MAX_NUMBERS_IN_A_CELL]:
        if found := _CONTINENTAL.search(line):
            yield found[0], _CONTINENTAL.sub(lambda n: f"{re.sub('[^0-9]', '', n[1])}.{n[2]}", line)


@dataclass(frozen=True)
class Numbers:
    """The numbers in a piece of text, each with its precision and its line."""

    values: Floats
    """The numbers without their signs, since scorers negate errors."""
    steps: Floats
    """The worth of the last digit shown."""
    lines: list[str]
    headers: list[str] = field(default_factory=list)
    """The word above each number, where it stands in a table's column."""

    @staticmethod
    def read(text: str) -> "Numbers":
        values, steps, lines, headers = [], [], [], []
        above: dict[int, str] = {}
        for line in text.splitlines():
            found = list(_NUMBER.finditer(line))
            if not found and line.startswith("  "):  # pandas aligns columns on their right.
                above = {word.end(): word[0] for word in _HEADER.finditer(line[:300])} or above
            for number in found:
                whole, fraction, power = number.groups("")
                headers.append(above.get(number.end(), ""))
                values.append(float(f"{whole.translate(_NO_GROUPING)}.{fraction}0e{power or 0}"))
                steps.append(10.0 ** (int(power or 0) - len(fraction)))
                lines.append(line[:300])
            if len(values) > MAX_NUMBERS_IN_A_CELL:
                break
        return Numbers(np.array(values), np.array(steps), lines, headers)

    def __getitem__(self, kept: Ints) -> "Numbers":
        lines, headers = [self.lines[i] for i in kept], [self.headers[i] for i in kept]
        return Numbers(self.values[kept], self.steps[kept], lines, headers)

    @functools.cached_property
    def digits(self) -> Floats:
        return np.asarray(np.floor(np.log10(np.maximum(self.values / self.steps, 0.1)) + 1.0001))

    @functools.cached_property
    def unpadded(self) -> "Numbers":
        """The same numbers without the zeros that rounding leaves: 4181.000, or 4180."""
        steps = self.steps
        for _ in range(MAX_PADDING):
            wider = steps * 10
            is_zero = np.abs(self.values - np.round(self.values / wider) * wider) < steps / 2
            steps = np.where(is_zero & ((wider < 2) | (self.values >= 1000)), wider, steps)
        return replace(self, steps=np.where(np.isclose(steps, 1), 1, steps))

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
