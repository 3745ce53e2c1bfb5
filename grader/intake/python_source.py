"""The lexer for Python as it is typed in a cell, where it may hold magics and need not parse.

Python's own tokeniser stops at the first mistake, and is several times slower.
"""

import ast
import re
import warnings
from typing import Literal, NamedTuple

_COMMENT = r"\#[^\n]*"
_STRING = r"""[rRbBfFuU]{0,2} (?: "{3}.*?(?:"{3}|\Z) | '{3}.*?(?:'{3}|\Z)
                                | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? )"""
_COMMENT_OR_STRING = re.compile(rf"({_COMMENT} | {_STRING})", re.VERBOSE | re.DOTALL)
_TOKEN = re.compile(rf"{_COMMENT} | {_STRING} | \w+ | \n | [^\s\\]", re.VERBOSE | re.DOTALL)
_MAGIC = re.compile(
    r"^(?P<indent>[ \t]*+)(?:(?P<timing>%time(?:it)? +)(?=\w)|(?:%[%a-z]|!(?!=)).*)", re.MULTILINE
)
_FILE = "<student cell>"

# A bad escape in a student's string is not for whoever runs the grader to read about.
warnings.filterwarnings("ignore", module=_FILE)


class Segment(NamedTuple):
    """A comment, a string literal, or the code between two of those."""

    kind: Literal["code", "comment", "string"]
    source: str

    @property
    def content(self) -> str:
        """A comment without its `#`, or a string without its prefix and quotes."""
        if self.kind == "string":
            quoted = self.source.lstrip("rRbBfFuU")
            return quoted.strip(quoted[0])
        return self.source.lstrip("#").strip()


def segments(source: str) -> list[Segment]:
    """The source cut at its comments and strings. Joined, the segments are the source again."""
    return [
        Segment("code" if place % 2 == 0 else "comment" if part[0] == "#" else "string", part)
        for place, part in enumerate(_COMMENT_OR_STRING.split(source))
    ]


def tokens(source: str) -> list[str]:
    """The comments, strings, words, signs and line breaks of the source."""
    return _TOKEN.findall(source)


def without_comments(source: str) -> str:
    return "".join(segment.source for segment in segments(source) if segment.kind != "comment")


def without_magics(source: str) -> str:
    """The source with `pass` for each magic and shell command. `%time f()` becomes `f()`."""
    return _MAGIC.sub(lambda magic: magic["indent"] + ("" if magic["timing"] else "pass"), source)


def parse(source: str) -> ast.Module | None:
    """The syntax tree of the source without its magics, or None if it does not parse."""
    try:
        return ast.parse(without_magics(source), _FILE)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
