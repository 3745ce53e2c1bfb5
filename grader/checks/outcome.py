"""What a check decides, and the wording that checks share."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Outcome:
    share: float
    """Of the criterion's points, from 0 to 1."""
    message: str
    hint: str = ""
    cells: list[int] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    review: bool = False
    """The evidence is unclear: a person should look."""


def listed(words: Iterable[object], last: str = "and") -> str:
    *others, final = [str(word) for word in words] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def cells(numbers: Iterable[int]) -> str:
    distinct = sorted(set(numbers))
    return f"cell{'s' if len(distinct) > 1 else ''} {listed(distinct)}"
