"""How much a student wrote about their results, and how many clusters they chose."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from grader.evidence.text.prose.findings import WORD, is_on_topic, own_prose
from grader.evidence.text.prose.language import is_foreign
from grader.evidence.text.sentences import Sentence

# On average, within a sentence. More is padding.
MAX_USES_OF_A_WORD = 2
MAX_KEPT = 20_000
_COUNTS = {
    word: n for n, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight"], 2)
}
_COUNT = rf"(\d{{1,2}}|{'|'.join(_COUNTS)})\b(?![.,]\d| ?(?:to|-|–|through) ?\d)"  # noqa: RUF001
_CHOICE = re.compile(
    rf"\b(?:k|elbow|number of clusters)\b[^.\d]{{0,25}}?(?:=|\b(?:is|at|of|as|be|around)) ?{_COUNT}"
    r"|\b(?:cho+s|pick|settl|select|suggest|keep|tak)\w* "
    rf"[^.\d]{{0,15}}?{_COUNT} (?:clusters|groups)"
    rf"|(?<![\d.])\b{_COUNT} (?:clusters )?(?:is|as|seems|looks)(?: like| to be)? (?:the |an? )?"
    r"(?:optim\w+|best|right|ideal|good)\b(?! (?:for )?(?:eps|radius|min))"
    r"|\b(?:bend|flatten|level)\w* (?:out |off )?(?:at|after|around) "
    rf"{_COUNT}"
    rf"|\b(?:cho+se|pick(?:ed)?|settled? on|(?:go|going|went) with) {_COUNT}"
    r"(?=[.,;]|$| because| since)",
    re.IGNORECASE,
)
_CHOSEN = re.compile(r"elbow (?:is|at)|best|optim|chosen", re.IGNORECASE)
_MENTION = re.compile(rf"(?<!to )(?<![\d.-])\b{_COUNT} (?:clusters|groups)", re.IGNORECASE)
_OTHER_METHOD = re.compile(
    r"dbscan|\beps|radi(us|i)|noise|hierarch|agglomer|dendrogram", re.IGNORECASE
)


class OwnProse(BaseModel, frozen=True):
    """What a student wrote about their work."""

    text: str = ""
    on_topic: bool = True
    """It has a figure, a word of the field or a name from the notebook's code."""
    foreign: bool = False
    """Some of it is not in English."""


def read_own_prose(sentences: Iterable[Sentence], start: int, code: Iterable[str]) -> OwnProse:
    """The prose that `words_written` counts. `code` holds the notebook's code cells."""
    prose = [sentence.text for sentence in own_prose(_own(sentences, start))]
    text = "\n".join(prose)[-MAX_KEPT:]
    on_topic = is_on_topic(text, code)
    return OwnProse(text=text, on_topic=on_topic, foreign=any(map(is_foreign, prose[-20:])))


def words_written(sentences: Iterable[Sentence], start: int) -> dict[int, int]:
    """The number of the student's own words about their work in each cell, from cell `start` on."""
    written: dict[int, int] = {}
    for sentence in own_prose(_own(sentences, start)):
        words = WORD.findall(sentence.text.lower())
        count = min(len(words), MAX_USES_OF_A_WORD * len(set(words)))
        written[sentence.cell] = written.get(sentence.cell, 0) + count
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
        # A loop prints every K that it tries.
        is_chosen = sentence.origin != "printed" or _CHOSEN.search(sentence.text)
        if choice and choice.lastindex and is_chosen:
            count = choice[choice.lastindex].lower()
            chosen.setdefault(_COUNTS.get(count) or int(count), sentence.cell)
    return chosen


def _own(sentences: Iterable[Sentence], start: int) -> list[Sentence]:
    return [sentence for sentence in sentences if not sentence.given and sentence.cell >= start]
