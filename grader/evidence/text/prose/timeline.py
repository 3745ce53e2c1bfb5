"""Where in a notebook each model first appears in code: text before that cannot report on it."""

import re
from dataclasses import dataclass, field

from grader.evidence.text.prose.names import families
from grader.intake.notebook import Cell

MAX_CELL = 100_000
_CALL = re.compile(r"\b([A-Z]\w{2,40})\(")
_COMMENT = re.compile(r"#.*")


def built_in(code: str) -> list[str]:
    """The families whose classes this code calls."""
    classes = dict.fromkeys(_CALL.findall(_COMMENT.sub("", code[:MAX_CELL])))
    return families(" ; ".join(classes))


@dataclass
class Timeline:
    built: dict[int, list[str]] = field(default_factory=dict)
    first: dict[str, int] = field(default_factory=dict)
    start: int = 0
    """The first cell that builds a model."""
    end: int = 0
    """The last cell that brings in a new family."""

    @classmethod
    def of(cls, cells: list[Cell]) -> "Timeline":
        built = {
            c.number: found for c in cells if c.kind == "code" and (found := built_in(c.source))
        }
        first: dict[str, int] = {}
        for number, found in built.items():
            for family in found:
                first.setdefault(family, number)
        return cls(built, first, min(built, default=0), max(first.values(), default=0))

    @property
    def lr(self) -> str:
        return "logistic" if "logistic" in self.first and "linear" not in self.first else "linear"

    def too_early(self, family: str, cell: int) -> bool:
        return cell < self.first.get(family, self.start)

    def can_compare(self, cell: int) -> bool:
        """Two families, or all that there are, have been tried by this cell."""
        return sum(first <= cell for first in self.first.values()) >= min(2, len(self.first))
