"""How much a student wrote about their results, and how many clusters they chose."""

import re
from collections.abc import Iterable

from grader.evidence.text.sentences import Sentence

# A comment shorter than this labels a line of code.
MIN_WORDS_IN_A_COMMENT = 8
# Chinese and Japanese put no spaces between words, which are about two characters long.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d]+")
_COUNTS = {
    word: n for n, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight"], 2)
}
_COUNT = rf"(\d{{1,2}}|{'|'.join(_COUNTS)})\b(?![.,]\d| ?(?:to|-|–|through) ?\d)"  # noqa: RUF001
_CHOICE = re.compile(
    rf"\b(?:k|elbow|number of clusters)\b[^.\d]{{0,25}}?(?:=|\b(?:is|at|of|as|be|around)) ?{_COUNT}"
    r"|\b(?:cho+s|pick|settl|select|suggest|keep|tak)\w* "
    rf"[^.\d]{{0,15}}?{_COUNT} (?:clusters|groups)",
    re.IGNORECASE,
)
_MENTION = re.compile(rf"(?<!to )(?<![\d.-])\b{_COUNT} (?:clusters|groups)", re.IGNORECASE)
_OTHER_METHOD = re.compile(
    r"dbscan|\beps|radi(us|i)|noise|hierarch|agglomer|dendrogram", re.IGNORECASE
)


def words_written(sentences: Iterable[Sentence], start: int) -> dict[int, int]:
    """The number of the student's own words in each cell, from cell `start` on."""
    written: dict[int, int] = {}
    for sentence in _own(sentences, start):
        words = len(_WORD.findall(sentence.text))
        is_prose = sentence.origin == "text" and not sentence.heading
        if is_prose or words >= MIN_WORDS_IN_A_COMMENT:
            written[sentence.cell] = written.get(sentence.cell, 0) + words
    return written


def stated_cluster_counts(
    sentences: Iterable[Sentence], start: int, *, fitted_alone: bool
) -> dict[int, int]:
    """Each number of clusters that the text chooses, with the first cell that does.

    "Three groups" may be said of anything, so it counts only where no K was `fitted_alone`.
    """
    chosen: dict[int, int] = {}
    for sentence in _own(sentences, start):
        choice = _CHOICE.search(sentence.text)
        if not (choice or fitted_alone or _OTHER_METHOD.search(sentence.text)):
            choice = _MENTION.search(sentence.text)
        if choice and choice.lastindex and sentence.origin != "printed":
            count = choice[choice.lastindex].lower()
            chosen.setdefault(_COUNTS.get(count) or int(count), sentence.cell)
    return chosen


def _own(sentences: Iterable[Sentence], start: int) -> list[Sentence]:
    return [sentence for sentence in sentences if not sentence.given and sentence.cell >= start]
