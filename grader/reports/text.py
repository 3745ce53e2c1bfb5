"""Text on its way to people: safe to show, short enough, and numbers in one style."""

import re
from functools import lru_cache

from grader.results.result import tidy

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
# Controls other than tab and newline, marks that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text with nothing in it that a terminal would obey or that UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("", _ESCAPE_SEQUENCE.sub("", text))


def one_line(text: str, limit: int = 1000) -> str:
    """Printable text on a single line, in which a CI runner finds no command."""
    line = " ".join(printable(text[: limit * 4]).split())
    line = re.sub(r":(?=:+[A-Za-z])", ": ", line[: limit + 1]).replace("##[", "## [")
    return line if len(line) <= limit else line[: limit - 3] + "..."


def both_ends(text: str, limit: int) -> str:
    """Long text with its middle left out."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"


@lru_cache(maxsize=1024)  # A class's pages show the same few numbers many thousand times.
def points(value: float) -> str:
    return str(tidy(value))


def count(number: float, noun: str, plural: str = "") -> str:
    """`1 point`, `2.5 points`."""
    return f"{tidy(number):,} {noun if tidy(number) == 1 else plural or noun + 's'}"


def figure(value: float | None) -> str:
    """A model's score, with the digits that matter at its size."""
    if value is None:
        return "-"
    size = abs(value)
    if size >= 1e10:
        return f"{value:.1e}"
    return f"{value:,.{0 if size >= 1000 else 1 if size >= 10 else 3}f}"


def searchable(name: str) -> str:
    """A name with its spelling in plain letters, so that `lukasz` finds Łukasz."""
    if name.isascii():
        return name
    from anyascii import anyascii

    return f"{name} {anyascii(name)}"
