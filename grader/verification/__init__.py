"""Refits suspect models in a clean kernel, so that a score does not rest on the run's word."""
