"""A run's errors explained: the cause, whose it is, and which errors only follow from another."""

from grader.evidence.errors.explaining import explain_errors

__all__ = ["explain_errors"]
