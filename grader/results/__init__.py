"""The result record, and the output folder that stores it."""
