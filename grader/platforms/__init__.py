"""Gradebooks, releases and the services that run the grader."""
