"""Which marks may go out: none that is incomplete or doubtful, unless the instructor says so."""

from dataclasses import dataclass
from typing import Literal

from grader.errors import InputError
from grader.intake.names import listed
from grader.results.result import Result, tidy

Unmarked = Literal["refuse", "blank", "zero"]
Doubtful = Literal["refuse", "blank", "keep"]


@dataclass(frozen=True)
class Eligible:
    """The scores that may be exported, by student, and notes on the others."""

    scores: dict[str, float]
    notes: list[str]


def select(results: list[Result], unmarked: Unmarked, doubtful: Doubtful) -> Eligible:
    """Choose the marks to export. A student with no mark is left out, never given a zero."""
    scored = [each for each in results if each.score is not None]
    waiting = [e.student for e in scored if any(c.manual and not c.bonus for c in e.criteria)]
    left_out = set(waiting) if unmarked == "blank" else set()
    doubts = {e.student: _named(e) for e in scored if e.doubtful and e.student not in left_out}

    refusals = []
    if doubts and doubtful == "refuse":
        refusals.append(
            "Nothing was exported, because these marks are doubtful:\n  "
            + "\n  ".join(doubts.values())
            + "\nCheck each and settle its flags, with `grader review` or by a row "
            "`STUDENT,flag:KIND,,` in marks.csv. Or use --doubtful blank to leave these students "
            "out, or --doubtful keep to export their marks as they are."
        )
    if waiting and unmarked == "refuse":
        refusals.append(
            f"Manual marks are missing for {listed(waiting)}. Give them with `grader review` or "
            "in marks.csv. Or use --unmarked blank to leave these students out, or --unmarked "
            "zero to count the missing marks as 0."
        )
    if refusals:
        raise InputError("\n".join(refusals))

    notes = []
    if others := [f"{each.student} ({each.status})" for each in results if each.score is None]:
        notes.append(f"No mark for {listed(others)}.")
    if waiting and unmarked == "blank":
        notes.append(f"Left out until their manual marks are given: {listed(waiting)}.")
    elif waiting:
        notes.append(f"Missing manual marks count as 0 for {listed(waiting)}.")
    if doubts and doubtful == "blank":
        left_out |= set(doubts)
        notes.append(f"Left out until their flags are settled: {', '.join(doubts.values())}.")
    elif doubts:
        notes.append(f"Doubtful, and exported all the same: {', '.join(doubts.values())}.")
    scores = {
        e.student: e.score for e in results if e.score is not None and e.student not in left_out
    }
    return Eligible(scores, notes)


def review_note(results: list[Result]) -> str:
    """How many of these points were given with status `review`, and not confirmed since."""
    points = {
        each.student: sum(c.points for c in each.criteria if c.status == "review" and not c.manual)
        for each in results
    }
    resting = [f"{student} ({tidy(own)})" for student, own in points.items() if own]
    if not resting:
        return "No points rest on `review`."
    total = tidy(sum(points.values()))
    return (
        f"{total} {'point still rests' if total == 1 else 'points still rest'} on `review`: "
        f"{listed(resting)}. Confirm or change them with `grader review`."
    )


def _named(result: Result) -> str:
    return f"{result.student} ({', '.join(dict.fromkeys(flag.kind for flag in result.doubtful))})"
