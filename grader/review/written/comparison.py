"""How alike the answers to one question are, and what a few marks say about the rest."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from grader.review.written.sentence_model import Vectors

# The settings were chosen on half of a public set of marked answers: benchmarks/suggestions.py.
WEIGHTS = (1.0, 0.4, 0.06, -0.23)
"""Of `features`, for a first guess at an answer's share of the points."""
WEIGHTS_WITH_MODEL_ANSWER = (0.83, 0.13, 0.03, -0.21, 0.09, 0.28)
_USUAL_SHARE = 0.84
_SPELLING, _FIRST_GUESS, _LEVEL, _NOISE = 1.5, 5, 0.2, 0.15
"""The parts of the regression's kernel, beside 1 for meaning."""
_MAX_MARKED = 100
"""Marked answers that a suggestion uses, the nearest first."""
_VARIED_FIRST = 8


class Comparison:
    """The answers to one question. Without a sentence model, only their spelling is compared."""

    def __init__(
        self, texts: Sequence[str], vector_of: Callable[[str], Vectors] | None, question: str = ""
    ) -> None:
        self._vector_of = vector_of
        self._spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
        self._ngrams = self._spelling.fit_transform(texts)
        spelling = (self._ngrams @ self._ngrams.T).toarray()
        self._likeness: Vectors = _SPELLING * spelling
        self.vectors: Vectors | None = None
        self._guesses: dict[str, Vectors] = {}
        if vector_of:
            self.vectors = np.array([vector_of(text) for text in texts])
            meaning = self.vectors @ self.vectors.T
            self._likeness += meaning
            self._features = [
                _mean_of_others(meaning),
                _mean_of_others(spelling),
                np.log1p([len(text.split()) for text in texts]),
                self.vectors @ vector_of(question),
            ]

    @cached_property
    def grouped(self) -> list[int]:
        """The answers with similar ones together."""
        from scipy.cluster.hierarchy import leaves_list, linkage
        from scipy.spatial.distance import squareform

        distances = squareform(self._likeness.max() - self._likeness, checks=False)
        return [int(at) for at in leaves_list(linkage(distances, "average"))]

    def order(self) -> list[int]:
        """The order in which to mark them one by one.

        Where points will be suggested, one of each kind comes first: marks for eight answers that
        are all alike say little about the rest.
        """
        order = self.grouped
        if self.vectors is None or len(order) <= 2 * _VARIED_FIRST:
            return order
        step = len(order) / _VARIED_FIRST
        varied = [order[int((part + 0.5) * step)] for part in range(_VARIED_FIRST)]
        return list(dict.fromkeys(varied + order))

    def nearest(self, answer: int, among: Sequence[int]) -> list[int]:
        return sorted(among, key=lambda other: -self._likeness[answer, other])

    def features(self, model_answer: str) -> Vectors:
        """For each answer, beside the class's mean: how typical it is in meaning and in spelling,
        its length, its nearness to the question and, if there is a model answer, its nearness to
        that and how much of that it covers.
        """
        assert self._vector_of and self.vectors is not None
        columns = list(self._features)
        if model_answer:
            wanted = self._spelling.transform([model_answer]).toarray()[0] ** 2
            columns += [self.vectors @ self._vector_of(model_answer), (self._ngrams > 0) @ wanted]
        table: Vectors = np.column_stack(columns)
        table -= table.mean(axis=0)
        return table

    def suggest(self, answer: int, shares: Mapping[int, float], model_answer: str = "") -> float:
        """An answer's share of the points: a first guess, corrected by the marked answers."""
        if (guesses := self._guesses.get(model_answer)) is None:
            weights = WEIGHTS_WITH_MODEL_ANSWER if model_answer else WEIGHTS
            guesses = self._guesses[model_answer] = self.features(model_answer) @ weights
        marked = self.nearest(answer, list(shares))[:_MAX_MARKED]
        both = [answer, *marked]
        guess = guesses[both]
        kernel = self._likeness[np.ix_(both, both)] + _FIRST_GUESS * np.outer(guess, guess) + _LEVEL
        given = np.array([shares[at] for at in marked])
        errors = given - guess[1:] - _USUAL_SHARE
        pull = np.linalg.solve(kernel[1:, 1:] + _NOISE * np.eye(len(marked)), errors)
        return float(np.clip(_USUAL_SHARE + guess[0] + kernel[0, 1:] @ pull, 0, 1))


def _mean_of_others(likeness: Vectors) -> Vectors:
    mean: Vectors = (likeness.sum(axis=1) - likeness.diagonal()) / (len(likeness) - 1)
    return mean
