"""Writing and validating assignments."""
