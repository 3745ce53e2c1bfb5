"""A sentence cut into simplified clauses, each with what it claims about the models."""

import re
from dataclasses import dataclass

from grader.evidence.text.prose import patterns
from grader.evidence.text.prose.names import MODEL, models_in
from grader.evidence.text.prose.patterns import Strength, any_of, has

_TOKEN = re.compile(r"@\w+|\d+(?:[.,]\d+)*|\w+(?:'(?!s\b)\w+)?|[,;:=()&/<>|]")
_POINTER = re.compile(r" - |[-=]{1,3}>|[→⇒➡—]")
_SIGNS = str.maketrans({"≈": "=", "≥": ">", "≤": "<"})
_FILLER = any_of(
    r"the|an?|my|our|both|also|here|clear(?:ly)?|overall|slightly|much|way(?! to go)|still|by far",
    r"models?|algorithms?|regress\w+|classif\w+|machines?|methods?|gradi\w+|xg|random|tuned",
    r"definitely|consistently|significantly|obviously|easily|actually|indeed|probably|likely",
    r"narrowly|marginally|comfortably|considerably|(?<=is )(?:therefore|thus|hence)",
)
# Applied in order, each to the result of the last.
_SIMPLIFICATIONS = (
    (r"\b(?:this|that) (?:model|one)\b", "it"),
    (r"\b(?:second|2nd|third|3rd|next|not the) (?:best|highest|lowest)\b", "second"),
    (r"\b(?:i|we) (?:think|believe)\b|,? (?:as|which is|which was) expected\b", ""),
    (rf"{_FILLER} ?", ""),
    # "SVR has the highest error and the forest the lowest."
    (
        rf"((?:high|low)est ({patterns.SCORE}|{patterns.ERROR})(?: ,| and| while)+ {MODEL}"
        r"(?: has| had| gives| gave)? (?:high|low)est)$",
        r"\1 \2",
    ),
    # A score or an abbreviation in brackets after a name.
    (rf"({MODEL}) \((?![^()]*{patterns.PRAISE})[^()]*\)", r"\1"),
    (rf"({MODEL}) , (?:{patterns.SCORE}|{patterns.ERROR}) (?:= |of )?[\d.,]+(?= :)", r"\1"),
    (rf"({MODEL})(?: \1\b)+", r"\1"),
    # A name that is set off from its verb: "my last model, the forest, is best".
    (rf"^([^@]*) [,(] ({MODEL}) [,)] (?=is |was |has |had |did |beats? |wins|won)", r"\1 , \2 "),
    (r"\bits best$", "it is best"),
    # "The forest and SVR" is one list, but not in "I like the forest and SVR is slow".
    (
        rf"{MODEL}(?: , {MODEL})*(?: ,)? (?:and|or|&|/) {MODEL}(?![\w+]| (?:is|was|has)\b)",
        lambda listed: "@" + "+".join(models_in(listed[0])),
    ),
    # Models that are only set beside the subject, or that describe it: "a forest of trees".
    (
        any_of(
            r"unlike|among|between|out of|^of|against|compar\w+(?: to| with)?|followed by",
            r"rather than|instead of|ahead of|(?<=, )not|tried|tested|trained",
        )
        + rf" {MODEL}",
        ",",
    ),
    (rf"({MODEL}) (?:of|on|using) {MODEL}(?: (?!is|was)\w+(?= is| was))?", r"\1"),
)
_CONTRAST = any_of(r"but|however|yet|nevertheless")
_REASON = any_of(r"because|since|due to|thanks to|as(?= it| they| \w+ usually)")
_PART_BREAK = re.compile(
    rf"(;|\band(?= it )|{_CONTRAST}|{_REASON}|{any_of('while|whereas|(?:al)?though')})"
)
_CLAUSE_BREAK = re.compile(
    r" ?(?:(?<!\d),|,(?!\d)) ?| (?=so )| and (?=@|it |is |was |are |were |has |worst )"
    r"| : (?=@\S+ (?!with|at)[a-z]+ \w)"
)
_PRONOUN = re.compile(
    r"^(?:(?:so|and|therefore|thus|hence) )?(?:it|which)\b|^(?=is |was |has |did )"
)


@dataclass(frozen=True)
class Clause:
    """A clause in simplified words, such as `@forest beats @tree+svm`."""

    text: str
    conjunction: str
    """The word before its part of the sentence, such as "but" or "because"."""
    doubted: bool
    strength: Strength | None = None
    """None where no pattern reads it."""
    winners: tuple[str, ...] = ()
    losers: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        return models_in(self.text)

    @property
    def subjects(self) -> list[str]:
        """Its models, but for those that it says are outdone."""
        if self.doubted:
            return self.models
        return models_in(re.sub(rf"{patterns.BETTER}(?:(?: \w+)? than)? {MODEL}", "", self.text))

    @property
    def describes(self) -> bool:
        """Whether it says what a model is or does, unlike "the forest for me" or "I mean SVR"."""
        return has(rf"{MODEL} (?!for |it is|all |instead)\S", self.text)

    @property
    def contrasts(self) -> bool:
        return has(_CONTRAST, self.conjunction)

    @property
    def is_detail(self) -> bool:
        """Whether it gives a reason or reports a figure, which favours no model."""
        return has(_REASON, self.conjunction) or has(r"\b\d", self.text)

    @property
    def blames(self) -> bool:
        return has(patterns.BLAME, self.text) and not has(patterns.NEGATION, self.text)

    @property
    def praises(self) -> bool:
        unblamed = re.sub(rf"{patterns.SETTING}|{patterns.BLAME}", "", self.text)
        return has(patterns.PRAISE, unblamed)


def simplified(marked: str) -> str:
    """Marked text as words and signs with single spaces, without words that add nothing."""
    text = " ".join(_TOKEN.findall(_POINTER.sub(" : ", marked.translate(_SIGNS))))
    for wording, replacement in _SIMPLIFICATIONS:
        text = re.sub(wording, replacement, text).strip()
    return text


def clauses_of(text: str, topic: list[str]) -> list[Clause]:
    """The clauses of a simplified sentence. "It" means the `topic`, if that is one model."""
    clauses = []
    pieces = ["", *_PART_BREAK.split(text)]
    for conjunction, part in zip(pieces[::2], pieces[1::2], strict=True):
        doubted = any(has(doubt, part) for doubt in patterns.DOUBTS.values())
        for words in filter(None, _CLAUSE_BREAK.split(part.strip())):
            if len(topic) > 1 and words.startswith(("are ", "were ")):
                words = f"@{'+'.join(topic)} {words}"
            elif len(topic) == 1:
                words = " ".join(_PRONOUN.sub(f"@{topic[0]} ", words).split())
            doubted = doubted or has(patterns.NEGATION, words)
            clauses.append(_read(words, conjunction, doubted))
            topic = list(clauses[-1].winners) or clauses[-1].models or topic
    return clauses


def _read(text: str, conjunction: str, doubted: bool) -> Clause:
    if "@" in text and not doubted and not has(patterns.SETTING, text):
        for pattern in patterns.PATTERNS:
            if match := re.search(pattern.regex, text):
                winners = tuple(models_in(match["winner"]))
                losers = tuple(models_in(match.groupdict().get("loser") or ""))
                return Clause(text, conjunction, doubted, pattern.strength, winners, losers)
    return Clause(text, conjunction, doubted)
