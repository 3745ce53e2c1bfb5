"""Submissions that share code, whatever their variable names. A flag, never a deduction."""

from grader.reports.pairs import SimilarPair
from grader.similarity.comparison import find_similar
from grader.similarity.flags import similar_flags

__all__ = ["SimilarPair", "find_similar", "similar_flags"]
