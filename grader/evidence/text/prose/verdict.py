"""The model that a whole notebook calls best, from the clauses of its sentences."""

import re
from dataclasses import dataclass

from grader.evidence.text.prose import patterns, rankings
from grader.evidence.text.prose.clauses import Clause, clauses_of, simplified
from grader.evidence.text.prose.names import MODEL, Timeline, mark_models, models_in
from grader.evidence.text.prose.patterns import Strength, has
from grader.evidence.text.sentences import Sentence

PAST_OR_MEASURED = r"\b(?:was|were|won|had|did|gave|got|came|beat|\w{3,12}ed)\b|\d\.\d|\d%"
_BARE_ANSWER = re.compile(
    rf"(?:(?:answer |ans )?: )?({MODEL})(?: did| was| is)?($| ,? ?(?:because|since|with)\b[^@]*"
    r"| ,? ?(?:because|since)\b.*)"
)
_SEARCH = r"^(?:find|search|select|choos|sav|tun|get|print)"


@dataclass(frozen=True)
class ParsedSentence:
    """A sentence of the student's with its clauses."""

    sentence: Sentence
    marked: str
    """Its text with `@family` for each model's name."""
    clauses: tuple[Clause, ...]
    claims: tuple[Clause, ...]
    """The clauses that favour a model, at a place in the notebook where they can."""


@dataclass(frozen=True)
class Verdict:
    """The family that a text calls best, any others that it favours too, and where."""

    winner: str
    also_named: list[str]
    sentence: Sentence


def parse_sentences(sentences: list[Sentence], timeline: Timeline) -> list[ParsedSentence]:
    """Read each of the student's sentences in the light of those before it."""
    parsed = []
    topic: list[str] = []
    cell, prompt, before, place, in_code = 0, "", "", 0, False
    for sentence in sentences:
        if sentence.cell != cell:
            nearby = topic if sentence.cell - cell <= 2 else []
            # A label in code, such as "Feature ranking", asks nothing of the next cell.
            prompt = prompt if sentence.cell - cell == 1 and not in_code else ""
            cell, topic = sentence.cell, timeline.built.get(sentence.cell - 1, nearby)
        marked = mark_models(sentence.text, timeline.lr)
        clauses: list[Clause] = []
        if "@" in marked or has(rf"{patterns.PRAISE}|conclusion", marked):
            text = rankings.in_words(simplified(marked), simplified(before))
            is_ranked = sentence.style == "item" and rankings.opens_ranking(prompt)
            if is_ranked and (item := rankings.item_in_words(text, place + 1)):
                text, place = item, place + 1
            elif answer := _BARE_ANSWER.fullmatch(text):
                implied = _implied_words(prompt, sentence)
                text = implied + answer[1] + answer[2] if implied else text
            else:
                prompt, place = text, 0
            clauses = clauses_of(text, topic)
        before, in_code = marked, sentence.origin != "text"
        claims = [clause for clause in clauses if _can_claim(clause, sentence, timeline)]
        topic = list(claims[-1].winners) if claims else models_in(marked) or topic
        if not sentence.given:
            parsed.append(ParsedSentence(sentence, marked, tuple(clauses), tuple(claims)))
    return parsed


def _implied_words(prompt: str, answer: Sentence) -> str:
    """What a model's bare name means after a prompt such as "Which model is best?"."""
    if has(rf"@|{patterns.SETTING}|{_SEARCH}", prompt) or not has(
        rf"{patterns.PRAISE}|conclusion", prompt
    ):
        return ""
    doubted = any(has(doubt, prompt) for doubt in (*patterns.DOUBTS.values(), patterns.BLAME))
    return (
        "best : "
        if has(patterns.BEST, prompt) and not (doubted or answer.heading)
        else "maybe best : "
    )


def _can_claim(clause: Clause, sentence: Sentence, timeline: Timeline) -> bool:
    if clause.strength is None or sentence.text.endswith("?"):
        return False
    early = timeline.too_early(clause.winners[0], sentence.cell)
    if clause.strength <= Strength.CHOSEN:
        # Until every model has been tried, these only say what comes next.
        return sentence.cell > timeline.end
    # Before a model has run, only a summary of results can report on it.
    return not early or has(PAST_OR_MEASURED, sentence.text)


def find_verdict(parsed: list[ParsedSentence], timeline: Timeline) -> Verdict | None:
    """The verdict, unless there is none or it is in doubt.

    The last cell that calls a model best decides, by its plainest claim and then its last. A
    choice or a comparison decides only where no model is called best.
    """
    all_claims = [(place, claim) for place, one in enumerate(parsed) for claim in one.claims]
    beaten = {loser for _, claim in all_claims for loser in claim.losers}
    claims = [
        (p, c) for p, c in all_claims if c.strength != Strength.BETTER or c.winners[0] not in beaten
    ]
    if not claims:
        return None

    def rank(place: int, claim: Clause) -> tuple[int, ...]:
        strength = claim.strength or 0
        return min(strength, Strength.TOP_SCORE), parsed[place].sentence.cell, strength

    place, deciding = max(reversed(claims), key=lambda found: rank(*found))
    # A tie goes to the model that a later claim singles out, or else to the one trained first.
    singled_out = [claim.winners for at, claim in claims if at > place]
    winner, *tied = sorted(
        deciding.winners,
        key=lambda f: ((f,) not in singled_out, timeline.first.get(f, timeline.end)),
    )
    equals = [claim for at, claim in claims if rank(at, claim) == rank(place, deciding)]
    if any(winner not in claim.winners for claim in equals):
        return None
    rivals = _rivals(parsed[place:], deciding, beaten)
    if rivals is None or winner in {
        loser for at, claim in all_claims if at >= place for loser in claim.losers
    }:
        return None
    earlier = [f for _, claim in claims if claim.strength != Strength.BETTER for f in claim.winners]
    also_named = [f for f in dict.fromkeys([*tied, *rivals, *earlier]) if f != winner]
    return Verdict(winner, also_named, parsed[place].sentence)


def _rivals(since: list[ParsedSentence], deciding: Clause, beaten: set[str]) -> list[str] | None:
    """The other models that the text may favour from the verdict on, or None if one may win.

    Only a plain verdict outweighs what is then said of another model, and never praise within
    its own sentence. "But" outweighs a guess before it. A mere description favours no model.
    """
    first = since[0]
    plain = deciding.strength in (Strength.BEST, Strength.TOP_SCORE) and has(
        patterns.PLAINLY_BEST, deciding.text
    )
    rivals, passed = [], False
    for one in since:
        for clause in one.clauses:
            passed = passed or clause is deciding
            favours = clause.praises or (clause.contrasts and not clause.blames)
            nearby = one.sentence.cell == first.sentence.cell
            if plain and clause.losers and passed:
                continue  # It puts two of the others in order.
            if clause.strength and clause is not deciding:
                others = set(clause.winners)
            elif plain and passed and clause.describes and not favours:
                continue
            elif favours or (nearby and not (clause.blames or clause.is_detail)):
                others = set(clause.subjects)
            else:
                continue
            others -= {*deciding.winners, *beaten}
            overruled = not passed and clause.doubted and deciding.contrasts
            if others and not overruled and (not plain or not passed or (favours and one is first)):
                return None
            rivals += sorted(others)
    return rivals
