"""Whether a sentence is in a language other than English."""

import re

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
    if sum(len(word) for word in words if max(word) > "\u2e7f") >= 4:
        return True  # a script without spaces
    if len(words) < 3:
        return False
    english = sum(bool(_ENGLISH.fullmatch(word)) for word in words)
    foreign = sum(
        bool(_FOREIGN.fullmatch(word)) or (len(word) > 2 and not word.isascii()) for word in words
    )
    if (
        sum(len(word) > 2 for word in words) >= 7
        and not english
        and text.endswith(".")
        and text.count(",") < 3
    ):
        return True
    return foreign >= 2 and foreign > english
