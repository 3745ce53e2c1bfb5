"""Which submissions share too much, and the passages that show it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import chain
from typing import NamedTuple

from grader.intake.notebook import Cell
from grader.reports.pairs import Passage, SimilarPair
from grader.similarity.fingerprint import RUN, Fingerprint, fingerprint, statements_of

MAX_PARTNERS = 5
"""Pairs kept for each student: a ring of 40 copies is 780 pairs that all say the same."""
MAX_PASSAGES = 6
MAX_LINES = 25
"""Shown of one passage."""


class _Match(NamedTuple):
    share: float
    first: str
    second: str | None


def find_similar(
    code: Mapping[str, list[Cell]], starter: list[Cell], reference: list[Cell] | None
) -> list[SimilarPair]:
    """Pairs that share code beyond the starter and beyond the class, the closest first."""
    given = {statement.tokens for _, statement in statements_of(starter)}
    in_starter = set(fingerprint(starter).runs)
    prints: dict[str | None, Fingerprint] = {
        student: fingerprint(code[student], given) for student in sorted(code)
    }
    written = {student: set(prints[student].runs) - in_starter for student in sorted(code)}
    common = _common_runs(written)
    own = {student: runs - common for student, runs in written.items()}

    matches = list(_between_students(own))
    if reference:
        prints[None] = fingerprint(reference, given)
        matches += _with_reference(set(prints[None].runs) - in_starter, written, common)
    matches.sort(key=lambda match: (-match.share, match.first, match.second or ""))

    pairs: list[SimilarPair] = []
    seen: Counter[str | None] = Counter()
    for share, first, second in matches:
        fewest = seen[first] if second is None else min(seen[first], seen[second])
        if second is None or fewest < MAX_PARTNERS:
            runs = written[first] if second is None else own[first]
            # In a ring, one pair for each student shows the code; the rest would repeat it.
            shown = second is None or fewest == 0 or len(pairs) < 100
            passages = _passages(prints[first], prints[second], runs) if shown else []
            pairs.append(SimilarPair(first=first, second=second, share=share, passages=passages))
            seen.update((first, second))
    return pairs


def _too_much(shared: int, size: int) -> bool:
    """Short solutions are alike by nature, so they must share nearly everything; long ones half."""
    return shared >= min(0.5 * size + 60, 500)


def _common_runs(written: Mapping[str, Set[int]]) -> set[int]:
    """What much of the class wrote comes from the lectures or is the obvious way."""
    size = sum(map(bool, written.values()))
    most = max(3, min(size // 2, 5), size // 5)
    writers = Counter(chain.from_iterable(written.values()))
    return {run for run, number in writers.items() if number > most}


def _between_students(own: Mapping[str, Set[int]]) -> Iterator[_Match]:
    earlier: dict[int, list[str]] = defaultdict(list)
    for student, runs in own.items():
        writers = [earlier[run] for run in runs]
        for other, shared in Counter(chain.from_iterable(writers)).items():
            size = min(len(runs), len(own[other]))
            if _too_much(shared, size):
                yield _Match(round(shared / size, 3), other, student)
        for names in writers:
            names.append(student)


def _with_reference(
    solution: Set[int], written: Mapping[str, Set[int]], common: Set[int]
) -> Iterator[_Match]:
    uncommon = solution - common
    for student, runs in written.items():
        shared, own = runs & solution, runs - common
        # A solution that has leaked to the whole class is common, and still a copy.
        if _too_much(len(shared), len(solution)):
            yield _Match(round(len(shared) / min(len(runs), len(solution)), 3), student, None)
        elif _too_much(len(shared - common), size := min(len(own), len(uncommon))):
            yield _Match(round(len(shared - common) / size, 3), student, None)


def _passages(first: Fingerprint, second: Fingerprint, runs: Set[int]) -> list[Passage]:
    """The longest stretches that both have and that begin with one of `runs`, in their order."""
    where = {run: at for at, run in reversed(list(enumerate(second.runs)))}
    stretches = []
    at = 0
    while at < len(first.runs):
        length = 0
        if first.runs[at] in runs and (other := where.get(first.runs[at])) is not None:
            room = min(len(first.runs) - at, len(second.runs) - other)
            while length < room and first.runs[at + length] == second.runs[other + length]:
                length += 1
            stretches.append((at, other, length + RUN - 1))
        at += length + RUN - 1 if length else 1
    longest = sorted(stretches, key=lambda stretch: -stretch[2])[:MAX_PASSAGES]
    return [_passage(first, second, *stretch) for stretch in sorted(longest)]


def _passage(first: Fingerprint, second: Fingerprint, at: int, other: int, size: int) -> Passage:
    matched = Counter(zip(first.places[at : at + size], second.places[other:], strict=False))
    # A stretch can begin or end a token or two into statements that differ.
    alike = [pair for pair, tokens in matched.items() if 2 * tokens > pair[0].tokens]
    left, right = zip(*(alike or list(matched))[:MAX_LINES], strict=True)
    more = "\n..." if len(alike) > MAX_LINES else ""
    return Passage(
        first_cell=left[0].cell,
        first_code="\n".join(map(first.code_at, dict.fromkeys(left))) + more,
        second_cell=right[0].cell,
        second_code="\n".join(map(second.code_at, dict.fromkeys(right))) + more,
    )
