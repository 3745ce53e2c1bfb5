"""Submissions that share code, whatever their variable names. A flag, never a deduction."""

from grader.reports.pairs import SimilarPair
from grader.similarity.flags import similar_flags
from grader.similarity.matching import find_similar

__all__ = ["SimilarPair", "find_similar", "similar_flags"]
