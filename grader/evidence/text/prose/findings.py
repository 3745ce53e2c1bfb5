"""Which of a student's sentences are prose about their results."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from grader.evidence.text.prose import patterns
from grader.evidence.text.prose.explanation import describes_work, gives_cause, names_mechanism
from grader.evidence.text.prose.filler import is_filler
from grader.evidence.text.prose.language import is_foreign
from grader.evidence.text.prose.names import mark_models
from grader.evidence.text.prose.patterns import any_of, has
from grader.evidence.text.sentences import Sentence

# A comment shorter than this labels a line of code.
MIN_WORDS_IN_A_COMMENT = 8
# Chinese and Japanese put no spaces between words, which are about two characters long.
WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d]+")

_OBSERVES = any_of(
    r"(?:high|low|larg|small|bigg|few|clos|strong|hard|easi|long|short)e(?:r|st)|more|less|most",
    r"than|good|well|similar|same|\w*agrees?|differ(?:s|ed)?|overlap\w*|improv(?:es|ed)|matters?",
    r"shows?|showed|suggests?|indicates?|means that|found|finds|seems?|appears?|can see|observ\w+",
    r"conclu\w+|therefore|as per|confus(?:es|ed)|mix(?:es|ed)|surviv(?:e|ed)|tends?|likely",
)
_VERB = any_of(
    r"is|are|was|were|has|have|had|do|does|did|can|cannot|could|\w+n't|gave|got|won|found|made",
    r"(?:@\w+|it|they|this|which|that|methods?|models?) (?!and|or|of|on|for|with|to|in|using)\w+",
)
_SUBJECT = r"@|^(?:the|it|this|they|there|our|my)\b"
_LABELLED_VALUE = re.compile(r"[:=][-:= ]*\d[\d.,%e +-]*$|[:=]$")
_RESULT = any_of(
    r"models?|methods?|results?|predict\w*|forecast\w*|clusters?|groups?|class(?:es|if\w+)?",
    r"features?|variables?|columns?|rows|data\w*|train\w*|test\w*|fit\w*|plots?|graphs?|curves?",
    r"correlat\w+|coefficients?|weights?|residuals?|trend|season\w*|average|mean|median|values?",
    r"output|function|answer|gradient|probabilit\w+|distribution|sample\w*|perform\w+",
)


def own_prose(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """The sentences that discuss the work, each once.

    Left out are the starter, filler, questions, displayed data, comments on code, and cells that
    only say what the code does next.
    """
    seen: set[str] = set()
    own = (s for s in sentences if not (s.given or s.displayed or s.style == "picture"))
    own = (s for s in own if not s.text.endswith("?"))
    for (_, origin), group in groupby(own, lambda sentence: (sentence.cell, sentence.origin)):
        for sentence in _in_text(list(group)) if origin == "text" else _in_code(group):
            if (words := " ".join(WORD.findall(sentence.text.lower()))) not in seen:
                seen.add(words)
                yield sentence


def is_on_topic(text: str, code: Iterable[str]) -> bool:
    """Whether a text has a figure, a word of the field, or a word that the `code` quotes."""
    marked = mark_models(text)
    if has(rf"@|\d|{_RESULT}|{patterns.SCORE}|{patterns.ERROR}", marked):
        return True
    if not text or names_mechanism(marked):
        return True
    stems = {word[:5] for word in re.findall(r"[^\W\d_]{3,}", marked)}
    names = re.findall(r"""["']([\w ]{3,30})["']|\.([a-zA-Z_]{3,30})\b(?![(.])""", " ".join(code))
    quoted = re.findall(r"[^\W\d_]{3,}", " ".join(map("".join, names)).lower())
    return any(word[:5] in stems for word in quoted if word not in ("the", "and", "for"))


def _in_text(sentences: list[Sentence]) -> list[Sentence]:
    kept = [
        sentence
        for sentence in sentences
        if (not sentence.heading or _is_long(sentence))
        and not _is_table_row(sentence.text)
        and (not is_filler(marked := mark_models(sentence.text)) or names_mechanism(marked))
        and not is_filler(marked.partition("because")[2])
    ]
    only_narrates = all(describes_work(s) and not _is_finding(s) for s in kept)
    return [] if only_narrates else kept


def _in_code(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """The findings among comments or printed lines, with the full sentences that follow one."""
    follows = False
    for sentence in sentences:
        is_prose = not (describes_work(sentence) or _LABELLED_VALUE.search(sentence.text))
        is_whole = _is_long(sentence) or sentence.text.endswith(".")
        follows = is_prose and is_whole and (follows or _is_finding(sentence))
        if follows:
            yield sentence


def _is_finding(sentence: Sentence) -> bool:
    """Whether a sentence states a comparison, a judgement or a cause."""
    marked = mark_models(sentence.text)
    if is_foreign(sentence.text):
        return "@" in marked
    observes = has(rf"{_OBSERVES}|{patterns.PRAISE}|{patterns.BLAME}|\d\.\d|\d%", marked)
    explains = gives_cause(marked) or (names_mechanism(marked) and has(_SUBJECT, marked))
    return has(_VERB, marked) and (observes or explains)


def _is_long(sentence: Sentence) -> bool:
    return len(WORD.findall(sentence.text)) >= MIN_WORDS_IN_A_COMMENT


def _is_table_row(text: str) -> bool:
    """Whether this is a row of a table, or of pasted output, with no clause in it."""
    if " | " in text:
        return all(len(cell.split()) < 4 for cell in text.split(" | "))
    return has(r"(?:\d ++[\d.-]++){2}|\d[\d.]* \d[\d.]* \d", text) and not has(_VERB, text.lower())
