"""The instructor's local review page."""
