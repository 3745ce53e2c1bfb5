"""Whether the student says why a model did as it did. How well is for the instructor to judge."""

import re

from grader.evidence.text.prose.names import fold, mentions
from grader.evidence.text.prose.timeline import Timeline
from grader.evidence.text.prose.verdict import Statement
from grader.evidence.text.sentences import Sentence

_CAUSE = re.compile(
    r"\b(?:be?c[aou]{1,3}se|cause|cuz|since|due to|thanks to|owing to|reasons?|why|"
    r"as (?:it|they|the)|"
    r"(?:this|that|which) explains|explained by|attribut\w+|comes? (?:down to|from)|stems? from|"
    r"given (?:that|its|the)|"
    r"(?:allow|enabl|let|help)\w{0,3} (?:it|them)|by \w+ing|ability to|able to)\b"
)
_MECHANISM = re.compile(
    r"\b(?:non ?linear\w*|linear(?:ly|ity| relation\w*| boundar\w+)|interact\w*|"
    r"(?:not|isn.t) linear|bagging(?! cla| reg)|"
    r"(?:over|under) ?fit\w*|generali[sz]\w+|captur\w+|ensembl\w+|averag(?:es|ing)|memori[sz]\w+|"
    r"(?:reduc|lower|high|less|cut)\w* (?:the |its )?(?:variance|bias)|bootstrap\w*|"
    r"flexib\w+|complex\w*|straight|curv(?:ed|es|ature)|outliers?|nois[ey]|robust to|"
    r"sensitiv\w+ to|"
    r"separa\w+|boundar\w+|margin between|hyperplane|dimension\w*|assumes?|thresholds?|patterns?|"
    r"relationships?|skew\w*|jumps?|splits|split on|combin(?:es|ing)|"
    r"handl(?:es?|ing)|unscaled|additive|"
    r"(?:many|multiple|several) (?:\w+ )?trees|too simple|cop(?:es?|ing) with|spherical|density)\b"
)
_OPENING = r"(?:(?:now|next|first|then|finally|so),? )?"
_PLAN = re.compile(
    rf"{_OPENING}(?:let'?s|let us|(?:we|i)(?: will|'ll| ll| are going)|"
    r"(?:(?<=next, )|(?<=next )|(?<=then ))(?:we|i)|"
    r"(?:in )?(?:the )?future|further|to improve|todo|thanks? (?:you|for)|next steps?)\b"
)
_ORDER = re.compile(
    rf"{_OPENING}(?:train|fit|scal|plot|print|import|creat|defin|comput|calculat|evaluat|us|check|split|"
    r"tun|run|sav|load|get|set|make|build|predict|visuali[sz]|compar|appl|initiali[sz]|remov|drop|"
    r"limit|add|find|select|choos|convert|encod|handl|show|display)(?:e|y|([ty]?ing))? "
)
# The words of a verdict or a score, which explain nothing however they are arranged.
_RESULT_WORD = re.compile(
    r"(?:accura|scor|error|metric|valu|result|perform|model|algorithm|regress|classif|predict|test|"
    r"train|valid|cross|high|low|small|larg|great|best|better|good|wors|least|less|most|more|"
    r"squar|absolut|mean|root|precis|recall|rmse|differ|compar|achiev|obtain|giv|gave|show|"
    r"other|among|overall|close|data|evaluat|select|cho+s|consider|conclu|winn|outperform|beat|"
    r"percent|average|maxim|minim|final|clear|there|thus|hence|abov|below|table|chart|about|around|"
    r"approx|respect|term|base|follow|second|third|three|four|number|suit|prove|emerg|reach|"
    r"varia[nt][ci]|expla|dollar|well|work|tuning|tuned|hyper|param|before|after|improv|indicat|"
    r"consequent|summary|random|decision|machine|gradient|reason|because|since|problem|task)\w*|"
    r"\w{1,2}|the|and|but|for|its|has|had|was|are|all|not|our|can|did|got|won|mae|mse|top|far|out|"
    r"actual|true|near\w*|fewe\w+|bigg\w+|seen|seems?|figures?|plots?|graphs?|means?|wise|"
    r"any|use|fit|who|how|why|you|see|per|two|get|one|acc|made|make|makes|unseen|"
    r"than|that|this|with|which|have|from|also|both|they|their|them|these|those|were|while|"
    r"very|much|only|just|when|what|will|would|here|rest|ones?|each|every|being|been|does|into|"
    r"over|same|such|some|came|comes?|wins|think|really|simply|having|held|sets?|answer|your"
)


def find_explanation(
    own: list[Statement], verdict: Statement | None, timeline: Timeline
) -> Statement | None:
    """The sentence that best shows an explanation, preferring the verdict's own cell."""
    cell = verdict.sentence.cell if verdict else 0
    judging = {s.sentence.cell for s in own if s.claims.best or s.claims.beats} | {cell}
    found = []
    for previous, statement in zip([None, *own], own, strict=False):
        here = statement.sentence.cell
        near = here in judging or (bool(verdict) and 0 < here - cell <= 2)
        directly = bool(previous and previous.claims.best) or bool(statement.claims.best)
        if strength := _strength(statement, near, directly, timeline):
            found.append((here == cell, strength, statement))
    return max(found, key=lambda candidate: candidate[:2])[2] if found else None


def gives_mechanism(text: str) -> bool:
    return bool(_MECHANISM.search(fold(text)))


def describes_work(sentence: Sentence) -> bool:
    """A plan, an instruction or a label for code, such as "Now scale the features"."""
    text = fold(sentence.text)
    order = _ORDER.match(text)
    return bool(_PLAN.match(text) or (order and (sentence.origin != "text" or not order[1])))


def _strength(statement: Statement, near: bool, directly: bool, timeline: Timeline) -> int:
    """From 0 to 3. `near` and `directly` say how closely the sentence follows a verdict."""
    sentence, tags, claims = statement.sentence, statement.tagged.tags, statement.claims
    judges = bool(claims.best or claims.beats or claims.faulted or claims.orphan)
    named = statement.tagged.named()
    early = sentence.cell < timeline.start or any(
        timeline.too_early(f, sentence.cell) for f in named
    )
    if sentence.text.endswith("?") or (early and not claims.best and not (near and not named)):
        return 0
    if not claims.best and describes_work(sentence):
        return 0
    text = fold(sentence.text)
    concluding = sentence.origin == "text" and sentence.cell >= timeline.end
    about_models = named or re.search(r"\bmodels?\b", text)
    if not (near or (about_models and judges) or (named and concluding)):
        return 0
    cause, mechanism = _CAUSE.search(text), _MECHANISM.search(text)
    if cause and (mechanism or _substance(text[cause.end() :])):
        return 3
    about_it = bool(re.match("[pM]", tags))
    if sentence.origin != "text" and not (judges or about_it):
        return 0
    if mechanism and len(text.split()) >= (5 if sentence.heading else 3):
        return 2
    if not near or not (directly or about_it) or re.match(r"(?:i|we) (?!think|believe|sus)", text):
        return 0
    # With no telltale word, a reason is whatever says more about a model than its result.
    start = mentions(text)[0].start if judges and named else 0
    needed = 6 if judges else 3 if named and directly else 4
    return int(len(_substance(text[start:])) >= needed)


def _substance(folded: str) -> set[str]:
    """The words that are neither a model's name nor part of reporting a result."""
    for mention in reversed(mentions(folded)):
        folded = folded[: mention.start] + folded[mention.end :]
    return {word for word in re.findall(r"[a-z]+", folded) if not _RESULT_WORD.fullmatch(word)}
