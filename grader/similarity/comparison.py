"""Which submissions share too much, and the passages that show it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import chain, groupby
from typing import NamedTuple

from grader.intake.notebook import Cell
from grader.reports.pairs import Passage, SimilarPair
from grader.similarity.fingerprint import (
    NGRAM_SIZE,
    Fingerprint,
    StatementSpan,
    fingerprint,
    tokenised_statements,
)

MAX_PARTNERS = 5
"""Pairs kept for each student: a group of 40 copies is 780 pairs that all say the same."""


class _Match(NamedTuple):
    """Two submissions and their share of common code. No `second` means the reference."""

    share: float
    first: str
    second: str | None


def find_similar(
    code: Mapping[str, list[Cell]], starter: list[Cell], reference: list[Cell] | None
) -> list[SimilarPair]:
    """Pairs that share code beyond the starter and beyond the class, the closest first."""
    given = {statement.tokens for _, statement in tokenised_statements(starter)}
    in_starter = set(fingerprint(starter).ngrams)
    fingerprints: dict[str | None, Fingerprint] = {
        student: fingerprint(code[student], given) for student in sorted(code)
    }
    written = {student: set(fingerprints[student].ngrams) - in_starter for student in sorted(code)}
    common = _common_ngrams(written)
    own = {student: ngrams - common for student, ngrams in written.items()}

    matches = list(_between_students(own))
    if reference:
        fingerprints[None] = fingerprint(reference, given)
        matches += _with_reference(set(fingerprints[None].ngrams) - in_starter, written, common)
    matches.sort(key=lambda match: (-match.share, match.first, match.second or ""))

    pairs: list[SimilarPair] = []
    seen: Counter[str | None] = Counter()
    for share, first, second in matches:
        fewest = seen[first] if second is None else min(seen[first], seen[second])
        if second is None or fewest < MAX_PARTNERS:
            ngrams = written[first] if second is None else own[first]
            # Among many copies, one pair for each student shows the code; the rest would repeat it.
            shown = second is None or fewest == 0 or len(pairs) < 100
            passages = _passages(fingerprints[first], fingerprints[second], ngrams) if shown else []
            pairs.append(SimilarPair(first=first, second=second, share=share, passages=passages))
            seen.update((first, second))
    return pairs


def _is_similar(shared: int, size: int) -> bool:
    """Whether enough is shared: nearly all of a short solution, as those are alike, or half."""
    return shared >= min(0.5 * size + 60, 500)


def _common_ngrams(written: Mapping[str, Set[int]]) -> set[int]:
    """The n-grams that much of the class wrote, from the lectures or as the obvious way."""
    size = sum(map(bool, written.values()))
    most = max(3, min(size // 2, 5), size // 5)
    writers = Counter(chain.from_iterable(written.values()))
    return {ngram for ngram, number in writers.items() if number > most}


def _between_students(own: Mapping[str, Set[int]]) -> Iterator[_Match]:
    earlier: dict[int, list[str]] = defaultdict(list)
    for student, ngrams in own.items():
        writers = [earlier[ngram] for ngram in ngrams]
        for other, shared in Counter(chain.from_iterable(writers)).items():
            size = min(len(ngrams), len(own[other]))
            if _is_similar(shared, size):
                yield _Match(round(shared / size, 3), other, student)
        for names in writers:
            names.append(student)


def _with_reference(
    solution: Set[int], written: Mapping[str, Set[int]], common: Set[int]
) -> Iterator[_Match]:
    uncommon = solution - common
    for student, ngrams in written.items():
        shared, own = ngrams & solution, ngrams - common
        # A solution that has leaked to the whole class is common, and still a copy.
        if _is_similar(len(shared), len(solution)):
            yield _Match(round(len(shared) / min(len(ngrams), len(solution)), 3), student, None)
        elif _is_similar(len(shared - common), size := min(len(own), len(uncommon))):
            yield _Match(round(len(shared - common) / size, 3), student, None)


def _passages(first: Fingerprint, second: Fingerprint, evidence: Set[int]) -> list[Passage]:
    """All the statements that both have, in order. Those outside `evidence` are common code."""
    matched: Counter[tuple[StatementSpan, StatementSpan]] = Counter()
    common_at: set[int] = set()
    for at, other, length in _stretches(first, second):
        size = length + NGRAM_SIZE - 1
        spans = first.spans[at : at + size], second.spans[other : other + size]
        matched.update(zip(*spans, strict=True))
        for start in range(at, at + length):
            if first.ngrams[start] not in evidence:
                common_at.update(range(start, start + NGRAM_SIZE))
    common_tokens = Counter(first.spans[at] for at in common_at)

    def place(pair: tuple[StatementSpan, StatementSpan]) -> tuple[int, int, bool]:
        return pair[0].cell, pair[1].cell, 2 * common_tokens[pair[0]] > pair[0].tokens

    # A stretch can begin or end a token or two into statements that differ.
    alike = [pair for pair, tokens in matched.items() if 2 * tokens > pair[0].tokens]
    passages = []
    for (first_cell, second_cell, common), pairs in groupby(alike or matched, place):
        left, right = zip(*pairs, strict=True)
        passages.append(
            Passage(
                first_cell=first_cell,
                first_code="\n".join(map(first.code_at, dict.fromkeys(left))),
                second_cell=second_cell,
                second_code="\n".join(map(second.code_at, dict.fromkeys(right))),
                common=common,
            )
        )
    return passages


def _stretches(first: Fingerprint, second: Fingerprint) -> Iterator[tuple[int, int, int]]:
    """Where each run of shared n-grams begins in the first and in the second, and its length."""
    where = {ngram: at for at, ngram in reversed(list(enumerate(second.ngrams)))}
    at = 0
    while at < len(first.ngrams):
        length = 0
        if (other := where.get(first.ngrams[at])) is not None:
            room = min(len(first.ngrams) - at, len(second.ngrams) - other)
            while length < room and first.ngrams[at + length] == second.ngrams[other + length]:
                length += 1
            yield at, other, length
        at += length + NGRAM_SIZE - 1 if length else 1
