"""Moved to `grader.evidence.text`."""

from grader.evidence.text import Prose, read_prose, saved_scores, sentences_of

__all__ = ["Prose", "read_prose", "saved_scores", "sentences_of"]
