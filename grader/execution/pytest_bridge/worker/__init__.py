"""The process in which the instructor's pytest tests run. It holds no student's code."""
