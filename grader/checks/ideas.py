"""The `ideas` of a rubric: what a good reason may be about, each in several wordings."""

import re
from typing import Annotated

from pydantic import Field, StringConstraints

Wording = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"[^\W_]", max_length=80)]
Ideas = Annotated[
    list[Annotated[list[Wording], Field(min_length=1)]],
    Field(description="Each inner list holds ways to say one idea. No idea touched means review."),
]

NOT_JUDGED = "The grader sees that an explanation is there, not whether it is a good one."
# It names no idea, since students see it.
NO_IDEA = (
    "The grader did not find in it any of the ideas that it was told to expect, so a person "
    "should read it. The points are given."
)

MIN_STEM = 4
_ENDING = re.compile(r"(?:(?:at)?ions?|ity|ness|ing|ies|ed|es|ly|[esy])$")


def misses_ideas(text: str, ideas: list[list[str]]) -> bool:
    """Whether there are ideas, and the text touches none of them."""
    folded = _fold(text)
    wordings = (wording for idea in ideas for wording in idea)
    return bool(ideas) and not any(re.search(_pattern(each), folded) for each in wordings)


def _fold(text: str) -> str:
    return text.casefold().replace("iz", "is").replace("our", "or")


def _pattern(wording: str) -> str:
    """A pattern for the words with any endings, and with a space, a hyphen or nothing between."""
    words = []
    for word in re.findall(r"[^\W_]+", _fold(wording)):
        stem = _ENDING.sub("", word)
        stem = stem if len(stem) >= MIN_STEM else word
        words.append(stem + ("[a-z]{0,8}" if len(stem) >= MIN_STEM else "(?:s|t?ing|t?ed)?"))
    return "(?<![a-z])" + r"[\W_]{0,3}".join(words) + "(?![a-z])"
