"""The wordings by which a clause calls a model best, and those that cast doubt on it.

Patterns see a clause as `clauses.py` leaves it: "The Random Forest model clearly did best!"
arrives as `@forest did best`. A wording that is not here goes to review, which is always safe.
Add one only if it can mean nothing else.
"""

import re
from enum import IntEnum
from typing import NamedTuple

from grader.evidence.text.prose.names import MODEL


class Strength(IntEnum):
    """How plainly a claim names the winner."""

    BETTER = 1
    CHOSEN = 2
    TOP_SCORE = 3
    BEST = 4


class VerdictPattern(NamedTuple):
    """One way to favour a model. `regex` has the group `winner`, and may have `loser`."""

    name: str
    example: str
    """A sentence that favours the forest, which a test reads."""
    strength: Strength
    regex: str


def any_of(*wordings: str) -> str:
    return rf"\b(?:{'|'.join(wordings)})\b"


SCORE = any_of(
    r"r ?[2²]|r ?squared?|acc?ura\w+|scores?|f ?1", r"precision|recall|auc|success|variance"
)
ERROR = any_of(r"errors?|r?msl?e|map?e|(?:log)?loss|mistakes|misclassifications")
BEST = any_of(
    r"best|winner|champion|wins|won(?!')|strongest|on top(?! of)|(?:out on|at) top|top perform\w+",
    r"(?:for|in|takes|took) (?:first place|top spot)|t(?:akes|ook) lead",
    r"(?:comes?|came|finish\w+|rank\w*) first|(?:comes?|came) out ahead|t(?:akes|ook) crown",
    r"(?<=is )(?:way to go|right(?= choice| for this)|to use$)|leads(?= on all| in all|$)",
    r"top(?:s|ped) (?:list|table)|^top(?= is| was)|(?<=is )top$",
    r"(?<=is )(?:optimal(?=$| choice| for this)|ahead(?= on|$)|hard to beat)",
    r"most (?:accurate\w*|suitable|effective|successful|appropriate|reliable|promising)",
)
TOP_SCORE = any_of(
    rf"(?:best|highest|greatest|biggest|most|top|maximum) (?:(?!with )\w+ ){{0,2}}?{SCORE}",
    r"(?<=scor(?:es|ed) )highest",
    rf"(?:best|lowest|least|smallest|fewest|minimum) (?:\w+ ){{0,3}}?{ERROR}",
)
BETTER = any_of(
    r"better|superior|more accurate\w*|beats?|tops|outshines",
    r"outperform(?:s|ed)?(?! by)|surpass(?:es|ed)(?! by)|dominate[sd](?! by)|edge[sd] out(?! by)",
    rf"higher (?:\w+ )?{SCORE}|(?:lower|less) (?:\w+ )?{ERROR}",
)
WORSE = any_of(r"worse than|(?:outperformed|beaten) by|los(?:es|t) to")
CHOOSE = any_of(
    r"choose|chose|select(?:ed)?|pick(?:ed)?|recommend|prefer",
    r"(?:go|going|went) (?:(?:ahead )?with|for)",
)
CHOICE = any_of(
    r"chosen|selected|recommended|preferred|should be used|pick(?=$| :)|choice(?=$| :)|final$",
    r"of choice$",
)

_WINNER, _LOSER = rf"(?P<winner>{MODEL})", rf"(?P<loser>{MODEL})"
_WORDS = r"(?: [^\s@]+){0,12}?"
_ALL = any_of(r"all|(?:any )?others?|remaining|rest|every\w*")
# Only these may stand between a model and its praise, so "is close to the best" is not read.
_LINK = any_of(
    r"is|was|are|were|be|been|being|has|have|had|did|does|would|to|as|for|with|one|us|s|came",
    r"(?:perform|work|fit|generali[sz]|predict|explain|achiev|giv|show|provid|produc|yield|obtain)\w*",
    r"gave|got|made|makes|seems|appears|prove[sd]|emerge[sd]|turn(?:s|ed) out|considered|tied|data",
    r"(?<=predicts )\w+|comes?|tie|having|me|results|job|looks?|sits|(?<=comes )out|(?<=came )out",
    r"attain(?:s|ed)|reach(?:es|ed)|gets|end(?:s|ed) up|that|finishe[sd]",
    r"doing|(?:demonstrat|deliver|exhibit|offer)\w*|scor(?:es|ed)|st(?:ands|ood) out|remains",
)
_SUBJECT = rf"{_WINNER}(?: with(?: \w+){{1,3}}?)?(?: {_LINK}| [:(=|]){{0,5}}"
# A number or a verb after the name makes it one model's own best: "best score with SVR: 0.8".
_NAMED_AFTER = (
    rf"{_WORDS} (?:is|was|be|:|=|\(|by|with|from|using|to|(?<=best )selected) {_WINNER}"
    r"(?![\w+]| (?:is|was|[:=](?! [a-z]+ [a-z,]+ [a-z])))"
)

