"""A sentence as a string of one letter per phrase, so that its grammar is a short pattern.

"The forest did better than SVR" becomes `Mv+tM`.

    M  a model            m  a model only compared with   p  it, this model
    B  best               S  top of one metric            W  worst, poor or runner-up
    +  better             -  worse                        t  than
    >  beats              <  loses to                     C  choose
    n  not                0  no other                     *  all the others
    h  a guess or a plan  g  in general                   f  would, should, will
    a  unlike, among      ;  but, while                   y  because
    v  is, was            i  by, with, for                &  and
    G  a score            E  an error                     #  a number
    e  may, perhaps       s  so, overall                  u  use
    R  a ranking          Z  a ranking from the worst     F, T  the former, the latter
    k  a setting, or a quality other than accuracy        w  any other word
"""

import re
from dataclasses import dataclass

from grader.evidence.text.prose.names import fold, mentions

_OTHERS = r"(?:models?|ones?|algorithms?|methods?|three|four|two|classifiers?|regressors?)"
_PHRASES = (
    ("<", r"(?:\w{2,6}n't|not) (?:\w+ )?(?:as|so) (?:good|well|accurate\w{0,2}|strong) as"),
    ("B", r"(?:can|could) ?(?:not|n't) be beaten|unbeat\w+|unmatched"),
    (">", r"(?<!\w )could beat|(?:(?<=nothing )|(?<=model )|(?<=none ))could (?:beat|match)"),
    (">", r"(?:edge|advantage) over"),
    ("C", r"should be (?:used|chosen|preferred)"),
    (
        "k",
        r"(?:finds?|picks|chooses|seeks|search(?:es)? for|looks? for) (?:the )?best (?!model)\w+",
    ),
    ("k", r"(?:its|their|s) (?:best|highest|lowest|smallest)|impact|effect|influence"),
    ("k", r"fit\w{0,3} (?:the )?training \w+ (?:the )?(?:best|better)"),
    ("", r"as (?:i |we )?(?:had |would |might )?(?:expect|predict|hop|guess|thought)\w*"),
    ("", r"not (?:only|just|surprising\w*)|no (?:doubt|surprise|wonder)|at (?:least|best|most)"),
    ("", r"without (?:a )?doubt|by far|out of the box|(?:as|so) well|of course"),
    (
        "k",
        r"(?:line of )?best fit line|line of best fit|best (?:known|practices?|estimator|params)",
    ),
    ("R", r"best to (?:the )?worst|rank(?:ing|ed)(?! (?:first|1|second|last|highest))|leaderboard"),
    ("R", r"in (?:descending )?order of \w+"),
    ("Z", r"worst to (?:the )?best"),
    ("W", r"(?:second|2nd|third|3rd|next) (?:best|highest|lowest|place)|runners? up|close second"),
    (
        "W",
        r"(?:came|comes|is|was|rank\w*|finished) (?:in )?(?:second|third|last|next)(?: best)?",
    ),
    ("W", r"worst|weakest|poor\w{0,3}(?<!er)|bad(?:ly)?|terribl\w|fail\w{0,3}|struggl\w+|useless"),
    ("W", r"least (?:accurate|effective|suit\w+|reliable)|under ?fit\w*|over ?fit(?:s|ted)|loser"),
    ("W", r"far from (?:being )?(?:the )?best|disappoint\w+|awful"),
    ("a", r"followed (?:closely )?by|unlike|(?:as )?compared? (?:to|with|against)|relative to"),
    ("a", r"(?:in )?(?:comparison|contrast) (?:to|with|of)|among\w{0,2}|between|out of|versus|vs"),
    ("a", r"instead of|rather than|apart from|except(?: for)?|besides|against|then|after"),
    ("a", r"tried|tested|trained|compar(?:ed|ing)|evaluat(?:ed|ing)|^of|(?<=best )of"),
    ("B", r"be+st+|bset|winn(?:er|ing)|wins?|won(?!')|champion|strongest|victor|number one"),
    ("B", r"(?:came|comes?|coming|ends?|ended) (?:out |up )?(?:on top|ahead(?! of)|first)"),
    ("B", r"(?:rank\w{0,2}|finish\w{0,2}|placed) (?:first|1st|1|highest)|(?:first|1st) place"),
    (
        "B",
        r"top (?:perform\w+|model|choice|pick|spot)|(?:on|at the) top(?! of)|st(?:and|ood)s? ?out",
    ),
    (
        "B",
        r"(?:takes?|took|in) the (?:lead|crown)|leads(?! to)|(?:highest|top) (?:scoring|rank\w*)",
    ),
    ("B", r"most (?:accura?te\w{0,2}|suit\w+|effective|success\w+|appropriate|precise|promising)"),
    ("B", r"most (?:reliable|performant|efficient|predictive|optimal)|optim(?:al|um)(?= model)"),
    ("B", r"(?:preferred|ideal|right|optimal|superior) (?:model|choice|algorithm)|way to go"),
    ("C", r"final (?:model|choice|pick)|(?:model|algorithm) of choice|(?:my|our) (?:choice|pick)"),
    ("C", r"cho+sen?|choo?sing|select(?:ed|ing)?|pick(?:ed)?|recommend\w{0,5}|prefer(?:red)?"),
    ("C", r"(?:go|going|went|proceed\w{0,3}|continue|stick) (?:ahead |forward )?(?:with|for)"),
    ("C", r"opt(?:ed)? for|settled? on|decided? (?:on|to use)|deploy|finali[sz]\w+"),
    ("u", r"use|using|take|taking"),
    ("<", r"(?:out ?perf\w+|beaten|surpassed|outdone|outscored) by|los(?:es?|t) (?:out )?to"),
    ("<", r"(?:lag\w{0,3} |falls? |fell )?behind|trail(?:s|ed)|inferior to|under ?perform\w*"),
    (">", r"out ?p[er]{2}f\w+|beat(?:s|ing)?|surpass\w*|out(?:score|class|shine|do|did)\w{0,2}"),
    (">", r"ahead of|superior to|edge[sd]? out|improve[sd]? (?:up)?on|tops|topped|dominate[sd]"),
    ("+", r"better|superior|stronger|more (?:accura?te\w{0,2}|suit\w+|effective|reliable|precise)"),
    ("+", r"more success\w+|improvement"),
    ("-", r"worse|weaker|poorer|less (?:accura?te\w{0,2}|suit\w+|effective|reliable|well)"),
    ("H", r"high?est|heighest|greatest|largest|biggest|max(?:imum)?(?! depth)|most|top"),
    ("L", r"lowest|least|smallest|minim(?:um|al)|min|fewest"),
    ("U", r"higher|greater|larger|bigger|more"),
    ("D", r"lower|smaller|less(?:er)?|fewer"),
    ("t", r"than|over"),
    ("k", r"(?:hyper ?)?param\w*|settings?|combination|config\w*|depth|alpha|gamma|kernels?|k|c"),
    (
        "k",
        r"random state|seed|features?|predictors?|variables?|threshold|split|degree|importances?",
    ),
    ("k", r"interpret\w+|explainab\w+|speed|simplicity|time|scal(?:ed|ing)|standardi[sz]\w+"),
    ("a", r"when (?:\w+ )?compar\w+(?: to| with)?"),
    ("w", r"when (?:test|evaluat|predict|measur|judg|look|appli|it comes)\w*"),
    ("k", r"when(?:ever)?|train(?:ing)?(?! and test)|correlat\w+|n estimators"),
    ("E", r"(?:(?:root )?mean (?:absolute|squared?) )?errors?|r?mse|ma[p]?e|loss|mistakes"),
    ("E", r"residuals?|false (?:nega|posi)tives?|misclassif\w+"),
    ("G", r"r ?\^?[2²]|r ?squared?|acc?ura\w+|acc|scor(?:es?|ed)|f ?1|precision|recall|auc"),
    ("G", r"perform[ae]nces?|results?|success|silhouette|(?<=most )(?:of the )?variance"),
    ("0", rf"no (?:other|{_OTHERS})|none(?: of the other\w?)?|nothing"),
    ("*", rf"others|rest|(?:other|remaining) {_OTHERS}|every\w*|all|any other|alternatives"),
    ("n", r"not|never|neither|nor|cannot|\w{2,6}n't|(?:is|was|did|does)nt|hardly|no longer"),
    ("h", r"(?:expect|hypothes|anticipat|assum|suspect)\w*|hop(?:e|ed|ing)|guessed|supposed"),
    ("h", r"thought|(?:i|we) (?:predict|bet)\w{0,2}|if|whether|unless|could"),
    (
        "h",
        r"(?:would|might|may) have|with (?:more|further|better|proper|some|enough)(?= tun| data)",
    ),
    ("e", r"might|may|maybe|perhaps|guess|suppose"),
    ("h", r"(?:to|will|'ll|let's|lets|let us) (?:see|find|check|determine|identify|try)|todo"),
    ("g", r"usually|typically|generally|often|in general|tends? to|sometimes|commonly|normally"),
    ("g", r"known (?:to|for|as)|in theory|widely|one of the|said to|popular|literature|people say"),
    ("f", r"would|should|will|likely|probably|going to"),
    (";", r"but|while|whilst|whereas|(?:al|even ?)?though|however|yet|despite|nevertheless"),
    (":", r"so far|until now"),
    ("s", r"so|therefore|hence|thus|consequently|finally|overall|in conclusion|conclude"),
    ("y", r"because|since|due to|thanks to|owing to"),
    ("v", r"is|was|are|were|be|being|did|does|remains?|(?:belongs?|goes|went) to|i\.e"),
    ("i", r"by|with|for|from|in|at|of|on"),
    ("&", r"and|or"),
    ("w", r"(?:this|that) (?:data\w*|task|problem|case|run|notebook|split)|that(?= the)"),
    ("p", r"it|its|this|that|they|which"),
    ("F", r"former"),
    ("T", r"latter"),
    ("", r"the|a|an|our|my|both|also|tuned|simple|single|plain|default|optimi[sz]ed|clearly"),
    ("", r"models?|algorithms?|regress\w+|classif\w+|machines?|method|gradi\w+|random|xg|cat"),
    ("#", r"\d+(?:[.,]\d+)*"),
    ("w", r"\w+(?:'\w+)?"),
)
_TOKEN = re.compile(
    r"\b(?:" + "|".join(f"({pattern})" for _, pattern in _PHRASES) + r")\b|[,;:=()&/<>→🏆🥇✅]|-++"
)
_SIGNS = {
    "=": ":",
    "→": ":",
    "/": "&",
    "-": ":",
    ">": "}",
    "<": "{",
    "🏆": "B",
    "🥇": "B",
    "✅": "C",
}
_DIRECTED = {"HG": "S", "LE": "S", "HE": "W", "LG": "W", "UG": "+", "DE": "+", "UE": "-", "DG": "-"}
_MEASURE_AFTER = re.compile(r"[w#ia(]{0,3}([GEk])")
_MEASURE_BEFORE = re.compile(r"([GEk])[wvi#()M]{0,6}$")
_LIST = r"M(?:[,&]{1,2}M)*"
_ASIDE = re.compile(rf"(?<=a)[w#:(]{{0,2}}({_LIST})")
_FED_BY = re.compile(r" (?:(?:trained|built|fitted|based) )?(on|using|with) (?:the |an? |random )*")
_FEED = re.compile(r"(?:'s)? (?:lea[fv]|feature|output|prediction|base|weak)")
_BRACKETED = re.compile(r"(?<=M)\([^()]{0,30}\)")


