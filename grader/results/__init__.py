"""The result record, the output folder and the instructor's overrides."""
