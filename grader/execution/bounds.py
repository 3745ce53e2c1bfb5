"""The limits that no rubric changes. Each lies well above real use."""

MB = 2**20

DISK_BYTES = 2048 * MB
FILE_BYTES = 1024 * MB
FILES = 20_000
PROCESSES = 128
THREADS = 1024
TRACE_BYTES = 128 * MB
WRITTEN_BYTES = 20 * MB
"""A file of predictions that a notebook writes."""
JOURNAL_BYTES = 4 * MB
PYTEST_BYTES = 4096 * MB
"""The memory of the instructor's tests, which work on values that a notebook chose."""

MESSAGE_BYTES = 8 * MB
TEXT_BYTES = 2 * MB
"""All that a notebook prints."""
DISPLAY_BYTES = 16 * MB
"""All of a notebook's pictures and tables."""