@dataclass
class Tagged:
    tags: str
    families: dict[int, str]
    """By position in `tags`."""

    def named(self, start: int = 0, end: int | None = None) -> list[str]:
        found = (f for i, f in self.families.items() if start <= i and (end is None or i < end))
        return list(dict.fromkeys(found))


def tag(text: str, lr: str = "linear") -> Tagged:
    folded = fold(text)
    tokens: list[tuple[str, str]] = []
    end = 0
    for family, start, stop in mentions(folded, lr):
        is_ingredient = end > 0 and _is_ingredient(folded[end:start], folded[stop : stop + 30])
        if not is_ingredient:
            tokens += _tokens(folded, end, start)
        if not is_ingredient and tokens[-1:] != [("M", family)]:
            tokens.append(("M", family))
        end = stop
    tokens += _tokens(folded, end, len(folded))
    # Brackets after a name hold its abbreviation, settings or score.
    for match in reversed(list(_BRACKETED.finditer("".join(letter for letter, _ in tokens)))):
        if not re.search("[BSW]", match[0]):
            del tokens[match.start() : match.end()]
    tags = _set_aside(_direct("".join(letter for letter, _ in tokens)))
    return Tagged(tags, {i: family for i, (_, family) in enumerate(tokens) if family})


def _is_ingredient(between: str, after: str) -> bool:
    """As in "the SVM on forest leaves": the second model only feeds the first."""
    link = _FED_BY.fullmatch(between)
    return link is not None and (link[1] != "with" or bool(_FEED.match(after)))


