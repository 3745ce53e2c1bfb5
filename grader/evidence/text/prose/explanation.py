"""Whether the student says why a model did as it did. How well is for the instructor to judge."""

import re

from grader.evidence.text.prose.filler import PLATITUDE, is_filler
from grader.evidence.text.prose.names import MODEL, Timeline, fold, models_in
from grader.evidence.text.prose.verdict import ParsedSentence
from grader.evidence.text.sentences import Sentence

MIN_WORDS_IN_A_REMARK = 4
"""Words of substance in a reason without "because": fewer fit in a mere report of scores."""
MIN_WORDS_IN_A_CAUSE = 3
"""Words of substance before "so the forest wins"."""
MIN_WORDS_BESIDE_A_VERDICT = 6
"""Words of substance in such a reason within a verdict, or in a sentence that is only near one."""

_CAUSE = re.compile(
    r"\b(?:be?c[aou]{1,3}se|cause|cuz|since|due to|thanks to|owing to|reasons?|why|"
    r"as (?:it|they|the|each)|"
    r"(?:this|that|which) explains|explained by|attribut\w+|comes? (?:down to|from)|stems? from|"
    r"given (?:that|its|the)|"
    r"(?:allow|enabl|let|help)\w{0,3} (?:it|them)|by \w+ing|ability to|able to)\b"
)
# What stands before it is the cause.
_SO = re.compile(r", (?:and )?(?:so|hence|therefore|thus) (?:the )?@")
_WHY = re.compile(r"\bwhy\b.*\?$|^(?:why|reasons?|explanation)\W*$")
_THAT_IS_WHY = re.compile(r"th(?:at|is)(?: is|'s| explains) why|for th(?:at|is) reason")
_NO_IDEA = re.compile(r"(?:not sure|n't (?:really )?know|do not know|no idea) (?:why|what)")
# "Because banana": one word is no clause.
_NO_CLAUSE = re.compile(r"\b(?:because|since) (\w+)(?:\W+\1)*\W*$")
_MECHANISM = re.compile(
    r"\b(?:non ?linear\w*|linear(?:ly|ity| relation\w*| boundar\w+)|interact\w*|"
    r"(?:not|isn.t|data is(?: \w+)?) (?:linear|a line)|bagging(?! cla| reg)|"
    r"(?:over|under) ?fit\w*|generali[sz]\w+|captur\w+|ensembl\w+|averag(?:es|ing)|memori[sz]\w+|"
    r"(?:reduc|lower|high|less|cut)\w* (?:the |its )?(?:variance|bias)|bootstrap\w*|"
    r"flexib\w+|complex\w*|straight|curv(?:ed|es|ature)|outliers?|nois[ey]|robust|"
    r"bends?|sensitiv\w+ to|assum(?:es?|ptions?)|"
    r"separa\w+|boundar\w+|margin between|hyperplane|dimension\w*|thresholds?|patterns?|"
    r"relationships?|skew\w*|jumps?|splits|split on|(?:can|to) (?:split|group)|it groups|"
    r"combin(?:es|ing)|handl(?:es?|ing)|unscaled|additive|bias (?:and )?variance|"
    r"(?:few|so many) (?:rows|samples|features)|small data\w*|too (?:simple|rigid|deep|shallow)|"
    r"(?:many|multiple|several|lots of|hundreds of) (?:\w+ )?trees|"
    r"cop(?:es?|ing) with|spherical|density|"
    r"kernel (?:trick|can|lets|allows|helps|maps|finds|fits|suits))\b"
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
    r"limit|add|assum|extract|stor|perform|return|sort|find|select|choos|convert|encod|handl|show|"
    r"display)(?:e|y|([ty]?ing))? "
)
# What the model is good for, what to do next, or a signature.
_USE = re.compile(
    r"\b(?:(?:can|could|will|may) (?:\w+ )?be (?:used|applied)|deploy\w*|with more time|"
    r"(?:it|this|model) (?:can|could|will|may) (?:help|predict)|submitted by|"
    r"(?:i|we) (?:would|could) (?:also )?(?:tune|try|collect|add|like))\b"
)
# The name of the data or of the target, where a score is reported.
_SCOPE = re.compile(
    r"\b(?:on|for) th(?:e|is) (?:\w+ ){1,3}data ?set|(?<=% of the )varia\w+ (?:in|of) (?:the )?\w+"
    r"(?: \w+(?=\W*$))?|\bfor (?:predict|estimat)ing(?: \w+){1,3}\W*$|coefficient of"
    r"|\bto the (?:real|actual|true) \w+"
)
# The words of a verdict or a score, which explain nothing however they are arranged.
_RESULT_WORD = re.compile(
    r"(?:accura|scor|error|metric|valu|result|perform|model|algorithm|regress|classif|predict|test|"
    r"train|valid|cross|high|low|small|larg|great|best|better|good|wors|least|less|most|more|"
    r"squar|absolut|mean|root|precis|recall|rmse|differ|compar|achiev|obtain|giv|gave|show|"
    r"other|among|overall|close|data|evaluat|select|cho+s|consider|conclu|winn|outperform|beat|"
    r"percent|average|maxim|minim|final|clear|there|thus|hence|abov|below|table|chart|about|around|"
    r"approx|respect|term|base|follow|second|third|three|four|number|suit|prove|emerg|reach|"
    r"varia[nt][ci]|expla|well|work|tuning|tuned|hyper|param|before|after|improv|indicat|"
    r"consequent|summary|random|decision|machine|gradient|reason|because|since|problem|task)\w*|"
    r"\w{1,2}|the|and|but|for|its|has|had|was|are|all|not|our|can|did|got|won|mae|mse|top|far|out|"
    r"class(?:es)?|dollars?|roughly|points?|lies?|diagonal|mistakes?|remaining|determination|zero|reliabl\w|choice|actual|true|near\w*|fewe\w+|bigg\w+|seen|seems?|figures?|plots?|graphs?|means?|wise|"
    r"any|use|fit|who|how|why|you|see|per|two|get|one|acc|made|make|makes|unseen|"
    r"than|that|this|with|which|have|from|also|both|they|their|them|these|those|were|while|"
    r"very|much|only|just|when|what|will|would|here|rest|ones?|each|every|being|been|does|into|"
    r"over|same|such|some|came|comes?|wins|think|really|simply|having|held|sets?|answer|your"
)


