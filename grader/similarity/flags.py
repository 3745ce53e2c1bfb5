"""The `similar` flag of each student who is in a pair."""

from collections import defaultdict
from collections.abc import Sequence

from grader.reports.pairs import SimilarPair
from grader.results.result import Flag

_MAX_NAMED = 5


def similar_flags(pairs: Sequence[SimilarPair]) -> dict[str, list[Flag]]:
    """The flags by student. Each names other students, so it is for the instructor only."""
    partners: dict[str, list[str]] = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: pair.second is not None):
        partners[pair.first].append(f"{pair.second or 'the reference solution'} ({pair.share:.0%})")
        if pair.second is not None:
            partners[pair.second].append(f"{pair.first} ({pair.share:.0%})")
    return {student: [_flag(named)] for student, named in partners.items()}


def _flag(partners: list[str]) -> Flag:
    others = " and others" if len(partners) > _MAX_NAMED else ""
    named = ", ".join(partners[:_MAX_NAMED])
    return Flag(kind="similar", message=f"Shares code with {named}{others}.")