def _tokens(folded: str, start: int, end: int) -> list[tuple[str, str]]:
    letters = (
        _PHRASES[m.lastindex - 1][0] if m.lastindex else _SIGNS.get(m[0][0], m[0])
        for m in _TOKEN.finditer(folded, start, end)
    )
    return [(letter, "") for letter in letters if letter]


def _direct(tags: str) -> str:
    """Whether "highest" and "lower" praise or blame depends on what they measure."""

    def meaning(word: re.Match[str]) -> str:
        measure = _MEASURE_AFTER.match(tags, word.end()) or _MEASURE_BEFORE.search(
            tags, max(0, word.start() - 7), word.start()
        )
        return _DIRECTED.get(word[0] + measure[1], "w") if measure else "w"

    return re.sub("[HLUD]", meaning, tags)


def _set_aside(tags: str) -> str:
    """Models after "unlike" or "among" are not the subject, unless the subject ends their list."""

    def lower(match: re.Match[str]) -> str:
        listed, following = match[0], tags[match.end() : match.end() + 1]
        cut = len(listed)
        if following not in ",:;)" and not re.search("[MBS][^;y]*$", tags[: match.start()]):
            cut = next((listed.rindex(mark) for mark in ",&" if mark in listed), 0)
            if "," not in listed and "M" in tags[match.end() :][:4]:
                cut = len(listed)
        return listed[:cut].replace("M", "m") + listed[cut:]

    return _ASIDE.sub(lower, re.sub("(?<=M[,&])nM", "am", tags))