PATTERNS = (
    VerdictPattern(
        "nothing beats it",
        "No other model did better than the forest.",
        Strength.BEST,
        rf"^(?:nothing|none|no)(?: of| others?| did| was| is){{0,3}} "
        rf"(?:{BETTER}(?: than)?|(?:comes|came) close to) {_WINNER}$",
    ),
    VerdictPattern(
        "has the top score",
        "The forest has the lowest RMSE.",
        Strength.TOP_SCORE,
        rf"{_SUBJECT} {TOP_SCORE}",
    ),
    VerdictPattern(
        "is best",
        "The random forest performed best.",
        Strength.BEST,
        rf"{_SUBJECT} {BEST}",
    ),
    VerdictPattern(
        "the top score is its",
        "The highest R2 was achieved by the forest.",
        Strength.TOP_SCORE,
        rf"^[^@]*{TOP_SCORE}{_NAMED_AFTER}",
    ),
    VerdictPattern(
        "the best is",
        "Best model: Random Forest",
        Strength.BEST,
        rf"^[^@]*(?:{BEST}|^better){_NAMED_AFTER}",
    ),
    VerdictPattern(
        "beats all",
        "The forest outperforms all the other models.",
        Strength.BEST,
        rf"{_SUBJECT} {BETTER}(?: and {BETTER})?(?: \w+)?(?: than| to)? {_ALL}",
    ),
    VerdictPattern(
        "beats another",
        "The forest did better than SVR.",
        Strength.BETTER,
        rf"{_SUBJECT} {BETTER}(?:(?: \w+)?(?: than| to)? {_LOSER}|(?: \w+)?$)",
    ),
    VerdictPattern(
        "another loses to it",
        "SVR was beaten by the forest.",
        Strength.BETTER,
        rf"{_LOSER}(?: {_LINK}| all){{0,3}} {WORSE} {_WINNER}",
    ),
    VerdictPattern(
        "we choose it",
        "I would recommend the random forest.",
        Strength.CHOSEN,
        rf"(?:\b(?:i|we)(?:'\w+| {_LINK}| will| going){{0,3}} {CHOOSE}"
        rf"|^(?:so|therefore|hence) (?:i|we) will use|(?:final|choice|pick) (?:is|:)"
        rf"|vote goes to) {_WINNER}",
    ),
    VerdictPattern(
        "is chosen",
        "The forest was selected as the final model.",
        Strength.CHOSEN,
        rf"{_SUBJECT} {CHOICE}",
    ),
)

