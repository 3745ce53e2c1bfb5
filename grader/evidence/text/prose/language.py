"""Whether a sentence is in a language other than English."""

import re

MIN_CONTENT_WORDS = 2
"""Different words that are not among the commonest: "la de que" says nothing in any language."""
MIN_WORDS_WITHOUT_ENGLISH = 7
"""An English sentence of this many words has a common one among them."""

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = re.compile(
    r"the|of|and|is|are|was|to|it|this|that|with|for|we|has|have|best|than|because|by|on|from|"
    r"which|but|not|at|be|can|as|our|its|wins|won|better|lowest|highest|"
    r"a|an|my|all|so|or|more|very|about|after|shows?|gives?|makes?|\w{3,}(?:ing|ed|ly)|\w*(?:th|wh)\w*"
)
# Common words of languages written in plain Latin letters, none of them English.
_FOREIGN = re.compile(
    r"el|la|los|las|es|que|del|por|porque|una|mejor|modelos?|fue|melhor|com|foi|uma|de|le|les|"
    r"est|une|des|meilleure?|parce|der|das|und|ist|weil|besten?|modell|nicht|il|che|di|migliore|"
    r"modello|het|een|omdat|ve|bir|bu|ile|iyi|daha|en|olarak|modeli|icin|yang|dan|adalah|dengan|"
    r"terbaik|karena|jest|najlepszy|ang|ng|mga|hai|sabse|kyunki|ni|kwa|och|og|er|som"
)


def is_foreign(text: str) -> bool:
    words = _WORD.findall(text.lower())
    if len({letter for letter in text if letter > "\u2e7f" and letter.isalpha()}) >= 4:
        return True  # Chinese and Japanese put no spaces between words.
    content = {word for word in words if len(word) > 2 and not _FOREIGN.fullmatch(word)}
    if len(words) < 3 or len(content) < MIN_CONTENT_WORDS:
        return False
    english = sum(bool(_ENGLISH.fullmatch(word)) for word in words)
    foreign = sum(
        bool(_FOREIGN.fullmatch(word)) or (len(word) > 2 and not word.isascii()) for word in words
    )
    is_sentence = text.endswith(".") and text.count(",") < 3
    is_long = sum(len(word) > 2 for word in words) >= MIN_WORDS_WITHOUT_ENGLISH
    return foreign > max(english, 1) or (is_sentence and is_long and not english)
