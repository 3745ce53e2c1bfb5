"""A notebook's discussion, read into one record."""

from pydantic import BaseModel

from grader.evidence.text.prose import patterns
from grader.evidence.text.prose.clauses import simplified
from grader.evidence.text.prose.explanation import describes_work, find_reasons, is_empty
from grader.evidence.text.prose.findings import own_prose
from grader.evidence.text.prose.language import is_foreign
from grader.evidence.text.prose.names import MODEL, Timeline, models_in
from grader.evidence.text.prose.patterns import has
from grader.evidence.text.prose.verdict import (
    PAST_OR_MEASURED,
    ParsedSentence,
    find_verdict,
    parse_sentences,
)
from grader.evidence.text.sentences import Sentence
from grader.intake.notebook import Cell

MAX_QUOTE = 300
MAX_KEPT = 3000
"""Characters of the reasons, in which a rubric's ideas are sought."""
MIN_WORDS_IN_A_STATEMENT = 3
"""Fewer words, a model's name counting as one, are a label."""
MAX_WORDS_IN_A_TITLE = 6
"""A longer heading is prose in large type."""
_SCORED = r"\d\.\d|\d%|\b(?:last|latter|first|former)\b"


class Prose(BaseModel, frozen=True):
    """What a notebook's discussion says, as far as that is sure."""

    winner: str | None = None
    """The family that the text calls best, or `other`."""
    also_named: list[str] = []
    """Other families that it may favour: in a tie, by another metric, or in a later remark."""
    winner_cell: int | None = None
    winner_quote: str = ""
    winner_computed: bool = False
    """Code printed the verdict from the scores. One that the student wrote comes first."""
    explained: bool = False
    explanation_cell: int | None = None
    explanation_quote: str = ""
    reasons: str = ""
    """The sentences that give a reason, and the rest of the clearest one's cell."""
    unclear: bool = False
    """There is a discussion, but it is in another language or its verdict cannot be made out."""
    cells: list[int] = []
    """The cells of the student's own discussion."""


def read_prose(cells: list[Cell], sentences: list[Sentence]) -> Prose:
    """Read the sentences of cells that hold this run's outputs."""
    timeline = Timeline.of(cells)
    typed = [s for s in sentences if not s.computed]
    printed = [s for s in sentences if s.computed and has(patterns.PRAISE, s.text.lower())]
    written = parse_sentences(typed, timeline)
    foreign = [one for one in written if _is_foreign_discussion(one, timeline)]
    computed = parse_sentences(printed, timeline)
    unread = [one for one in written + computed if _may_hold_verdict(one, timeline)]

    own = find_verdict(written, timeline)
    verdict = own or find_verdict(computed, timeline)
    if verdict and any(
        one.sentence.cell >= verdict.sentence.cell and "@" in one.marked for one in foreign
    ):
        verdict = None
    cell = verdict.sentence.cell if verdict else None
    worded = [one for one in computed if not one.sentence.displayed]
    reasons = find_reasons(written, cell, timeline) or find_reasons(worded, cell, timeline)
    reason = reasons[0] if reasons else None
    if reason:
        reasons += own_prose(s for s in sentences if s.cell == reason.cell)
    places = {one.sentence.cell for one in unread + foreign} | {cell, reason and reason.cell}
    return Prose(
        winner=verdict.winner if verdict else None,
        also_named=verdict.also_named if verdict else [],
        winner_cell=cell,
        winner_quote=verdict.sentence.text[:MAX_QUOTE] if verdict else "",
        winner_computed=verdict is not None and own is None,
        explained=reason is not None,
        explanation_cell=reason.cell if reason else None,
        explanation_quote=reason.text[:MAX_QUOTE] if reason else "",
        reasons="\n".join(dict.fromkeys(each.text for each in reasons))[:MAX_KEPT],
        unclear=bool(foreign and not (own and reason)) or bool(not verdict and unread + foreign),
        cells=sorted(place for place in places if isinstance(place, int)),
    )


def _is_foreign_discussion(one: ParsedSentence, timeline: Timeline) -> bool:
    sentence, cell = one.sentence, one.sentence.cell
    if cell < timeline.start or not timeline.can_compare(cell) or sentence.text.endswith("?"):
        return False
    tried = any(not timeline.too_early(family, cell) for family in models_in(one.marked))
    if sentence.origin == "text":
        placed = tried or (cell >= timeline.end and _is_statement(one))
    else:
        placed = tried and cell > timeline.end and cell not in timeline.built
    return placed and not one.claims and is_foreign(sentence.text)


def _may_hold_verdict(one: ParsedSentence, timeline: Timeline) -> bool:
    """Whether a person might find a verdict here, so that "there is none" would be a guess."""
    sentence, cell = one.sentence, one.sentence.cell
    if one.claims:
        return True
    if sentence.text.endswith("?") or is_empty(one):
        return False
    praises = any(clause.praises for clause in one.clauses)
    heads_its_code = set(models_in(one.marked)) & set(timeline.built.get(cell + 1, ()))
    if praises and sentence.heading and heads_its_code and cell > timeline.start:
        return True
    if cell < timeline.start or not timeline.can_compare(cell):
        summary = sentence.origin == "text" and has(PAST_OR_MEASURED, sentence.text)
        return summary and any(clause.praises and clause.models for clause in one.clauses)
    concludes = sentence.origin == "text" and cell > max(timeline.end, 1)  # Not a title.
    if sentence.style == "picture":
        return concludes
    tried = any(not timeline.too_early(family, cell) for family in models_in(one.marked))
    if tried and praises:
        return True
    if not praises and _only_lists_models(one.marked):
        return False
    # "The ensemble" may be any of several families.
    tried = tried or has(r"\bthe ensemble\b", one.marked)
    only_blames = len(one.clauses) == 1 and one.clauses[0].blames and " than " not in one.marked
    only_blames = only_blames and one.marked.count("@") == 1
    if only_blames or describes_work(sentence) or not _is_statement(one):
        return False
    # A name alone is an answer if it ends like a sentence, and otherwise a label for code.
    is_label = len(simplified(one.marked).split()) < MIN_WORDS_IN_A_STATEMENT
    if is_label and not (
        sentence.text.endswith((".", "!")) or (praises and sentence.style == "item")
    ):
        return False
    measures = tried and has(rf"{patterns.SCORE}|{patterns.ERROR}", one.marked)
    return sentence.origin == "text" and (praises or (tried and concludes) or measures)


def _only_lists_models(marked: str) -> bool:
    """Whether a sentence only says which models were tried."""
    tells = has(r"^(?:i|we) (?:have )?(?:used|tried|trained|built|compared|applied)\b", marked)
    return (
        tells and has(rf"(?:{MODEL},? ){{2}}and {MODEL}[^@]*$", marked) and not has(_SCORED, marked)
    )


def _is_statement(one: ParsedSentence) -> bool:
    return not one.sentence.heading or len(one.marked.split()) > MAX_WORDS_IN_A_TITLE
