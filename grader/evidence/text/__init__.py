"""What a notebook says: its code, its outputs and its prose."""

from grader.evidence.text.cells import Text
from grader.evidence.text.numbers import Numbers
from grader.evidence.text.outputs import joined_streams, output_text
from grader.evidence.text.prose.reading import Prose, read_prose
from grader.evidence.text.prose.scores import saved_scores, with_unnamed_scores
from grader.evidence.text.sentences import Sentence, sentences_of
from grader.evidence.text.writing import (
    OwnProse,
    read_own_prose,
    stated_cluster_counts,
    words_written,
)

__all__ = [
    "Numbers",
    "OwnProse",
    "Prose",
    "Sentence",
    "Text",
    "joined_streams",
    "output_text",
    "read_own_prose",
    "read_prose",
    "saved_scores",
    "sentences_of",
    "stated_cluster_counts",
    "with_unnamed_scores",
    "words_written",
]
