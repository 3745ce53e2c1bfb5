"""The model that a whole notebook calls best, from the claims of its sentences."""

import re
from dataclasses import dataclass, field

from grader.evidence.text.prose.claims import Claims, Force, claims_of
from grader.evidence.text.prose.tags import Tagged
from grader.evidence.text.prose.timeline import Timeline
from grader.evidence.text.sentences import Sentence

_REPORTED = re.compile(r"\b(?:was|were|won|had|did|gave|got|came|beat|\w{3,12}ed)\b|\d\.\d|\d%")
_TASK = re.compile(r"\b(?:find|search|select|choos|tun|determin|sav|print|get|plot)", re.IGNORECASE)
_INSTRUCTION = re.compile(r"(?:choose|select|pick|use)\b", re.IGNORECASE)
_BARE_ANSWER = re.compile(r"[wpvf:,]{0,3}(M(?:&M)?)(?:[,:(]?y.*|[,:]p.*|[,:(i][iwGE#:()&,]*)?")
_CORE = ("linear", "logistic", "tree", "forest", "svm")


@dataclass
class Statement:
    sentence: Sentence
    tagged: Tagged
    claims: Claims = field(default_factory=Claims)


@dataclass
class Verdict:
    families: list[str]
    """The winner first, then any others called best."""
    statement: Statement


def add_claims(statements: list[Statement], timeline: Timeline) -> None:
    """Read each of the student's sentences in the light of those before it."""
    topic: list[str] = []
    cell = 0
    for index, statement in enumerate(statements):
        sentence, tagged = statement.sentence, statement.tagged
        if sentence.cell != cell:
            topic = timeline.built.get(sentence.cell - 1) or (
                topic if sentence.cell - cell <= 2 else []
            )
            cell = sentence.cell
        if not sentence.given and not sentence.text.endswith("?"):
            statement.claims = claims_of(tagged, topic)
            _drop_premature(statement, timeline)
            if timeline.can_compare(cell) and (answer := _answer(statements, index, topic)):
                statement.claims.best.append(answer)
        subjects = [f for i, f in tagged.families.items() if tagged.tags[i] == "M"]
        won = statement.claims.best[-1][1] if statement.claims.best else []
        won = won or [better for better, _ in statement.claims.beats]
        topic = list(dict.fromkeys(won or subjects)) or topic


def _drop_premature(statement: Statement, timeline: Timeline) -> None:
    """Before a model has run, only a summary in the past tense can report on it."""
    sentence, claims = statement.sentence, statement.claims
    reported = not re.search("[fe]", statement.tagged.tags) and bool(
        _REPORTED.search(sentence.text)
    )

    def stands(force: Force, family: str) -> bool:
        early = timeline.too_early(family, sentence.cell)
        if force > Force.CHOSEN:
            return reported or not early
        introduces = timeline.first.get(family) == sentence.cell
        describes_code = sentence.origin != "text" and _INSTRUCTION.match(sentence.text)
        return timeline.can_compare(sentence.cell) and not (early or introduces or describes_code)

    claims.best = [(force, models) for force, models in claims.best if stands(force, models[0])]
    claims.beats = [pair for pair in claims.beats if stands(Force.BEST, pair[0])]


def _answer(
    statements: list[Statement], index: int, topic: list[str]
) -> tuple[Force, list[str]] | None:
    """A verdict made by layout: a name under a question, the top of a ranking, a marked row."""
    this = statements[index]
    sentence, tags = this.sentence, this.tagged.tags
    if this.claims.best or not index:
        return None
    previous = statements[index - 1]
    if this.claims.orphan and re.fullmatch("s?[BS][wGEis&S*]*", tags) and not sentence.heading:
        under_name = previous.sentence.cell == sentence.cell and previous.tagged.tags in ("M", "M:")
        return (Force.TOP_SCORE, topic) if under_name and sentence.origin == "text" else None
    if not this.tagged.families:
        return None
    if _is_marked_row(statements, index):
        return Force.CHOSEN, this.tagged.named()[:1]
    lead_in = [
        s for s in statements[max(0, index - 4) : index] if s.sentence.cell >= sentence.cell - 1
    ]
    while lead_in and not re.search("[BSRZM]", lead_in[-1].tagged.tags):
        lead_in.pop()
    if not lead_in:
        return None
    prompt = lead_in[-1]
    rows = _rows(statements, index)
    if order := re.search("[RZ]", prompt.tagged.tags):
        if len(rows) > 1 and not prompt.tagged.families and sentence.origin == "text":
            return Force.TOP_SCORE, rows[0 if order[0] == "R" else -1].tagged.named()[:1]
        return None
    answer = _BARE_ANSWER.fullmatch(tags)
    if not answer or not _asks_for_best(prompt, sentence):
        return None
    if len(rows) > 1 and "y" not in tags and rows[1].tagged.named() != this.tagged.named():
        return None
    return Force.CHOSEN if sentence.heading else Force.BEST, this.tagged.named(*answer.span(1))


