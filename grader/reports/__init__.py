"""Feedback as pages, Markdown and terminal text. No scoring."""