_THE_TASK = any_of(
    SCORE,
    ERROR,
    r"predict\w*|data\w*|task|problem|test\w*|this|these|held|valid\w*",
    r"estimat\w*|detect\w*|diagnos\w*|forecast\w*|metrics?|measures",
    r"(?<=in )(?:notebook|run|experiments?|case|comparison|analysis)$",
)
DOUBTS = {
    "a guess": any_of(
        r"(?<!as )(?<!as i )(?:expect|hop[ei]|anticipat|assum|hypothes|suspect)\w*|guess\w*|bet",
        r"thought|supposed|might|may|maybe|perhaps|could|would have|will be",
        r"should (?!be used)\w+",
        r"want\w*|wish\w*|imagin\w+|(?:would|may) think|(?<!no )(?<!without )doubt",
        r"(?:i|we) predict\w*|let'?s|whether|to (?:see|find|check)|seemed|looked|myth|wrong",
        r"(?<!with )only",
    ),
    "a condition": any_of(
        r"(?:if|when)(?! (?:we|i) (?:look at|compare))(?! compar| test| evaluat)",
        r"unless|once|until|without(?! doubt| question)",
        r"at first|initially|so far|before(?! and after)|with more|(?:best|better) after",
    ),
    "hearsay": any_of(
        r"usually|typically|generally|often|sometimes|tends?|in general|in theory|known",
        r"(?<!we can )say|says|said|claims?|told",
        rf"according to (?!result|table|metric|evaluat|test|chart|above|{SCORE}|{ERROR})\w+",
        r"literature|textbook|lecture\w*|papers?|people|friend",
    ),
    "another quality": any_of(
        r"interpret\w*|explainab\w+|(?:to|for|at) explain\w*|speed|fast\w*|time|simplicity",
        r"(?<!after )train(?:ing)?(?!.* test)|baseline|alternative|rival|starting",
    ),
    "a part of the field": any_of(
        r"(?:one of|among) (?:best|highest|lowest|most)|(?<!than )remaining|otherwise",
        r"worst to best",
        r"(?:best|better) (?:\w+ )?(?:of|among) (?:rest|simple\w*|two|those|weak\w*|bad)|of two",
        r"best suited to|among (?:\w+ )?kernels",
        r"apart from|except|excluding|ignoring|besides|aside|other than",
        r"(?:after|behind|next to)(?= @)|runner up to",
        rf"(?:best|better|choice|errors?) (?:for|on|at|in)(?!(?: \S+){{0,3}} {_THE_TASK})",
    ),
}
"""Words that keep a clause, and the clauses joined to it, from being a verdict."""

PLAINLY_BEST = (
    r"scor(?:es|ed) highest$|"
    r"(?:best|highest) (?:test )?(?:r ?[2²]|r ?squared?|accuracy|score)(?: score)?"
    r"(?:$| [(:=\d]| (?:of \d|with|and|on test|(?:of|among) (?:all|four|three)))|"
    rf"{BEST}(?: perform\w+| results?| predictions| numbers| choice| fit| one)?"
    rf"(?:$| (?:with|is|was|:|by \w+ margin|c[ao]mes? from"
    r"|(?:of|among) (?:all|four|three))"
    rf"| (?:\S+ ){{1,3}}{_THE_TASK})"
    rf"|{BETTER}(?: than| to)?(?: {_ALL})+(?: two| three| four| five)?$"
)
"""Praise that no further words narrow, as they do in "the best example of overfitting"."""

NEGATION = any_of(
    r"not(?! only| surprising)|never|neither|nor|cannot|hardly|\w+n't|no longer|no ?(?:body|one)"
)
_OWN_BEST_SCORE = rf"^(?:{MODEL} (?:: )?)?best (?:\w+ )?{SCORE}(?: (?:for|of) {MODEL})? [:=] \d+"
SETTING = f"{_OWN_BEST_SCORE}|" + any_of(
    r"best (?:\w+ )?(?:hyper ?)?(?:param\w*|settings?|estimator|depth|alpha|k"
    r"|c|kernel|split|features?|predictors?|threshold|line|hyperplane|values?|fit line)",
    r"of best fit|(?:its|their|s) (?:best|highest|lowest|smallest)|best(?= @)",
    r"^\w+ing (?:\S+ ){1,8}to (?:achieve|get|obtain|reach) (?:higher|better|best|lower)",
)
"""Praise for one model's best setting, own best score or tuning, which compares no models."""

PRAISE = any_of(
    BEST,
    BETTER,
    CHOOSE,
    CHOICE,
    r"highest|lowest|winning|top|first place|champion|ahead|edge|lead(?!s? to)s?|favou?r\w*|lean",
    r"choice|ideal|optimal|unbeat\w+|stronger|go for|opt\w* for|deploy|st(?:and|ood)s? out|rank\w*",
    r"(?:conclusion|verdict|answer|final)(?= (?:: )?@)",
)
"""Words that may favour a model. Where no pattern reads them, a person has to."""

BLAME = any_of(
    r"wors[et]|weak\w*|poor\w*|bad\w*|fail\w*|struggl\w+|(?:over|under) ?fit\w*|miss\w*|behind",
    r"middle|slow\w*|second|last|lag(?:s|ged)|trail\w*",
    rf"(?:highest|largest) (?:\w+ )?{ERROR}|lowest (?:\w+ )?{SCORE}",
)


def has(wording: str, text: str) -> bool:
    return re.search(wording, text) is not None
