"""Moved to `grader.evidence.text`."""

from grader.evidence.text import Sentence, output_text

shown_text = output_text

__all__ = ["Sentence", "shown_text"]
