"""Runs the instructor's pytest tests against a notebook that lives in another process.

The `worker` is the pytest process. The `driver`, in the grader, relays its questions to the kernel.
"""
