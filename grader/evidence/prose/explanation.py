"""Whether the student says why a model did as it did. How well is for the instructor to judge."""

import re

from grader.evidence.prose.names import fold, mentions
from grader.evidence.prose.timeline import Timeline
from grader.evidence.prose.verdict import Statement

_CAUSE = re.compile(
    r"\b(?:be?c[aou]{1,3}se|cause|cuz|since|due to|thanks to|owing to|reasons?|why|as (?:it|they|the)|"
    r"explain(?:s|ed by)|attribut\w+|comes? (?:down to|from)|stems? from|given (?:that|its|the)|"
    r"(?:allow|enabl|let|help)\w{0,3} (?:it|them)|by \w+ing|ability to|able to)\b"
)
_MECHANISM = re.compile(
    r"\b(?:non ?linear\w*|linear(?:ly|ity| relation\w*| boundar\w+)|not linear|interact\w*|"
    r"(?:over|under) ?fit\w*|generali[sz]\w+|captur\w+|ensembl\w+|averag(?:es|ing)|memori[sz]\w+|"
    r"(?:reduc|lower|high|less|cut)\w* (?:the |its )?(?:variance|bias)|bagging|bootstrap\w*|"
    r"flexib\w+|complex\w*|straight|curv(?:ed|es|ature)|outliers?|nois[ey]|robust to|sensitiv\w+ to|"
    r"separa\w+|boundar\w+|margin between|hyperplane|dimension\w*|assumes?|thresholds?|patterns?|"
    r"relationships?|skew\w*|jumps?|splits|combin(?:es|ing)|handl(?:es?|ing)|unscaled|additive|"
    r"(?:many|multiple|several) (?:\w+ )?trees|too simple|cop(?:es?|ing) with|spherical|density)\b"
)
_PLAN = re.compile(
    r"(?:now|next|first|then|finally|so)?,? ?(?:let'?s|let us|(?:we|i)(?: will|'ll| ll| are going)|"
    r"(?:in )?(?:the )?future|further|to improve|todo|thanks? (?:you|for)|next steps?)\b"
)
_ABOUT_CODE = re.compile(
    r"(?:(?:train|fit|scal|plot|print|import|creat|defin|comput|calculat|evaluat|us|check|split|"
    r"tun|run|sav|load|get|set|make|build|predict|visuali[sz]|compar|appl|initiali[sz]|remov|drop|"
    r"limit|add|find|select|choos|convert|encod|handl|show|display)(?:e|y|t?ing|ying)?) "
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
    r"\w{1,3}|than|that|this|with|which|have|from|also|both|they|their|them|these|those|were|while|"
    r"very|much|only|just|when|what|will|would|here|rest|ones?|each|every|being|been|does|into|"
    r"over|same|such|some|came|comes?|wins|think|really|simply|having|held|sets?|answer|your"
)


def find_explanation(
    own: list[Statement], verdict: Statement | None, timeline: Timeline
) -> Statement | None:
    """The sentence that best shows an explanation, preferring the verdict's own cell."""
    cell = verdict.sentence.cell if verdict else 0
    judging = {s.sentence.cell for s in own if s.claims.best or s.claims.beats} | {cell}
    found = [
        (s.sentence.cell == cell, strength, s)
        for s in own
        if (strength := _strength(s, s.sentence.cell in judging, cell, timeline))
    ]
    return max(found, key=lambda candidate: candidate[:2])[2] if found else None


def gives_mechanism(text: str) -> bool:
    return bool(_MECHANISM.search(fold(text)))


def _strength(statement: Statement, beside_verdict: bool, verdict: int, timeline: Timeline) -> int:
    sentence, tags, claims = statement.sentence, statement.tagged.tags, statement.claims
    if sentence.text.endswith("?") or (sentence.cell < timeline.start and not beside_verdict):
        return 0
    text = fold(sentence.text)
    judges = bool(claims.best or claims.beats or claims.faulted or claims.orphan)
    cause = _CAUSE.search(text)
    if not claims.best and (_PLAN.match(text) or _ABOUT_CODE.match(text)):
        return 0
    if any(timeline.too_early(f, sentence.cell) for f in statement.tagged.named()) and not judges:
        return 0
    about_models = bool(re.search("[Mm]", tags) or re.search(r"\bmodels?\b", text))
    concluding = sentence.origin == "text" and sentence.cell >= timeline.end
    follows_verdict = concluding and verdict and 0 < sentence.cell - verdict <= 2
    if not (beside_verdict or follows_verdict or (about_models and (judges or concluding))):
        return 0
    substance = _substance(text)
    if cause and (_MECHANISM.search(text) or len(_substance(text[cause.end() :])) >= 2):
        return 3
    if sentence.origin == "comment" and not (judges or re.match("[pM]", tags)):
        return 0
    if (
        _MECHANISM.search(text)
        and len(text.split()) >= 4
        and (beside_verdict or len(substance) > 1)
    ):
        return 2
    near = beside_verdict or follows_verdict
    return int(bool(near) and len(substance) >= (4 if re.match("[pM]", tags) else 6))


def _substance(folded: str) -> set[str]:
    """The words that are neither a model's name nor part of reporting a result."""
    for mention in reversed(mentions(folded)):
        folded = folded[: mention.start] + folded[mention.end :]
    return {word for word in re.findall(r"[a-z]+", folded) if not _RESULT_WORD.fullmatch(word)}
