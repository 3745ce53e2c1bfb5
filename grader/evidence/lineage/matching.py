"""Former names."""

from grader.evidence.lineage.by_value import match, match_scaled

__all__ = ["match", "match_scaled"]
