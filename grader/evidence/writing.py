"""What a student wrote about their results, where no model is to be called best."""

import re

from grader.evidence.facts import Facts
from grader.evidence.prose.sentences import Sentence

# A comment shorter than this labels a line of code.
MIN_WORDS_IN_A_COMMENT = 8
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


def add_writing(facts: Facts, sentences: list[Sentence]) -> None:
    start = min((model.cell for model in facts.evaluated()), default=None)
    if start is None and (facts.data.rows or not facts.own_work):
        return
    fitted_alone = bool(facts.chosen_clusters)
    for sentence in sentences:
        if sentence.given or sentence.cell < (start or 0):
            continue
        # Chinese and Japanese put no spaces between words, which are about two characters long.
        words = len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\W\d]+", sentence.text))
        is_prose = sentence.origin == "text" and not sentence.heading
        if is_prose or words >= MIN_WORDS_IN_A_COMMENT:
            facts.writing[sentence.cell] = facts.writing.get(sentence.cell, 0) + words
        if sentence.origin == "printed" or not facts.evaluated("kmeans"):
            continue
        choice = _CHOICE.search(sentence.text)
        # "Three groups" may be said of anything, so it stands only where no K was fitted alone.
        if not (choice or fitted_alone or _OTHER_METHOD.search(sentence.text)):
            choice = _MENTION.search(sentence.text)
        if choice and choice.lastindex:
            count = choice[choice.lastindex].lower()
            facts.chosen_clusters.setdefault(_COUNTS.get(count) or int(count), sentence.cell)
