"""Sentences that could stand in any notebook, whatever its results."""

import re

from grader.evidence.text.prose import patterns
from grader.evidence.text.prose.names import models_in
from grader.evidence.text.prose.patterns import any_of, has

_WORK = r"(?:assignment|project|notebook|lab|exercise|homework|course|task|experience)"
_MANY = r"(?:several|various|different|multiple|many|some|a few|a (?:number|range|variety) of)"
_FIELD = r"(?:data science|data analysis|machine learning|artificial intelligence|ai|ml)"
PLATITUDE = any_of(
    # What was done, not what came of it.
    r"(?:we|i) (?:have |successfully ){0,2}(?:explored|tried|used|applied|studied|compared|built"
    rf"|trained|tested|implemented|evaluated|looked at|worked with) (?:{_MANY}|three|four|five)",
    rf"th(?:is|e) {_WORK} (?:was|is|has been|taught|helped|gave|covered|explored|demonstrat\w+)",
    r"(?:we|i) (?:have |really ){0,2}(?:learn(?:ed|t) (?:a lot|much|many|how|about|so)|enjoyed)",
    # No model is preferred.
    r"strengths? and (?:\w+ )?(?:weakness\w*|limit\w+)|pros and cons|advantages and disadvantages",
    r"(?:its|their) own (?:strengths|advantages|merits|benefits|place|uses)|no free lunch",
    r"depend(?:s|ing)? (?:\w+ )?(?:up)?on (?:\w+ ){0,2}"
    r"(?:context|situation|problem|use case|needs|goals?|application|requirements|factors)",
    r"no (?:single|one) (?:\w+ ){0,2}(?:is|fits|works)|one size fits all|it depends",
    r"some (?:\w+ ){1,3}better than others?",
    r"(?:valuable|useful|powerful|important|popular|essential|great) "
    r"(?:tools?|techniques?|skills?|insights?|experience|methods|algorithms|step)",
    # The field at large.
    rf"{_FIELD} (?:is|are|has|can|plays|helps|will)|iterative process|in today's|real world",
    r"it is (?:\w+ )?(?:important|essential|crucial) to (?!note)\w+",
    r"(?:further|more|future) (?:work|research|study|analysis) (?:is|could|may|would|can)",
    # Courtesies and placeholders.
    r"thanks? (?:you|for)|hope (?:you|this)|upvote|feel free|lorem ipsum|dolor\w*|consectetur",
)
_FIGURE = r"\d[.,]\d|\d ?%|\d\d"
_REPORT = any_of(r"(?:found|saw|shows?|showed|noticed|learn(?:ed|t)) that")
MAX_MODELS_SINGLED_OUT = 2


def is_filler(marked: str) -> bool:
    """Whether a marked sentence is a platitude, with no figure and no judgement of a model."""
    if not has(PLATITUDE, marked) or has(rf"{_FIGURE}|{_REPORT}", marked):
        return False
    rest = re.sub(PLATITUDE, "", marked)
    judges = has(rf"{patterns.PRAISE}|{patterns.BLAME}", rest)
    return not (judges and 0 < len(models_in(marked)) <= MAX_MODELS_SINGLED_OUT)