def find_reasons(
    parsed: list[ParsedSentence], verdict_cell: int | None, timeline: Timeline
) -> list[Sentence]:
    """The sentences that give a reason: those in the verdict's cell first, then the clearest."""
    near = {one.sentence.cell for one in parsed if one.claims}
    if verdict_cell:
        near.update(range(verdict_cell, verdict_cell + 3))
        near.update(range(max(verdict_cell - 2, timeline.end + 1), verdict_cell))
    found = []
    for previous, one, after in zip([None, *parsed], parsed, [*parsed[1:], None], strict=False):
        cell = one.sentence.cell
        if _is_about_results(one, cell in near, timeline):
            is_asked = previous and (previous.claims or _WHY.search(previous.marked))
            is_cited = after and after.claims and _THAT_IS_WHY.match(after.marked)
            follows_claim = bool(one.claims or is_asked or is_cited)
            if clarity := _clarity(one, cell in near, follows_claim):
                found.append((cell == verdict_cell, clarity, one.sentence))
    return [reason for *_, reason in sorted(found, key=lambda each: each[:2], reverse=True)]


def gives_cause(marked: str) -> bool:
    return bool(_CAUSE.search(marked))


def names_mechanism(marked: str) -> bool:
    """Whether the text has a word for how a model works, such as "overfit"."""
    return bool(_MECHANISM.search(marked))


def is_empty(one: ParsedSentence) -> bool:
    """Whether a sentence is filler. One that names a winner or says how a model works is not."""
    return not one.claims and is_filler(one.marked) and not names_mechanism(one.marked)


def describes_work(sentence: Sentence) -> bool:
    """Whether this is a plan, an instruction or a label for code: "Now scale the features"."""
    text = fold(sentence.text)
    order = _ORDER.match(text)
    if sentence.heading and re.match(r"\w+ing (?:the|an?|our|my) ", text):
        return True
    return bool(_PLAN.match(text) or (order and (sentence.origin != "text" or not order[1])))


def _is_about_results(one: ParsedSentence, near_claim: bool, timeline: Timeline) -> bool:
    sentence, named = one.sentence, models_in(one.marked)
    if one.claims:
        return True
    if sentence.text.endswith("?") or describes_work(sentence) or is_empty(one):
        return False
    if any(timeline.too_early(family, sentence.cell) for family in named):
        return False
    judges = any(clause.praises or clause.blames for clause in one.clauses)
    concludes = sentence.origin == "text" and sentence.cell >= timeline.end
    if named:
        return near_claim or judges or concludes
    return near_claim or (judges and "model" in one.marked and sentence.cell >= timeline.start)


def _clarity(one: ParsedSentence, near_claim: bool, follows_claim: bool) -> int:
    """How clearly a sentence gives a reason: 3 a cause, 2 a mechanism, 1 a remark, 0 not at all."""
    sentence, text = one.sentence, one.marked
    cause, mechanism = _CAUSE.search(text), _MECHANISM.search(fold(sentence.text))
    reason = text[cause.end() :] if cause and not _NO_CLAUSE.search(text) else ""
    if not mechanism and (re.search(PLATITUDE, reason) or _NO_IDEA.search(text)):
        return 0
    if cause and (mechanism or _substance(reason)):
        return 3
    if (
        one.claims
        and (so := _SO.search(text))
        and _substance(text[: so.start()]) >= MIN_WORDS_IN_A_CAUSE
    ):
        return 2
    about_a_model = bool(re.match(r"(?:the |an? )?(?:@|(?:it|its|this|that|they)\b)", text))
    if sentence.origin != "text" and not (one.claims or about_a_model):
        return 0
    is_note = re.match(rf"{MODEL}(?::| \w+\.)", text)  # "Tree: overfits", "Trees overfit."
    if mechanism and len(text.split()) >= (5 if sentence.heading else 2 if is_note else 3):
        return 2
    about_the_author = re.match(r"(?:i|we) (?!think|believe|suspect)", text)
    if not near_claim or about_the_author or _USE.search(text):
        return 0
    if not (follows_claim or about_a_model):
        return int(not sentence.heading and _substance(text) >= MIN_WORDS_BESIDE_A_VERDICT)
    if one.claims:
        if _substance(text[max(text.find("@"), 0) :]) >= MIN_WORDS_BESIDE_A_VERDICT:
            return 1
        text = text.partition(";")[2]  # What follows is a sentence of its own.
    return int(_substance(text) + ("@" in text and follows_claim) >= MIN_WORDS_IN_A_REMARK)


def _substance(marked: str) -> int:
    """The number of different words that neither name a model nor report a result."""
    words = set(re.findall(r"[a-z]+", re.sub(MODEL, "", _SCOPE.sub("", marked))))
    return sum(not _RESULT_WORD.fullmatch(word) for word in words)
