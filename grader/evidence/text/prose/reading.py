"""A notebook's discussion, read into one record."""

import re
from itertools import pairwise

from pydantic import BaseModel

from grader.evidence.text.prose.explanation import describes_work, find_explanation, gives_mechanism
from grader.evidence.text.prose.language import is_foreign
from grader.evidence.text.prose.names import families
from grader.evidence.text.prose.tags import Tagged, tag
from grader.evidence.text.prose.timeline import Timeline
from grader.evidence.text.prose.verdict import Statement, add_claims, find_verdict
from grader.evidence.text.sentences import Sentence, string_literals
from grader.intake.notebook import Cell

_QUOTE = 300
_MAY_JUDGE = re.compile(r"best|winn|wins|won|highest|lowest|perform|better|beat|top |most ", re.I)


class Prose(BaseModel):
    winner: str | None = None
    """The family that the text calls best, or `other`."""
    also_named: list[str] = []
    """Others called best too: in a tie, by another metric, or before a change of mind."""
    winner_cell: int | None = None
    winner_quote: str = ""
    winner_computed: bool = False
    """Printed by code from the scores. A verdict that the student wrote always comes first."""
    explained: bool = False
    explanation_cell: int | None = None
    explanation_quote: str = ""
    unclear: bool = False
    """There is a discussion, but it is in another language or its verdict cannot be made out."""
    cells: list[int] = []
    """Where the student's own discussion is."""


def read_prose(cells: list[Cell], sentences: list[Sentence]) -> Prose:
    """Read cells with this run's outputs, ignoring the sentences of starter and handout."""
    timeline = Timeline.of(cells)
    written, computed, foreign = _sort(cells, sentences, timeline)
    add_claims(written, timeline)
    add_claims(computed, timeline)
    own = [s for s in written if not s.sentence.given]
    verdict = find_verdict(own)
    shown = verdict or find_verdict(computed)
    explanation = find_explanation(own, shown.statement if shown else None, timeline)
    discussion = _discussion(own, timeline)

    prose = Prose()
    places = {s.sentence.cell for s in discussion} | {sentence.cell for sentence in foreign}
    if shown:
        prose.winner, *prose.also_named = shown.families
        prose.winner_cell = shown.statement.sentence.cell
        prose.winner_quote = shown.statement.sentence.text[:_QUOTE]
        prose.winner_computed = verdict is None
        places.add(prose.winner_cell)
    if explanation:
        prose.explained = True
        prose.explanation_cell = explanation.sentence.cell
        prose.explanation_quote = explanation.sentence.text[:_QUOTE]
        places.add(prose.explanation_cell)
    unread = bool(foreign) and not (verdict and explanation)
    hidden = _may_hold_verdict(discussion, timeline) or _corrects_a_guess(own, timeline)
    prose.unclear = unread or (not shown and hidden)
    prose.cells = sorted(places)
    return prose


def _sort(
    cells: list[Cell], sentences: list[Sentence], timeline: Timeline
) -> tuple[list[Statement], list[Statement], list[Sentence]]:
    """What was written in English, what code put together, and discussion in other languages."""
    sources = {cell.number: cell.source for cell in cells}
    typed: dict[int, _Typed] = {}
    written: list[Statement] = []
    computed: list[Statement] = []
    foreign: list[Sentence] = []
    for sentence in sentences:
        into = written
        if sentence.origin == "printed":
            if sentence.cell < timeline.start:
                continue
            if sentence.cell not in typed:
                typed[sentence.cell] = _Typed(sources[sentence.cell], timeline.lr)
            if not typed[sentence.cell].holds(sentence.text):
                if not _MAY_JUDGE.search(sentence.text):
                    continue
                into = computed
        elif sentence.cell < timeline.start and not families(sentence.text):
            into.append(Statement(sentence, Tagged("w", {})))
            continue
        if not is_foreign(sentence.text):
            into.append(Statement(sentence, tag(sentence.text, timeline.lr)))
        elif _may_be_discussion(sentence, timeline):
            foreign.append(sentence)
    return written, computed, foreign


class _Typed:
    """The strings in a cell's code, to tell a sentence that was typed from one that was built."""

    def __init__(self, code: str, lr: str) -> None:
        self.lr = lr
        self.runs: set[tuple[str, ...]] = set()
        for literal in string_literals(code):
            self.runs |= _runs(re.sub(r"\{[^{}]*\}|\\n", " ", literal))

    def holds(self, text: str) -> bool:
        runs = _runs(text)
        typed = runs & self.runs
        if not typed or 2 * len(typed) < len(runs):
            return False
        # A name counts as typed only together with the words around it.
        names = set(families(text, self.lr))
        return names <= set(families(" ; ".join(" ".join(run) for run in typed), self.lr))


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W\d]+", text)
    return {tuple(words[i : i + 4]) for i in range(max(len(words) - 3, len(words) > 1))}


def _may_be_discussion(sentence: Sentence, timeline: Timeline) -> bool:
    if sentence.given or sentence.cell < timeline.start or not timeline.can_compare(sentence.cell):
        return False
    named = families(sentence.text)
    if sentence.origin == "text":
        concluding = sentence.cell >= timeline.end and (
            not sentence.heading or len(sentence.text) > 50
        )
        return concluding or any(not timeline.too_early(f, sentence.cell) for f in named)
    return bool(named) and sentence.cell > timeline.end and sentence.cell not in timeline.built


def _discussion(own: list[Statement], timeline: Timeline) -> list[Statement]:
    """The sentences that weigh up results."""
    found = []
    for statement in own:
        sentence, tags, claims = statement.sentence, statement.tagged.tags, statement.claims
        named = [f for f in statement.tagged.named() if not timeline.too_early(f, sentence.cell)]
        is_prose = sentence.origin == "text" and not (sentence.heading and len(tags) < 6)
        is_report = is_prose and not (re.match("w?[fh]", tags) or sentence.text.endswith("?"))
        is_report = is_report and not (describes_work(sentence) or tags.startswith("uM"))
        weighs = re.search("[GE#BSW+<>-]", tags) or gives_mechanism(sentence.text)
        remark = sentence.cell > timeline.end and len(tags) >= 3 and "u" not in tags
        unnamed = claims.orphan and len(tags) >= 3 and timeline.can_compare(sentence.cell)
        if (
            claims.best
            or claims.beats
            or (is_report and (unnamed or (named and (weighs or remark))))
        ):
            found.append(statement)
    return found


def _corrects_a_guess(own: list[Statement], timeline: Timeline) -> bool:
    """As in "I thought that SVR would win. The forest did."."""
    return any(
        guess.claims.dismissed
        and guess.sentence.cell == after.sentence.cell > timeline.end
        and set(after.tagged.named()) - {*guess.tagged.named(), *after.claims.faulted}
        for guess, after in pairwise(own)
    )


def _may_hold_verdict(discussion: list[Statement], timeline: Timeline) -> bool:
    """Some of it was not understood: more than faults found, guesses and a lone score."""
    unread = [
        s
        for s in discussion
        if not (s.claims.dismissed and len(s.tagged.named()) < 2)
        and (s.claims.orphan or s.claims.beats or set(s.tagged.named()) - set(s.claims.faulted))
    ]
    named = {family for s in unread for family in s.tagged.named()}
    return len(named) > 1 or any(
        s.claims.orphan or s.claims.beats or s.sentence.cell > timeline.end for s in unread
    )
