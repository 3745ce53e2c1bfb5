"""What one submission may hold. Each limit is far above real use."""

MB = 1_000_000

NOTEBOOK_BYTES = 100 * MB
NOTEBOOK_DEPTH = 100
NOTEBOOK_VALUES = 5_000_000
CELLS = 5_000
SOURCE_CHARACTERS = 5 * MB

SUBMISSION_BYTES = 250 * MB
"""Unpacked, over all of a submission's files."""
SUBMISSION_FILES = 10_000
FOLDER_DEPTH = 30
ARCHIVE_DEPTH = 3
"""Zips inside zips, within one submission."""
ARCHIVE_INDEX_BYTES = 20 * MB
"""The list of names in a student's zip: room for a whole virtual environment."""
NOTEBOOKS = 200
ARCHIVES = 100

CLASS_BYTES = 20_000 * MB
"""A class's zip that lies inside another zip."""
