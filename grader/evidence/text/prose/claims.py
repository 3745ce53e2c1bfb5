"""What one sentence says about which model is best. The letters are those of `tags.py`."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from grader.evidence.text.prose.tags import Tagged


class Force(IntEnum):
    CHOSEN = 1
    """Chosen, or called best with a "perhaps" or an "if"."""
    TOP_SCORE = 2
    BEST = 3


@dataclass
class Claims:
    best: list[tuple[Force, list[str]]] = field(default_factory=list)
    beats: list[tuple[str, str]] = field(default_factory=list)
    """The better and the worse, which is empty where the sentence leaves it out."""
    faulted: list[str] = field(default_factory=list)
    dismissed: bool = False
    """Something was called best only as a guess or in general, or was said not to be."""
    orphan: bool = False
    """Something was called best, but no model could be tied to it."""


_GROUP = r"M(?:(?:,M)*,?&M)*"
_GROUPS = re.compile(_GROUP)
_NAMED_AFTER = re.compile(
    rf"(?:[wGE#ipfeu*k]|&[SGE]|a[w*#]{{0,2}}(?:m[,&]{{0,2}})*|\([^()]*\)|,(?=v)){{0,14}}?"
    rf"v[wiu:p]{{0,3}}({_GROUP})"
)
_LOOSELY_AFTER = re.compile(rf"[wGE#ipfevu*:(),&Sas]{{0,14}}?({_GROUP})")
_OBJECT = re.compile(r"[wGE#ip]{0,6}?[ta][wipGE]{0,3}(?=[Mm*])|[wi]?(?=[Mm*])")
_OBJECTS = re.compile(r"[Mm*w]?[Mm*](?:[,&]{1,2}[Mm*](?![v>BS]))*|[Mm*]")
_ABOUT_SETTINGS = re.compile(r"[wG]?i?[w#]?k|M|[GE]+[i(][M]:?[v:#)]")
_DOUBT = re.compile("[hg]")
_CLAUSE_END = re.compile(r"[;y]|(?<=[^Mm]),?[&s](?=[Mp])|,(?=[&w]?[Mps])(?<![Mm],)")


def claims_of(sentence: Tagged, topic: list[str]) -> Claims:
    """`topic` holds the models of the sentence before, for "it" and "the latter"."""
    return _Reader(sentence, topic).read()


class _Reader:
    def __init__(self, sentence: Tagged, topic: list[str]) -> None:
        self.sentence, self.topic = sentence, topic
        self.tags = sentence.tags
        self.claims = Claims()
        self.clause_starts = [0, *(m.end() for m in _CLAUSE_END.finditer(self.tags))]

    def read(self) -> Claims:
        self._ranking()
        for cue in re.finditer(r"[BSCW+<>-]|(?<=s)[wf]{0,3}u(?=M)", self.sentence.tags):
            at = cue.end() - 1
            if self.tags[at] in "+-<>":
                self._comparison(at)
            elif self.tags[at] == "W":
                self.claims.faulted += self._subject(at)
            else:
                self._superlative(at)
        return self.claims

    def _ranking(self) -> None:
        tags = self.tags
        if chain := re.search(r"M[#:GE]*(?:([}{])[M*][#:GE]*)+", tags):
            order = self.sentence.named(*chain.span())
            descending = (chain[1] == "}") != ("E" in tags and "G" not in tags)
        elif chain := re.search(r"([RZ])[^M]{0,8}M[^MBS]{0,5}[Mm][^BS]*$", tags):
            order, descending = self.sentence.named(*chain.span()), chain[1] == "R"
        else:
            return
        if not _DOUBT.search(tags):
            self.claims.best.append((Force.TOP_SCORE, [order[0 if descending else -1]]))

    def _superlative(self, at: int) -> None:
        tags, before = self.tags, self._clause_before(at)
        chosen = tags[at] in "Cu"
        if not chosen and (_ABOUT_SETTINGS.match(tags, at + 1) or self._is_score_label(at)):
            return
        models = self._chosen(at) if chosen else self._subject(at)
        denied = re.search("[n0][^M,&]{0,4}$|n[M&n]+v$", before)
        if denied or self._is_doubtful(at) or re.match("[wGE]{0,3}vn", tags[at + 1 :]):
            self.claims.dismissed = True
            self._correction(at)
        elif not models:
            self.claims.orphan = self.claims.orphan or not chosen
        elif chosen or "e" in before or self._is_qualified(at):
            self.claims.best.append((Force.CHOSEN, models))
        else:
            one_metric = tags[at] == "S" or re.match("[wi]{0,2}[GE]", tags[at + 1 :])
            self.claims.best.append((Force.TOP_SCORE if one_metric else Force.BEST, models))

    def _is_qualified(self, at: int) -> bool:
        """Best only under a condition, or only among the rest."""
        return bool(
            re.match(r"h|a\*,", self.tags) or re.match("w?(?:h|ak|a,)", self.tags[at + 1 :])
        )

    def _is_score_label(self, at: int) -> bool:
        """As in "SVM best accuracy: 0.97", the best of one model's settings."""
        return bool(re.search("(?:^|M[:,]?)$", self.tags[:at])) and bool(
            re.fullmatch(r"[w]{0,3}[GE]+[w:v]{0,2}#[^M]*", self.tags[at + 1 :])
        )

    def _correction(self, at: int) -> None:
        """As in "I expected SVR to win, but the forest did"."""
        if match := re.search(
            r"[;,]w?(?:pw{0,3}v(M)|(M)w?v|(?<=nM;)(M))w?(?:$|[,y])", self.tags[at:]
        ):
            where = at + match.start(match.lastindex or 1)
            self.claims.best.append((Force.BEST, [self.sentence.families[where]]))

    def _comparison(self, at: int) -> None:
        tags = self.tags
        others: list[str] = []
        everyone = False
        if (link := _OBJECT.match(tags, at + 1)) and (found := _OBJECTS.match(tags, link.end())):
            others, everyone = self.sentence.named(*found.span()), "*" in found[0]
            self.tags = tags[: found.start()] + found[0].replace("M", "m") + tags[found.end() :]
        before = self._clause_before(at)
        if self._is_doubtful(at):
            self.claims.dismissed = True
            return
        upward = tags[at] in "+>"
        if "0" in before and upward and others:
            self.claims.best.append((Force.BEST, others))
            return
        subject = self._subject(at)
        if re.search("n[^M,]{0,3}$", before):
            self.claims.dismissed = True
            if upward:
                self.claims.beats += [(other, one) for one in subject for other in others]
        elif not upward:
            self.claims.faulted += subject
            self.claims.beats += [(other, one) for one in subject for other in others]
            if not subject and "*" in before and others:
                self.claims.best.append((Force.BEST, others))
        elif everyone and subject:
            self.claims.best.append((Force.BEST, subject))
        elif others or not re.match("[wi]{0,3}k|[wGE]?a", tags[at + 1 :]):
            others = others or [f for f in self.sentence.named(0, at) if f not in subject] or [""]
            self.claims.beats += [(one, other) for one in subject for other in others]

    def _clause_before(self, at: int) -> str:
        return self.tags[max(start for start in self.clause_starts if start <= at) : at]

    def _is_doubtful(self, at: int) -> bool:
        before = self._clause_before(at)
        conditional = re.search("h[^;]*f[^;]*$", self.tags[:at]) or re.search(
            "f[^;]*h", self.tags[at - len(before) :]
        )
        opening = re.search("(?:^|:)[gh],[^;]*$", self.tags[:at])
        following = re.match("g" if "M" in before else "[^M]*g", self.tags[at + 1 :])
        return bool(_DOUBT.search(before) or conditional or opening or following)

    def _chosen(self, at: int) -> list[str]:
        if match := re.match(rf"[wv:(u]{{0,3}}({_GROUP})", self.tags[at + 1 :]):
            return self.sentence.named(at + 1, at + 1 + match.end())
        if re.search("M(?:[^M]*v|:|[w#]*)$", self.tags[:at]) or self.tags[at + 1 :][:1] == "p":
            return self._subject(at)
        return []

    def _subject(self, at: int) -> list[str]:
        tags, named = self.tags, self.sentence.named
        before = self._clause_before(at)
        start = at - len(before)
        groups = list(_GROUPS.finditer(tags, 0, at))
        is_predicate = bool(re.search("M[wfe]?v?w?$", before))
        after = _NAMED_AFTER.match(tags, at + 1)
        if after and not is_predicate:
            return named(*after.span(1))
        earlier = named(0, at) or self.topic
        if "F" in before or "T" in before:
            return earlier[:1] if "F" in before else earlier[-1:]
        if groups and groups[-1].start() >= start:
            return named(*groups[-1].span())
        pronoun = re.search("p[wvfe]{0,3}$|^p[wv]?[BS+]", before)
        loosely = _LOOSELY_AFTER.match(tags, at + 1)
        if loosely and not (pronoun and groups) and tags[at] in "BSW":
            return named(*loosely.span(1))
        if groups:
            return named(*groups[-1].span())
        return self.topic if pronoun and len(self.topic) == 1 else []