def _is_marked_row(statements: list[Statement], index: int) -> bool:
    """The only row of a table in bold, or the one whose rank is 1."""
    row = statements[index].sentence
    if not row.line.startswith("|"):
        return False
    near = statements[max(0, index - 12) : index + 12]
    table = [s for s in near if s.sentence.cell == row.cell and s.sentence.line.startswith("|")]
    if "rank" in table[0].sentence.text.lower():
        return bool(re.search(r"\| ?1(?:st)? ?\|", row.text))
    models = [s.sentence for s in table if s.tagged.families]
    return len(models) > 1 and [s for s in models if "**" in s.line] == [row]


def _rows(statements: list[Statement], index: int) -> list[Statement]:
    """The list or table, one model a line, that starts here."""
    rows: list[Statement] = []
    for row in statements[index : index + 15]:
        same_cell = row.sentence.cell == statements[index].sentence.cell
        if not same_cell or not re.match("[#:w]?M(?:$|[#:GE(,i])", row.tagged.tags):
            break
        rows.append(row)
    return rows


def _asks_for_best(prompt: Statement, answer: Sentence) -> bool:
    asked = prompt.sentence
    if not re.search("[BS](?![wG]?i?w?k)", prompt.tagged.tags):
        return False
    if asked.given or asked.text.endswith("?"):
        return not answer.heading
    same_place = asked.cell == answer.cell or asked.origin == answer.origin == "text"
    open_ended = "#" not in prompt.tagged.tags and not _TASK.search(asked.text)
    return prompt.claims.orphan and open_ended and same_place


def find_verdict(statements: list[Statement]) -> Verdict | None:
    """The last cell with a verdict decides; within it, the plainest and then the last."""
    claims = [(force, models, s) for s in statements for force, models in s.claims.best]
    if not claims:
        return _unbeaten(statements)
    order = {id(statement): place for place, statement in enumerate(statements)}
    _, models, statement = max(
        reversed(claims), key=lambda c: (c[0] > Force.CHOSEN, c[2].sentence.cell, c[0])
    )
    named = sorted(models, key=lambda family: family not in _CORE)
    for later in statements[order[id(statement)] + 1 :]:
        for better, worse in later.claims.beats:
            if (
                worse == named[0]
                and better != worse
                and later.sentence.cell > statement.sentence.cell
            ):
                named, statement = [better, *named], later
        for force, picked in later.claims.best:
            if force == Force.CHOSEN and picked[0] in named:
                named = [picked[0], *named]
    others = [family for _, group, _ in reversed(claims) for family in group]
    return Verdict(list(dict.fromkeys(named + others)), statement)


def _unbeaten(statements: list[Statement]) -> Verdict | None:
    """With only comparisons, the one model never beaten, if the text leaves no other open."""
    pairs = [(better, worse, s) for s in statements for better, worse in s.claims.beats]
    beaten = {worse for better, worse, _ in pairs if worse != better}
    leaders = {better: s for better, worse, s in pairs if better not in beaten and better != worse}
    if len(leaders) != 1:
        return None
    ((family, statement),) = leaders.items()
    since = [s for s in statements if s.sentence.cell >= statement.sentence.cell]
    accounted = {family, *beaten, *(f for s in statements for f in s.claims.faulted)}
    for other in since:
        tags = other.tagged.tags
        discussed = other.sentence.origin == "text" and not re.search("[nhg]", tags)
        subjects = {f for i, f in other.tagged.families.items() if tags[i] == "M"}
        if discussed and not other.sentence.given and subjects - accounted:
            return None
    return Verdict([family], statement)
