"""Putting the instructor's tests to a notebook: the grader stands between tester and kernel."""
