"""Small pieces of wording that checks share."""

from __future__ import annotations

from collections.abc import Iterable

from grader.definitions import FAMILIES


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


def family_title(family: str) -> str:
    """A family's label as a criterion's title: "K-means" for "K-means model"."""
    label = FAMILIES.label(family)
    if family == "own":
        return sentence(label)
    return sentence(
        label
        if FAMILIES[family].variant_of
        else label.removesuffix(" model").replace("nearest-", "nearest ")
    )
