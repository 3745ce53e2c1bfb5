"""Where things go on a chart. Places are percentages, so labels keep their size on a phone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        """An axis with round ends. It stops at 0, as one R² of -400 would squash the rest."""
        finite = [max(value, 0) for value in values if math.isfinite(value)] or [0, 1]
        span = max(max(finite) - min(finite), 0.1, max(finite) / 10)
        unit = 10 ** math.floor(math.log10(span / 5))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= span)
        high = max(math.ceil(max(finite) / step), 2) * step
        return cls(min(math.floor(min(finite) / step) * step, high - 2 * step), high, step)

    @property
    def ticks(self) -> list[float]:
        steps = round((self.high - self.low) / self.step)
        return [round(self.low + self.step * index, 6) for index in range(steps + 1)]

    def place(self, value: float) -> str:
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return f"{100 * share:.1f}%"
