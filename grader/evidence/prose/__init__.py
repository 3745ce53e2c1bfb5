"""The student's discussion: which model it calls best, and whether it says why."""

from grader.evidence.prose.reading import Prose, read_prose
from grader.evidence.prose.scores import saved_scores
from grader.evidence.prose.sentences import sentences_of

__all__ = ["Prose", "read_prose", "saved_scores", "sentences_of"]
