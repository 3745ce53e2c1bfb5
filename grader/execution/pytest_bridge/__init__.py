"""The instructor's pytest tests: the worker that runs them, and the driver that starts it."""
