"""Submissions that share code, whatever their variable names. A flag, never a deduction."""

from grader.grading.similarity.flags import similar_flags
from grader.grading.similarity.matching import find_similar
from grader.reports.pairs import SimilarPair

__all__ = ["SimilarPair", "find_similar", "similar_flags"]
