"""Finds messages in the data's text columns, also after they were cleaned and stemmed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from grader.assignment.scores import Ints
from grader.evidence.lineage.by_value import Keys, RowMatch, assign
from grader.evidence.lineage.reference import spaced

# Stemming changes a word's end, so only its beginning is compared.
_STEM = re.compile(r"([a-z]{2,4}\d*|\d+)[a-z0-9]*")
# Cleaning removes words and adds few: a text is from a message that has this share of its stems.
MIN_SHARE_OF_STEMS = 0.7
# The share of texts that must be found. Cleaning leaves nothing of some short ones.
MIN_SHARE_FOUND = 0.6
# Texts that come this many times each are labels, such as the classes. No resampler goes so far.
LABEL_REPEATS = 20
# These bound the time: texts compared to check a guess, messages compared with one text, and the
# characters of each, which is also what the trace keeps.
SAMPLE, MAX_CANDIDATES, MAX_CHARACTERS = 60, 30, 1000


def stems(text: str) -> frozenset[str]:
    return frozenset(_STEM.findall(text[:MAX_CHARACTERS].lower()))


class Messages:
    """A text column of the data."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def agree(self, texts: Sequence[str], ids: Ints) -> bool:
        """Whether these texts were made from these rows' messages, and not from others."""
        rows = np.flatnonzero(ids >= 0)
        rows = rows[spaced(len(rows), SAMPLE)]
        ours = [stems(texts[row]) for row in rows.tolist()]
        theirs = [stems(self._texts[row]) for row in ids[rows]]
        fit, chance = (
            sum(map(_is_from, ours, messages)) for messages in (theirs, theirs[1:] + theirs[:1])
        )
        return fit > MIN_SHARE_FOUND * len(rows) and fit > 2 * chance

    def find(self, texts: Sequence[str]) -> RowMatch | None:
        """The row of each text: the shortest message that has the most of its stems."""
        if len(set(texts)) * LABEL_REPEATS <= len(texts):
            return None
        sample = [self._group(stems(texts[row])) for row in spaced(len(texts), SAMPLE)]
        if np.mean(np.array(sample) >= 0) < MIN_SHARE_FOUND:
            return None
        groups = {text: self._group(stems(text)) for text in set(texts)}
        ours = np.array([groups[text] for text in texts])
        return assign([Keys(ours, np.array([self._groups[each] for each in self._stems]))])

    @cached_property
    def _stems(self) -> list[frozenset[str]]:
        return [stems(text) for text in self._texts]

    @cached_property
    def _groups(self) -> dict[frozenset[str], int]:
        """A number for each set of stems. Messages that share one cannot be told apart."""
        return {each: number for number, each in enumerate(dict.fromkeys(self._stems))}

    @cached_property
    def _holding(self) -> dict[str, list[frozenset[str]]]:
        holding = defaultdict(list)
        for each in self._groups:
            for stem in each:
                holding[stem].append(each)
        return dict(holding)

    def _group(self, ours: frozenset[str]) -> int:
        if ours in self._groups:
            return self._groups[ours]
        lists = (self._holding[stem] for stem in sorted(ours) if stem in self._holding)
        candidates = min(lists, key=len, default=[])
        if not 0 < len(candidates) <= MAX_CANDIDATES:
            return -1
        best = max(candidates, key=lambda theirs: (len(ours & theirs), -len(theirs)))
        return self._groups[best] if _is_from(ours, best) else -1


def _is_from(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(ours) and len(ours & theirs) >= MIN_SHARE_OF_STEMS * len(ours)
